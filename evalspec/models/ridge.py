"""Ridge regression: one eigendecomposition of the Gram matrix serves every penalty."""

from functools import partial

import numpy as np

from evalspec.arrays import Floats, blocks, threaded
from evalspec.data.dataset import Dataset
from evalspec.models import absorbed, gram, left_out, linear, sketch
from evalspec.models.basis import EPSILON
from evalspec.models.linear import with_least_squares
from evalspec.models.path import Footprint, Health, Path, Unions
from evalspec.models.penalised import PenalisedPath, penalties_of
from evalspec.models.unions import each_set, only, whole
from evalspec.plan import Learner

_WORST_CONDITION = 1e11
# A row with more than this share of a feature's variance is refitted.
_LARGEST_SHARE = 0.25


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


def leave_one_out(data: Dataset, learner: Learner) -> Floats | None:
    """None where a gap would make the columns change with each row, or no Gram matrix suits."""
    penalties = penalties_of(learner)
    unsuited = gram.is_wide(data) or absorbed.suits(data, learner) or len(data) < 3
    if unsuited or not penalties.all() or sketch.features_with_gaps(data).any():
        return None
    outputs = _by_leverages(data, penalties)
    return None if outputs is None else left_out.completed(outputs, data, learner, fit_unions)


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
    if (spectrum := _spectrum(products, penalties)) is None:
        return None
    values, vectors, inverses = spectrum
    return (inverses * (target @ vectors)) @ vectors.T, 1 + inverses @ values


def _spectrum(products: Floats, penalties: Floats) -> tuple[Floats, Floats, Floats] | None:
    """The eigenvalues, the eigenvectors, and each penalty's 1 / (eigenvalue + λ)."""
    values, vectors = np.linalg.eigh(products)
    largest = values.max(initial=0)
    if largest > _WORST_CONDITION * (values.min(initial=largest) + penalties.min()):
        return None
    real = values > 16 * EPSILON * largest
    return values, vectors, real / (values * real + penalties[:, None])


def _by_leverages(data: Dataset, penalties: Floats) -> Floats | None:
    """NaN for the rows to refit.

    Without a row, each feature also has a smaller deviation, and so in effect a smaller penalty.
    The usual formula ignores that. It is added as a series, whose terms shrink at least by the
    row's largest share of a feature's variance.
    """
    centred, matrix = gram.centred_matrix(data)
    columns, target = matrix.T, data.target - centred.target_mean
    grown = len(data) / (len(data) - 1)  # a row's distance from the mean of the others
    numeric = centred.design.numeric_columns
    columns[numeric] /= np.sqrt(grown)
    if (spectrum := _spectrum(columns @ columns.T, penalties)) is None:
        return None
    values, vectors, inverses = spectrum
    products, negligible = columns @ target, 1e-12 * target.std()

    def predict(candidate: int) -> Floats:
        penalty = penalties[candidate]
        # Rows have no part along dependent columns, where 1 / λ would only magnify rounding.
        for_rows = vectors * inverses[candidate] @ vectors.T
        inverse = vectors / (values.clip(0) + penalty) @ vectors.T
        weights, errors = for_rows @ products, np.empty(len(data))
        for rows in blocks(len(data), 8 * len(columns)):
            x = columns[:, rows]
            shares = np.zeros(x.shape)
            shares[numeric] = x[numeric] ** 2 * (grown / (len(data) - 1))
            relief = penalty * np.where(shares > _LARGEST_SHARE, np.nan, shares)
            along = for_rows @ x
            slack = left_out.slack(grown * np.einsum("ij,ij->j", x, along))
            errors[rows] = grown * (target[rows] - weights @ x) / slack
            term = weights[:, None] - along * errors[rows]
            while True:
                term *= relief
                parts = along * term
                change = grown * parts.sum(axis=0) / slack
                errors[rows] -= change
                if not (np.abs(parts).sum(axis=0) > negligible * slack).any():
                    break
                term = inverse @ term + along * change
        return data.target - errors

    return np.array(threaded(predict, range(len(penalties)), len(penalties) * matrix.size))
