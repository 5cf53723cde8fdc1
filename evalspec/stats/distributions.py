"""Quantiles and tails, all two-sided, and the searches that invert a test or an interval."""

from collections.abc import Callable
from functools import cache
from math import erfc, inf, isinf, sqrt
from statistics import NormalDist
from typing import Any

_LARGEST_Z = 37.0  # beyond it a normal tail underflows


@cache
def special() -> Any:
    """scipy.special, which takes too long to import for a command that needs no interval."""
    import scipy.special

    return scipy.special


def quantile(alpha: float, df: float = inf) -> float:
    """The 1 − α/2 quantile of Student's t, or of the normal distribution."""
    if isinf(df):
        return -NormalDist().inv_cdf(alpha / 2)
    return abs(float(special().stdtrit(df, alpha / 2)))


def tails(statistic: float, df: float = inf) -> float:
    """The chance that Student's t, or a normal variable, lies further from 0 than this."""
    if isinf(df):
        return erfc(abs(statistic) / sqrt(2))
    return 2 * float(special().stdtr(df, -abs(statistic)))


def boundary(holds: Callable[[float], bool], inside: float, outside: float) -> float:
    """The last point at which something holds on the way from `inside` to `outside`."""
    for _ in range(52):  # one halving for each bit of a float
        middle = (inside + outside) / 2
        if holds(middle):
            inside = middle
        else:
            outside = middle
    return inside


def smallest_alpha(rejects: Callable[[float], bool]) -> float:
    """The p-value of a test that is given by what it rejects at each level."""
    nearly_zero = 1e-3
    if not rejects(tails(nearly_zero)):
        return 1.0
    return tails(boundary(lambda z: rejects(tails(z)), nearly_zero, _LARGEST_Z))
