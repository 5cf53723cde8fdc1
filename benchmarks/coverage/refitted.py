"""Cells without a test set, in which `evalspec.run` fits the models to each fresh sample.

The truth is the metric, on new rows, of the model that the run fits to all of its sample.
"""

from dataclasses import dataclass
from math import sqrt
from types import SimpleNamespace

import numpy as np
from scipy import special

import evalspec
from benchmarks.coverage.populations import INDEPENDENT, NOISES, Grouped, Independent, Ordered
from benchmarks.coverage.record import LEVEL, Cell
from evalspec.randomness import generator
from evalspec.stats.distributions import quantile
from evalspec.stats.metrics import value
from evalspec.stats.predictions import Predictions

NEW_ROWS = 20_000
FEATURES = ("s", "x", "z", "w", "u")  # `x` and `z` matter equally, `w` less and `u` not at all


@dataclass(frozen=True)
class Refitted:
    """`models` declares `a`, and for a comparison its equal `twin` and one that is `worse`."""

    name: str
    models: str
    size: int
    metrics: str  # the first is compared, and has the usual method beside it
    strength: float = 1.0
    noise: str = "normal"  # or "logistic", for two classes
    intercept: float = 0.0
    rows: Independent | Grouped | Ordered = INDEPENDENT
    method: str = ""  # a named interval, in place of the default
    replications: int = 500

    def run(self, replications, seed):
        # A named method meets the same samples as the default.
        random = generator(seed, self.name)
        population = self._population(random)
        chosen = random.integers(len(population["y"]), size=NEW_ROWS)
        new = {name: column[chosen] for name, column in population.items()}
        metrics, spec = self.metrics.split(), evalspec.parse(self._spec())
        cells = [Cell(self.name, metric, self.method) for metric in metrics]
        for _ in range(replications):
            rows, sampling = self.rows.sample(random, self.size)
            data = {name: column[rows] for name, column in population.items()}
            for name, column in (("group", sampling.groups), ("time", sampling.times)):
                data |= {} if column is None else {name: column}
            self._count(evalspec.run(spec, data, jobs=1, cache=False).to_dict(), new, cells)
        return cells

    def _population(self, random):
        columns = {name: self.rows.normal(random) for name in FEATURES}
        mean = columns["s"] + 0.5 * columns["x"] + 0.5 * columns["z"] + 0.1 * columns["w"]
        mean = self.intercept + self.strength * mean
        latent = self.rows.normal(random)
        if self.noise == "logistic":
            return columns | {"y": (special.ndtr(latent) < special.expit(mean)).astype(int)}
        return columns | {"y": mean + NOISES[self.noise](latent)}

    def _spec(self):
        statements = [
            f"predict y from {', '.join(FEATURES)}; split none",
            f"metric {', '.join(self.metrics.split())}; report coefficients, ci 95% {self.method}",
            self.models,
            "compare a twin; compare a worse" if "twin" in self.models else "",
            {Grouped: "keep together group", Ordered: "order by time"}.get(type(self.rows), ""),
        ]
        return "\n".join(statements)

    def _count(self, results, new, cells):
        models, first = results["models"], cells[0]
        final, scores = self._predictions(models["a"], new), _fold_scores(models["a"])
        truths = [value(cell.metric, final) for cell in cells]
        for cell, truth in zip(cells, truths):
            usual = _student(scores) if cell is first else (None, None)
            cell.estimate.add(_found(models["a"]["estimates"][cell.metric]), usual, truth)
        for record, compared in zip((first.equal, first.unequal), results["comparisons"]):
            other = models[compared["b"]]
            gap = truths[0] - value(first.metric, self._predictions(other, new))
            record.add(_found(compared), _student(scores - _fold_scores(other)), gap)

    def _predictions(self, model, new):
        output = np.zeros(NEW_ROWS)
        for term, weight in model["coefficients"].items():
            feature, _, power = term.partition("^")
            output += weight if term == "intercept" else weight * new[feature] ** int(power or 1)
        if self.noise != "logistic":
            return Predictions(new["y"], predicted=output[None])
        probability = special.expit(np.stack([-output, output], axis=-1))
        return Predictions(new["y"], 2, probability=probability[None])


def _found(stored):
    return SimpleNamespace(low=stored["low"], high=stored["high"], weak=stored.get("weak"))


def _fold_scores(model):
    return np.array(model["fold_scores"], dtype=float)


def _student(scores):
    """The usual interval: t over the folds by which the model was selected."""
    scores = scores[~np.isnan(scores)]
    if len(scores) < 2:
        return None, None
    arm = quantile(1 - LEVEL, len(scores) - 1) * scores.std(ddof=1) / sqrt(len(scores))
    return scores.mean() - arm, scores.mean() + arm
