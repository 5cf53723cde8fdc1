"""Text to a checked spec, with every independent mistake reported at once."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import islice
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

from evalspec import limits
from evalspec.diagnostics import Diagnostic, EvalspecError, Span
from evalspec.language import data_statements as data
from evalspec.language import formulas, literals
from evalspec.language import model_statements as models
from evalspec.language import protocol_statements as protocol
from evalspec.language import question_statements as questions
from evalspec.language.consistency import conflicts
from evalspec.language.gathering import Mistakes
from evalspec.language.names import Names
from evalspec.language.source import UNNAMED, plain_text
from evalspec.language.syntax import Statement, statements
from evalspec.language.trees import Phrase, Token
from evalspec.spec import Spec

# The rules of the grammar that give one field of the spec.
_FIELDS: dict[str, tuple[str, Callable[[Phrase], object]]] = {
    "title": ("title", data.words),
    "seed": ("seed", data.seed),
    "simulate": ("simulation", data.simulation),
    "predict": ("predict", data.predict),
    "positive": ("positive", data.positive),
    "id": ("id", data.named_column),
    "keep_together": ("group", data.named_column),
    "order_by": ("order", data.named_column),
    "split": ("split", protocol.split),
    "test_on": ("test", protocol.given_rows),
    "validate_on": ("validation", protocol.given_rows),
    "select_by": ("select", protocol.select),
    "metric": ("metrics", protocol.metrics),
    "threshold": ("threshold", protocol.threshold),
}
_REPEATABLE = ("note", "filter", "model", "hypothesis", "report", "compare", "requirement")
# Without one of these, the other statements would be read against the wrong table or target.
_FOUNDATIONS = ("data", "simulate", "predict")


class Analysis(NamedTuple):
    spec: Spec  # the statements that were sound
    diagnostics: tuple[Diagnostic, ...]
    parsed: bool  # whether `spec` is whole enough to be checked against its data


def parse(text: str, path: Path | None = None) -> Spec:
    analysis = analyse(text, path)
    if analysis.diagnostics:
        raise EvalspecError(*analysis.diagnostics)
    return analysis.spec


def analyse(text: str, path: Path | None = None) -> Analysis:
    file = str(path or UNNAMED)
    try:
        text = plain_text(text, file)
    except EvalspecError as error:
        return Analysis(Spec(path=path), error.diagnostics, False)
    found = list(until_hopeless(statements(text, file)))
    builder = _Builder(found)
    spec = Spec(text, path, **builder.fields)
    diagnostics = [
        *builder.mistakes.found,
        *islice(conflicts(spec, builder.written), Mistakes.MOST),
    ]
    in_order = sorted(dict.fromkeys(diagnostics), key=_position)
    return Analysis(spec, tuple(in_order[: Mistakes.MOST]), builder.parsed)


def until_hopeless(found: Iterator[Statement]) -> Iterator[Statement]:
    """The statements, up to as many syntax errors as anyone would read."""
    errors = 0
    for statement in found:
        yield statement
        errors += statement.error is not None
        if errors == Mistakes.MOST:
            return


def _position(diagnostic: Diagnostic) -> tuple[int, int]:
    return (diagnostic.span.line, diagnostic.span.column) if diagnostic.span else (0, 0)


class _Builder:
    """Gathers the fields of a spec from its statements."""

    def __init__(self, found: list[Statement]) -> None:
        self.mistakes = Mistakes()
        self.mistakes.found += [statement.error for statement in found if statement.error]
        self.parsed = not self.mistakes.found
        self.names = Names(found)
        self.room = limits.CANDIDATES
        self.written: dict[str, Span] = {}
        self.places: dict[str, Span] = {}
        self.fields: dict[str, Any] = {}
        self.lists: dict[str, list[Any]] = defaultdict(list)
        for statement in found:
            if statement.tokens:
                first = statement.tokens[0]
                self.written.setdefault(first.text.lower(), (statement.tree or first).span)
            if statement.tree:
                self._try(statement.tree)
        for field in ("sections", "slices"):
            self.lists[field] = list(dict.fromkeys(self.lists[field]))
        self.fields |= {field: tuple(values) for field, values in self.lists.items()}

    def _try(self, statement: Phrase) -> None:
        if self.mistakes.full:
            self.parsed = False
            return
        before = len(self.mistakes.found)
        with self.mistakes.gathered():
            if statement.rule not in _REPEATABLE:
                self._once(statement.rule.replace("_", " "), statement.span)
            self._add(statement)
        if len(self.mistakes.found) > before and statement.rule in _FOUNDATIONS:
            self.parsed = False

    def _once(self, what: str, span: Span) -> None:
        if (first := self.places.setdefault(what, span)) is not span:
            help = "list them all in one, as in `metric rmse, mae`" if what == "metric" else None
            raise EvalspecError(
                Diagnostic(f"`{what}` is given twice", span, help or "remove one of them", (first,))
            )

    def _add(self, statement: Phrase) -> None:
        fields, lists = self.fields, self.lists
        match statement.rule:
            case rule if rule in _FIELDS:
                field, build = _FIELDS[rule]
                fields[field] = build(statement)
            case "data":
                fields["read_options"] = data.read_options(statement)
                if path := statement.token("STRING"):
                    fields["data"] = literals.file(path)
            case "drop_missing" | "drop_duplicates":
                fields[statement.rule] = True
            case "note":
                lists["notes"].append(data.words(statement))
            case "filter":
                lists["filters"].append(data.row_filter(statement))
            case "model":
                model = models.model(statement, self.room)
                self.room -= prod(len(setting.values) for setting in model.settings)
                self.names.check_declaration(
                    statement.tokens("NEW_NAME", "FAMILY")[0], model.family
                )
                lists["models"].append(model)
            case "hypothesis":
                self.names.check_declaration(statement.tokens("NEW_NAME")[0], None)
                lists["hypotheses"].append(models.hypothesis(statement))
            case "report":
                self._report(statement)
            case "compare":
                lists["comparisons"].append(questions.compare(statement, self.names))
            case "requirement":
                lists["requirements"].append(questions.requirement(statement, self.names))

    def _report(self, statement: Phrase) -> None:
        after_slice = False
        for request in statement.items("SECTION"):
            with self.mistakes.gathered():
                if isinstance(request, Token):
                    self.lists["sections"].append(questions.section(request, after_slice))
                elif request.rule == "slice":
                    expression = formulas.expression(request.parts()[0])
                    self.lists["slices"].append(formulas.of_columns(expression, "`report by`"))
                else:
                    self._interval(request)
            after_slice = isinstance(request, Phrase) and request.rule == "slice"
            if self.mistakes.full:
                return

    def _interval(self, request: Phrase) -> None:
        level, method = questions.interval(request)
        if (level, method) != (self.fields.get("level"), self.fields.get("interval_method")):
            self._once("report ci", request.span)
        self.fields |= {"level": level, "interval_method": method}
