"""Metrics that count rows: error, accuracy, 0/1 grades and the ratios of a positive class."""

from dataclasses import dataclass
from functools import cached_property
from math import sqrt

import numpy as np

from evalspec.arrays import Flags, Floats, Integers
from evalspec.stats import binomial, mcnemar, weakness
from evalspec.stats.dependence import Allowance, allowance
from evalspec.stats.distributions import smallest_alpha
from evalspec.stats.estimates import Ends, Interval
from evalspec.stats.jackknife import standard_error, totals
from evalspec.stats.predictions import Sampling


def _count(flags: Flags) -> float:
    """How many rows are flagged, on average over repeats."""
    return int(np.count_nonzero(flags)) / len(flags)


@dataclass(frozen=True, eq=False)
class Rate:
    """Hits among trials, averaged over repeats."""

    hits: float
    trials: float
    hit: Flags | None = None  # repeats × rows, unless only the counts are known
    tried: Flags | None = None
    as_f1: bool = False  # the rate is TP/(TP + FP + FN), of which F1 is a rising function

    @classmethod
    def of(cls, hit: Flags, tried: Flags | None = None, as_f1: bool = False) -> Rate:
        tried = np.ones_like(hit) if tried is None else np.broadcast_to(tried, hit.shape)
        return cls(_count(hit), _count(tried), hit, tried, as_f1)

    @property
    def value(self) -> float:
        return self._shown(self.hits / self.trials)

    @property
    def grain(self) -> float:
        """About how far one row can move the value."""
        return 1 / self.trials

    @cached_property
    def row_hits(self) -> Floats:
        assert self.hit is not None
        return self.hit.sum(axis=0, dtype=float) / len(self.hit)

    @cached_property
    def weights(self) -> Floats:
        assert self.tried is not None
        return self.tried.sum(axis=0, dtype=float) / len(self.tried)

    def changes(self, units: Integers | None) -> Floats:
        hits = self.hits - totals(self.row_hits, units)
        trials = self.trials - totals(self.weights, units)
        return self.value - (2 * hits / (trials + hits) if self.as_f1 else hits / trials)

    def interval(self, sampling: Sampling, method: str | None = None, seed: int = 0) -> Interval:
        name = method if method in binomial.LIMITS and not self.as_f1 else "clopper-pearson"
        if self.hit is None:
            allowed = Allowance()
        elif sampling.units is None:
            allowed = Allowance(sampling.overlap)
        else:
            allowed = self._allowance(sampling, self.row_hits, self.hits)
        weak = allowed.weak
        if name == "wald" and not weak:
            weak = weakness.of_wald(self.hits / allowed.effect, self.trials / allowed.effect)

        def ends(alpha: float) -> Ends:
            divisor = allowed.divisor(alpha)
            low, high = binomial.LIMITS[name](self.hits / divisor, self.trials / divisor, alpha)
            return self._shown(low), self._shown(high)

        return Interval(name, ends, weak)

    def against(self, other: Rate, sampling: Sampling, exact: bool) -> Interval:
        """McNemar's comparison with another rate on the same trials."""
        assert self.hit is not None and other.hit is not None
        b, c = _count(self.hit & ~other.hit), _count(other.hit & ~self.hit)
        test = mcnemar.exact_p if exact else mcnemar.corrected_p
        limits = mcnemar.melded if exact else mcnemar.tango

        def p_at(divisor: float) -> float:
            return test(b / divisor, c / divisor)

        def ends(alpha: float) -> Ends:
            divisor = allowed.divisor(alpha)
            return limits(b / divisor, c / divisor, self.trials / divisor, alpha)

        if sampling.units is None:
            allowed, p = Allowance(sampling.overlap), p_at(sampling.overlap)
        else:
            allowed = self._allowance(sampling, self.row_hits - other.row_hits, b + c)
            p = smallest_alpha(lambda alpha: p_at(allowed.divisor(alpha)) < alpha)
        return Interval("mcnemar-exact" if exact else "mcnemar", ends, allowed.weak, p)

    def _allowance(self, sampling: Sampling, outcomes: Floats, not_zero: float) -> Allowance:
        """For the mean over the trials of outcomes that are each -1, 0 or 1."""
        mean = float(outcomes.sum()) / self.trials
        deviations = outcomes - mean * self.weights
        sizes = totals(self.weights, sampling.units)
        changes = (totals(deviations, sampling.units) / (self.trials - sizes))[sizes > 0]
        variance = max(not_zero / self.trials - mean * mean, 0)
        row_se = sqrt(variance / (self.trials - 1)) if self.trials > 1 else 0.0
        return allowance(sampling, standard_error(changes), row_se, self.weights, deviations)

    def _shown(self, rate: float) -> float:
        return 2 * rate / (1 + rate) if self.as_f1 else rate
