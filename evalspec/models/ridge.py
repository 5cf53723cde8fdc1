"""Ridge regression: one eigendecomposition of the Gram matrix serves every penalty."""

from __future__ import annotations

from functools import partial

import numpy as np

from evalspec.arrays import Floats
from evalspec.data.dataset import Dataset
from evalspec.models import gram, linear
from evalspec.models.basis import EPSILON
from evalspec.models.path import Footprint, Health, Path, Unions
from evalspec.models.penalised import PenalisedPath, penalties_of, with_least_squares
from evalspec.models.unions import only, whole
from evalspec.plan import Learner

_WORST_CONDITION = 1e11


def fit(data: Dataset, learner: Learner) -> Path:
    return only(fit_unions(data, whole(data), learner))


def fit_unions(data: Dataset, unions: Unions, learner: Learner) -> list[Path] | None:
    def penalised(part: Learner) -> list[Path] | None:
        # Wide data, and penalties too slight for a Gram matrix, go by the SVD of a triangle.
        paths = gram.each_gram(data, unions, partial(_path, penalties_of(part)))
        return paths or linear.fit_unions(data, unions, part)

    return with_least_squares(data, unions, learner, penalised)


def footprint(data: Dataset, learner: Learner) -> Footprint:
    return gram.footprint(data)


def _path(penalties: Floats, found: gram.Gram) -> Path | None:
    values, vectors = np.linalg.eigh(found.products)
    largest = values.max(initial=0)
    if largest > _WORST_CONDITION * (values.min(initial=largest) + penalties.min()):
        return None
    real = values > 16 * EPSILON * largest
    inverses = real / (values * real + penalties[:, None])
    weights = (inverses * (found.target @ vectors)) @ vectors.T
    return PenalisedPath(found.centred, weights, 1 + inverses @ values, [Health()] * len(weights))
