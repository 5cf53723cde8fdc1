"""Logistic polynomials. The training sets take their Newton steps together, a degree at a time.

Each set's own columns are a linear map of one basis of all the rows. A fit that does not settle
that way, as under separation, is redone alone.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from evalspec.arrays import Flags, Floats, Integers, threaded
from evalspec.data.dataset import Dataset
from evalspec.models import least_squares, newton, sketch
from evalspec.models.basis import Basis
from evalspec.models.class_expansion import ClassExpansion
from evalspec.models.expansion import Fit, amount, degree_of, shape_of
from evalspec.models.joined import parts_by
from evalspec.models.likelihood import Likelihood, Piece, piece_rows
from evalspec.models.newton import Solution
from evalspec.models.newton_steps import Newton
from evalspec.models.path import Health, Path, Unions
from evalspec.models.terms import keeps_divisors, most_terms
from evalspec.models.unions import training_rows
from evalspec.plan import Learner

_MOST_WEIGHTS = 600
_MOST_STEPS = 30
# A map with entries this large would cost digits, as where one set alone has an outlier.
_LARGEST_MAP = 1e4
# Where the loss is flatter than this, for each row, the steps may have stopped short of infinity.
_LEAST_CURVATURE = 1e-6


class _Frame(NamedTuple):
    """The columns that a training set is fitted on, the ones first: its basis × `transform`.

    They are standardised under a penalty, and otherwise orthogonal.
    """

    basis: Basis
    kept: Integers  # the last term that each column uses
    transform: Floats

    def up_to(self, degree: int) -> _Frame:
        size = self.basis.layout.size(degree)
        kept = self.kept[self.kept < size]
        return _Frame(self.basis.only(np.arange(size)), kept, self.transform[:size, : len(kept)])

    def matrix(self, data: Dataset) -> Floats:
        return (self.transform[:, 1:].T @ self.basis.columns(data)).T

    def restored(self, solution: Solution) -> Floats:
        lines = (self.transform[:, 1:] @ solution.weights).T
        lines[:, 0] += solution.intercepts
        return lines


def fit_unions(data: Dataset, unions: Unions, learner: Learner) -> list[Path] | None:
    """The candidates agree on `interactions`, and on whether they have a penalty."""
    shape, shared = shape_of(learner), len(unions.members) > 1
    if shared and not _can_share(data, unions, most_terms(data, *shape)):
        return None
    frames = sketch.each_sample(data, unions, *shape, partial(_frame, learner, shared))
    if frames is None:
        return None
    together = _Together(data, unions, frames, *shape) if shared else None
    fits: list[dict[int, Fit]] = [{} for _ in frames]
    for part in parts_by(learner, degree_of):
        degree = degree_of(learner.grid[part[0]])
        penalties = [amount(learner.grid[candidate], "lambda") for candidate in part]
        settled = together.solve(degree, penalties) if together else {}
        for number, member in enumerate(unions.members):
            frame = frames[number].up_to(degree)
            solutions = settled.get(number)
            if solutions is None:
                rows = training_rows(data, unions, member)
                solutions = newton.solve(frame.matrix(rows), rows.target, rows.classes, penalties)
            for candidate, solution in zip(part, solutions):
                count = partial(_parameters, data, unions, member, frame, solution)
                fits[number][candidate] = Fit(frame.restored(solution), count, solution.health)
    return [
        ClassExpansion.of(frame.basis, learner, [own[c] for c in sorted(own)], data)
        for frame, own in zip(frames, fits)
    ]


def _can_share(data: Dataset, unions: Unions, terms: int) -> bool:
    counts = [np.bincount(data.target[rows], minlength=data.classes) for rows in unions.blocks]
    every_class = bool((unions.members @ np.array(counts)).all())
    return every_class and (data.classes - 1) * terms <= _MOST_WEIGHTS


def _frame(learner: Learner, shared: bool, sample: sketch.Sample) -> _Frame | None:
    penalised = bool(learner.grid[0].get("lambda"))
    basis = sample.basis(learner, plain_powers=penalised)
    reduced = sample.triangle(basis)
    if penalised:
        transform = least_squares.standardised(basis, reduced).restored(np.eye(basis.width)).T
        return _Frame(basis, np.arange(basis.width), transform)
    kept, square, _ = least_squares.independent(reduced, least_squares.noise_floors(basis, reduced))
    if shared and not keeps_divisors(basis.features, basis.layout.terms, kept):
        return None
    transform = np.zeros((basis.width, len(kept)))
    transform[kept] = np.linalg.inv(square / square[0, 0])
    return _Frame(basis, kept, transform)


def _parameters(
    data: Dataset, unions: Unions, member: Flags, frame: _Frame, solution: Solution
) -> float | None:
    rows = training_rows(data, unions, member) if solution.penalty else data.take(slice(0))
    return newton.parameters(frame.matrix(rows), solution)


class _Together:
    def __init__(
        self,
        data: Dataset,
        unions: Unions,
        frames: Sequence[_Frame],
        degree: int,
        interactions: bool,
    ) -> None:
        self._frames, self._members = frames, unions.members
        self._common = common = Basis.spanning(data, degree, interactions)
        probes = sketch.probe_rows(data, common)
        square = common.columns(probes).T
        self._maps = [
            np.linalg.solve(square, frame.basis.columns(probes).T) @ frame.transform
            for frame in frames
        ]

        def pieces(block: int) -> list[Piece]:
            rows = data.take(unions.blocks[block])
            parts = map(rows.take, piece_rows(len(rows), common.width + 2 * len(frames)))
            return [Piece.of(common.columns(p)[1:].T, p.target, p.classes, block) for p in parts]

        by_block = threaded(pieces, range(len(unions.blocks)), len(data) * common.width)
        self._pieces = [piece for own in by_block for piece in own]

    def solve(self, degree: int, penalties: Sequence[float]) -> dict[int, list[Solution]]:
        """By training set, for those that settle at every penalty."""
        size = self._common.layout.size(degree)
        widths = [len(frame.up_to(degree).kept) for frame in self._frames]
        maps = np.zeros((len(widths), size, max(widths)))
        for padded, own, width in zip(maps, self._maps, widths):
            padded[:, :width] = own[:size, :width]
        sets = np.flatnonzero(np.abs(maps).max(axis=(1, 2)) < _LARGEST_MAP).tolist()
        if not sets:
            return {}
        pieces = [piece._replace(columns=piece.columns[:size]) for piece in self._pieces]
        likelihood = Likelihood(pieces, self._members[sets])
        steps = Newton(likelihood, maps[sets])
        stops = {p: steps.minimise(p, _MOST_STEPS) for p in sorted(set(penalties), reverse=True)}

        def curved(at: int, number: int) -> bool:
            own = maps[number, :, : widths[number]]
            weights = stops[0].weights[at, :, : widths[number]] @ own.T
            spread = np.kron(np.eye(len(weights)), own)
            hessian = spread.T @ likelihood.hessians(weights, np.array([at]))[0] @ spread
            return np.linalg.eigvalsh(hessian)[0] > _LEAST_CURVATURE * likelihood.rows[at]

        return {
            number: [
                Solution.of(stops[p].weights[at, :, : widths[number]], Health(), widths[number], p)
                for p in penalties
            ]
            for at, number in enumerate(sets)
            if all(stop.settled[at] for stop in stops.values())
            and (0 not in stops or curved(at, number))
        }
