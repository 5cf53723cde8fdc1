"""AUC and average precision as metrics: averaged over classes, with intervals and comparisons."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import hypot, inf, isfinite, sqrt

import numpy as np

from evalspec.arrays import Floats, Integers
from evalspec.stats import weakness
from evalspec.stats.class_areas import Auc, AveragePrecision
from evalspec.stats.dependence import class_allowance, class_weights, effective_units
from evalspec.stats.distributions import quantile
from evalspec.stats.estimates import Ends, Interval, Undefined
from evalspec.stats.jackknife import ROUNDING, mean_of, standard_error
from evalspec.stats.pivots import Student
from evalspec.stats.predictions import Sampling

# With this many misranked rows, half of the lengthening of a difference's outer arm is left.
# The figure comes from simulation.
_MISRANKED_ROWS = 4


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
        return mean_of([own.changes(units) for own in self.classes])

    def agrees_with(self, other: Area) -> bool:
        return abs(self.value - other.value) <= ROUNDING and all(
            ours.agrees_with(theirs)
            for own, others in zip(self.classes, other.classes)
            for ours, theirs in zip(own.rankings, others.rankings)
        )

    def interval(self, sampling: Sampling, method: str | None = None, seed: int = 0) -> Interval:
        allowed = class_allowance(sampling, self.changes, self.target)
        weak = weakness.POOLED_FOLDS if any(own.pooled for own in self.classes) else allowed.weak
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
        return Interval("envelope", ends, weak)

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
        """DeLong's paired test. Its degrees of freedom are Welch's, unless `normal` asks for z."""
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

    def lengthened(self, interval: Interval, other: Area, sampling: Sampling) -> Interval:
        """The interval of the difference with a longer arm away from 0, which leaves the test be.

        A sample with few misranked rows understates both the difference and its spread. The arm
        grows by as much as the areas' own intervals exceed their standard errors, and less so
        the more rows are misranked.
        """
        ours, theirs = self.changes(sampling.units), other.changes(sampling.units)
        se = standard_error(ours - theirs)
        share = se / hypot(standard_error(ours), standard_error(theirs))
        sizes = np.bincount(self.target)
        misranked = int(sizes[sizes > 0].min()) * (2 - self.value - other.value) / sampling.overlap
        centre = self.value - other.value

        def ends(alpha: float) -> Ends:
            own = (area.value - area.interval(sampling).ends(alpha)[0] for area in (self, other))
            arm = quantile(alpha) * se * sqrt(sampling.overlap)
            arm += (share * hypot(*own) - arm) / (1 + misranked / _MISRANKED_ROWS)
            low, high = interval.ends(alpha)
            return (
                min(low, centre - arm) if centre <= 0 else low,
                max(high, centre + arm) if centre >= 0 else high,
            )

        return interval._replace(ends=ends)
