"""The path of ridge and the lasso: one weight for each column of a standardised design."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evalspec.arrays import Floats, Integers, blocks
from evalspec.data.dataset import Dataset
from evalspec.models import linear
from evalspec.models.gram import Centred
from evalspec.models.path import Description, Health, Path, Unions
from evalspec.models.unions import in_parts
from evalspec.plan import Learner

# Up to here a product with the 0/1 columns is quicker than looking up each row's level.
_FEW_LEVELS = 32


@dataclass(frozen=True, eq=False)
class PenalisedPath:
    centred: Centred
    weights: Floats  # candidates × columns
    parameters: Floats
    healths: Sequence[Health]

    def predict(self, data: Dataset, candidates: Sequence[int] | None = None) -> Floats:
        design = self.centred.design
        wanted = slice(None) if candidates is None else list(candidates)
        slopes, few, many = self._parts
        slopes = slopes[wanted]
        numbers = len(design.means)
        outputs = np.empty((len(slopes), len(data)))
        for rows in blocks(len(data), slopes.shape[1]):
            lines = np.empty((slopes.shape[1], rows.stop - rows.start))
            centred = np.subtract(data.numbers[rows].T, design.means[:, None], out=lines[:numbers])
            if (gaps := np.isnan(centred)).any():
                np.copyto(centred, 0, where=gaps)
            lines[numbers:-1] = data.codes[rows].T[few[0]] == few[1][:, None]
            lines[-1] = 1
            np.matmul(slopes, lines, out=outputs[:, rows])
        for position, effects in many:
            outputs += effects[wanted].take(data.codes[:, position], axis=1)
        return outputs

    def health(self) -> Sequence[Health]:
        return self.healths

    def describe(self, candidate: int) -> Description:
        intercept, weights = self._intercepts[candidate], self.weights[candidate]
        coefficients = self.centred.design.coefficients(intercept, weights)
        return Description(coefficients, float(self.parameters[candidate]))

    @cached_property
    def _intercepts(self) -> Floats:
        return self.centred.target_mean - self.weights @ self.centred.column_means

    @cached_property
    def _parts(self) -> tuple[Floats, Integers, list[tuple[int, Floats]]]:
        """The weights of the centred numbers, of the small categories' levels and of the ones;
        the category and level of each such 0/1 column; and a table for each large category.
        """
        design = self.centred.design
        numeric = np.empty(len(design.means), int)
        columns: list[int] = []
        few, many = [], []
        for (_, at, labels), start, end in zip(design.features, design.edges, design.edges[1:]):
            if labels is None:
                numeric[at] = start
            elif end - start <= _FEW_LEVELS:
                columns += range(start, end)
                few += [(at, level) for level in design.levels[at]]
            else:
                effects = np.zeros((len(self.weights), len(labels)))
                effects[:, design.levels[at]] = self.weights[:, start:end]
                many.append((at, effects))
        slopes = self.weights[:, numeric] * design.inverse_scales
        stacked = np.column_stack([slopes, self.weights[:, columns], self._intercepts])
        return stacked, np.array(few, int).reshape(-1, 2).T, many


def penalties_of(learner: Learner) -> Floats:
    return np.array([params["lambda"] for params in learner.grid], dtype=float)


def with_least_squares(
    data: Dataset,
    unions: Unions,
    learner: Learner,
    penalised: Callable[[Learner], Sequence[Path] | None],
) -> list[Path] | None:
    """`penalised` for the candidates that have a penalty. A `lambda` of 0 is `linear`."""
    return in_parts(
        learner,
        lambda params: params["lambda"] == 0,
        lambda part: (
            linear.fit_unions(data, unions, part)
            if part.grid[0]["lambda"] == 0
            else penalised(part)
        ),
    )
