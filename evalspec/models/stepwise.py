"""Forward selection of whole features, so that a category enters with all its levels at once.

For numbers each step takes the feature that lowers the squared error most. For classes it takes
the one with the largest score statistic, which needs no fit for the features that it passes over.
"""

from functools import partial

import numpy as np

from evalspec.arrays import Floats, Integers
from evalspec.data.dataset import Dataset
from evalspec.models import least_squares, sketch
from evalspec.models.basis import Basis
from evalspec.models.class_expansion import ClassExpansion, most_likely
from evalspec.models.expansion import Expansion, count
from evalspec.models.path import Footprint, Path, Unions
from evalspec.models.score_statistic import score_statistics
from evalspec.models.sketch import Sample
from evalspec.models.unions import only, whole
from evalspec.plan import Learner


def fit(data: Dataset, learner: Learner) -> Path:
    return _classes(data, learner) if data.classes else only(fit_unions(data, whole(data), learner))


def fit_unions(data: Dataset, unions: Unions, learner: Learner) -> list[Path] | None:
    if data.classes:
        return None
    return sketch.each_sample(data, unions, 1, False, partial(_numbers, learner=learner))


def footprint(data: Dataset, learner: Learner) -> Footprint:
    return sketch.footprint(data, 1, False)


class _Selection:
    """The features taken so far, and their columns after the intercept's."""

    def __init__(self, basis: Basis, learner: Learner) -> None:
        self.owners = np.array([-1, *(term[0].feature for term in basis.layout.terms[1:])])
        self.left = np.ones(len(basis.features), dtype=bool)
        self.steps = [min(count(params, "size"), len(self.left)) for params in learner.grid]
        self.columns: Integers = np.zeros(1, int)
        self.sizes = [1]

    def take_best(self, gains: Floats, negligible: float) -> Integers:
        """Of gains that only rounding tells apart, the first feature's wins."""
        gains = np.where(self.left, gains, -np.inf)
        best = int((gains >= gains.max() - 1e-9 * abs(gains.max()) - negligible).argmax())
        self.left[best] = False
        own = np.flatnonzero(self.owners == best)
        self.columns = np.concatenate([self.columns, own])
        self.sizes.append(len(self.columns))
        return own


def _numbers(sample: Sample, learner: Learner) -> Path:
    basis = sample.basis(learner)
    reduced = sample.triangle(basis)
    floors = least_squares.noise_floors(basis, reduced)
    selection = _Selection(basis, learner)
    left_over = reduced.copy()
    left_over[0] = 0
    negligible = 1e-24 * float(left_over[:, -1] @ left_over[:, -1])
    for _ in range(max(selection.steps)):
        own = selection.take_best(_error_drops(left_over, floors, selection), negligible)
        directions = np.linalg.qr(left_over[:, own[_sound(left_over, floors, own).kept]]).Q
        left_over -= directions @ (directions.T @ left_over)

    order = selection.columns
    found = _sound(reduced, floors, order)
    fits = least_squares.nested_fits(found, [selection.sizes[step] for step in selection.steps])
    for each in fits:
        each.weights[0] += sample.centre
    return Expansion(basis.only(order), learner, fits)


def _sound(matrix: Floats, floors: Floats, columns: Integers) -> least_squares.Independent:
    reduced = least_squares.triangle(matrix.T[np.append(columns, -1)])
    return least_squares.independent(reduced, floors[columns])


def _error_drops(left_over: Floats, floors: Floats, selection: _Selection) -> Floats:
    """For each feature, from what the features taken leave of the columns and the target."""
    columns, owners = left_over[:, 1:-1], selection.owners[1:]
    squares = np.einsum("ij,ij->j", columns, columns)
    alone = (left_over[:, -1] @ columns) ** 2 / np.where(squares > floors[1:] ** 2, squares, np.inf)
    drops = np.bincount(owners, alone, len(selection.left)).astype(float)
    for feature in np.flatnonzero(selection.left & (np.bincount(owners, None, len(drops)) > 1)):
        along = _sound(left_over, floors, np.flatnonzero(selection.owners == feature)).target
        drops[feature] = along @ along
    return drops


def _classes(data: Dataset, learner: Learner) -> Path:
    basis = Sample(data).basis(learner)
    columns = basis.columns(data)
    selection = _Selection(basis, learner)
    fits = [most_likely(columns[:0].T, data)]
    for _ in range(max(selection.steps)):
        so_far = ClassExpansion.of(basis.only(selection.columns), learner, fits[-1:], data)
        gains = np.zeros(len(selection.left))
        statistics = score_statistics(
            columns, selection.owners, selection.columns, so_far.predict(data)[0], data.target
        )
        gains[: len(statistics)] = statistics
        selection.take_best(gains, negligible=1e-12)
        fits.append(most_likely(columns[selection.columns[1:]].T, data))
    chosen = [fits[step] for step in selection.steps]
    return ClassExpansion.of(basis.only(selection.columns), learner, chosen, data)
