"""Held-out predictions, the one record from which every estimate is made."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from numpy.typing import NDArray

from evalspec.arrays import Floats, Integers, Rows


@dataclass(frozen=True, eq=False)
class Predictions:
    """What a model or hypothesis said of some rows. All but `target` lead with an axis of repeats.

    Classes are positions. Of two classes, 1 is the positive one.
    """

    target: NDArray[Any] | None = None  # rows; None for grades
    classes: int = 0  # 0 for numbers and grades
    predicted: NDArray[Any] | None = None  # repeats × rows: numbers or classes
    probability: Floats | None = None  # repeats × rows × classes
    score: Floats | None = None  # repeats × rows: ranks the positive class, without probabilities
    grade: Floats | None = None  # repeats × rows

    def take(self, rows: Rows) -> Predictions:
        said = {
            name: values[:, rows]
            for name in ("predicted", "probability", "score", "grade")
            if (values := getattr(self, name)) is not None
        }
        return replace(self, target=None if self.target is None else self.target[rows], **said)


@dataclass(frozen=True)
class Counts:
    """A hypothesis known only by its errors on a sample of its own."""

    errors: int
    rows: int


@dataclass(frozen=True, eq=False)
class Sampling:
    """How the scored rows came about, which decides the valid interval."""

    groups: Integers | None = None  # each row's group, numbered in any way
    times: NDArray[Any] | None = None  # each row's time; it takes precedence over groups
    k: int = 0  # the number of folds, when the predictions are cross-validated
    folds: Integers | None = None  # repeats × rows, when the folds are known

    def take(self, rows: Rows) -> Sampling:
        return Sampling(
            None if self.groups is None else self.groups[rows],
            None if self.times is None else self.times[rows],
            self.k,
            None if self.folds is None else self.folds[:, rows],
        )
