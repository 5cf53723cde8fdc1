"""The corrected resampled t: an interval and a test from the scores of the folds."""

from math import sqrt

import numpy as np

from evalspec.arrays import Floats, Integers
from evalspec.stats.estimates import Ends, Interval
from evalspec.stats.jackknife import ROUNDING, largest, mean_changes, standard_error
from evalspec.stats.metrics import value
from evalspec.stats.pivots import Student
from evalspec.stats.predictions import Predictions, Sampling

_MOST_FOLDS = 100
_JOINED_FOLDS = 10


def corrected_t(
    metric: str, pooled: float, sampling: Sampling, a: Predictions, b: Predictions | None = None
) -> Interval | None:
    """For `a`, or for a − b. None without folds, or if their scores are undefined or all equal."""
    if sampling.folds is None or sampling.k < 2:
        return None
    folds, k = sampling.folds, sampling.k
    if k >= a.rows > _JOINED_FOLDS or k > _MOST_FOLDS:
        folds, k = folds % _JOINED_FOLDS, _JOINED_FOLDS
    ours = _scores(metric, a, folds)
    scores = ours if b is None else ours - _scores(metric, b, folds)
    if not np.ptp(scores) > ROUNDING * (largest(ours) + largest(scores)):
        return None
    count, mean = len(scores), float(scores.mean())
    se = standard_error(mean_changes(scores, None)) * sqrt(1 + count / (k - 1))
    spread = Student(se, count - 1)

    def ends(alpha: float) -> Ends:
        # The pooled value can stray from the mean of the folds, and the interval must hold it.
        low, high = spread.ends(mean, alpha)
        return min(low, pooled), max(high, pooled)

    p = spread.p(mean) if np.sign(pooled) == np.sign(mean) else 1.0
    return Interval("corrected-t", ends, p=p)


def _scores(metric: str, said: Predictions, folds: Integers) -> Floats:
    return np.array(
        [
            value(metric, said.repeat(repeat).take(np.flatnonzero(fold == label)))
            for repeat, fold in enumerate(folds)
            for label in np.unique(fold)
        ]
    )
