"""The path of a model with one weight for each column of a standardised design."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evalspec.arrays import Floats, Integers, blocks
from evalspec.data.dataset import Dataset
from evalspec.models.design import zero_gaps
from evalspec.models.gram import Centred
from evalspec.models.path import Description, Health
from evalspec.plan import Learner

# Up to here a product with the 0/1 columns is quicker than looking up each row's level.
_FEW_LEVELS = 32
# A feature no more than this many deviations from 0 loses few digits if it is not centred first.
_NEAR = 1000


class _Levels(NamedTuple):
    """The weights of the categories, in the form that is quickest to apply."""

    positions: Integers  # for each level of a small category, the category
    levels: Integers
    weights: Floats  # candidates × those levels
    tables: dict[int, Floats]  # for each large category, candidates × all its levels


@dataclass(frozen=True, eq=False)
class PenalisedPath:
    centred: Centred
    weights: Floats  # candidates × columns
    parameters: Floats
    healths: Sequence[Health]

    def predict(self, data: Dataset, candidates: Sequence[int] | None = None) -> Floats:
        wanted = slice(None) if candidates is None else list(candidates)
        slopes, categories = self._slopes[wanted], self._levels
        outputs = np.empty((len(slopes), len(data)))
        for rows in blocks(len(data), slopes.shape[1] + len(categories.levels)):
            own = outputs[:, rows]
            offsets = self._weigh(slopes, data.numbers[rows].T, own)
            if len(categories.levels):
                marks = data.codes[rows].T[categories.positions] == categories.levels[:, None]
                own += categories.weights[wanted] @ marks.astype(float)
            own += (self._intercepts[wanted] + offsets)[:, None]
        for position, table in categories.tables.items():
            outputs += table[wanted].take(data.codes[:, position], axis=1)
        return outputs

    def health(self) -> Sequence[Health]:
        return self.healths

    def describe(self, candidate: int) -> Description:
        intercept, weights = self._intercepts[candidate], self.weights[candidate]
        coefficients = self.centred.design.coefficients(intercept, weights)
        return Description(coefficients, float(self.parameters[candidate]))

    def _weigh(self, slopes: Floats, values: Floats, out: Floats) -> Floats | float:
        """slopes × (values − means), but for a constant for each candidate, which is returned."""
        design = self.centred.design
        near = np.all(np.abs(design.means) * design.inverse_scales < _NEAR)
        # Any gap beyond the first rows shows in the product, so complete data is read just once.
        if near and not np.isnan(values[:, :32]).any():
            np.matmul(slopes, values, out=out)
            if not np.isnan(out[:1]).any():
                return -slopes @ design.means
        np.matmul(slopes, zero_gaps(values - design.means[:, None]), out=out)
        return 0.0

    @cached_property
    def _intercepts(self) -> Floats:
        return self.centred.target_mean - self.weights @ self.centred.column_means

    @cached_property
    def _slopes(self) -> Floats:
        design = self.centred.design
        starts = [(f.position, at) for f, at in zip(design.features, design.edges) if not f.levels]
        return self.weights[:, [at for _, at in sorted(starts)]] * design.inverse_scales

    @cached_property
    def _levels(self) -> _Levels:
        design = self.centred.design
        few, tables = [], {}
        for (_, at, labels), start, end in zip(design.features, design.edges, design.edges[1:]):
            if labels and end - start <= _FEW_LEVELS:
                few += [(at, level, place) for place, level in enumerate(design.levels[at], start)]
            elif labels:
                tables[at] = np.zeros((len(self.weights), len(labels)))
                tables[at][:, design.levels[at]] = self.weights[:, start:end]
        positions, levels, columns = np.array(few, int).reshape(-1, 3).T
        return _Levels(positions, levels, self.weights[:, columns], tables)


def penalties_of(learner: Learner) -> Floats:
    return np.array([params["lambda"] for params in learner.grid], dtype=float)
