"""A fair sample of the training rows, on which the checks of the data are quick at any size."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evalspec.arrays import Floats, Integers, Rows
from evalspec.data.dataset import Dataset
from evalspec.interpreter.assessment.behaviour import shown_rows
from evalspec.interpreter.problem import Problem
from evalspec.interpreter.selection.tuning import Tuned

_CELLS = 200_000
_FEWEST_ROWS, _MOST_ROWS = 2_000, 20_000


@dataclass(frozen=True, eq=False)
class Glimpse:
    problem: Problem
    winner: Tuned

    @cached_property
    def rows(self) -> Integers:
        """Positions among the training rows. Of a set of copies, only one is taken."""
        training = self.problem.training
        wanted = np.clip(_CELLS // len(self.problem.summary.columns), _FEWEST_ROWS, _MOST_ROWS)
        rows = shown_rows(len(training), int(wanted))
        if self.problem.plan.protocol.copies_together and training.groups is not None:
            rows = rows[np.sort(np.unique(training.groups[rows], return_index=True)[1])]
        return rows

    @cached_property
    def data(self) -> Dataset:
        """The winner's features."""
        return self.winner.refit.data.take(self.rows)

    @cached_property
    def standardised(self) -> Floats:
        return standardise(self.data.numbers)

    @cached_property
    def independent_rows(self) -> float:
        """A cautious count, for tests that take rows as independent."""
        training = self.problem.training
        if training.groups is not None:
            return len(np.unique(training.groups[self.rows]))
        return len(self.rows) / (1 if training.times is None else 5)

    def outcome(self, rows: Rows) -> Floats:
        """The target as a number; for classes, whether a row has the watched class."""
        target = self.problem.training.target[rows]
        return (target == self._watched).astype(float) if self.data.classes else target

    def residual(self, rows: Rows) -> Floats:
        """Of the winner's held-out predictions; NaN for rows that no fold holds out."""
        said = self.winner.held_out[0, rows]
        return self.outcome(rows) - (said[:, self._watched] if self.data.classes else said)

    @cached_property
    def _watched(self) -> int:
        return 1 if self.data.classes == 2 else int(np.bincount(self.data.target).argmax())


class Likeness(NamedTuple):
    """A one-way analysis of variance: how alike the values within a level are."""

    share: float  # of the variance that the levels explain, adjusted for their number
    p: float


def likeness(values: Floats, level: Integers, rows: float | None = None) -> Likeness:
    """`rows` is the number of independent rows, if that is fewer than there are."""
    from scipy.special import fdtrc

    known = np.isfinite(values)
    values, level = values[known], level[known]
    sizes = np.bincount(level)
    levels, count = np.count_nonzero(sizes), len(values)
    effective = min(rows or count, count)
    if levels < 2 or effective - levels < 2:
        return Likeness(0, 1)
    # Outliers can fake a pattern, and so can pulling them in. It must show either way.
    share = min(
        float((np.bincount(level, scaled) ** 2 / np.maximum(sizes, 1)).sum()) / count
        for scaled in (standardise(values), tamed(values))
    )
    left = max(1 - share, 1e-12)
    ratio = share / (levels - 1) / (left / (effective - levels))
    adjusted = 1 - left * (count - 1) / (count - levels)
    return Likeness(float(adjusted), float(fdtrc(levels - 1, effective - levels, ratio)))


def tamed(values: Floats) -> Floats:
    """Centred, with outliers pulled in so that no few rows make a pattern."""
    values = standardise(values)
    if ((values < -3) | (values > 3)).mean() > 0.005 and len(np.unique(values[:200])) > 2:
        values = standardise(np.clip(values, *np.quantile(values, [0.02, 0.98])))
    return values


def standardise(values: Floats) -> Floats:
    """Each column with mean 0 and variance 1. Gaps and constant columns are 0."""
    gaps = np.isnan(values)
    filled = np.where(gaps, 0, values) if gaps.any() else values
    centred = values - filled.sum(axis=0) / (len(values) - gaps.sum(axis=0))
    centred[gaps] = 0
    spread = np.sqrt(np.einsum("i...,i...->...", centred, centred) / len(values))
    centred *= np.where(spread > 0, 1 / spread, 0)
    return centred


def levels_of(values: np.ndarray) -> Integers:
    return np.unique(values, return_inverse=True)[1]


def roughness(values: Floats, level: Integers) -> float:
    """Near 1 when the means of neighbouring levels are unrelated, near 0 along a smooth trend."""
    sizes = np.bincount(level)
    means = np.bincount(level, tamed(values)) / sizes
    weights = 2 / (1 / sizes[1:] + 1 / sizes[:-1])
    return float(weights @ np.diff(means) ** 2 / (2 * sizes @ means**2))
