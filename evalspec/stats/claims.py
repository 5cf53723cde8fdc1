"""How many rows would decide a claim that the present interval leaves open."""

from math import ceil, exp

from evalspec.stats.binomial import clopper_pearson
from evalspec.stats.distributions import boundary
from evalspec.stats.estimates import Estimate

_MOST_ROWS = 1e12


def rows_needed(estimate: Estimate, bound: float) -> int | None:
    """The scored rows at which the interval would leave out `bound`, if the value stayed put.

    None if it does so already, if there is no interval, or if no number of rows would do.
    """
    value, low, high = estimate.value, estimate.low, estimate.high
    if value is None or low is None or high is None or value == bound or not low <= bound <= high:
        return None
    end = low if bound < value else high
    if estimate.method == "clopper-pearson" and 0 < end < 1:
        alpha = 1 - estimate.level
        growth = _trials_to_reach(value, bound, alpha) / _trials_to_reach(value, end, alpha)
    else:
        ratio = (end - value) / (bound - value)
        growth = ratio * ratio
    rows = estimate.rows * growth
    return max(ceil(rows), estimate.rows + 1) if rows < _MOST_ROWS else None


def _trials_to_reach(rate: float, end: float, alpha: float) -> float:
    """Near 0 and 1 an exact interval shrinks faster than the root of the rows, so solve for it."""

    def holds_end(log_trials: float) -> bool:
        trials = exp(log_trials)
        low, high = clopper_pearson(rate * trials, trials, alpha)
        return low <= end <= high

    return exp(boundary(holds_end, -5, 32))
