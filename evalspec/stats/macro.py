"""Averages over classes of recall, precision, specificity and F1.

Only the filled cells of the confusion matrix are held, so thousands of classes cost no more
than their rows.
"""

from dataclasses import dataclass
from functools import cached_property
from math import sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalspec.arrays import Floats, Integers
from evalspec.stats import weakness
from evalspec.stats.binomial import clopper_pearson
from evalspec.stats.dependence import class_allowance, class_weights
from evalspec.stats.estimates import Ends, Interval
from evalspec.stats.predictions import Sampling

# How much a true positive, false negative, false positive and true negative add to each ratio's
# numerator and denominator.
_RATIOS = {
    "recall": np.array([[1.0, 0, 0, 0], [1, 1, 0, 0]]),
    "balanced-accuracy": np.array([[1.0, 0, 0, 0], [1, 1, 0, 0]]),
    "precision": np.array([[1.0, 0, 0, 0], [1, 0, 1, 0]]),
    "specificity": np.array([[0.0, 0, 0, 1], [0, 0, 1, 1]]),
    "f1": np.array([[2.0, 0, 0, 0], [2, 1, 1, 0]]),
}
_TP, _FN, _FP, _TN = range(4)


def outcomes(hits: NDArray[Any], actual: NDArray[Any], called: NDArray[Any], rows: Any) -> Floats:
    """A last axis of true positives, false negatives, false positives and true negatives."""
    return np.stack([hits, actual - hits, called - hits, rows - actual - called + hits], axis=-1)


@np.errstate(invalid="ignore")
def ratios(metric: str, table: Floats) -> Floats:
    """The metric of each class against the rest; NaN where it has no rows."""
    above, below = _RATIOS[metric]
    return (table @ above) / (table @ below)


def _terms(metric: str, table: Floats) -> tuple[Floats, Floats]:
    """Each class's term of the average, and 1 if it has one.

    A class that occurs but is never predicted has precision 0: leaving it out would reward that.
    """
    values = ratios(metric, table)
    known = ~np.isnan(values)
    occurs = table[..., :_TN].sum(axis=-1) != 0
    counted = occurs if metric == "precision" else occurs & known
    return np.where(counted & known, values, 0), counted.astype(float)


def average(metric: str, table: Floats) -> Floats:
    """The macro average of tables shaped … × classes × 4."""
    values, counted = _terms(metric, table)
    classes = counted.sum(axis=-1)
    fewest = 2 if metric == "balanced-accuracy" else 1
    return np.where(classes >= fewest, values.sum(axis=-1) / classes, np.nan)


def _distinct(codes: Integers, size: int) -> tuple[Integers, Integers, Integers]:
    """`np.unique` with the inverse and counts, for codes below `size`; without a sort if few."""
    if size > 4 * len(codes) + 1024:
        return np.unique(codes, return_inverse=True, return_counts=True)
    counts = np.bincount(codes, minlength=size)
    filled = np.flatnonzero(counts)
    return filled, (np.cumsum(counts > 0) - 1)[codes], counts[filled]


class Confusion:
    """The filled cells of the confusion matrix, summed over repeats."""

    def __init__(self, target: Integers, predicted: Integers, classes: int) -> None:
        self.target, self.classes, self.repeats = target, classes, len(predicted)
        codes = (target.astype(np.intp) * classes + predicted).ravel()
        cells, self.cell, self.counts = _distinct(codes, classes * classes)
        self.actual, self.called = np.divmod(cells, classes)
        self.table = outcomes(
            np.bincount(self.actual, self.counts * (self.actual == self.called), classes),
            np.bincount(self.actual, self.counts, classes),
            np.bincount(self.called, self.counts, classes),
            len(codes),
        )


