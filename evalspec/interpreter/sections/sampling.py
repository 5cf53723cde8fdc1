"""`report sampling`: how the final estimate would vary from one test set to the next."""

from dataclasses import replace
from math import ceil, floor, pi, sqrt
from typing import Literal

import numpy as np
from numpy.random import Generator

from evalspec.arrays import Floats, blocks
from evalspec.diagnostics import mistake
from evalspec.interpreter.assessment.judge import Judge
from evalspec.interpreter.problem import Problem
from evalspec.interpreter.sections.resampling import Bootstrap
from evalspec.interpreter.sections.run import Run
from evalspec.randomness import generator
from evalspec.results.sections import Distribution, Level, SamplingError, Variation
from evalspec.stats import metrics
from evalspec.stats.distributions import quantile, special
from evalspec.stats.jackknife import ROUNDING
from evalspec.stats.means import Mean
from evalspec.stats.predictions import Predictions, Sampling
from evalspec.stats.rates import Rate

LEVELS = (0.5, 0.68, 0.8, 0.9, 0.95, 0.98, 0.99)
_BARS = 36
_MEANS = 10_000  # resamples of a mean, which are cheap
_RESAMPLES = 1000
_MOST_UNITS = 1000
_MOST_ROWS = 5000
_FEW_ROWS = 10


def check(problem: Problem) -> None:
    if problem.spec.order:
        raise mistake(
            "under `order by`, resampling the scored rows would break up their order",
            help="remove `sampling`; the default intervals allow for time",
        )


def explain(run: Run) -> SamplingError:
    variations = {}
    if judge := run.judge:
        for name in [*(["winner"] if run.tuned else []), *run.problem.hypotheses]:
            metric, estimate = next(iter(judge.estimates(name).items()))
            if estimate.value is not None:
                variations[name] = _variation(judge, name, metric, estimate.value)
    return SamplingError(variations)


def _variation(judge: Judge, name: str, metric: str, value: float) -> Variation:
    problem, said, sampling = judge.problem, judge.scored.said[name], judge.scored.sampling
    measured, random = metrics.measure(metric, said), generator(problem.plan.seed, "sampling")
    independent = sampling.units is None or not isinstance(said, Predictions)
    source: Literal["binomial", "rows", "groups"] = "rows" if independent else "groups"
    smaller = []
    if isinstance(measured, Rate) and independent and not measured.as_f1:
        source, distribution = "binomial", _binomial(max(round(measured.trials), 1), value)
    elif isinstance(measured, Mean):
        distribution = _drawn(said.rows, _means(measured, sampling, random))
        few = min(_FEW_ROWS, said.rows // 4)
        for rows in (1, few) if independent and few > 1 else ():
            means = random.choice(measured.values, (_MEANS, rows)).mean(axis=1)
            smaller.append(_drawn(rows, np.sqrt(means) if measured.root else means))
    else:
        assert isinstance(said, Predictions)
        distribution = _drawn(said.rows, value + _deviations(metric, said, sampling, random))
    levels = []
    for level in LEVELS:
        plan = replace(problem.plan, level=level, metrics=(metric,))
        estimate = Judge(replace(problem, plan=plan), judge.scored).estimates(name)[metric]
        z = quantile(1 - level)
        levels.append(
            Level(z, (value - z * distribution.sd, value + z * distribution.sd), estimate)
        )
    return Variation(metric, value, source, distribution, tuple(smaller), tuple(levels))


def _binomial(n: int, p: float) -> Distribution:
    sd = sqrt(p * (1 - p) / n)
    low, high = max(floor(n * (p - 4 * sd)) - 1, 0), min(ceil(n * (p + 4 * sd)) + 1, n)
    width = ceil((high - low + 1) / _BARS)
    ends = np.arange(low - 1, high + width, width, dtype=float)  # each bar's last count
    inside = np.clip(ends, 0, n - 1)
    up_to = special().betaincc(inside + 1, n - inside, p)
    up_to = np.where(ends < 0, 0, np.where(ends >= n, 1, up_to))
    return _with_normal(n, (ends + 0.5) / n, np.diff(up_to), p, sd)


def _means(measured: Mean, sampling: Sampling, random: Generator) -> Floats:
    values, units = measured.values, sampling.units
    units = np.arange(len(values)) if units is None else units
    if (count := int(units.max()) + 1) > _MOST_UNITS:
        # Sums over random batches are independent too, and keep the skew of the mean.
        units = random.permutation(count)[units] % _MOST_UNITS
    totals, sizes = np.bincount(units, values), np.bincount(units)
    means = np.empty(_MEANS)
    for block in blocks(_MEANS, len(totals)):
        drawn = random.integers(len(totals), size=(block.stop - block.start, len(totals)))
        means[block] = totals[drawn].sum(axis=1) / sizes[drawn].sum(axis=1)
    return np.sqrt(means) if measured.root else means


def _deviations(metric: str, said: Predictions, sampling: Sampling, random: Generator) -> Floats:
    """Resampled values less the sample's. Of many rows it draws fewer, and scales the result."""
    bootstrap = Bootstrap.of(sampling, said.rows)
    rarest = said.rows
    if said.classes and said.target is not None:
        rarest = int(np.unique(said.target, return_counts=True)[1].min())
    share = min(max(_MOST_ROWS / said.rows, 100 / rarest, 100 / bootstrap.units), 1)
    units = ceil(bootstrap.units * share)
    resamples = (said.take(bootstrap.rows(random, units)) for _ in range(_RESAMPLES))
    values = np.array([metrics.value(metric, resample) for resample in resamples])
    return (values - metrics.value(metric, said)) * sqrt(units / bootstrap.units)


def _drawn(rows: int, values: Floats) -> Distribution:
    values = values[np.isfinite(values)]
    mean, sd = float(values.mean()), float(values.std())
    if not sd > ROUNDING * abs(mean):
        edges = mean + (abs(mean) or 1) * np.array([-0.01, 0.01])
        return _with_normal(rows, edges, np.ones(1), mean, 0.0)
    low, high = np.quantile(values, [0.001, 0.995])
    low, high = (low, high) if high - low > sd / 100 else (values.min(), values.max())
    counts, edges = np.histogram(values, np.linspace(low, high, _BARS + 1))
    return _with_normal(rows, edges, counts / len(values), mean, sd)


def _with_normal(rows: int, edges: Floats, chances: Floats, mean: float, sd: float) -> Distribution:
    x = np.linspace(min(edges[0], mean - 3 * sd), max(edges[-1], mean + 3 * sd), 100 * (sd > 0))
    normal = np.exp(-(((x - mean) / sd) ** 2) / 2) * (edges[1] - edges[0]) / (sd * sqrt(2 * pi))
    return Distribution(rows, edges, chances, x, normal, sd)
