"""The values of a parameter. Ranges are checked and counted before they are spelled out."""

from collections.abc import Callable, Iterable
from math import inf, lcm, log10
from typing import NamedTuple

from evalspec.diagnostics import EvalspecError, mistake
from evalspec.expressions import Value, value_text
from evalspec.families import Parameter
from evalspec.language import literals
from evalspec.language.trees import Phrase, Token
from evalspec.phrases import shortened
from evalspec.spec import Setting


class Run(NamedTuple):
    """One value or one range."""

    size: int
    values: Callable[[], Iterable[Value]]
    node: Phrase | Token


class Sweep(NamedTuple):
    name: str
    runs: list[Run]
    phrase: Phrase

    @property
    def size(self) -> int:
        return sum(run.size for run in self.runs)

    def spelled_out(self) -> Setting:
        # An estimator can tell 1 from 1.0 and from true.
        seen: dict[tuple[type, Value], Value] = {}
        for run in self.runs:
            for value in run.values():
                if (type(value), value) in seen:
                    raise mistake(
                        f"`{self.name}` has the value {shortened(value_text(value))} twice",
                        run.node.span,
                        "give each value once",
                    )
                seen[type(value), value] = value
        return Setting(self.name, tuple(seen.values()), span=self.phrase.span)


def sweep(name: str, setting: Phrase, parameter: Parameter | None) -> Sweep:
    """An estimator's own parameters have no `parameter` to be checked against."""
    items = setting.items(*literals.LITERALS)
    if not items:
        raise mistake(f"`{name}` has no values to try", setting.span, "write it like `[1, 2, 4]`")
    return Sweep(name, [_run(item, parameter) for item in items], setting)


def describe(parameter: Parameter) -> str:
    """The values that it takes, as a noun phrase."""
    if parameter.kind == "flag":
        return "`true` or `false`"
    kind = "a whole number" if parameter.kind == "integer" else "a number"
    bounds = f"{'above' if parameter.above_low else 'of at least'} {parameter.low:g}"
    if parameter.high < inf:
        bounds = f"from {parameter.low:g} to {parameter.high:,.0f}"
    return f"{kind} {bounds}{', or `none`' if parameter.optional else ''}"


def _run(node: Phrase | Token, parameter: Parameter | None) -> Run:
    if isinstance(node, Token) or node.rule != "range":
        value = _checked(literals.literal(node), node, parameter)
        return Run(1, lambda: [value], node)
    first, last = node.parts()[:2]
    start, stop = literals.number(first), literals.number(last)
    _checked(start, first, parameter)
    _checked(stop, last, parameter)
    if start > stop:
        raise mistake("this range runs backwards", node.span, f"write `{stop}..{start}`")
    spaced = _logarithmic if node.token("LOG") else _stepped
    return spaced(start, stop, node, parameter.kind if parameter else None)


def _stepped(start: float, stop: float, phrase: Phrase, kind: str | None) -> Run:
    step: float = 1
    if phrase.token("STEP"):
        written = phrase.parts()[2]
        step = literals.number(written)
        if step <= 0 or (kind == "integer" and step % 1):
            need = "a whole number of at least 1" if kind == "integer" else "above 0"
            raise mistake(f"the step must be {need}", written.span, "write it like `1..9 step 2`")
    elif start % 1 or stop % 1:
        raise mistake(
            "a range of fractions needs a spacing",
            phrase.span,
            f"add one, as in `{start}..{stop} step {(stop - start) / 10 or 1:.3g}`"
            + (f" or `{start}..{stop} log 10`" if start > 0 else ""),
        )
    exact = [literals.exact(value) for value in (start, stop, step)]
    scale = lcm(*(value.denominator for value in exact))
    low, high, stride = (int(value * scale) for value in exact)
    whole = kind == "integer" if kind else isinstance(start + step, int)
    return Run(
        (high - low) // stride + 1,
        lambda: (n // scale if whole else n / scale for n in range(low, high + 1, stride)),
        phrase,
    )


def _logarithmic(start: float, stop: float, phrase: Phrase, kind: str | None) -> Run:
    help = "write it like `0.001..1000 log 7`, which is 7 values"
    count = literals.whole(phrase.parts()[2], "the number of values", 2, help)
    if not 0 < start < stop:
        raise mistake("a logarithmic range must rise from a number above 0", phrase.span, help)

    def values() -> Iterable[Value]:
        low, width = log10(start), log10(stop) - log10(start)
        # Rounding makes 0.01 of 0.010000000000000002.
        inner = (
            float(f"{10 ** (low + width * i / (count - 1)):.14g}") for i in range(1, count - 1)
        )
        spaced = [float(start), *inner, float(stop)]
        return dict.fromkeys(map(round, spaced)) if kind == "integer" else spaced

    return Run(count, values, phrase)


def _checked(value: Value, node: Phrase | Token, parameter: Parameter | None) -> Value:
    if parameter is None or (value is None and parameter.optional):
        return value
    if isinstance(value, bool) and parameter.kind == "flag":
        return value
    if value is None or isinstance(value, bool | str) or parameter.kind == "flag":
        raise _refused(value, node, parameter)
    if not parameter.low <= value <= parameter.high:
        raise _refused(value, node, parameter)
    if (parameter.above_low and value == parameter.low) or (
        parameter.kind == "integer" and value % 1
    ):
        raise _refused(value, node, parameter)
    return int(value) if parameter.kind == "integer" else float(value)


def _refused(value: Value, node: Phrase | Token, parameter: Parameter) -> EvalspecError:
    return mistake(
        f"`{parameter.name}` cannot be {shortened(value_text(value))}",
        node.span,
        f"`{parameter.name}` is {parameter.meaning}: give {describe(parameter)}",
    )
