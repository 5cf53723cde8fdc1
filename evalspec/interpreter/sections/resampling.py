"""Bootstrap samples that keep groups whole, and folds that are few enough to refit many times."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from evalspec.arrays import Integers, Rows
from evalspec.interpreter.problem import Problem
from evalspec.interpreter.splits.folds import Folds
from evalspec.stats.predictions import Sampling

_MOST_FOLDS = 10


@dataclass(frozen=True, eq=False)
class Bootstrap:
    units: int
    # With groups: the rows group by group, and how many each has.
    order: Integers | None = None
    sizes: Integers | None = None

    @staticmethod
    def of(sampling: Sampling, rows: int) -> Bootstrap:
        if sampling.units is None:
            return Bootstrap(rows)
        sizes = np.bincount(sampling.units)
        return Bootstrap(len(sizes), sampling.units.argsort(kind="stable"), sizes)

    def rows(self, random: Generator, units: int | None = None) -> Integers:
        """The rows of so many units, drawn with replacement."""
        drawn = np.sort(random.integers(self.units, size=units or self.units))
        if self.order is None or self.sizes is None:
            return drawn
        sizes = self.sizes[drawn]
        shifts = np.repeat(self.sizes.cumsum()[drawn] - sizes.cumsum(), sizes)
        return self.order[shifts + np.arange(len(shifts))]


def few_folds(problem: Problem) -> Folds:
    """The first round of selection's folds, joined into ten if there are more."""
    folds = problem.folds[0]
    if folds.count <= _MOST_FOLDS:
        return folds
    fold = folds.fold.astype(np.int64)
    joined = fold * _MOST_FOLDS // folds.count if folds.ordered else fold % _MOST_FOLDS
    return replace(folds, fold=np.where(fold < 0, fold, joined), count=_MOST_FOLDS)


def held_out_sampling(problem: Problem, folds: Folds, rows: Rows) -> Sampling:
    sampling = replace(problem.training.sampling, k=folds.count, folds=folds.fold[None])
    return sampling.take(rows)
