"""How much less than independent rows the scored rows say, given folds, groups or time."""

from collections.abc import Callable
from math import inf
from typing import NamedTuple

import numpy as np

from evalspec.arrays import Floats, Integers
from evalspec.stats import weakness
from evalspec.stats.distributions import quantile
from evalspec.stats.estimates import Undefined
from evalspec.stats.jackknife import ROUNDING, standard_error
from evalspec.stats.predictions import Sampling


class Allowance(NamedTuple):
    effect: float = 1.0  # on the variance
    df: float = inf  # of the estimate of that effect
    weak: str | None = None

    def divisor(self, alpha: float) -> float:
        """What counts are divided by, or a variance is multiplied by."""
        if self.df == inf:
            return self.effect
        ratio = quantile(alpha, self.df) / quantile(alpha)
        return self.effect * min(ratio * ratio, 1 / ROUNDING**2)


def effective_units(sampling: Sampling, rows: int, weights: Floats | None = None) -> float:
    """How many units of one size the units are worth, given each row's weight in the metric."""
    if sampling.units is None:
        count, reason = float(rows), "there is only one row"
    else:
        count = _equivalents(np.bincount(sampling.units, weights))
        unit = "group" if sampling.times is None else "stretch of time"
        reason = f"one {unit} holds most or all of the rows that count"
    if not count >= 2 - ROUNDING:
        raise Undefined(reason)
    return count


def units_size(sampling: Sampling, weights: Floats) -> float:
    """The design effect at its worst, when the rows of a unit are all alike."""
    return _equivalents(weights) / effective_units(sampling, len(weights), weights)


def _equivalents(sizes: Floats | Integers) -> float:
    return float(sizes.sum() ** 2 / (sizes @ sizes))


def allowance(
    sampling: Sampling, unit_se: float, row_se: float, weights: Floats, by_row: Floats
) -> Allowance:
    """From the standard errors by units and as if rows were independent."""
    if row_se > ROUNDING and unit_se < inf:
        effect = (unit_se / row_se) ** 2
    else:  # the rows show nothing of how alike a unit's rows are
        effect = units_size(sampling, weights)
    return Allowance(
        sampling.overlap * max(1.0, effect),
        effective_units(sampling, len(weights), weights) - 1,
        weakness.of_series(by_row, sampling),
    )


def class_allowance(
    sampling: Sampling, changes: Callable[[Integers | None], Floats], target: Integers
) -> Allowance:
    """For a metric to which every class matters equally, from its jackknife changes."""
    if sampling.units is None:
        return Allowance(sampling.overlap)
    by_row = changes(None)
    unit_se = standard_error(changes(sampling.units))
    return allowance(sampling, unit_se, standard_error(by_row), class_weights(target), by_row)


def class_weights(target: Integers) -> Floats:
    return 1 / np.bincount(target)[target]
