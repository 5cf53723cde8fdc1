"""Least squares and ridge with a wide category, which never becomes 0/1 columns.

Given the other weights, a level's weight is its mean residual, shrunk by n / (n + λ). What is left
is a fit to the other columns' deviations from their level means and, under a penalty, to those
means, each counted nλ / (n + λ) times. So the work grows with the levels, not with their cube.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from evalspec.arrays import Floats, Integers
from evalspec.data.dataset import Dataset
from evalspec.models import least_squares
from evalspec.models.design import Design, design_columns, mean
from evalspec.models.expansion import amount
from evalspec.models.gram import Centred
from evalspec.models.path import Footprint, Health, Path, Unions
from evalspec.models.penalised import PenalisedPath
from evalspec.models.unions import each_set, in_parts
from evalspec.plan import Learner

# The training sets share no work here, which pays only if the category has most of the columns.
_LEAST_SHARE = 0.8
_LEAST_LEVELS = 200
_NEGLIGIBLE = 1e-7


class _Reduced(NamedTuple):
    """The other columns and, last, the centred target."""

    within: Floats  # the triangle of their deviations from the level means
    means: Floats  # columns × levels that occur
    counts: Integers
    lengths: Floats  # of the columns, before any mean was taken off


def suits(data: Dataset, learner: Learner) -> bool:
    levels = _widest(data)[0]
    wide = levels >= max(_LEAST_LEVELS, _LEAST_SHARE * design_columns(data))
    return wide and not any(params.get("steps") for params in learner.grid)


def fit_unions(data: Dataset, unions: Unions, learner: Learner) -> list[Path] | None:
    def fit_part(part: Learner) -> list[Path] | None:
        penalties = [amount(params, "lambda") for params in part.grid]
        return each_set(data, unions, lambda rows: _fit(rows, penalties))

    return in_parts(learner, lambda params: bool(params.get("lambda")), fit_part)


def footprint(data: Dataset, learner: Learner) -> Footprint:
    columns = design_columns(data)
    others = columns - _widest(data)[0] + 2
    return Footprint(columns, 8.0 * (6 * len(data) * others + 24 * len(learner.grid) * columns))


def _widest(data: Dataset) -> tuple[int, int]:
    """How many levels the widest feature has, and its place."""
    return max(((len(f.levels or ()), at) for at, f in enumerate(data.features)), default=(0, 0))


def _fit(data: Dataset, penalties: list[float]) -> Path:
    """Either every penalty is 0 or none is."""
    design = Design.learn(data, standardise=True, drop_reference=not penalties[0])
    place = _widest(data)[1]
    position, start = design.features[place].position, design.edges[place]
    others = replace(design, features=design.features[:place] + design.features[place + 1 :])
    centre = mean(data.target)
    columns = np.vstack([others.matrix(data).T, data.target - centre])
    counts = np.bincount(data.codes[:, position])
    reduced = _reduce(columns, (np.cumsum(counts > 0) - 1)[data.codes[:, position]])
    has_column = np.isin(np.flatnonzero(counts), design.levels[position])

    def in_order(other: Floats, levels: Floats) -> Floats:
        return np.hstack([other[..., :start], levels[..., has_column], other[..., start:]])

    if penalties[0]:
        slopes, effects, parameters = map(np.array, zip(*(_ridge(reduced, p) for p in penalties)))
        weights = in_order(slopes, effects)
    else:
        offset = np.max(np.abs(design.means) * design.inverse_scales, initial=0)
        slopes, effects = _least_squares(reduced, least_squares.tolerance(offset))
        lines = in_order(slopes, effects - effects[:, ~has_column])
        weights = np.tile(_without_dependent(lines[-1], lines[:-1]), (len(penalties), 1))
        parameters = np.full(len(penalties), 2.0 + design.width - len(lines))
    shares = reduced.counts / len(data)
    centred = Centred(design, len(data), in_order(reduced.means[:-1] @ shares, shares), centre)
    return PenalisedPath(centred, weights, parameters, [Health()] * len(weights))


def _reduce(columns: Floats, levels: Integers) -> _Reduced:
    counts, lengths = np.bincount(levels), np.linalg.norm(columns, axis=1)
    means = np.array([np.bincount(levels, column) for column in columns]) / counts
    columns -= means.take(levels, axis=1)
    return _Reduced(least_squares.triangle(columns), means, counts, lengths)


def _ridge(reduced: _Reduced, penalty: float) -> tuple[Floats, Floats, float]:
    """The weights of the other columns and of the levels, and the degrees of freedom."""
    within, means, counts, _ = reduced
    slack = penalty / (counts + penalty)
    mass = counts * slack
    between = means - (means @ mass / mass.sum())[:, None]
    stacked = least_squares.triangle(np.hstack([within.T, between * np.sqrt(mass)]))
    left, singular, right = least_squares.singular_values(stacked[:, :-1])
    inverses = (singular > 0) / (singular**2 + penalty)
    slopes = (singular * inverses * (stacked[:, -1] @ left)) @ right
    # The trace of the hat matrix: the levels' part, the intercept's, and the other columns'.
    spreads = np.sum((within[:, :-1] @ right.T) ** 2, axis=0)
    spreads += (right @ between[:-1]) ** 2 @ (mass * slack)
    freedom = np.sum(1 - slack) + mass @ slack / mass.sum() + spreads @ inverses
    return slopes, counts / (counts + penalty) * (between[-1] - slopes @ between[:-1]), freedom


def _least_squares(reduced: _Reduced, tolerance: float) -> tuple[Floats, Floats]:
    """Lines of weights for the other columns, and for the levels.

    The last is a solution. Before it, each dependent column has one that changes no fitted value.
    """
    kept = least_squares.independent(reduced.within.copy(), tolerance * reduced.lengths[:-1]).kept
    rest = np.setdiff1d(np.arange(len(reduced.means)), kept)
    stacked = least_squares.triangle(reduced.within.T[np.concatenate([kept, rest])])[: len(kept)]
    lines = -np.eye(len(reduced.means))[rest]
    lines[:, kept] = np.linalg.solve(stacked[:, : len(kept)], stacked[:, len(kept) :]).T
    return lines[:, :-1], -lines @ reduced.means


def _without_dependent(weights: Floats, idle: Floats) -> Floats:
    """Move along directions that change no fitted value, until the latest columns weigh 0."""
    while len(idle):
        sizes = np.abs(idle) / np.abs(idle).max(axis=1, keepdims=True)
        last = np.flatnonzero((sizes > _NEGLIGIBLE).any(axis=0))[-1]
        pivot = sizes[:, last].argmax()
        direction = np.where(sizes[pivot] > _NEGLIGIBLE, idle[pivot], 0) / idle[pivot, last]
        weights = weights - weights[last] * direction
        idle = np.delete(idle, pivot, axis=0)
        idle -= np.outer(idle[:, last], direction)
    return weights
