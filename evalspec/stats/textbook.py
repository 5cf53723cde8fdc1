"""The textbook interval with its working, for a student to check against."""

from collections.abc import Sequence
from math import sqrt

from evalspec.stats.binomial import nearly_normal
from evalspec.stats.comparisons import difference
from evalspec.stats.distributions import quantile
from evalspec.stats.estimates import Textbook
from evalspec.stats.intervals import estimate
from evalspec.stats.predictions import Counts


def worked(samples: Sequence[Counts], level: float) -> Textbook:
    """For the error rate of one sample, or the first of two minus the second.

    The ends are as the formula gives them, even where that is below 0 or above 1.
    """
    rates = tuple(sample.errors / sample.rows for sample in samples)
    value = rates[0] - sum(rates[1:])
    se = sqrt(sum(p * (1 - p) / sample.rows for p, sample in zip(rates, samples)))
    z = quantile(1 - level)
    return Textbook(
        counts=tuple((sample.errors, sample.rows) for sample in samples),
        rates=rates,
        value=value,
        se=se,
        z=z,
        low=value - z * se,
        high=value + z * se,
        level=level,
        variances=tuple(sample.errors * (1 - p) for p, sample in zip(rates, samples)),
        conditions_hold=all(nearly_normal(sample.errors, sample.rows) for sample in samples),
        exact=estimate("error", samples[0], level=level)
        if len(samples) == 1
        else difference("error", samples[0], samples[1], level=level),
    )
