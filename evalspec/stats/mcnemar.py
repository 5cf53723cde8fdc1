"""Two rates on the same n rows: b rows count only for the first, and c only for the second."""

from math import sqrt

import numpy as np

from evalspec.stats.binomial import clopper_pearson
from evalspec.stats.distributions import boundary, quantile, special, tails
from evalspec.stats.estimates import Ends


def corrected_p(b: float, c: float) -> float:
    """McNemar's test with the continuity correction."""
    return tails((abs(b - c) - 1) / sqrt(b + c)) if abs(b - c) > 1 else 1.0


def exact_p(b: float, c: float) -> float:
    """The binomial test of b against c."""
    if b + c == 0:
        return 1.0
    return min(2 * float(special().betainc(max(b, c), min(b, c) + 1, 0.5)), 1.0)


def tango(b: float, c: float, n: float, alpha: float) -> Ends:
    """Every difference that the corrected score test keeps."""
    z = quantile(alpha)

    def kept(delta: float) -> bool:
        slope = (2 * n - b + c) * delta - b - c
        twice_nq = (sqrt(max(slope * slope + 8 * n * c * delta * (1 - delta), 0)) - slope) / 2
        return abs(b - c - n * delta) - 1 <= z * sqrt(max(twice_nq + n * delta * (1 - delta), 0))

    return boundary(kept, (b - c) / n, -1), boundary(kept, (b - c) / n, 1)


def melded(b: float, c: float, n: float, alpha: float) -> Ends:
    """The interval that goes with the exact test.

    The difference is the share of rows that disagree times the lead among them. Each factor has
    exact confidence distributions, and the ends are quantiles of their product.
    """
    return _melded_low(b, c, n, alpha), -_melded_low(c, b, n, alpha)


def _melded_low(b: float, c: float, n: float, alpha: float) -> float:
    if b == 0:
        return -clopper_pearson(c, n, alpha)[1]
    ahead = b > c and exact_p(b, c) < alpha
    scores = np.linspace(-7, 7, 281)
    weights = np.exp(-scores * scores / 2)
    shape = (b + c, n - b - c + 1) if ahead else (b + c + 1, n - b - c)
    shares = (
        special().betaincinv(*shape, special().ndtr(scores))
        if shape[1] > 0
        else np.ones_like(scores)
    )

    def below(delta: float) -> bool:
        chances = special().betainc(b, c + 1, np.clip((1 + delta / shares) / 2, 0, 1))
        return bool(chances @ weights < alpha / 2 * weights.sum())

    return boundary(below, 0, 1) if ahead else boundary(below, -1, 0)
