"""Gather the record of each used row: its part, its fold, and what was predicted for it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalspec.arrays import Integers
from evalspec.interpreter.assessment.assess import Scored
from evalspec.interpreter.problem import Problem
from evalspec.interpreter.splits.folds import Folds
from evalspec.interpreter.splits.sample import Sample
from evalspec.plan import Plan
from evalspec.results.rows import PARTS, RowColumn, RowRecord
from evalspec.stats.predictions import Predictions


def row_record(problem: Problem, judged: Sequence[Scored], shut: bool) -> RowRecord:
    """`judged` holds the held-out training rows, the test rows, or both."""
    rows = _Rows(
        problem.plan,
        problem.row_numbers,
        problem.training.without_features(),
        problem.test.without_features(),
        problem.folds[0].fold if problem.folds else np.empty(0, int),
        problem.outer,
        problem.fold_labels,
        judged,
        shut,
    )
    return RowRecord(rows.columns)


def prediction_columns(said: Predictions, labels: Sequence[str]) -> Iterator[tuple[str, RowColumn]]:
    """Of the first repeat."""
    if said.predicted is not None:
        yield "prediction", RowColumn(said.predicted[0], labels or None)
    if said.probability is not None and said.classes == 2:
        yield "probability", RowColumn(said.probability[0, :, 1])
    elif said.probability is not None:
        for code, label in enumerate(labels):
            yield f"probability.{label}", RowColumn(said.probability[0, :, code])
    for name, values in (("score", said.score), ("grade", said.grade)):
        if values is not None:
            yield name, RowColumn(values[0])


@dataclass(frozen=True, eq=False)
class _Rows:
    """It holds no features, so the data can be let go before the columns are made."""

    plan: Plan
    numbers: Integers
    training: Sample
    test: Sample
    fold: Integers
    outer: Folds | None
    fold_labels: tuple[str, ...]
    judged: Sequence[Scored]
    shut: bool

    def columns(self) -> dict[str, RowColumn]:
        plan, training, test = self.plan, self.training, self.test
        rows = self._both("rows")
        part = np.full(len(rows), PARTS.index("test"), np.int8)
        part[: len(training)] = 0 if training.validation is None else training.validation
        columns = {
            "row": RowColumn(self.numbers[rows]),
            "key": RowColumn(self._both("keys")),
            "part": RowColumn(part, PARTS),
            "fold": self._folds(),
        }
        if self.outer:
            columns["outer"] = RowColumn(self.outer.fold, _numbered(self.outer.count))
        if test.times is not None:
            columns["group"] = RowColumn(np.unique(self._both("times"), return_inverse=True)[1] + 1)
        elif test.groups is not None:
            columns["group"] = RowColumn(self._both("groups"))
        if plan.target is not None:
            columns["target"] = RowColumn(self._both("target"), plan.classes or None)
            if self.shut:
                columns["target"].values[len(training) :] = -1 if plan.classes else np.nan

        place = np.empty(len(self.numbers), np.min_scalar_type(len(rows)))
        place[rows] = np.arange(len(rows))
        names = [*(model.name for model in plan.models), *plan.hypotheses]
        if plan.estimated_on == "nested cv" and len(plan.declared) > 1:
            names.append("winner")
        for name in names:
            for scored in self.judged:
                if isinstance(said := scored.said.get(name), Predictions):
                    for suffix, piece in prediction_columns(said, plan.classes):
                        if (heading := f"{name}.{suffix}") not in columns:
                            blank = np.full(len(rows), np.int32(-1) if piece.labels else np.nan)
                            columns[heading] = RowColumn(blank, piece.labels)
                        columns[heading].values[place[scored.sample.rows]] = piece.values
        return columns

    def _both(self, name: str) -> NDArray[Any]:
        return np.concatenate([getattr(self.training, name), getattr(self.test, name)])

    def _folds(self) -> RowColumn:
        fold = np.full(len(self.training) + len(self.test), -1, np.int32)
        if self.training.given_folds is not None:
            fold[: len(self.training)] = self.training.given_folds
            return RowColumn(fold, self.fold_labels)
        if self.plan.protocol.method != "validation":
            fold[: len(self.training)] = self.fold
        return RowColumn(fold, _numbered(max(self.plan.protocol.folds, 1)))


def _numbered(folds: int) -> list[str]:
    return [str(fold + 1) for fold in range(folds)]
