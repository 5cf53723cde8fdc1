"""Check that what a spec asks can be answered for this task and these contenders."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from evalspec.diagnostics import Mistakes, Span, suggest
from evalspec.interpreter.binding.contenders import Contender, unscorable
from evalspec.interpreter.binding.target import Target
from evalspec.phrases import count
from evalspec.plan import ModelPlan
from evalspec.spec import Beats, Bound, Spec, Word
from evalspec.stats import comparisons
from evalspec.vocabulary import METRICS

_RANK = re.compile(r"h([1-9][0-9]*)")


class Pair(NamedTuple):
    a: str
    b: str
    method: Word | None = None


class Questions(NamedTuple):
    metrics: tuple[str, ...]
    contenders: dict[str, Contender]  # by name, aliases included
    aliases: dict[str, int]
    pairs: tuple[Pair, ...]


def bind_questions(
    spec: Spec,
    models: tuple[ModelPlan, ...],
    contenders: dict[str, Contender],
    target: Target | None,
    cross_validated: bool,
    mistakes: Mistakes,
) -> Questions:
    declared = [model for model in models if model.declared]
    rivals = [model.name for model in declared] + [h.name for h in spec.hypotheses]
    metrics = _metrics(spec, [contenders[name] for name in rivals], bool(declared))
    aliases = _aliases(spec, declared, contenders, mistakes)
    # Whichever model wins must be able to answer.
    possible = [contenders[model.name] for model in declared] or [contenders[rivals[0]]]
    common = tuple(m for m in possible[0].metrics if all(m in c.metrics for c in possible))
    contenders = contenders | {alias: possible[0]._replace(metrics=common) for alias in aliases}

    def require(metric: str, name: str, span: Span | None) -> bool:
        if name in contenders and metric not in contenders[name].metrics:
            mistakes.add(*unscorable(metric, name, contenders[name], target, span))
        return name in contenders and metric in contenders[name].metrics

    before = len(mistakes.found)
    for word in spec.metrics:
        if not any(word.text in contenders[name].metrics for name in rivals):
            require(word.text, rivals[0], word.span)
    if len(mistakes.found) > before:
        return Questions(metrics, contenders, aliases, ())
    for model in declared:
        require(metrics[0], model.name, spec.metrics[0].span if spec.metrics else model.span)
    for hypothesis in spec.hypotheses:
        if not set(metrics) & set(contenders[hypothesis.name].metrics):
            require(metrics[0], hypothesis.name, hypothesis.span)

    pairs: dict[frozenset[str], Pair] = {}
    for compare in spec.comparisons:
        words = compare.names or tuple(Word(name, span=compare.span) for name in rivals)
        if len(words) == 1 and "baseline" in contenders and words[0].text != "baseline":
            words += (Word("baseline", span=compare.span),)
        if len(words) < 2:
            mistakes.add(
                "there is nothing to compare with", compare.span, "add a second hypothesis"
            )
        scorable = [require(metrics[0], word.text, word.span) for word in words]
        if all(scorable):
            for names in combinations([word.text for word in words], 2):
                pair = Pair(*names, compare.method)
                _check_method(pair, metrics[0], contenders, cross_validated, mistakes)
                if compare.method or frozenset(names) not in pairs:
                    pairs[frozenset(names)] = pair
    for requirement in spec.requirements:
        match claim := requirement.claim:
            case Bound(bounded, subject):
                sides = [subject.text if subject else "winner"]
                require(bounded.text, sides[0], bounded.span)
                metrics += (bounded.text,) * (bounded.text not in metrics)
            case Beats(a, b):
                sides = [a.text, b.text]
                for word in (a, b):
                    require(metrics[0], word.text, word.span)
            case _:
                continue
        known = [contenders[name] for name in sides if name in contenders]
        _check_amount(claim, metrics[0], known, mistakes)
        if requirement.each and any(contender.counts for contender in known):
            mistakes.add(
                "counts have no rows to sort into subgroups",
                requirement.each.span,
                "remove `for each`, or give per-row `predictions` or `grades`",
            )
    return Questions(metrics, contenders, aliases, tuple(pairs.values()))


def _metrics(spec: Spec, rivals: list[Contender], selecting: bool) -> tuple[str, ...]:
    if spec.metrics:
        return tuple(dict.fromkeys(word.text for word in spec.metrics))
    offered = [m for m in METRICS if any(m in rival.metrics for rival in rivals)]
    shared = [m for m in offered if all(m in rival.metrics for rival in rivals)]
    first = rivals[0].metrics[0] if selecting or not shared else shared[0]
    return tuple(dict.fromkeys([first, *offered]))


def _names(spec: Spec) -> Iterator[Word]:
    for compare in spec.comparisons:
        yield from compare.names
    for requirement in spec.requirements:
        match requirement.claim:
            case Bound(subject=subject):
                yield subject or Word("winner", span=requirement.span)
            case Beats(a, b):
                yield from (a, b)


def _aliases(
    spec: Spec, declared: list[ModelPlan], contenders: dict[str, Contender], mistakes: Mistakes
) -> dict[str, int]:
    aliases = {"winner": 0} if declared or len(spec.hypotheses) == 1 else {}
    lone = len(declared) == 1
    ranks = len(declared[0].learner.grid) if lone else len(declared)
    for word in _names(spec):
        name = word.text
        if name in contenders or name in aliases:
            continue
        if declared and (rank := _RANK.fullmatch(name)):
            if int(rank[1]) <= ranks:
                aliases[name] = int(rank[1]) - 1
                continue
            has = f"`{declared[0].name}` has" if lone else "there are"
            rivals = count(ranks, "candidate" if lone else "model")
            mistakes.add(
                f"there is no `{name}`: {has} only {rivals}",
                word.span,
                "add a model, or write `compare winner baseline`",
            )
        elif name == "winner":
            mistakes.add(
                "among hypotheses nothing is selected, so none is the winner",
                word.span,
                f"name one, as in `of {spec.hypotheses[0].name}`",
            )
        else:
            names = ", ".join(f"`{known}`" for known in contenders)
            help = suggest(name, contenders) or f"the names are {names}"
            mistakes.add(f"there is no `{name}` in this evaluation", word.span, help)
    return aliases


def _check_method(
    pair: Pair,
    metric: str,
    contenders: dict[str, Contender],
    cross_validated: bool,
    mistakes: Mistakes,
) -> None:
    if pair.method is None or pair.a not in contenders or pair.b not in contenders:
        return
    a, b = contenders[pair.a], contenders[pair.b]
    paired = not (a.counts or b.counts)
    folded = cross_validated and (a.model or b.model)
    if not comparisons.fits(
        pair.method.text, metric, paired, folded, metric in a.rates and metric in b.rates
    ):
        rows = "the same rows" if paired else "separate samples"
        mistakes.add(
            f"`{pair.method.text}` does not fit a comparison of `{metric}` on {rows}",
            pair.method.span,
            "leave out `by …` for the method that does",
        )


def _check_amount(
    claim: Bound | Beats, first: str, contenders: list[Contender], mistakes: Mistakes
) -> None:
    """What the text alone cannot tell: the default metric, and whether grades are a rate."""
    metric, amount = (
        (claim.metric.text, claim.amount) if isinstance(claim, Bound) else (first, claim.margin)
    )
    if amount is None or not contenders:
        return
    share = METRICS[metric].is_share or all(metric in c.rates for c in contenders)
    unitless = metric == "r2" or (metric == "grade" and not any(c.unbounded for c in contenders))
    if amount.percent and not (share or unitless):
        mistakes.add(
            f"`%` is for metrics between 0 and 1, and `{metric}` has units",
            amount.span,
            "give the amount in those units",
        )
    elif share and not 0 <= amount.value <= 1:
        mistakes.add(
            f"`{metric}` lies between 0 and 1 here, and cannot reach {amount.value:g}",
            amount.span,
            f"did you mean `{amount.value:g}%`?" if 1 < amount.value <= 100 else "use a share",
        )
