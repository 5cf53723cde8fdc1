"""AUC and average precision of one class against the rest."""

from collections.abc import Sequence
from functools import cached_property
from math import sqrt

import numpy as np

from evalspec.arrays import Floats, Integers, Rows
from evalspec.stats.binomial import wilson
from evalspec.stats.distributions import boundary, quantile, special
from evalspec.stats.estimates import Ends
from evalspec.stats.jackknife import ROUNDING, mean_of, standard_error, totals
from evalspec.stats.pivots import Student
from evalspec.stats.ranking import Ranking

# Near 1, average precision varies at most like a rate with this many trials for each positive.
# The figure comes from simulation.
_TRIALS_PER_POSITIVE = 1.5


class Auc:
    """The AUC of one class, averaged over repeats, and over folds where there are any.

    Scores from different fits need not be on one scale, so rows are ranked within their fold.
    """

    def __init__(self, rankings: Sequence[Ranking], folds: Integers | None) -> None:
        self.rankings, self.positive = rankings, rankings[0].positive
        self.positives, self.negatives = rankings[0].positives, rankings[0].negatives
        by_fold = [] if folds is None else self._by_fold(rankings, folds)
        self.pooled = folds is not None and not by_fold
        self.parts = by_fold or [(slice(None), ranking) for ranking in rankings]
        self.value = sum(ranking.auc for _, ranking in self.parts) / len(self.parts)

    def _by_fold(self, rankings: Sequence[Ranking], folds: Integers) -> list[tuple[Rows, Ranking]]:
        """The folds that hold both classes, unless that leaves out most of the rarer class."""
        parts: list[tuple[Rows, Ranking]] = []
        for whole, fold in zip(rankings, np.broadcast_to(folds, (len(rankings), folds.shape[1]))):
            sizes, positives = np.bincount(fold), np.bincount(fold, self.positive)
            order, stops = np.argsort(fold, kind="stable"), np.cumsum(sizes)
            for mixed in np.flatnonzero((positives > 0) & (positives < sizes)):
                rows = order[stops[mixed] - sizes[mixed] : stops[mixed]]
                parts.append((rows, Ranking(self.positive[rows], whole.score[rows])))
        rarer = "positives" if self.positives <= self.negatives else "negatives"
        held = sum(getattr(ranking, rarer) for _, ranking in parts)
        return parts if 2 * held >= len(rankings) * getattr(self, rarer) else []

    @cached_property
    def influence(self) -> Floats:
        """Each row's part of the estimate's error."""
        influence = np.zeros(len(self.positive))
        for rows, ranking in self.parts:
            influence[rows] += ranking.placements(self.value)
        return influence / len(self.parts)

    def changes(self, units: Integers | None) -> Floats:
        """Exact for rows. For groups, each class's placements are held as they are."""
        if units is None:
            kept = np.where(self.positive, 1 - 1 / self.positives, 1 - 1 / self.negatives)
            return self.influence / kept
        positive, negative = (
            totals(self.influence * own, units) / (1 - totals(own, units) / size)
            for own, size in ((self.positive, self.positives), (~self.positive, self.negatives))
        )
        return positive + negative

    def delong(self, influence: Floats) -> Student:
        """DeLong's standard error, with Welch's degrees of freedom."""
        m, n = self.positives, self.negatives
        if min(m, n) < 2:
            return Student(0.0)
        among_positives = influence * self.positive
        among_negatives = influence - among_positives
        a = float(among_positives @ among_positives) * m / (m - 1)
        b = float(among_negatives @ among_negatives) * n / (n - 1)
        if a + b <= ROUNDING**2:
            return Student(0.0)
        return Student(sqrt(a + b), (a + b) ** 2 / (a * a / (m - 1) + b * b / (n - 1)))

    def ends(self, alpha: float, divisor: float) -> Ends:
        """The hull of DeLong's interval on the logit scale and a score interval."""
        m, n = self.positives, self.negatives
        reach = quantile(alpha) ** 2 * divisor / (m * n)

        def kept(auc: float) -> bool:
            shape = 1 + ((m + n) / 2 - 1) * ((1 - auc) / (2 - auc) + auc / (1 + auc))
            return (self.value - auc) ** 2 <= reach * auc * (1 - auc) * shape

        low, high = _logit_ends(self.value, self.delong(self.influence), alpha, divisor)
        return min(low, boundary(kept, self.value, 0)), max(high, boundary(kept, self.value, 1))


class AveragePrecision:
    """The average precision of one class, averaged over repeats."""

    pooled = False

    def __init__(self, rankings: Sequence[Ranking]) -> None:
        self.rankings, self.positives = rankings, rankings[0].positives
        self.value = sum(ranking.average_precision for ranking in rankings) / len(rankings)

    @cached_property
    def influence(self) -> Floats:
        changes = self.changes(None)
        return changes if self.positives > 1 else np.where(np.isfinite(changes), changes, 0)

    def changes(self, units: Integers | None) -> Floats:
        return mean_of([ranking.precision_changes(units) for ranking in self.rankings])

    def ends(self, alpha: float, divisor: float) -> Ends:
        """The hull of the jackknife's interval on the logit scale and a score interval."""
        spread = Student(standard_error(self.influence))
        low, high = _logit_ends(self.value, spread, alpha, divisor)
        trials = _TRIALS_PER_POSITIVE * self.positives / divisor
        score = wilson(self.value * trials, trials, alpha)
        return min(low, score[0]), max(high, score[1])


def _logit_ends(value: float, spread: Student, alpha: float, divisor: float) -> Ends:
    if not (0 < value < 1 and spread.se > 0):
        return value, value
    arm = quantile(alpha, spread.df) * spread.se * sqrt(divisor) / (value * (1 - value))
    centre = special().logit(value)
    return float(special().expit(centre - arm)), float(special().expit(centre + arm))
