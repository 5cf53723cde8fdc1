"""Metrics that count rows: error, accuracy, 0/1 grades and the ratios of a positive class."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from math import sqrt

import numpy as np

from evalspec.arrays import Flags, Floats, Integers
from evalspec.stats import binomial, mcnemar, weakness
from evalspec.stats.distributions import smallest_alpha
from evalspec.stats.estimates import Ends, Interval
from evalspec.stats.jackknife import Allowance, allowance, standard_error, totals
from evalspec.stats.predictions import Sampling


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
        hits, trials = (int(np.count_nonzero(flags)) / len(hit) for flags in (hit, tried))
        return cls(hits, trials, hit, tried, as_f1)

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
        return self.hit.mean(axis=0)

    @cached_property
    def weights(self) -> Floats:
        assert self.tried is not None
        return self.tried.mean(axis=0)

    def changes(self, units: Integers | None) -> Floats:
        hits = self.hits - totals(self.row_hits, units)
        trials = self.trials - totals(self.weights, units)
        return self.value - (2 * hits / (trials + hits) if self.as_f1 else hits / trials)

    def interval(self, sampling: Sampling, method: str | None = None, seed: int = 0) -> Interval:
        name = method if method in binomial.LIMITS and not self.as_f1 else "clopper-pearson"
        allowed, weak = Allowance(sampling.overlap), None
        if self.hit is None:
            allowed = Allowance()
        elif sampling.units is not None:
            rate = self.hits / self.trials
            deviations = self.row_hits - rate * self.weights
            allowed = self._allowance(sampling, deviations, rate * (1 - rate))
            weak = weakness.of_series(deviations, sampling)
        if name == "wald":
            weak = (
                weakness.of_wald(self.hits / allowed.effect, self.trials / allowed.effect) or weak
            )

        def ends(alpha: float) -> Ends:
            divisor = allowed.divisor(alpha)
            if not self.trials / divisor > 0:
                return 0.0, 1.0
            low, high = binomial.LIMITS[name](self.hits / divisor, self.trials / divisor, alpha)
            return self._shown(low), self._shown(high)

        return Interval(name, ends, weak)

    def against(self, other: Rate, sampling: Sampling, exact: bool) -> Interval:
        """McNemar's comparison with another rate on the same trials."""
        assert self.hit is not None and other.hit is not None
        b = int(np.count_nonzero(self.hit & ~other.hit)) / len(self.hit & other.hit)
        c = int(np.count_nonzero(other.hit & ~self.hit)) / len(self.hit & other.hit)
        n = self.trials
        test = mcnemar.exact_p if exact else mcnemar.corrected_p
        limits = mcnemar.melded if exact else mcnemar.tango

        def p_at(divisor: float) -> float:
            return test(b / divisor, c / divisor)

        def ends(alpha: float) -> Ends:
            divisor = allowed.divisor(alpha)
            return limits(b / divisor, c / divisor, n / divisor, alpha)

        if sampling.units is None:
            allowed, weak, p = Allowance(sampling.overlap), None, p_at(sampling.overlap)
        else:
            lead = (b - c) / n
            deviations = self.row_hits - other.row_hits - lead * self.weights
            allowed = self._allowance(sampling, deviations, (b + c) / n - lead * lead)
            weak = weakness.of_series(deviations, sampling)
            p = smallest_alpha(lambda alpha: p_at(allowed.divisor(alpha)) < alpha)
        return Interval("mcnemar-exact" if exact else "mcnemar", ends, weak, p)

    def _allowance(self, sampling: Sampling, deviations: Floats, variance: float) -> Allowance:
        sizes = totals(self.weights, sampling.units)
        changes = (totals(deviations, sampling.units) / (self.trials - sizes))[sizes > 0]
        row_se = sqrt(max(variance, 0) / (self.trials - 1)) if self.trials > 1 else 0.0
        return allowance(sampling, standard_error(changes), row_se, self.weights)

    def _shown(self, rate: float) -> float:
        return 2 * rate / (1 + rate) if self.as_f1 else rate
