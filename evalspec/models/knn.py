"""The mean or the vote of the k nearest rows. A single search serves every k."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalspec.arrays import Floats, blocks
from evalspec.data.dataset import Dataset
from evalspec.models.adapter import MatrixPath, whole
from evalspec.models.neighbours import Neighbours
from evalspec.models.path import Health, Path
from evalspec.plan import Learner

_SEARCH_CELLS = 1 << 22


def fit(data: Dataset, learner: Learner) -> Path:
    return _KnnPath(data, learner)


class _KnnPath(MatrixPath):
    standardises = True
    needs_variation = False

    def learn(self, matrix: Floats, target: NDArray[Any]) -> None:
        counts = np.array([whole(params, "k") for params in self.learner.grid])
        too_many = counts > len(target)
        for candidate in np.flatnonzero(too_many):
            self.healths[candidate] = Health(
                "failed", f"`k` is more than the {len(target):,} training rows"
            )
        self._counts = np.where(too_many, 1, counts)
        self._target = target
        self._neighbours = Neighbours(matrix, int(self._counts.max()))

    def read(self, matrix: Floats, candidates: list[int]) -> Floats:
        counts = self._counts[candidates]
        most = int(counts.max())
        means = np.empty((len(counts), len(matrix), max(self.classes, 1)))
        for rows in blocks(len(matrix), most, _SEARCH_CELLS):
            near = self._target[self._neighbours.nearest(matrix[rows], most)]
            for column in range(means.shape[-1]):
                sums = np.cumsum(near == column if self.classes else near, axis=1)
                means[:, rows, column] = sums.T[counts - 1] / counts[:, None]
        return means if self.classes else means[..., 0]
