"""Logistic regression, multinomial for more than two classes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from evalspec.arrays import Floats, Rows
from evalspec.data.dataset import Dataset
from evalspec.models import descent, newton
from evalspec.models.design import Design, design_columns, is_sparse
from evalspec.models.joined import chosen
from evalspec.models.likelihood import piece_rows
from evalspec.models.logistic_unions import shared_fits
from evalspec.models.path import Description, Footprint, Health, Path, Unions
from evalspec.models.unions import in_parts, only
from evalspec.plan import Learner, Params


def fit(data: Dataset, learner: Learner) -> Path:
    return only(in_parts(learner, _method, lambda part: [_fit_part(data, part)]))


def fit_unions(data: Dataset, unions: Unions, learner: Learner) -> list[Path] | None:
    def fit_part(part: Learner) -> list[Path] | None:
        if (
            _stays_sparse(data, part)
            or (fits := shared_fits(data, unions, _penalties(part))) is None
        ):
            return None
        return [
            _LogisticPath(*own, data, tuple(compress(unions.blocks, member)))
            for own, member in zip(fits, unions.members)
        ]

    if any(params["steps"] for params in learner.grid):
        return None
    return in_parts(learner, _method, fit_part)


def footprint(data: Dataset, learner: Learner) -> Footprint:
    columns = design_columns(data)
    weights = (data.classes - 1) * (min(columns, len(data)) + 1)
    if _stays_sparse(data, learner):
        counted = weights**2 * (weights <= newton.COUNTED_WEIGHTS)
        return Footprint(columns, 8.0 * (12 * len(data) * len(data.features) + 5 * counted))
    if all(_penalties(learner)):
        weights = min(weights, newton.HESSIAN_WEIGHTS)
    return Footprint(columns, 8.0 * (6 * len(data) * columns + 12 * weights**2))


def _fit_part(data: Dataset, learner: Learner) -> Path:
    if learner.grid[0]["steps"]:
        return descent.fit(data, learner)
    penalties = _penalties(learner)
    design = Design.learn(data, standardise=True, drop_reference=not penalties[0])
    sparse = _stays_sparse(data, learner)
    matrix = design.sparse_matrix(data) if sparse else design.matrix(data)
    solutions = newton.solve(matrix, data.target, data.classes, penalties)
    return _LogisticPath(design, solutions, data, (slice(None),), sparse)


def _stays_sparse(data: Dataset, learner: Learner) -> bool:
    return is_sparse(data) and all(_method(params) == "penalised" for params in learner.grid)


def _method(params: Params) -> str:
    return "descent" if params["steps"] else "penalised" if params["lambda"] else "most likely"


def _penalties(learner: Learner) -> list[float]:
    return [float(params["lambda"] or 0) for params in learner.grid]


@dataclass(frozen=True, eq=False)
class _LogisticPath:
    design: Design
    solutions: Sequence[newton.Solution]
    # The training rows, for degrees of freedom that cost a Hessian and are seldom asked for.
    data: Dataset
    blocks: tuple[Rows, ...]
    sparse: bool = False

    def predict(self, data: Dataset, candidates: Sequence[int] | None = None) -> Floats:
        solutions = [self.solutions[each] for each in chosen(candidates, len(self.solutions))]
        matrix = self.design.sparse_matrix(data) if self.sparse else self.design.matrix(data)
        return newton.probabilities(matrix, solutions)

    def health(self) -> Sequence[Health]:
        return [solution.health for solution in self.solutions]

    def describe(self, candidate: int) -> Description:
        solution, pieces = self.solutions[candidate], self._pieces(candidate)
        wide = self.design.width > len(self.data) and not self.sparse
        return Description(
            newton.coefficients(
                self.data, solution.intercepts, solution.weights, self.design.coefficients
            ),
            newton.parameters(np.vstack(list(pieces)) if wide else pieces, solution),
        )

    def _pieces(self, candidate: int) -> Iterator[Floats]:
        if self.sparse:  # which shares no work, so that `data` is its training set
            yield self.design.sparse_matrix(self.data)
            return
        for block in self.blocks:
            rows = self.data.take(block)
            for part in piece_rows(len(rows), self.solutions[candidate].weights.size):
                yield self.design.matrix(rows.take(part))
