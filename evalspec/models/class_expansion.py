"""Logistic models on the first few columns of a basis.

The solver loads scipy, so it is imported where it is used: a numeric target never waits for it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evalspec.arrays import Floats
from evalspec.data.dataset import Dataset
from evalspec.models import monomials
from evalspec.models.basis import Basis
from evalspec.models.expansion import Expansion, Fit
from evalspec.models.joined import chosen
from evalspec.models.path import Health
from evalspec.plan import Learner


@dataclass(frozen=True, eq=False)
class ClassExpansion(Expansion):
    """Each fit has a line of weights for each class."""

    template: Dataset  # no rows; it names the classes

    @classmethod
    def of(cls, basis: Basis, learner: Learner, fits: Sequence[Fit], data: Dataset) -> Expansion:
        return cls(basis, learner, fits, data.take(np.zeros(0, int)))

    def predict(self, data: Dataset, candidates: Sequence[int] | None = None) -> Floats:
        from evalspec.models import newton

        solutions = [
            newton.Solution(lines[:, 0], lines[:, 1:].T, Health(), 0)
            for lines in self.weights[chosen(candidates, len(self.fits))]
        ]
        return newton.probabilities(self.basis.columns(data)[1:].T, solutions)

    def coefficients(self, weights: Floats) -> dict[str, float]:
        from evalspec.models import newton

        return newton.coefficients(
            self.template,
            weights[:, 0],
            weights[:, 1:].T,
            lambda intercept, own: monomials.coefficients(self.basis, np.append(intercept, own)),
        )


def most_likely(matrix: Floats, data: Dataset) -> Fit:
    """`matrix` has no column of ones."""
    from evalspec.models import newton

    (solution,) = newton.solve(matrix, data.target, data.classes, [None])
    lines = np.vstack([solution.intercepts, solution.weights]).T
    return Fit(lines, newton.parameters(matrix, solution), solution.health)
