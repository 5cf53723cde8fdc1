"""Other training sets that a model might have had. Every model gets the same ones.

`draw` gives each set with flags for the common points that it does not contain.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256

import numpy as np

from evalspec.arrays import Flags, Integers
from evalspec.data.dataset import Dataset
from evalspec.interpreter.problem import Problem
from evalspec.interpreter.sections.population import Population
from evalspec.interpreter.sections.resampling import Bootstrap
from evalspec.models import fitting
from evalspec.plan import Learner
from evalspec.randomness import generator

_SMALL_TREE_ROWS = 5000
_NETWORK_MEMBERS = 100  # a network takes about as long as this many small trees


def members(learner: Learner) -> int:
    """The size of the largest ensemble in the grid, which is about what one fit costs."""
    if learner.family == "mlp":
        return _NETWORK_MEMBERS
    sizes = (p.get(name) for p in learner.grid for name in ("trees", "rounds", "n_estimators"))
    return max((size for size in sizes if isinstance(size, int) and size > 0), default=1)


def holds_gil(learner: Learner, rows: int) -> bool:
    """Growing many small trees is mostly Python."""
    return fitting.holds_gil(learner, rows) or (members(learner) > 1 and rows < _SMALL_TREE_ROWS)


@dataclass(frozen=True, eq=False)
class Simulated:
    population: Population
    model: str
    rows: int

    @property
    def key(self) -> object:
        return self.population.key

    def draw(self, batch: range, points: int) -> Iterator[tuple[Dataset, Flags]]:
        random = generator(self.population.spec.seed, "fresh training sets", batch.start)
        fresh = self.population.draw(len(batch) * self.rows, random, for_training=True)
        pool = fresh.sample.datasets[self.model]
        for start in range(0, len(pool), self.rows):
            yield pool.take(slice(start, start + self.rows)), np.ones(points, bool)


@dataclass(frozen=True, eq=False)
class Resampled:
    data: Dataset
    bootstrap: Bootstrap
    points: Integers  # among the rows of `data`
    seed: int
    key: object

    @staticmethod
    def of(problem: Problem, model: str, points: Integers) -> Resampled:
        training, seed = problem.training, problem.plan.seed
        groups = None if training.groups is None else sha256(training.groups.tobytes()).hexdigest()
        bootstrap = Bootstrap.of(training.sampling, len(training))
        return Resampled(training.datasets[model], bootstrap, points, seed, (seed, groups))

    def draw(self, batch: range, points: int) -> Iterator[tuple[Dataset, Flags]]:
        random = generator(self.seed, "bootstrap training sets", batch.start)
        for _ in batch:
            rows, unseen = self.bootstrap.rows(random), np.ones(len(self.data), bool)
            unseen[rows] = False
            yield self.data.take(rows), unseen[self.points]
