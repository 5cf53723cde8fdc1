"""Intervals and tests of the form estimate ± standard error × a quantile."""

from dataclasses import dataclass
from math import cbrt, inf, isfinite, sqrt

import numpy as np

from evalspec.arrays import Floats, blocks
from evalspec.randomness import generator
from evalspec.stats.distributions import quantile, tails
from evalspec.stats.estimates import Ends, Undefined
from evalspec.stats.jackknife import standard_error, totals
from evalspec.stats.predictions import Sampling

RESAMPLES = 4000
_RESAMPLED_UNITS = 1000


@dataclass(frozen=True)
class Student:
    """Student's t, each arm lengthened where Hall's correction for skew reaches further."""

    se: float
    df: float = inf
    skew: float = 0.0  # the skewness over 3√n

    def ends(self, centre: float, alpha: float) -> Ends:
        q = quantile(alpha, self.df)
        return (
            centre - self.se * max(q, self._inverse(q)),
            centre - self.se * min(-q, self._inverse(-q)),
        )

    def p(self, centre: float) -> float:
        if centre == 0:
            return 1.0
        t = centre / self.se if self.se else inf
        bend = self.skew * t if self.skew else 0.0
        hall = t * (1 + bend + bend * bend / 3) + self.skew / 2
        return tails(min(abs(t), abs(hall)), self.df) if t * hall > 0 else 1.0

    def _inverse(self, u: float) -> float:
        v = u - self.skew / 2
        r = cbrt(1 + 3 * self.skew * v)
        return 3 * v / (r * r + r + 1)


@dataclass(frozen=True, eq=False)
class Bootstrap:
    """The studentised bootstrap, with equal tails."""

    se: float
    statistics: Floats  # sorted

    def ends(self, centre: float, alpha: float) -> Ends:
        rank = int(alpha / 2 * (RESAMPLES + 1))
        if rank == 0:
            raise Undefined(f"{RESAMPLES:,} resamples are too few for this level")
        high, low = self.statistics[-rank], self.statistics[rank - 1]
        return centre - self.se * max(float(high), 0), centre - self.se * min(float(low), 0)

    def p(self, centre: float) -> float:
        t = centre / self.se
        beyond = np.count_nonzero(self.statistics >= t if t > 0 else self.statistics <= t)
        return min(2 * (1 + int(beyond)) / (RESAMPLES + 1), 1.0) if t else 1.0


def pivot(
    method: str, changes: Floats, units: float, sampling: Sampling, seed: int = 0
) -> Student | Bootstrap:
    """The `t`, `bootstrap` or skew-t pivot from the changes, which are worth so many units."""
    se = standard_error(changes)
    if not (isfinite(se) and se > 0):
        raise Undefined("the spread of the estimate cannot be worked out from these rows")
    stretched = se * sqrt(sampling.overlap)
    if method == "t":
        return Student(stretched, units - 1)
    centred = changes / se
    centred -= centred.mean()
    if method == "bootstrap":
        return Bootstrap(stretched, _resampled(centred, seed))
    n = len(changes)
    squares = centred * centred
    variance = float(squares.mean())
    if variance == 0:
        return Student(stretched, units - 1)
    skewness = float(squares @ centred) / n / variance**1.5
    kurtosis = float(squares @ squares) / n / variance**2
    df = min(units - 1, 2 * n / (kurtosis - (n - 3) / (n - 1)))
    return Student(stretched, df, skewness / (3 * sqrt(n)))


def _resampled(centred: Floats, seed: int) -> Floats:
    random = generator(seed, "bootstrap interval")
    if len(centred) > _RESAMPLED_UNITS:
        # Sums over random batches are independent too, and keep the skew of the mean.
        centred = totals(centred, random.permutation(len(centred)) % _RESAMPLED_UNITS)
    n = len(centred)
    statistics = np.empty(RESAMPLES)
    for block in blocks(RESAMPLES, n):
        drawn = centred[random.integers(n, size=(block.stop - block.start, n))]
        statistics[block] = drawn.mean(axis=1) * sqrt(n) / drawn.std(axis=1, ddof=1)
    return np.sort(np.where(np.isnan(statistics), 0, statistics))
