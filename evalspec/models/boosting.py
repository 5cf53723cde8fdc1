"""Gradient-boosted trees on binned features: one fit, read after each round.

The histogram implementation is several times quicker than the exact one at every size. Its own
early stopping and its limit on leaves are off, so only `rounds` and `depth` bound the model.
"""

from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from evalspec.arrays import Floats
from evalspec.data.dataset import Dataset
from evalspec.models.adapter import MatrixPath, real, whole
from evalspec.models.cart import Units
from evalspec.models.joined import parts_by
from evalspec.models.path import Health, Path
from evalspec.plan import Learner

# A leaf holds at least one row in this many, but never needs more than the usual 20 rows.
_ROWS_FOR_LEAF_ROW = 50
_LEAF_ROWS = 20
_THREADED_ROWS = 30_000


def independent_parts(learner: Learner) -> list[list[int]]:
    return parts_by(learner, lambda params: (params["depth"], params["rate"]))


def holds_gil(learner: Learner, rows: int) -> bool:
    return rows < _THREADED_ROWS


def fit(data: Dataset, learner: Learner) -> Path:
    return _BoostedPath(data, learner)


class _BoostedPath(MatrixPath):
    def learn(self, matrix: Floats, target: NDArray[Any]) -> None:
        grid = self.learner.grid
        self._rounds = np.array([whole(params, "rounds") for params in grid])
        # Gradients are held as float32.
        self._units = Units.learn(target)
        kind = HistGradientBoostingClassifier if self.classes else HistGradientBoostingRegressor
        self._model = kind(
            max_iter=int(self._rounds.max()),
            learning_rate=real(grid[0], "rate"),
            max_depth=whole(grid[0], "depth"),
            max_leaf_nodes=None,
            min_samples_leaf=min(max(len(target) // _ROWS_FOR_LEAF_ROW, 1), _LEAF_ROWS),
            early_stopping=False,
            random_state=self.seed,
        ).fit(matrix, target if self.classes else self._units.applied(target))
        for candidate, output in enumerate(self.read(matrix[:1], list(range(len(grid))))):
            if not np.isfinite(output).all():
                self.healths[candidate] = Health("failed", "it diverged; try a lower `rate`")

    def read(self, matrix: Floats, candidates: list[int]) -> Floats:
        rounds, model = self._rounds[candidates], self._model
        staged = model.staged_decision_function if self.classes else model.staged_predict
        scores = np.empty((len(rounds), len(matrix), model.n_trees_per_iteration_))
        counts = set(rounds.tolist())
        for count, stage in enumerate(islice(staged(np.ascontiguousarray(matrix)), max(counts)), 1):
            if count in counts:
                scores[rounds == count] = stage.reshape(len(matrix), -1)
        if self.classes > 2:
            return softmax(scores, axis=-1)
        if self.classes:
            return expit(scores * [-1, 1])
        return scores[..., 0] * self._units.scale + self._units.centre
