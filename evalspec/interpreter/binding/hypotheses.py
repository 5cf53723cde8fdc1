"""Read what models trained elsewhere said of each row."""

from dataclasses import dataclass

import numpy as np

from evalspec.arrays import Flags, Floats, Integers
from evalspec.data.evaluate import evaluate
from evalspec.data.identity import exact_keys
from evalspec.data.labels import UNKNOWN, as_truth, recode
from evalspec.data.table import Column, Table
from evalspec.diagnostics import Span, mistake
from evalspec.expressions import ColumnRef, Expression, Unary, has_lag, to_text
from evalspec.interpreter.binding.sources import Sources
from evalspec.interpreter.binding.target import Target
from evalspec.interpreter.binding.used import UsedRows, at_rows, examples, labelling, require_unique
from evalspec.interpreter.splits.sample import Sample
from evalspec.phrases import count, listed
from evalspec.spec import Hypothesis, Spec
from evalspec.stats.metrics import choose_threshold
from evalspec.stats.predictions import Counts, Predictions
from evalspec.stats.scoring import classify
from evalspec.vocabulary import EVEN_ODDS

_TRUTHS = ("false", "true")


@dataclass(frozen=True, eq=False)
class Brought:
    """A hypothesis, bound to the used rows."""

    form: str
    said: Predictions | Counts  # over the table of used rows; NaN or -1 where it is silent
    threshold: float | None = None


@dataclass(frozen=True, eq=False)
class _Reader:
    hypothesis: Hypothesis
    used: UsedRows
    scored: Integers
    file: Table | None = None
    joined: Integers | None = None  # each used row's place in `file`, or -1

    def column(self, expression: Expression) -> Column:
        return (
            self.used.column(expression) if self.file is None else evaluate(expression, self.file)
        )

    def refuse(self, column: Column, bad: Flags, span: Span | None, fault: str, help: str) -> None:
        if len(rows := np.flatnonzero(bad)):
            message = f"`{column.name}` {fault}, in {count(len(rows), 'row')}: "
            raise at_rows(message + examples(column, rows), self._table, rows, span, help)

    def by_used_row(self, column: Column, values: np.ndarray, expression: Expression) -> np.ndarray:
        own = self.scored if self.joined is None else self.joined[self.scored]
        if len(gaps := np.sort(own[column.missing[own]])):
            gap = to_text(Unary("is missing", expression))
            drop = "drop missing" if has_lag(expression) else f"drop rows where {gap}"
            raise at_rows(
                f"`{self.hypothesis.name}` has no value for {count(len(gaps), 'row')}",
                self._table,
                gaps,
                expression.span,
                "fill them in, since leaving out hard rows would flatter it"
                + ("" if self.file else f"; or write `{drop}`"),
            )
        if self.joined is None:
            return values
        return np.where(
            self.joined < 0, np.nan if values.dtype == float else -1, values[self.joined]
        )

    def numbers(self, expression: Expression, share: bool = False) -> Floats:
        column = self.column(expression)
        values = column.values
        if column.kind == "text" and (truth := as_truth(column)):
            values = truth.values
        elif column.kind in ("text", "date"):
            self.refuse(
                column, ~column.missing, expression.span, "is not a number",
                'name a column of numbers, or a condition such as `verdict == "pass"`',
            )  # fmt: skip
        if share:
            self.refuse(
                column, (values < 0) | (values > 1), expression.span, "is outside 0 to 1",
                "divide percentages by 100, or write `scores` for numbers that only rank",
            )  # fmt: skip
        return self.by_used_row(column, values, expression)

    def classes(self, expression: Expression, target: Target) -> Integers:
        column = self.column(expression)
        if column.kind == "truth" and target.positive and set(target.classes) != set(_TRUTHS):
            codes = np.nan_to_num(column.values, nan=-1).astype(np.int32)
        else:
            codes = recode(column, target.classes)
        self.refuse(
            column, codes == UNKNOWN, expression.span,
            f"has a label that `{target.name}` never has",
            f"the classes are {listed(target.classes)}; for a chance write `probability`",
        )  # fmt: skip
        return self.by_used_row(column, codes, expression)

    @property
    def _table(self) -> Table:
        return self.used.table if self.file is None else self.file


