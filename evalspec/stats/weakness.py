"""Signs that an interval may cover less often than its level says. Each reason is a clause."""

from __future__ import annotations

from math import sqrt

import numpy as np

from evalspec.arrays import Floats, Integers
from evalspec.stats.binomial import nearly_normal
from evalspec.stats.distributions import special
from evalspec.stats.jackknife import largest
from evalspec.stats.predictions import TIME_BLOCKS, Sampling, time_blocks

POOLED_FOLDS = (
    "most folds hold one class only, so scores of different fits are ranked together, "
    "which tends to understate the AUC"
)
_FEW_ROWS = 15
_FEW_OF_A_CLASS = 10
_FALSE_ALARMS = 0.002


def of_mean(values: Floats, what: str, sampling: Sampling, method: str) -> str | None:
    n = len(values)
    if n < _FEW_ROWS:
        return f"{n} rows are too few to show how skewed the rows' {what} is"
    if _is_dominated(values, what):
        return f"one row's {what} accounts for most of the spread, so larger ones may be unseen"
    if method != "skew-t" and what == "loss" and n < 100:
        return f"losses are skewed, and `{method}` allows too little for that on {n} rows"
    return of_series(values, sampling)


def _is_dominated(values: Floats, what: str) -> bool:
    """Whether one row has over half the variance, and more than normal errors would give it."""
    centred = values - values.mean()
    centred /= largest(centred)
    if not centred @ centred < 2:
        return False
    sizes = values if what == "loss" else np.abs(values - np.median(values))
    share = float(sizes.max() / sizes.sum())
    n = len(values)
    return bool(n * special().betainc((n - 1) / 2, 0.5, 1 - share) < _FALSE_ALARMS)


def of_series(values: Floats, sampling: Sampling) -> str | None:
    """Whether quarters of a block of time resemble the next, so that whole blocks may too."""
    if sampling.times is None:
        return None
    block = time_blocks(sampling.times, 4 * TIME_BLOCKS)
    centred = values - values.mean()
    sums = np.bincount(block, centred / largest(centred))[np.bincount(block) > 0]
    if sums[1:] @ sums[:-1] > 2.5 / sqrt(len(sums)) * (sums @ sums):
        return "errors run in long spells, and the scored period holds few of them"
    return None


def of_classes(counts: Integers) -> str | None:
    fewest = int(counts[counts > 0].min())
    if fewest >= _FEW_OF_A_CLASS:
        return None
    return f"a class has only {fewest} scored row{'s' if fewest > 1 else ''}"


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
