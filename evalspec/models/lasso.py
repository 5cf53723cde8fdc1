"""The lasso, from the Gram matrix; on wide data, from only the lines of it that are needed."""

from collections.abc import Callable
from math import isnan

import numpy as np

from evalspec.arrays import Floats
from evalspec.data.dataset import Dataset
from evalspec.models import gram
from evalspec.models.homotopy import lasso_path
from evalspec.models.linear import with_least_squares
from evalspec.models.path import Footprint, Health, Path, Unions
from evalspec.models.penalised import PenalisedPath, penalties_of
from evalspec.models.unions import only, whole
from evalspec.plan import Learner

_LOST = Health("failed", "the lasso's path did not reach this `lambda`; try a larger one")


def fit(data: Dataset, learner: Learner) -> Path:
    unions = whole(data)

    def penalised(part: Learner) -> list[Path]:
        return _from_grams(data, unions, part) or [_from_matrix(data, part)]

    return only(with_least_squares(data, unions, learner, penalised))


def fit_unions(data: Dataset, unions: Unions, learner: Learner) -> list[Path] | None:
    return with_least_squares(data, unions, learner, lambda part: _from_grams(data, unions, part))


def footprint(data: Dataset, learner: Learner) -> Footprint:
    return gram.footprint(data)


def _from_grams(data: Dataset, unions: Unions, learner: Learner) -> list[Path] | None:
    return gram.each_gram(
        data, unions, lambda g: _path(g.centred, g.products.__getitem__, g.target, learner)
    )


def _from_matrix(data: Dataset, learner: Learner) -> Path:
    centred, matrix = gram.centred_matrix(data)
    target = (data.target - centred.target_mean) @ matrix
    return _path(centred, lambda column: matrix[:, column] @ matrix, target, learner)


def _path(
    centred: gram.Centred, products: Callable[[int], Floats], target: Floats, learner: Learner
) -> Path:
    weights = lasso_path(products, target, centred.rows * penalties_of(learner), centred.rows - 1)
    healths = [_LOST if isnan(total) else Health() for total in weights.sum(axis=1).tolist()]
    return PenalisedPath(centred, weights, 1.0 + np.count_nonzero(weights, axis=1), healths)
