"""The jackknife over rows, groups or blocks of time, which are all called units here.

A unit's change is the estimate minus the estimate without that unit.
"""

from __future__ import annotations

from math import inf, sqrt
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evalspec.arrays import Floats, Integers
from evalspec.stats.distributions import quantile
from evalspec.stats.estimates import Undefined
from evalspec.stats.predictions import Sampling

ROUNDING = 1e-12  # relative differences below this are taken for floating-point error


def totals(values: NDArray[Any], units: Integers | None) -> Floats:
    """The sum of the rows' values in each unit."""
    return values if units is None else np.bincount(units, values).astype(float, copy=False)


def mean_changes(values: Floats, units: Integers | None) -> Floats:
    others = len(values) - (1 if units is None else np.bincount(units))
    return totals(values - values.mean(), units) / others


def standard_error(changes: Floats) -> float:
    size = largest(changes)
    if not 0 < size < inf:
        return size
    scaled = changes / size  # so that squares neither overflow nor vanish
    return size * sqrt((1 - 1 / len(changes)) * float(scaled @ scaled))


def largest(values: Floats) -> float:
    """The largest absolute value; NaN if any value is."""
    return float(np.maximum(values.max(), -values.min()))


def effective_units(sampling: Sampling, rows: int, weights: Floats | None = None) -> float:
    """How many units of one size the units are worth, given each row's weight in the metric."""
    if sampling.units is None:
        count, reason = float(rows), "there is only one row"
    else:
        sizes = np.bincount(sampling.units, weights)
        count = float(sizes.sum() ** 2 / (sizes @ sizes))
        unit = "group" if sampling.times is None else "stretch of time"
        reason = f"one {unit} holds most or all of the rows that count"
    if not count >= 2 - ROUNDING:
        raise Undefined(reason)
    return count


class Allowance(NamedTuple):
    """How much less than independent rows the scored rows say."""

    effect: float = 1.0  # on the variance
    df: float = inf  # of the estimate of that effect

    def divisor(self, alpha: float) -> float:
        """What counts are divided by, or a variance is multiplied by."""
        if self.df == inf:
            return self.effect
        ratio = quantile(alpha, self.df) / quantile(alpha)
        return self.effect * ratio * ratio


def allowance(
    sampling: Sampling, unit_se: float, row_se: float, weights: Floats | None = None
) -> Allowance:
    """The design effect, from the standard errors by units and as if rows were independent."""
    assert sampling.units is not None
    rows = len(sampling.units)
    units = effective_units(sampling, rows, weights)
    if row_se > ROUNDING and unit_se < inf:
        effect = (unit_se / row_se) ** 2
    else:  # the rows show nothing of how alike a unit's rows are, so assume the worst
        effect = (rows if weights is None else weights.sum() ** 2 / (weights @ weights)) / units
    return Allowance(sampling.overlap * max(1.0, float(effect)), units - 1)


def class_weights(target: Integers) -> Floats:
    """Each row's weight in a metric to which every class matters equally."""
    return 1 / np.bincount(target)[target]
