"""Held-out predictions, the one record from which every estimate is made."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalspec.arrays import Floats, Integers, Rows

TIME_BLOCKS = 10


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

    @property
    def rows(self) -> int:
        known = self.grade if self.target is None else self.target
        return 0 if known is None else known.shape[-1]

    @cached_property
    def memo(self) -> dict[str, Any]:
        """Counts and sorts already made, which every metric, curve and comparison shares."""
        return {}

    def take(self, rows: Rows) -> Predictions:
        said = {
            name: values[:, rows] if isinstance(rows, slice) else values.take(rows, axis=1)
            for name, values in self.outputs().items()
        }
        return replace(self, target=None if self.target is None else self.target[rows], **said)

    def repeat(self, number: int) -> Predictions:
        """One repeat alone. What was said only once stands for every repeat."""
        said = {name: values[number % len(values)][None] for name, values in self.outputs().items()}
        return replace(self, **said)

    def outputs(self) -> dict[str, Any]:
        names = ("predicted", "probability", "score", "grade")
        return {name: values for name in names if (values := getattr(self, name)) is not None}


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

    @cached_property
    def units(self) -> Integers | None:
        """Each row's group or block of time, numbered from 0. None if rows are independent."""
        labels = self.groups if self.times is None else time_blocks(self.times, TIME_BLOCKS)
        return None if labels is None else np.unique(labels, return_inverse=True)[1]

    @property
    def overlap(self) -> float:
        """What the variance is multiplied by, since the folds' training sets share rows."""
        return 1 + self.k / (self.k - 1) if self.k > 1 else 1.0

    @property
    def allows_for(self) -> tuple[str, ...]:
        allowed = ("cross-validation",) if self.k > 1 else ()
        if self.times is not None:
            return (*allowed, "time")
        return allowed if self.groups is None else (*allowed, "groups")

    def take(self, rows: Rows) -> Sampling:
        return Sampling(
            None if self.groups is None else self.groups[rows],
            None if self.times is None else self.times[rows],
            self.k,
            None if self.folds is None else self.folds[:, rows],
        )


def time_blocks(times: NDArray[Any], blocks: int) -> Integers:
    """Each row's place among consecutive blocks of about one size. Equal times stay together."""
    ordered = np.sort(times)
    starts = ordered[np.arange(1, blocks) * len(times) // blocks] if len(times) else ordered
    return np.searchsorted(starts, times, side="right")