@dataclass(frozen=True, eq=False)
class Macro:
    metric: str
    confusion: Confusion

    @cached_property
    def value(self) -> float:
        return float(average(self.metric, self.confusion.table))

    @cached_property
    def weights(self) -> Floats:
        return class_weights(self.confusion.target)

    @property
    def grain(self) -> float:
        """About how far one row can move the value."""
        trials = self._trials[1]
        return sqrt(float(np.mean(1 / np.maximum(trials, 1) ** 2))) / len(trials)

    @cached_property
    def _trials(self) -> tuple[Floats, Floats]:
        """The hits and trials of each class that counts; for F1, TP among TP + FP + FN."""
        table = self.confusion.table
        counts = table[_terms(self.metric, table)[1] > 0] / self.confusion.repeats
        above, below = _RATIOS[self.metric] > 0
        return counts @ above, counts @ below

    def changes(self, units: Integers | None) -> Floats:
        matrix = self.confusion
        if units is None and matrix.repeats == 1:  # the rows of one cell all change it alike
            cells = np.arange(len(matrix.counts))
            return self._changes(matrix.actual, matrix.called, cells)[matrix.cell]
        units = np.arange(len(matrix.target)) if units is None else units
        actual, called = matrix.actual[matrix.cell], matrix.called[matrix.cell]
        return self._changes(actual, called, np.tile(units, matrix.repeats))

    def _changes(self, actual: Integers, called: Integers, units: Integers) -> Floats:
        """Without a unit, each class that it does not touch only loses true negatives."""
        table, classes = self.confusion.table, self.confusion.classes
        sizes = np.bincount(units)
        touched = np.concatenate([units * classes + actual, units * classes + called])
        pairs, pair, _ = _distinct(touched, len(sizes) * classes)
        unit, label = np.divmod(pairs, classes)
        as_actual, as_called = pair[: len(units)], pair[len(units) :]
        removed = outcomes(
            np.bincount(as_actual, actual == called, len(pairs)),
            np.bincount(as_actual, minlength=len(pairs)),
            np.bincount(as_called, minlength=len(pairs)),
            sizes[unit],
        )
        negative = np.eye(4)[_TN]
        kinds, kind, _ = _distinct(sizes, int(sizes.max()) + 1)
        untouched = _terms(self.metric, table - kinds[:, None, None] * negative)
        really = _terms(self.metric, table[label] - removed)
        total, count = (
            assumed.sum(axis=1)[kind] + np.bincount(unit, real - assumed[kind[unit], label])
            for assumed, real in zip(untouched, really)
        )
        return self.value - total / count

    def interval(self, sampling: Sampling, method: str | None = None, seed: int = 0) -> Interval:
        """The classes' exact arms, added up by their correlations."""
        allowed = class_allowance(sampling, self.changes, self.confusion.target)
        weak = allowed.weak
        values, counted = _terms(self.metric, self.confusion.table)
        if self.metric != "balanced-accuracy" or self.confusion.classes > 2:
            weak = weakness.of_classes(np.bincount(self.confusion.target)) or weak

        def ends(alpha: float) -> Ends:
            divisor = allowed.divisor(alpha)
            limits = np.array(
                [clopper_pearson(x / divisor, n / divisor, alpha) for x, n in zip(*self._trials)]
            )
            arms = np.zeros((2, len(values)))
            arms[:, counted > 0] = (2 * limits / (1 + limits) if self.metric == "f1" else limits).T
            below, above = (self._added(arm) / len(limits) for arm in np.abs(arms - values))
            return self.value - below, self.value + above

        return Interval("macro", ends, weak)

    def _added(self, arms: Floats) -> float:
        """√(eᵀRe), for the arms e and the classes' delta-method correlations R."""
        matrix = self.confusion
        above, below = _RATIOS[self.metric]
        influence = above - np.nan_to_num(ratios(self.metric, matrix.table))[:, None] * below
        spread = np.sqrt((matrix.table * influence**2).sum(axis=1))
        steady = spread == 0  # such a class is correlated with none
        pull = influence * np.where(steady, 0, arms / spread)[:, None]
        extra = pull - pull[:, [_TN]]
        cells = pull[:, _TN].sum() + np.where(
            matrix.actual == matrix.called,
            extra[matrix.actual, _TP],
            extra[matrix.actual, _FN] + extra[matrix.called, _FP],
        )
        return sqrt(float(matrix.counts @ cells**2 + arms[steady] @ arms[steady]))
