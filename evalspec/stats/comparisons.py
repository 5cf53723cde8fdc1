"""The difference between two models on a metric, and the adjustments for making many."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import exp, log

import numpy as np

from evalspec.stats import weakness
from evalspec.stats.areas import Area
from evalspec.stats.binomial import square_and_add
from evalspec.stats.distributions import smallest_alpha
from evalspec.stats.estimates import Difference, Ends, Interval, Undefined
from evalspec.stats.fold_scores import corrected_t
from evalspec.stats.intervals import INDEPENDENT, clipped
from evalspec.stats.jackknife import ROUNDING, effective_units, largest
from evalspec.stats.macro import Macro
from evalspec.stats.means import MEAN_METHODS, Mean, RSquared
from evalspec.stats.metrics import Measure, is_rate, measure
from evalspec.stats.pivots import pivot
from evalspec.stats.predictions import Counts, Predictions, Sampling
from evalspec.stats.rates import Rate
from evalspec.vocabulary import METRICS

# The limits of each rate that a method for separate samples combines.
_SEPARATE = {"square-and-add": "clopper-pearson", "newcombe": "wilson", "wald": "wald"}
_SAME_FIT = 1e-9  # two routes to one fit give losses that agree to about this


def fits(method: str, metric: str, paired: bool, cross_validated: bool, rate: bool) -> bool:
    """Whether a named method can compare on this metric. `rate` is as `metrics.is_rate` says."""
    if not paired:
        return method in _SEPARATE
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
            interval = _separate(first, second, sampling, method)
        elif _are_one_fit(first, second, a, b):
            value = 0.0
            interval = Interval(_default(metric, a, b), lambda alpha: (0.0, 0.0), p=1.0)
        else:
            by_fold = method == "corrected-t" and corrected_t(metric, value, sampling, a, b)
            interval = by_fold or _paired(metric, first, second, sampling, method, seed)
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


def _are_one_fit(first: Measure, second: Measure, a: Predictions, b: Predictions) -> bool:
    """Whether continuous outputs agree on every row. Classes can agree on a sample by chance."""
    if isinstance(first, Mean | RSquared) and isinstance(second, Mean | RSquared):
        gap, size = largest(first.values - second.values), float(np.ptp(first.values))
        if isinstance(first, RSquared):
            return gap <= _SAME_FIT * size + ROUNDING**2
        return gap <= _SAME_FIT * size + ROUNDING * largest(first.values)
    if not isinstance(first, Area):
        return False
    ours, theirs = (said.probability if said.score is None else said.score for said in (a, b))
    return ours is not None and theirs is not None and np.array_equal(ours, theirs)


def _separate(first: Measure, second: Measure, sampling: Sampling, method: str | None) -> Interval:
    if not (isinstance(first, Rate) and isinstance(second, Rate)):
        raise Undefined("counts can be compared only with another rate")
    name = method if method in _SEPARATE else "square-and-add"
    interval = _combined(name, first, second, sampling)
    fewest = min(first.trials, second.trials)
    weak = interval.weak or weakness.of_separate_rates(first.value - second.value, fewest)
    return interval._replace(weak=weak)


def _combined(name: str, first: Measure, second: Measure, sampling: Sampling) -> Interval:
    """The two own intervals, squared and added."""
    ours, theirs = (one.interval(sampling, _SEPARATE[name]) for one in (first, second))

    def ends(alpha: float) -> Ends:
        return square_and_add(first.value, ours.ends(alpha), second.value, theirs.ends(alpha))

    def rejects(alpha: float) -> bool:
        low, high = ends(alpha)
        return low > 0 or high < 0

    return Interval(name, ends, ours.weak or theirs.weak, smallest_alpha(rejects))


def _paired(
    metric: str, first: Measure, second: Measure, sampling: Sampling, method: str | None, seed: int
) -> Interval:
    if isinstance(first, Rate) and isinstance(second, Rate) and metric not in ("precision", "f1"):
        return first.against(second, sampling, exact=method == "mcnemar-exact")
    if isinstance(first, Mean) or isinstance(second, Mean):
        return _as_mean(first).against(_as_mean(second), sampling, method, seed)
    try:
        if isinstance(first, Area) and first.auc and method not in MEAN_METHODS:
            assert isinstance(second, Area)
            return first.delong_against(second, sampling, normal=method == "delong")
        return _jackknifed(first, second, sampling, method, seed)
    except Undefined:
        if isinstance(first, RSquared):
            raise
        # The rows show no spread, as when one model is perfect and the other is constant.
        return _combined("square-and-add", first, second, sampling)


def _as_mean(measured: Measure) -> Mean:
    """0/1 grades are a mean like any other when they are set against finer ones."""
    if isinstance(measured, Rate):
        return Mean(measured.row_hits, "grade")
    assert isinstance(measured, Mean)
    return measured


def _jackknifed(
    first: Rate | RSquared | Macro | Area,
    second: Rate | RSquared | Macro | Area,
    sampling: Sampling,
    method: str | None,
    seed: int,
) -> Interval:
    centre = first.value - second.value
    changes = first.changes(sampling.units) - second.changes(sampling.units)
    weighted = not isinstance(first, RSquared) and sampling.units is not None
    weights = first.weights + second.weights if weighted else None  # type: ignore[union-attr]
    units = effective_units(sampling, len(changes), weights)
    if largest(changes) <= ROUNDING / len(changes):
        raise Undefined("the two differ alike on every row, so there is no spread to go by")
    name = method if method in MEAN_METHODS else "jackknife"
    spread = pivot(name, changes, units, sampling, seed)
    grain = 0.0
    if isinstance(first, Rate | Macro) and isinstance(second, Rate | Macro):
        grain = (first.grain + second.grain) / 2 * sampling.overlap

    def ends(alpha: float) -> Ends:
        # Up to −ln(α/2) rows on which the two disagree may be expected where none was seen.
        unseen = -log(alpha / 2) * grain
        low, high = spread.ends(centre, alpha)
        return min(low, centre - unseen), max(high, centre + unseen)

    p = max(spread.p(centre), min(2 * exp(-abs(centre) / grain), 1.0) if grain else 0.0)
    weak = None
    if sampling.times is not None:
        weak = weakness.of_series(first.changes(None) - second.changes(None), sampling)
    return Interval(name, ends, weak, p)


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
        b if (found.value > 0) == higher_is_better else a
        for (a, b), found in differences.items()
        if found.value and found.p is not None and found.p / 2 * (len(names) - 1) < 1 - level
    }
    return [name for name in names if name not in beaten]
