"""Metrics made of row means: a mean loss or grade, its root, and R²."""

from dataclasses import dataclass
from functools import cached_property
from math import sqrt

import numpy as np

from evalspec.arrays import Floats, Integers
from evalspec.stats import weakness
from evalspec.stats.dependence import effective_units
from evalspec.stats.estimates import Ends, Interval, Undefined
from evalspec.stats.jackknife import ROUNDING, largest, mean_changes, totals
from evalspec.stats.pivots import Bootstrap, Student, pivot
from evalspec.stats.predictions import Sampling

MEAN_METHODS = ("skew-t", "t", "bootstrap")


def mean_pivot(
    values: Floats, size: float, what: str, sampling: Sampling, method: str | None, seed: int
) -> tuple[str, Student | Bootstrap]:
    """The method and pivot for the mean of values, which were worked out from ones of `size`."""
    name = method if method in MEAN_METHODS else "skew-t"
    units = effective_units(sampling, len(values))
    changes = mean_changes(values, sampling.units)
    if largest(changes) * len(changes) <= ROUNDING * size:
        unit = "row" if np.ptp(values) <= 2 * ROUNDING * size else "group or stretch of rows"
        raise Undefined(f"every {unit} has the same {what}, so there is no spread to go by")
    return name, pivot(name, changes, units, sampling, seed)


@dataclass(frozen=True, eq=False)
class Mean:
    values: Floats  # one a row, averaged over repeats
    what: str  # the name of a row's value in messages
    root: bool = False

    @cached_property
    def mean(self) -> float:
        return float(self.values.mean())

    @property
    def value(self) -> float:
        return sqrt(self.mean) if self.root else self.mean

    def interval(self, sampling: Sampling, method: str | None = None, seed: int = 0) -> Interval:
        name, spread = mean_pivot(self.values, abs(self.mean), self.what, sampling, method, seed)

        def ends(alpha: float) -> Ends:
            low, high = spread.ends(self.mean, alpha)
            return (sqrt(max(low, 0)), sqrt(high)) if self.root else (low, high)

        return Interval(name, ends, weakness.of_mean(self.values, self.what, sampling, name))

    def against(self, other: Mean, sampling: Sampling, method: str | None, seed: int) -> Interval:
        differences = self.values - other.values
        size = float(np.abs(self.values).mean() + np.abs(other.values).mean())
        name, spread = mean_pivot(differences, size, "difference", sampling, method, seed)
        centre = self.mean - other.mean
        scale = self.value + other.value if self.root else 1.0

        def ends(alpha: float) -> Ends:
            low, high = spread.ends(centre, alpha)
            return low / scale, high / scale

        weak = weakness.of_mean(differences, "difference", sampling, name)
        return Interval(name, ends, weak, spread.p(centre))


@dataclass(frozen=True, eq=False)
class RSquared:
    """Both arrays are in units of the target's standard deviation."""

    values: Floats  # squared residuals, averaged over repeats
    centred: Floats  # the target

    @property
    def weights(self) -> Floats:
        return np.ones(len(self.values))

    @cached_property
    def unexplained(self) -> float:
        return float(self.values.mean())

    @property
    def value(self) -> float:
        return 1 - self.unexplained

    def changes(self, units: Integers | None) -> Floats:
        n = len(self.values)
        others = n - (1 if units is None else np.bincount(units))
        total = n - totals(self.centred**2, units) - totals(self.centred, units) ** 2 / others
        residual = n * self.unexplained - totals(self.values, units)
        return residual / np.where(total > ROUNDING * n, total, np.nan) - self.unexplained

    def interval(self, sampling: Sampling, method: str | None = None, seed: int = 0) -> Interval:
        """An interval for the logarithm of the unexplained share, turned back."""
        if self.unexplained == 0:
            raise Undefined("every prediction is exact, so there is no spread to go by")
        n = len(self.values)
        influence = self.values / self.unexplained - self.centred**2
        name, spread = mean_pivot(influence, 1, "share of the error", sampling, method, seed)

        def ends(alpha: float) -> Ends:
            low, high = np.exp(spread.ends(0, alpha))
            return 1 - self.unexplained * high, 1 - self.unexplained * low * (n - 1) / n

        return Interval(name, ends, weakness.of_mean(self.values, "error", sampling, name))
