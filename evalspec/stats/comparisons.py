"""The difference between two models on a metric, and the adjustments for making many."""

from collections.abc import Mapping, Sequence

import numpy as np

from evalspec.stats.estimates import Difference, Interval, Undefined
from evalspec.stats.fold_scores import corrected_t
from evalspec.stats.intervals import INDEPENDENT, clipped
from evalspec.stats.means import MEAN_METHODS
from evalspec.stats.metrics import is_rate, measure
from evalspec.stats.pairs import SEPARATE, are_one_fit, on_same_rows, on_separate_samples
from evalspec.stats.predictions import Counts, Predictions, Sampling
from evalspec.stats.rates import Rate
from evalspec.vocabulary import METRICS


def fits(method: str, metric: str, paired: bool, cross_validated: bool, rate: bool) -> bool:
    """Whether a named method can compare on this metric. `rate` is as `metrics.is_rate` says."""
    if not paired:
        return method in SEPARATE
    if method == "corrected-t":
        return cross_validated
    if rate and metric not in ("precision", "f1"):
        return method in ("mcnemar", "mcnemar-exact")
    return method in MEAN_METHODS or (method == "delong" and metric == "auc")


@np.errstate(all="ignore")
def difference(
    metric: str,
    a: Predictions | Counts,
    b: Predictions | Counts,
    sampling: Sampling = INDEPENDENT,
    level: float = 0.95,
    method: str | None = None,
    seed: int = 0,
) -> Difference:
    """a − b: on the same rows, or on separate samples if either is only counts."""
    paired = isinstance(a, Predictions) and isinstance(b, Predictions)
    if isinstance(a, Counts) and isinstance(b, Counts):
        sampling = INDEPENDENT
    rows, allows_for, value = a.rows if paired else a.rows + b.rows, sampling.allows_for, None
    span = METRICS[metric].high - METRICS[metric].low
    try:
        first, second = measure(metric, a, sampling.folds), measure(metric, b, sampling.folds)
        value = first.value - second.value
        if isinstance(a, Counts) or isinstance(b, Counts):
            interval = on_separate_samples(first, second, sampling, method)
        elif are_one_fit(first, second, a, b):
            value = 0.0
            interval = Interval(_default(metric, a, b), lambda alpha: (0.0, 0.0), p=1.0)
        else:
            by_fold = method == "corrected-t" and corrected_t(metric, value, sampling, a, b)
            interval = by_fold or on_same_rows(metric, first, second, sampling, method, seed)
        rates = isinstance(first, Rate) and isinstance(second, Rate)
        low, high = clipped(interval, level, value, *((-1, 1) if rates else (-span, span)))
    except Undefined as reason:
        name, p = _default(metric, a, b), 1.0 if value == 0 else None
        return Difference(
            value, None, None, level, name, rows, allows_for, str(reason), p=p, paired=paired
        )
    name, _, weak, p = interval
    return Difference(value, low, high, level, name, rows, allows_for, None, weak, p, paired)


def _default(metric: str, a: Predictions | Counts, b: Predictions | Counts) -> str:
    if isinstance(a, Counts) or isinstance(b, Counts):
        return "square-and-add"
    if is_rate(metric, a) and is_rate(metric, b):
        return "mcnemar"
    if metric == "auc" and a.classes == 2:
        return "delong"
    is_mean = METRICS[metric].needs not in ("class", "score") and metric != "r2"
    return "skew-t" if is_mean else "jackknife"


def holm(p: Sequence[float | None]) -> list[float | None]:
    """Holm's adjusted p-values. A missing one stays missing, and is not counted."""
    ranked = sorted((value, position) for position, value in enumerate(p) if value is not None)
    adjusted: list[float | None] = [None] * len(p)
    highest = 0.0
    for rank, (value, position) in enumerate(ranked):
        highest = max(highest, min((len(ranked) - rank) * value, 1.0))
        adjusted[position] = highest
    return adjusted


def possibly_best(
    differences: Mapping[tuple[str, str], Difference], higher_is_better: bool, level: float
) -> list[str]:
    """The names that no other beats one-sidedly at α/(K − 1)."""
    names = list(dict.fromkeys(name for pair in differences for name in pair))
    beaten = {
        b if (one.value > 0) == higher_is_better else a
        for (a, b), one in differences.items()
        if one.value and one.p is not None and one.p / 2 * (len(names) - 1) < 1 - level
    }
    return [name for name in names if name not in beaten]
