"""AUC and average precision, of one class against the rest and averaged over classes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf, isfinite, sqrt

import numpy as np

from evalspec.arrays import Floats, Integers
from evalspec.stats import weakness
from evalspec.stats.binomial import wilson
from evalspec.stats.distributions import boundary, quantile, special
from evalspec.stats.estimates import Ends, Interval, Undefined
from evalspec.stats.jackknife import (
    ROUNDING,
    Allowance,
    allowance,
    class_weights,
    effective_units,
    standard_error,
    totals,
)
from evalspec.stats.pivots import Student
from evalspec.stats.predictions import Sampling
from evalspec.stats.ranking import Ranking


class Auc:
    """The AUC of one class, averaged over repeats, and over folds where there are any.

    Scores from different fits need not be on one scale, so rows are ranked within their fold.
    """

    def __init__(self, rankings: Sequence[Ranking], folds: Integers | None) -> None:
        self.positive = rankings[0].positive
        self.positives, self.negatives = rankings[0].positives, rankings[0].negatives
        by_fold = [] if folds is None else self._by_fold(rankings, folds)
        self.pooled = folds is not None and not by_fold
        self.parts = by_fold or [(slice(None), ranking) for ranking in rankings]
        self.value = sum(ranking.auc for _, ranking in self.parts) / len(self.parts)

    def _by_fold(
        self, rankings: Sequence[Ranking], folds: Integers
    ) -> list[tuple[Integers | slice, Ranking]]:
        """The folds that hold both classes, unless that leaves out most of the rarer class."""
        parts: list[tuple[Integers | slice, Ranking]] = []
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
        """Each row's placement less the AUC, times the row's weight in it."""
        influence = np.zeros(len(self.positive))
        for rows, ranking in self.parts:
            size = np.where(ranking.positive, ranking.positives, ranking.negatives)
            influence[rows] += (ranking.placements() - self.value) / (size * len(self.parts))
        return influence

    def changes(self, units: Integers | None) -> Floats:
        """Exact for rows. For groups, each class's placements are held as they are."""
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
        return np.nan_to_num(self.changes(None), posinf=0, neginf=0)

    def changes(self, units: Integers | None) -> Floats:
        return np.mean([ranking.precision_changes(units) for ranking in self.rankings], axis=0)

    def ends(self, alpha: float, divisor: float) -> Ends:
        """The hull of the jackknife's interval on the logit scale and a score interval."""
        spread = Student(standard_error(self.influence), max(self.positives - 1, 1))
        low, high = _logit_ends(self.value, spread, alpha, divisor)
        trials = self.positives / divisor
        score = wilson(self.value * trials, trials, alpha) if trials > 0 else (0, 1)
        return min(low, score[0]), max(high, score[1])


def _logit_ends(value: float, spread: Student, alpha: float, divisor: float) -> Ends:
    if not (0 < value < 1 and spread.se > 0):
        return value, value
    arm = quantile(alpha, spread.df) * spread.se * sqrt(divisor) / (value * (1 - value))
    centre = special().logit(value)
    return float(special().expit(centre - arm)), float(special().expit(centre + arm))


@dataclass(frozen=True, eq=False)
class Area:
    """The mean of the classes' areas. Of two classes, only the positive one has an area."""

    classes: Sequence[Auc | AveragePrecision]
    target: Integers

    @property
    def value(self) -> float:
        return sum(own.value for own in self.classes) / len(self.classes)

    @property
    def auc(self) -> Auc | None:
        """The one AUC, where DeLong's method applies."""
        only = self.classes[0]
        return only if len(self.classes) == 1 and isinstance(only, Auc) else None

    @cached_property
    def weights(self) -> Floats:
        return class_weights(self.target)

    def changes(self, units: Integers | None) -> Floats:
        return sum(own.changes(units) for own in self.classes) / np.float64(len(self.classes))

    def interval(self, sampling: Sampling, method: str | None = None, seed: int = 0) -> Interval:
        allowed = Allowance(sampling.overlap)
        weak = weakness.POOLED_FOLDS if any(own.pooled for own in self.classes) else None
        if sampling.units is not None:
            by_row = self.changes(None)
            unit_se = standard_error(self.changes(sampling.units))
            allowed = allowance(sampling, unit_se, standard_error(by_row), self.weights)
            weak = weak or weakness.of_series(by_row, sampling)
        if method == "delong" and self.auc and (se := self.auc.delong(self.auc.influence).se):
            return Interval(
                method,
                lambda alpha: Student(se * sqrt(allowed.divisor(alpha))).ends(self.value, alpha),
                weak or weakness.of_delong(self.value, self.auc.positives, self.auc.negatives),
            )

        def ends(alpha: float) -> Ends:
            divisor = allowed.divisor(alpha)
            arms = np.abs(
                [np.subtract(own.ends(alpha, divisor), own.value) for own in self.classes]
            )
            return self.value - self._added(arms[:, 0]), self.value + self._added(arms[:, 1])

        if len(self.classes) > 1:
            return Interval("macro", ends, weak or weakness.of_classes(np.bincount(self.target)))
        return Interval("envelope" if self.auc else "jackknife", ends, weak)

    def _added(self, arms: Floats) -> float:
        """The arm of the mean, from the classes' own arms and their correlations."""
        if len(arms) == 1:
            return float(arms[0])
        together, alone = np.zeros(len(self.target)), 0.0
        for arm, own in zip(arms, self.classes):
            if (length := sqrt(own.influence @ own.influence)) > ROUNDING:
                together += arm / length * own.influence
            else:
                alone += arm * arm
        return sqrt(together @ together + alone) / len(arms)

    def delong_against(self, other: Area, sampling: Sampling, normal: bool) -> Interval:
        """DeLong's paired test: with Welch's degrees of freedom, or else with z."""
        assert self.auc and other.auc
        influence = self.auc.influence - other.auc.influence
        by_row = self.auc.delong(influence)
        se, df = by_row.se, inf if normal else by_row.df
        if sampling.units is not None:
            se = standard_error(self.changes(sampling.units) - other.changes(sampling.units))
            df = min(df, effective_units(sampling, len(influence), self.weights) - 1)
        if not (isfinite(se) and se > ROUNDING):
            raise Undefined("the rows' placements differ by a constant")
        spread, centre = Student(se * sqrt(sampling.overlap), df), self.value - other.value
        weak = weakness.of_series(influence, sampling)
        return Interval("delong", lambda alpha: spread.ends(centre, alpha), weak, spread.p(centre))
