"""The path of every model that weights the first few columns of a basis."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evalspec.arrays import Floats, blocks
from evalspec.data.dataset import Dataset
from evalspec.models import monomials
from evalspec.models.basis import Basis
from evalspec.models.path import Description, Health
from evalspec.plan import Learner, Params


class Fit(NamedTuple):
    weights: Floats  # the intercept first; for classes, one line for each. NaN if it failed
    parameters: float | Callable[[], float | None] | None  # a function if it is costly to count
    health: Health = Health()
    losses: Sequence[float] | Floats = ()


@dataclass(frozen=True, eq=False)
class Expansion:
    basis: Basis
    learner: Learner
    fits: Sequence[Fit]

    def predict(self, data: Dataset, candidates: Sequence[int] | None = None) -> Floats:
        weights = self.weights if candidates is None else self.weights[list(candidates)]
        outputs = np.empty((len(weights), len(data)))
        for rows in blocks(len(data), self.basis.width):
            np.matmul(weights, self.basis.columns(data.take(rows)), out=outputs[:, rows])
        return outputs

    def health(self) -> Sequence[Health]:
        return [fit.health for fit in self.fits]

    def describe(self, candidate: int) -> Description:
        fit, params = self.fits[candidate], self.learner.grid[candidate]
        losses = tuple(map(float, fit.losses))
        if fit.health.status == "failed":
            return Description(losses=losses)
        powers = self.basis.powers
        unsupported = tuple(
            feature.name
            for feature in self.basis.features
            if feature.levels is None and powers[feature.position] < count(params, "degree", 0)
        )
        parameters = fit.parameters() if callable(fit.parameters) else fit.parameters
        return Description(self.coefficients(fit.weights), parameters, unsupported, losses)

    def coefficients(self, weights: Floats) -> dict[str, float]:
        return monomials.coefficients(self.basis, weights)

    @cached_property
    def weights(self) -> Floats:
        """Those of every fit, with zeros for the columns that it does not use."""
        weights = np.zeros((len(self.fits), *self.fits[0].weights.shape[:-1], self.basis.width))
        for line, fit in zip(weights, self.fits):
            line[..., : fit.weights.shape[-1]] = fit.weights
        return weights


def count(params: Params, name: str, default: int = 0) -> int:
    value = params.get(name)
    return value if type(value) is int else int(amount(params, name, default))


def amount(params: Params, name: str, default: float = 0.0) -> float:
    """A parameter's value. One that is `none`, or that the family lacks, has the `default`."""
    value = params.get(name)
    return float(value) if isinstance(value, int | float) else default


def degree_of(params: Params) -> int:
    return count(params, "degree", 1)


def shape_of(learner: Learner) -> tuple[int, bool]:
    """The degree of a basis that serves every candidate, and whether it has interactions."""
    return max(1, *map(degree_of, learner.grid)), any(p.get("interactions") for p in learner.grid)
