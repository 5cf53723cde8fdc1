"""The jackknife over rows, groups or blocks of time, which are all called units here.

A unit's change is the estimate minus the estimate without that unit.
"""

from collections.abc import Sequence
from math import inf, sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalspec.arrays import Floats, Integers

ROUNDING = 1e-12  # relative differences below this are taken for floating-point error


def totals(values: NDArray[Any], units: Integers | None) -> Floats:
    """The sum of the rows' values in each unit."""
    return values if units is None else np.bincount(units, values).astype(float, copy=False)


def mean_of(arrays: Sequence[Floats] | Floats) -> Floats:
    """The mean over repeats or classes, with no copy where there is only one."""
    return arrays[0] if len(arrays) == 1 else np.mean(arrays, axis=0)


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
