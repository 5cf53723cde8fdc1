"""Cells that score fixed models on fresh samples, as a test set does."""

from dataclasses import dataclass
from functools import lru_cache
from math import isnan

import numpy as np

from benchmarks.coverage.populations import (
    INDEPENDENT,
    Classes,
    Grouped,
    Independent,
    Numbers,
    Ordered,
)
from benchmarks.coverage.record import LEVEL, Cell
from evalspec.randomness import generator
from evalspec.stats.comparisons import difference
from evalspec.stats.distributions import quantile
from evalspec.stats.estimates import Undefined
from evalspec.stats.intervals import estimate
from evalspec.stats.jackknife import mean_changes, standard_error
from evalspec.stats.means import Mean
from evalspec.stats.metrics import measure, value
from evalspec.stats.predictions import Counts


@lru_cache(maxsize=1)
def _population(models, rows, seed):
    return models.draw(generator(seed, "population"), rows)


@dataclass(frozen=True)
class Scored:
    name: str
    models: Numbers | Classes
    size: int
    metrics: str
    rows: Independent | Grouped | Ordered = INDEPENDENT
    replications: int = 2000

    def run(self, replications, seed):
        population = _population(self.models, self.rows, seed)
        cells = [Cell(self.name, metric) for metric in self.metrics.split()]
        truths = [[value(cell.metric, model) for model in population] for cell in cells]
        random = generator(seed, self.name)
        for _ in range(replications):
            rows, sampling = self.rows.sample(random, self.size)
            a, twin, worse = (model.take(rows) for model in population)
            for cell, (truth, _, lesser) in zip(cells, truths):
                metric = cell.metric
                own = _jackknife(metric, a)
                cell.estimate.add(estimate(metric, a, sampling, LEVEL), _usual(own), truth)
                for record, b, gap in (
                    (cell.equal, twin, 0),
                    (cell.unequal, worse, truth - lesser),
                ):
                    found = difference(metric, a, b, sampling, LEVEL)
                    record.add(found, _usual(own, _jackknife(metric, b)), gap)
        return cells


@np.errstate(all="ignore")
def _jackknife(metric, predictions):
    """The value, each row's change to it, and the degrees of freedom that are customary."""
    try:
        measured = measure(metric, predictions)
    except Undefined:
        return None
    if isinstance(measured, Mean):
        changes = mean_changes(measured.values, None) / (2 * measured.value if measured.root else 1)
        return measured.value, changes, predictions.rows - 1
    return measured.value, measured.changes(None), np.inf


@np.errstate(all="ignore")
def _usual(first, second=(0, 0, 0)):
    """Value ± standard error × quantile on independent rows: t, Wald's or DeLong's, as fits."""
    if first is None or second is None:
        return None, None
    arm = quantile(1 - LEVEL, first[2]) * standard_error(first[1] - second[1])
    centre = first[0] - second[0]
    return (None, None) if isnan(arm) else (centre - arm, centre + arm)


@dataclass(frozen=True)
class Counted:
    """Hypotheses known by their errors on separate samples."""

    name: str
    rate: float
    worse: float
    size: int
    replications: int = 2000

    def run(self, replications, seed):
        cell, random = Cell(self.name, "error"), generator(seed, self.name)
        rates = (self.rate, self.rate, self.worse)
        for errors in random.binomial(self.size, rates, (replications, 3)).tolist():
            a, twin, worse = (Counts(count, self.size) for count in errors)
            wald = estimate("error", a, level=LEVEL, method="wald")
            cell.estimate.add(estimate("error", a, level=LEVEL), (wald.low, wald.high), self.rate)
            gap = self.rate - self.worse
            for record, b, truth in ((cell.equal, twin, 0), (cell.unequal, worse, gap)):
                record.add(*_separately(a, b), truth)
        return [cell]


@lru_cache(maxsize=4096)
def _separately(a, b):
    wald = difference("error", a, b, level=LEVEL, method="wald")
    return difference("error", a, b, level=LEVEL), (wald.low, wald.high)
