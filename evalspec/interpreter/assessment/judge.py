"""Estimates and differences by name, on one set of scored rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evalspec.arrays import Integers
from evalspec.interpreter.assessment.assess import Scored
from evalspec.interpreter.problem import Problem
from evalspec.randomness import derive
from evalspec.results.evaluation import Estimates
from evalspec.stats import comparisons, intervals
from evalspec.stats.estimates import Difference, Estimate
from evalspec.stats.predictions import Counts, Predictions, Sampling

_FAILED = "a fit failed, so some rows have no prediction"
_NO_ROWS = "no scored row is in this subgroup"


class Judge:
    def __init__(self, problem: Problem, scored: Scored) -> None:
        self.problem, self.scored = problem, scored
        self._level, self._seed = problem.plan.level, derive(problem.plan.seed, "bootstrap")
        self._estimates: dict[Predictions | Counts, Estimates] = {}
        self._unfolded = replace(scored.sampling, k=0, folds=None)
        self._differences: dict[object, Difference] = {}

    def on(self, rows: Integers) -> Judge:
        return Judge(self.problem, self.scored.take(rows))

    def estimates(self, name: str) -> Estimates:
        said, method = self.scored.said[name], self.problem.spec.interval_method
        # An alias of one fit has every metric of the model that it stands for.
        own = next(own for own, other in self.scored.said.items() if other is said)
        offered = self.problem.questions.contenders[own].metrics
        metrics = [metric for metric in self.problem.plan.metrics if metric in offered]
        known = self._estimates.setdefault(said, {})
        if wanted := [metric for metric in metrics if metric not in known]:
            if cause := self._unscorable([name]):
                known |= dict.fromkeys(wanted, Estimate(*self._blank(), undefined=cause))
            else:
                named = method.text if method else None
                sampling = self._sampling([name])
                known |= intervals.estimates(wanted, said, sampling, self._level, named, self._seed)
        return {metric: known[metric] for metric in metrics}

    def difference(self, a: str, b: str, method: str | None = None) -> Difference:
        """Of the first metric."""
        first, second = self.scored.said[a], self.scored.said[b]
        if cause := self._unscorable([a, b]):
            return Difference(*self._blank(), undefined=cause)
        if (key := (first, second, method)) not in self._differences:
            self._differences[key] = comparisons.difference(
                self.problem.plan.metric,
                first,
                second,
                self._sampling([a, b]),
                self._level,
                method,
                self._seed,
            )
        return self._differences[key]

    def _sampling(self, names: Sequence[str]) -> Sampling:
        """A hypothesis was not fitted to the folds, so it needs no allowance for them."""
        if any(self.problem.questions.contenders[name].model for name in names):
            return self.scored.sampling
        return self._unfolded

    def _unscorable(self, names: Sequence[str]) -> str | None:
        for name in names:
            said = self.scored.said[name]
            if isinstance(said, Counts):
                continue
            if not len(self.scored.sample):
                return _NO_ROWS
            if said.predicted is not None:
                least = said.predicted.min()
                is_blank = least < 0 if said.classes else np.isnan(least)
                if is_blank:
                    return _FAILED
        return None

    def _blank(self) -> tuple[None, None, None, float, str, int]:
        return None, None, None, self._level, "none", len(self.scored.sample)
