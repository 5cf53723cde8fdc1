"""Signs that an interval may cover less often than its level says. Each reason is a clause."""

from math import sqrt

import numpy as np

from evalspec.arrays import Floats, Integers
from evalspec.phrases import count
from evalspec.stats.binomial import nearly_normal
from evalspec.stats.distributions import special
from evalspec.stats.jackknife import largest
from evalspec.stats.predictions import TIME_BLOCKS, Sampling, time_blocks

POOLED_FOLDS = (
    "most folds hold one class only, so scores of different fits are ranked together, "
    "which tends to understate the AUC"
)
_FEW_ROWS = 15
_FEW_GROUPS = 10
_SMALL_SAMPLE = 50
_FEW_OF_A_CLASS = 8
_FALSE_ALARMS = 0.002


def of_mean(values: Floats, what: str, sampling: Sampling, method: str) -> str | None:
    """`what` is the "error" of a number, the "loss" of a probability, a "grade" or "difference"."""
    n = len(values)
    one_sided = what in ("error", "loss")
    if n < _FEW_ROWS:
        return f"{n} rows are too few to show how large a row's {what} can be"
    if one_sided and sampling.units is not None and sampling.times is None:
        sizes = np.bincount(sampling.units)
        if n * n < _FEW_GROUPS * (sizes @ sizes):
            return f"the groups are too few or too uneven to show how large a group's {what} can be"
    # A confident mistake stands out among a good classifier's losses, and the interval holds.
    can_run_away = what == "error" or (not one_sided and n <= _SMALL_SAMPLE)
    if can_run_away and _is_dominated(values, one_sided):
        return f"one row's {what} accounts for most of the spread, so larger ones may be unseen"
    if one_sided and method == "t" and n < 2 * _SMALL_SAMPLE:
        return f"losses are skewed, which `t` does not allow for on {n} rows"
    return of_series(values, sampling)


def _is_dominated(values: Floats, one_sided: bool) -> bool:
    """Whether one row has most of the variance, and more than normal errors would give it."""
    n = len(values)
    centred = values - values.mean()
    centred /= largest(centred)
    if not 1 / (centred @ centred) > (0.5 if n <= _SMALL_SAMPLE else 0.75):
        return False
    sizes = values if one_sided else np.abs(values - np.median(values))
    share = float(sizes.max() / sizes.sum())
    return bool(n * special().betainc((n - 1) / 2, 0.5, 1 - share) < _FALSE_ALARMS)


def of_series(values: Floats, sampling: Sampling) -> str | None:
    """Whether quarters of a block of time resemble the next, so that whole blocks may too."""
    if sampling.times is None:
        return None
    block = time_blocks(sampling.times, 4 * TIME_BLOCKS)
    centred = values - values.mean()
    sums = np.bincount(block, centred / largest(centred))[np.bincount(block) > 0]
    if sums[1:] @ sums[:-1] > 2.8 / sqrt(len(sums)) * (sums @ sums):
        return "errors run in long spells, and the scored period holds few of them"
    return None


def of_classes(counts: Integers) -> str | None:
    fewest = int(counts[counts > 0].min())
    if fewest >= _FEW_OF_A_CLASS:
        return None
    return f"a class has only {count(fewest, 'scored row')}"


def of_wald(hits: float, trials: float) -> str | None:
    if nearly_normal(hits, trials):
        return None
    return "the textbook interval needs at least 30 rows, and n·p·(1 − p) of at least 5"


def of_delong(auc: float, positives: int, negatives: int) -> str | None:
    if nearly_normal(auc * min(positives, negatives), min(positives, negatives)):
        return None
    return "DeLong's interval needs more rows of the rarer class at this AUC"


def of_separate_rates(difference: float, fewest_rows: float) -> str | None:
    if abs(difference) >= 0.8 and fewest_rows <= 30:
        return "the two rates lie at opposite extremes on few rows"
    return None
