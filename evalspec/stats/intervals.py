"""A metric's value with the interval that is valid for how its rows came about."""

from collections.abc import Iterable
from math import isfinite

import numpy as np

from evalspec.stats.estimates import Ends, Estimate, Interval, Undefined
from evalspec.stats.fold_scores import corrected_t
from evalspec.stats.metrics import is_rate, measure
from evalspec.stats.predictions import Counts, Predictions, Sampling
from evalspec.vocabulary import METRICS

INDEPENDENT = Sampling()


@np.errstate(all="ignore")
def estimate(
    metric: str,
    predictions: Predictions | Counts,
    sampling: Sampling = INDEPENDENT,
    level: float = 0.95,
    method: str | None = None,
    seed: int = 0,
) -> Estimate:
    """A named method that does not fit the metric leaves the default."""
    if isinstance(predictions, Counts):
        sampling = INDEPENDENT
    rows, allows_for, value = predictions.rows, sampling.allows_for, None
    try:
        measured = measure(metric, predictions, sampling.folds)
        value, interval = measured.value, None
        if method == "corrected-t" and isinstance(predictions, Predictions):
            interval = corrected_t(metric, value, sampling, predictions)
        interval = interval or measured.interval(sampling, method, seed)
        low, high = clipped(interval, level, value, METRICS[metric].low, METRICS[metric].high)
    except Undefined as reason:
        name = default_method(metric, predictions)
        return Estimate(value, None, None, level, name, rows, allows_for, str(reason))
    return Estimate(value, low, high, level, interval.method, rows, allows_for, weak=interval.weak)


def estimates(
    metrics: Iterable[str],
    predictions: Predictions | Counts,
    sampling: Sampling = INDEPENDENT,
    level: float = 0.95,
    method: str | None = None,
    seed: int = 0,
) -> dict[str, Estimate]:
    return {name: estimate(name, predictions, sampling, level, method, seed) for name in metrics}


def clipped(interval: Interval, level: float, value: float, least: float, most: float) -> Ends:
    """The ends at this level, within the metric's range and, despite rounding, around the value."""
    low, high = interval.ends(1 - level)
    low, high = min(max(low, least), value), max(min(high, most), value)
    if not (isfinite(low) and isfinite(high)):
        raise Undefined("the rows are too few or too uneven to bound it")
    return float(low), float(high)


def default_method(metric: str, predictions: Predictions | Counts) -> str:
    needs = METRICS[metric].needs
    if isinstance(predictions, Counts) or is_rate(metric, predictions):
        return "clopper-pearson"
    if needs not in ("class", "score"):
        return "skew-t"
    if predictions.classes > 2 or metric == "balanced-accuracy":
        return "macro"
    return "envelope" if needs == "score" else "clopper-pearson"