def bind_hypothesis(
    hypothesis: Hypothesis,
    spec: Spec,
    sources: Sources,
    used: UsedRows,
    target: Target | None,
    scored: Sample,
    training: Sample | None,
) -> Brought:
    """`training` is the rows on which a threshold may be chosen, if any are never scored."""
    reader = _Reader(hypothesis, used, scored.rows)
    if hypothesis.file:
        assert sources.table is not None
        file = sources.joined[hypothesis.file.path]
        places = _join(spec, hypothesis, file, sources.table, used.table, scored.rows)
        reader = _Reader(hypothesis, used, scored.rows, file, places)
    if hypothesis.grades:
        return Brought("grades", Predictions(grade=reader.numbers(hypothesis.grades)[None]))
    assert target is not None
    ranks = hypothesis.probability or hypothesis.scores
    if ranks and not target.positive:
        raise mistake(
            f"a probability or score needs a target with two classes, and `{target.name}` "
            + (f"has {len(target.classes)}" if target.classes else "is a number"),
            ranks.span,
            "write `predictions` instead",
        )
    predicted: np.ndarray | None = None
    probability = score = threshold = None
    if hypothesis.predictions:
        if target.classes:
            predicted = reader.classes(hypothesis.predictions, target)[None]
        else:
            predicted = reader.numbers(hypothesis.predictions)[None]
    if hypothesis.scores:
        score = reader.numbers(hypothesis.scores)[None]
    if hypothesis.probability:
        positive = reader.numbers(hypothesis.probability, share=True)
        probability = np.stack([1 - positive, positive], axis=-1)[None]
        if predicted is None:
            threshold = _threshold(spec, hypothesis, positive, training)
            predicted = classify(probability, threshold)
    form = "scores" if hypothesis.scores else "probability"
    said = Predictions(target.values, len(target.classes), predicted, probability, score)
    return Brought("predictions" if hypothesis.predictions else form, said, threshold)


def _threshold(
    spec: Spec, hypothesis: Hypothesis, positive: Floats, training: Sample | None
) -> float:
    goal = spec.threshold
    if goal is None or goal.metric is None:
        return EVEN_ODDS if goal is None else goal.value
    found = None
    if training is not None and not np.isnan(probability := positive[training.rows]).any():
        found = choose_threshold(training.target == 1, probability, goal.metric, goal.value)
    if found is None:
        raise mistake(
            f"a threshold for `{hypothesis.name}` could only be chosen on the rows it is scored on",
            goal.span,
            "give the threshold itself, as in `threshold 0.3`",
        )
    return found


def _join(
    spec: Spec, hypothesis: Hypothesis, file: Table, read: Table, used: Table, scored: Integers
) -> Integers:
    assert spec.id is not None and hypothesis.file is not None
    span = hypothesis.file.span
    keys = require_unique(file, spec.id)
    if len(strangers := np.flatnonzero(~np.isin(keys, exact_keys(labelling(read, spec.id))))):
        raise _unmatched(file, strangers, read, spec.id, span)
    order, wanted = keys.argsort(), exact_keys(labelling(used, spec.id))
    places = order[np.minimum(keys[order].searchsorted(wanted), len(keys) - 1)]
    places[keys[places] != wanted] = -1
    if len(absent := np.sort(scored[places[scored] < 0])):
        raise _unmatched(used, absent, file, spec.id, span)
    return places


def _unmatched(
    table: Table, rows: Integers, other: Table, id: ColumnRef, span: Span | None
) -> Exception:
    return at_rows(
        f"{other.name} lacks {count(len(rows), 'id')} that {table.name} has: "
        f"{examples(labelling(table, id), rows)}",
        table,
        rows,
        span,
        "give both files the same ids; no row is dropped silently",
    )
