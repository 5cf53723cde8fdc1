"""Intervals for one rate, and for two on separate samples. Counts need not be whole numbers."""

from collections.abc import Callable
from math import hypot, sqrt

from evalspec.stats.distributions import quantile, special
from evalspec.stats.estimates import Ends


def clopper_pearson(hits: float, trials: float, alpha: float) -> Ends:
    misses = trials - hits
    low = special().betaincinv(hits, misses + 1, alpha / 2) if hits > 0 else 0
    high = special().betainccinv(hits + 1, misses, alpha / 2) if misses > 0 else 1
    return float(low), float(high)


def wilson(hits: float, trials: float, alpha: float) -> Ends:
    z = quantile(alpha)
    centre = hits + z * z / 2
    arm = z * sqrt(hits * (1 - hits / trials) + z * z / 4)
    return (
        (centre - arm) / (trials + z * z) if hits > 0 else 0.0,
        (centre + arm) / (trials + z * z) if hits < trials else 1.0,
    )


def wald(hits: float, trials: float, alpha: float) -> Ends:
    rate = hits / trials
    arm = quantile(alpha) * sqrt(rate * (1 - rate) / trials)
    return rate - arm, rate + arm


LIMITS: dict[str, Callable[[float, float, float], Ends]] = {
    "clopper-pearson": clopper_pearson,
    "wilson": wilson,
    "wald": wald,
}


def square_and_add(a: float, a_ends: Ends, b: float, b_ends: Ends) -> Ends:
    """The interval for a − b, from the intervals of two independent estimates."""
    return (
        a - b - hypot(a - a_ends[0], b_ends[1] - b),
        a - b + hypot(a_ends[1] - a, b - b_ends[0]),
    )


def nearly_normal(hits: float, trials: float) -> bool:
    """The textbook's conditions for the Wald interval."""
    return trials >= 30 and hits * (trials - hits) >= 5 * trials
