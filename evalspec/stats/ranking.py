"""One sort of the scores, from which AUC, average precision and the ROC curve all follow."""

from functools import cached_property

import numpy as np

from evalspec.arrays import Flags, Floats, Integers

_LARGE_UNIT = 1 / 20  # of the rows or of the positives, so at most 40 units are large


class Ranking:
    """Rows from the highest score down. Equal scores share a level."""

    def __init__(self, positive: Flags, score: Floats) -> None:
        self.positive, self.score = positive, score
        falling = np.negative(score, dtype=float)
        self.order = np.argsort(falling)
        ordered = falling.take(self.order)
        self.sorted_positive = positive.take(self.order)
        last = np.flatnonzero(np.append(ordered[1:] != ordered[:-1], len(score) > 0))
        # At each level: the rows down to and including it, the positives among them, and its own.
        self.called = last + 1.0
        self.true = np.cumsum(self.sorted_positive, dtype=float)[last]
        self.gained = np.diff(self.true, prepend=0)
        self.positives = int(np.count_nonzero(positive))
        self.negatives = len(positive) - self.positives

    def agrees_with(self, other: Ranking) -> bool:
        """Whether both put the rows in one order, with the same ties."""
        return np.array_equal(self.called, other.called) and np.array_equal(
            other.score[self.order], other.score[other.order]
        )

    @property
    def thresholds(self) -> Floats:
        return self.score[self.order[self.called.astype(np.intp) - 1]]

    @cached_property
    def auc(self) -> float:
        return float(self.gained @ self._negatives_below()) / (self.positives * self.negatives)

    @cached_property
    def average_precision(self) -> float:
        return float(self.gained @ (self.true / self.called)) / self.positives

    def _negatives_below(self) -> Floats:
        """At each level, with a tie counted as half."""
        false = self.called - self.true
        false[1:] += false[:-1]
        false /= -2
        false += self.negatives
        return false

    def placements(self, centre: float) -> Floats:
        """Each row's part of this AUC less `centre`.

        A row's placement is the share of the other class that it is ranked rightly against. Its
        part is that less the AUC, over the size of its class. The gap between the AUC and `centre`
        is shared out too, mostly among the rarer class, whose rows cause most of it.
        """
        m, n = self.positives, self.negatives
        gap = (self.auc - centre) / (m + n)
        positives_above = self.true - self.gained / 2
        return self._by_row(
            (self._negatives_below() - n * (self.auc - n * gap)) / (m * n),
            (positives_above - m * (self.auc - m * gap)) / (m * n),
        )

    def precision_changes(self, units: Integers | None) -> Floats:
        """The jackknife changes of average precision.

        They are exact for rows and for large units. A small unit's is the sum of its rows'.
        """
        if units is None:
            return self._row_precision_changes
        changes = np.bincount(units, self._row_precision_changes).astype(float)
        sizes, positives = np.bincount(units), np.bincount(units, self.positive)
        large = (sizes >= _LARGE_UNIT * len(units)) | (positives >= _LARGE_UNIT * self.positives)
        ordered, last = units[self.order], self.called.astype(np.intp) - 1
        for unit in np.flatnonzero(large & (sizes > 1)):
            kept = ordered != unit
            true = np.cumsum(kept & self.sorted_positive, dtype=np.float64)[last]
            precision = true / np.maximum(np.cumsum(kept)[last], 1)
            changes[unit] = self.average_precision - np.diff(true, prepend=0) @ precision / true[-1]
        return changes

    @cached_property
    def _row_precision_changes(self) -> Floats:
        """A row that is left out alters the precision at its own level and at all below it."""
        fewer = np.maximum(self.called - 1, 1)
        before = self.true / self.called
        lowered = (self.true - 1) / fewer
        if_negative = _sums_from(self.gained * (self.true / fewer - before))
        if_positive = _sums_from(self.gained * (lowered - before)) - lowered
        return self._by_row(
            (-self.average_precision - if_positive) / np.float64(self.positives - 1),
            -if_negative / self.positives,
        )

    def curve(self, points: int) -> tuple[Floats, Floats]:
        """False- and true-positive rates, at no more than so many points along the curve."""
        false = np.append(0, self.called - self.true) / max(self.negatives, 1)
        true = np.append(0, self.true) / max(self.positives, 1)
        if len(true) <= points:
            return false, true
        along = false + true
        kept = np.unique(np.searchsorted(along, np.linspace(0, along[-1], points)))
        return false[kept], true[kept]

    def _by_row(self, if_positive: Floats, if_negative: Floats) -> Floats:
        """Values by level, handed to the rows in their own order."""
        if len(self.called) < len(self.order):
            ties = np.diff(self.called, prepend=0).astype(np.intp)
            if_positive, if_negative = np.repeat(if_positive, ties), np.repeat(if_negative, ties)
        values = np.empty(len(self.order))
        values[self.order] = np.where(self.sorted_positive, if_positive, if_negative)
        return values


def _sums_from(values: Floats) -> Floats:
    return np.cumsum(values[::-1])[::-1]
