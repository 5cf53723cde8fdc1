"""Quick measures of how values go with the levels of a column, for the checks of the data."""

from typing import NamedTuple

import numpy as np

from evalspec.arrays import Floats, Integers
from evalspec.stats.distributions import special


class Likeness(NamedTuple):
    """A one-way analysis of variance: how alike the values within a level are."""

    share: float  # of the variance that the levels explain, adjusted for their number
    p: float

    def exceeds(self, share: float, level: float) -> bool:
        """Whether the levels explain more than this share, and pass a test at this level."""
        return self.share > share and self.p < level


def likeness(values: Floats, level: Integers, rows: float | None = None) -> Likeness:
    """`rows` is the number of independent rows, if that is fewer than there are."""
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
    return Likeness(float(adjusted), float(special().fdtrc(levels - 1, effective - levels, ratio)))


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
