"""Ridge regression: one eigendecomposition of the Gram matrix serves every penalty."""

from __future__ import annotations

from functools import partial

import numpy as np

from evalspec.arrays import Floats
from evalspec.data.dataset import Dataset
from evalspec.models import absorbed, gram, linear
from evalspec.models.basis import EPSILON
from evalspec.models.linear import with_least_squares
from evalspec.models.path import Footprint, Health, Path, Unions
from evalspec.models.penalised import PenalisedPath, penalties_of
from evalspec.models.unions import each_set, only, whole
from evalspec.plan import Learner

_WORST_CONDITION = 1e11


def fit(data: Dataset, learner: Learner) -> Path:
    return only(fit_unions(data, whole(data), learner))


def fit_unions(data: Dataset, unions: Unions, learner: Learner) -> list[Path] | None:
    def penalised(part: Learner) -> list[Path] | None:
        penalties = penalties_of(part)
        if gram.is_wide(data):
            paths = each_set(data, unions, partial(_by_rows, penalties))
        else:
            paths = gram.each_gram(data, unions, partial(_by_columns, penalties))
        # Penalties too slight for a Gram matrix go by the SVD of a triangle.
        return paths or linear.fit_unions(data, unions, part)

    if absorbed.suits(data, learner):
        return absorbed.fit_unions(data, unions, learner)
    return with_least_squares(data, unions, learner, penalised)


def footprint(data: Dataset, learner: Learner) -> Footprint:
    if absorbed.suits(data, learner):
        return absorbed.footprint(data, learner)
    return gram.footprint(data)


def _by_columns(penalties: Floats, found: gram.Gram) -> Path | None:
    solved = _solve(found.products, found.target, penalties)
    return solved and PenalisedPath(found.centred, *solved, [Health()] * len(penalties))


def _by_rows(penalties: Floats, data: Dataset) -> Path | None:
    """The weights are a sum of the rows, so wide data needs only the products of those."""
    centred, matrix = gram.centred_matrix(data)
    if solved := _solve(matrix @ matrix.T, data.target - centred.target_mean, penalties):
        return PenalisedPath(centred, solved[0] @ matrix, solved[1], [Health()] * len(penalties))
    return None


def _solve(products: Floats, target: Floats, penalties: Floats) -> tuple[Floats, Floats] | None:
    """(products + λI)⁻¹ target and the degrees of freedom, for each λ."""
    values, vectors = np.linalg.eigh(products)
    largest = values.max(initial=0)
    if largest > _WORST_CONDITION * (values.min(initial=largest) + penalties.min()):
        return None
    real = values > 16 * EPSILON * largest
    inverses = real / (values * real + penalties[:, None])
    return (inverses * (target @ vectors)) @ vectors.T, 1 + inverses @ values
