"""The target: which column, whether it is a number or a class, and which class is positive."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalspec.arrays import Integers
from evalspec.data.evaluate import evaluate
from evalspec.data.labels import as_labels, recode
from evalspec.data.screening import left_out
from evalspec.data.table import Column, Table
from evalspec.diagnostics import Span, mistake, placed_at
from evalspec.expressions import ColumnRef, Expression, column_text
from evalspec.families import FAMILIES
from evalspec.interpreter.binding.sources import Sources
from evalspec.interpreter.binding.used import UsedRows, examples
from evalspec.models import fitting
from evalspec.phrases import ticked
from evalspec.plan import Learner
from evalspec.spec import Model, Spec, Task

# More distinct values than this, making up most of the rows, are no classes.
_FEW = 20


@dataclass(frozen=True, eq=False)
class Target:
    name: str
    task: Task
    values: NDArray[Any]  # numbers, or positions in `classes`
    classes: tuple[str, ...] = ()

    @property
    def positive(self) -> str | None:
        return self.classes[1] if len(self.classes) == 2 else None


def target_expression(spec: Spec, table: Table, roles: dict[int, str]) -> Expression | None:
    """As written, or else guessed. Counts and grades need none."""
    if spec.predict:
        return spec.predict.target
    if spec.fits_models or any(h.predictions or h.probability or h.scores for h in spec.hypotheses):
        return _guess(spec, table, roles)
    return None


def _guess(spec: Spec, table: Table, roles: dict[int, str]) -> Expression:
    """The last column, unless that is doubtful or a gate would hang on the guess."""
    last = table.columns[-1]
    role = roles.get(len(table.columns) - 1)
    reason = None
    if role:
        reason = f"has another job ({role})"
    elif why := left_out(last):
        reason = f"is {why}"
    elif not last.name:
        reason = "has no name"
    if reason:
        raise mistake(
            f"the spec names no target, and the last column, `{last.name}`, {reason}",
            Span(str(spec.path)) if spec.path else None,
            "add `predict COLUMN`",
        )
    if spec.requirements:
        raise mistake(
            "a requirement must not rest on a guessed target",
            spec.requirements[0].span,
            f"add {ticked(f'predict {column_text(last.name)}')}, or whichever column is meant",
        )
    return ColumnRef(last.name)


def bind_target(
    spec: Spec, expression: Expression, sources: Sources, used: UsedRows, modules: Collection[str]
) -> Target:
    column = used.column(expression)
    span = spec.predict.target.span if spec.predict else None
    written = spec.predict.task if spec.predict else None
    if column.kind == "date":
        raise mistake(
            f"the target `{column.name}` is a date",
            span,
            "predict a number made from it, such as its `year(…)`",
        )
    classifier = next((m for m in spec.models if _classifies_only(m, modules)), None)
    labelled = column.kind != "number" or classifier or _two_valued(column)
    if written == "regression" or not (written or labelled):
        return _number(spec, column, span)

    labels = as_labels(column)
    called: list[Integers] = []
    if spec.filters and spec.hypotheses and isinstance(expression, ColumnRef):
        labels, called = _before_filters(spec, expression, sources, used)
    rows = np.bincount(np.concatenate([labels.values, *called]), minlength=len(labels.labels))
    present = np.flatnonzero(rows)
    if len(present) > max(_FEW, len(column.values) / 2) or (
        not written and len(present) > _FEW and _has_fractions(column)
    ):
        raise mistake(
            f"`{column.name}` has {len(present):,} different values in {len(column.values):,} "
            "rows, which are too many to be classes",
            classifier.span if classifier and not written else span,
            "for a number use a model such as `linear`; for classes, predict a condition "
            "such as `x > 10`",
        )
    if len(present) < 2:
        raise mistake(
            f"the target `{column.name}` has only one class, {examples(labels, [0])}",
            span,
            "check the filters, and that this is the column to predict",
        )
    order = present[_positive_last(spec, tuple(labels.labels[code] for code in present.tolist()))]
    positions = np.zeros(len(rows), np.int32)
    positions[order] = np.arange(len(order))
    classes = tuple(labels.labels[code] for code in order.tolist())
    return Target(column.name, "classification", positions[labels.values], classes)


def _number(spec: Spec, column: Column, span: Span | None) -> Target:
    if column.kind == "text":
        raise mistake(
            f"the target `{column.name}` is text, not a number: "
            f"{examples(column, range(len(column.values)))}",
            span,
            "remove `as number`, or list the words for a gap in `missing [...]`",
        )
    if spec.positive:
        raise mistake(
            f"`{column.name}` is a number, which has no positive class",
            spec.positive.span,
            "remove `positive`, or predict it `as class`",
        )
    return Target(column.name, "regression", column.values)


def _before_filters(
    spec: Spec, target: ColumnRef, sources: Sources, used: UsedRows
) -> tuple[Column, list[Integers]]:
    """The target with the whole file's labels, and those of them that hypotheses predict.

    A class that the filters leave no row of is still a wrong answer, not an unknown label.
    """
    assert sources.table is not None
    labels = as_labels(evaluate(target, sources.table)).take(used.numbers - 1)
    said = [
        evaluate(h.predictions, sources.joined[h.file.path])
        if h.file
        else used.column(h.predictions)
        for h in spec.hypotheses
        if h.predictions and not (h.file and spec.models)
    ]
    codes = [recode(column, labels.labels) for column in said if column.kind != "truth"]
    return labels, [known[known >= 0] for known in codes]


def _classifies_only(model: Model, allowed_modules: Collection[str]) -> bool:
    if model.estimator is None:
        return not FAMILIES[model.family].numbers
    with placed_at(model.estimator.span):
        learner = Learner(model.family, ({},), model.estimator.text)
        return fitting.classifies_only(learner, allowed_modules)


def _two_valued(column: Column) -> bool:
    values = column.values
    if len(np.unique(values[:100])) > 2:
        return False
    low, high = values.min(), values.max()
    return bool(low < high and ((values == low) | (values == high)).all())


def _has_fractions(column: Column) -> bool:
    return column.kind == "number" and bool((column.values % 1).any())


def _positive_last(spec: Spec, classes: tuple[str, ...]) -> list[int]:
    if spec.positive is None:
        return list(range(len(classes)))
    listed = ", ".join(f"`{name}`" for name in classes[:10])
    if len(classes) > 2:
        raise mistake(
            f"`positive` needs two classes, and there are {len(classes)}: {listed}",
            spec.positive.span,
            'remove it for averages over the classes, or predict a condition such as `y == "a"`',
        )
    written = evaluate(spec.positive, Table("the spec", (), np.ones(1, int)))
    (position,) = recode(written, classes).tolist()
    if position < 0:
        raise mistake(
            f"the target never has the class {examples(written, [0])}",
            spec.positive.span,
            f"its classes are {listed}",
        )
    return [1 - position, position]
