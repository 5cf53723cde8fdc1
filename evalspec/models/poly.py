"""Polynomials. The terms go by degree, so one triangle holds the fit of every degree."""

from functools import partial

import numpy as np

from evalspec.arrays import Floats, blocks, threaded
from evalspec.data.dataset import Dataset
from evalspec.models import descent, least_squares, left_out, sketch
from evalspec.models.basis import Basis
from evalspec.models.expansion import Expansion, Fit, amount, degree_of, shape_of
from evalspec.models.joined import narrowed, parts_by
from evalspec.models.path import Footprint, Path, Unions
from evalspec.models.sketch import Sample
from evalspec.models.terms import keeps_divisors
from evalspec.models.unions import in_parts, only, training_rows, whole
from evalspec.plan import Learner, Params


def fit(data: Dataset, learner: Learner) -> Path:
    return only(fit_unions(data, whole(data), learner))


def fit_unions(data: Dataset, unions: Unions, learner: Learner) -> list[Path] | None:
    shared = len(unions.members) > 1

    def fit_part(part: Learner) -> list[Path] | None:
        if not data.classes:
            work = partial(_numbers, learner=part, shared=shared)
            return sketch.each_sample(data, unions, *shape_of(part), work)
        if not part.grid[0].get("steps"):
            from evalspec.models import class_poly

            return class_poly.fit_unions(data, unions, part)
        return None if shared else [descent.fit(training_rows(data, unions, *unions.members), part)]

    return in_parts(learner, _method, fit_part)


def leave_one_out(data: Dataset, learner: Learner) -> Floats | None:
    """By leverages. A penalty, descent or a gap would make the columns change with each row."""
    exact = not any(params.get("lambda") or params.get("steps") for params in learner.grid)
    if data.classes or not exact or sketch.features_with_gaps(data).any():
        return None
    outputs = np.empty((len(learner.grid), len(data)))
    for part in parts_by(learner, _method):
        outputs[part] = _by_leverages(data, narrowed(learner, part))
    return left_out.completed(outputs, data, learner, fit_unions)


def footprint(data: Dataset, learner: Learner) -> Footprint:
    parts = (narrowed(learner, part) for part in parts_by(learner, _method))
    return max(sketch.footprint(data, *shape_of(part)) for part in parts)


def _method(params: Params) -> tuple[bool, ...]:
    return tuple(bool(params.get(name)) for name in ("interactions", "lambda", "steps"))


def _numbers(sample: Sample, learner: Learner, shared: bool) -> Path | None:
    if learner.grid[0].get("steps"):
        return descent.fit_sample(sample, learner)
    penalised = bool(learner.grid[0].get("lambda"))
    basis = sample.basis(learner, plain_powers=penalised)
    reduced = sample.triangle(basis)
    if penalised:
        fits = _ridge(basis, reduced, learner)
    else:
        found = least_squares.independent(reduced, least_squares.noise_floors(basis, reduced))
        # With x² skipped and x³ kept, new rows would be predicted by the choice of nodes.
        if shared and not keeps_divisors(basis.features, basis.layout.terms, found.kept):
            return None
        fits = least_squares.nested_fits(found, _sizes(basis, learner))
    for each in fits:
        each.weights[0] += sample.centre
    return Expansion(basis, learner, fits)


def _sizes(basis: Basis, learner: Learner) -> list[int]:
    return [basis.layout.size(degree_of(params)) for params in learner.grid]


def _ridge(basis: Basis, reduced: Floats, learner: Learner) -> list[Fit]:
    columns = least_squares.standardised(basis, reduced)
    fits: dict[int, Fit] = {}
    for part in parts_by(learner, degree_of):
        size = basis.layout.size(degree_of(learner.grid[part[0]]))
        penalties = np.array([amount(learner.grid[candidate], "lambda") for candidate in part])
        fits.update(zip(part, least_squares.ridge_fits(columns, reduced, size, penalties)))
    return [fits[candidate] for candidate in sorted(fits)]


def _by_leverages(data: Dataset, learner: Learner) -> Floats:
    def factorise(sample: Sample) -> tuple[Basis, least_squares.Independent, float]:
        basis = sample.basis(learner)
        reduced = sample.triangle(basis)
        floors = least_squares.noise_floors(basis, reduced)
        return basis, least_squares.independent(reduced, floors), sample.centre

    basis, found, centre = only(
        sketch.each_sample(data, whole(data), *shape_of(learner), factorise)
    )
    inverse = np.linalg.inv(found.square).T
    within = 1.0 * (found.kept < np.array(_sizes(basis, learner))[:, None])

    def predict(rows: slice) -> Floats:
        orthonormal = inverse @ basis.columns(data.take(rows))[found.kept]
        residuals = data.target[rows] - centre - (within * found.target) @ orthonormal
        return data.target[rows] - residuals / left_out.slack(within @ orthonormal**2)

    return np.hstack(threaded(predict, blocks(len(data), basis.width), len(data) * basis.width))
