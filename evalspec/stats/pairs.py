"""The interval and test for the difference of two measures of one metric."""

from math import exp, log

import numpy as np

from evalspec.stats import weakness
from evalspec.stats.areas import Area
from evalspec.stats.binomial import square_and_add
from evalspec.stats.dependence import effective_units, units_size
from evalspec.stats.distributions import smallest_alpha
from evalspec.stats.estimates import Ends, Interval, Undefined
from evalspec.stats.jackknife import ROUNDING, largest
from evalspec.stats.macro import Macro
from evalspec.stats.means import MEAN_METHODS, Mean, RSquared
from evalspec.stats.metrics import Measure
from evalspec.stats.pivots import Bootstrap, Student, pivot
from evalspec.stats.predictions import Predictions, Sampling
from evalspec.stats.rates import Rate
from evalspec.stats.scoring import SMALLEST_PROBABILITY

# The limits of each rate that a method for separate samples combines.
SEPARATE = {"square-and-add": "clopper-pearson", "newcombe": "wilson", "wald": "wald"}
_SAME_FIT = 1e-9  # two routes to one fit give predictions that agree to about this

Jackknifed = Rate | RSquared | Macro | Area


def are_one_fit(first: Measure, second: Measure, a: Predictions, b: Predictions) -> bool:
    """Whether continuous outputs agree on every row. Classes can agree on a sample by chance."""
    if isinstance(first, Area) and isinstance(second, Area):
        return first.agrees_with(second)
    if not isinstance(first, Mean | RSquared):
        return False
    if a.probability is not None and b.probability is not None:
        return np.allclose(a.probability, b.probability, _SAME_FIT, SMALLEST_PROBABILITY)
    ours, theirs = (said.predicted if said.grade is None else said.grade for said in (a, b))
    assert ours is not None and theirs is not None
    scale = ours if a.target is None else a.target
    spread = np.abs(scale - scale.mean()).mean()
    return np.allclose(ours, theirs, rtol=ROUNDING / 100, atol=_SAME_FIT * spread)


def on_separate_samples(
    first: Measure, second: Measure, sampling: Sampling, method: str | None
) -> Interval:
    if not (isinstance(first, Rate) and isinstance(second, Rate)):
        raise Undefined("counts can be compared only with another rate")
    interval = _combined(
        method if method in SEPARATE else "square-and-add", first, second, sampling
    )
    fewest = min(first.trials, second.trials)
    weak = interval.weak or weakness.of_separate_rates(first.value - second.value, fewest)
    return interval._replace(weak=weak)


def on_same_rows(
    metric: str, first: Measure, second: Measure, sampling: Sampling, method: str | None, seed: int
) -> Interval:
    if isinstance(first, Rate) and isinstance(second, Rate) and metric not in ("precision", "f1"):
        return first.against(second, sampling, exact=method == "mcnemar-exact")
    if isinstance(first, Mean) or isinstance(second, Mean):
        return _as_mean(first).against(_as_mean(second), sampling, method, seed)
    try:
        if isinstance(first, Area) and isinstance(second, Area) and method not in MEAN_METHODS:
            return _of_areas(first, second, sampling, method)
        return _jackknifed(first, second, sampling, method, seed)
    except Undefined:
        if isinstance(first, RSquared):
            raise
        # The rows show no spread, as when one model is perfect and the other is constant.
        return _combined("square-and-add", first, second, sampling)


def _combined(name: str, first: Measure, second: Measure, sampling: Sampling) -> Interval:
    """The two own intervals, squared and added."""
    ours, theirs = (one.interval(sampling, SEPARATE[name]) for one in (first, second))

    def ends(alpha: float) -> Ends:
        return square_and_add(first.value, ours.ends(alpha), second.value, theirs.ends(alpha))

    def rejects(alpha: float) -> bool:
        low, high = ends(alpha)
        return low > 0 or high < 0

    return Interval(name, ends, ours.weak or theirs.weak, smallest_alpha(rejects))


def _as_mean(measured: Measure) -> Mean:
    """0/1 grades are a mean like any other when they are set against finer ones."""
    if isinstance(measured, Rate):
        return Mean(measured.row_hits, "grade")
    assert isinstance(measured, Mean)
    return measured


def _of_areas(first: Area, second: Area, sampling: Sampling, method: str | None) -> Interval:
    if not first.auc:
        return first.lengthened(_jackknifed(first, second, sampling), second, sampling)
    interval = first.delong_against(second, sampling, normal=method == "delong")
    return interval if method == "delong" else first.lengthened(interval, second, sampling)


def _jackknifed(
    first: Jackknifed,
    second: Jackknifed,
    sampling: Sampling,
    method: str | None = None,
    seed: int = 0,
) -> Interval:
    name = method if method in MEAN_METHODS else "jackknife"
    centre = first.value - second.value
    changes = first.changes(sampling.units) - second.changes(sampling.units)
    weights = None if sampling.units is None else first.weights + second.weights
    units = effective_units(sampling, len(changes), weights)
    grain = 0.0
    if isinstance(first, Rate | Macro) and isinstance(second, Rate | Macro):
        grain = (first.grain + second.grain) / 2 * sampling.overlap
    spread: Student | Bootstrap
    if not largest(changes) <= ROUNDING / len(changes):
        spread = pivot(name, changes, units, sampling, seed)
    elif grain and centre == 0:
        spread = Student(0.0)
        grain *= 1 if weights is None else units_size(sampling, weights)
    else:
        raise Undefined("the two differ alike on every row, so there is no spread to go by")

    def ends(alpha: float) -> Ends:
        # Up to −ln(α/2) rows of a kind may be expected, although none was seen.
        unseen = -log(alpha / 2) * grain
        low, high = spread.ends(centre, alpha)
        return min(low, centre - unseen), max(high, centre + unseen)

    p = max(spread.p(centre), min(2 * exp(-abs(centre) / grain), 1.0) if grain else 0.0)
    weak = None
    if sampling.times is not None:
        weak = weakness.of_series(first.changes(None) - second.changes(None), sampling)
    return Interval(name, ends, weak, p)
