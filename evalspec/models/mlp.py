"""A network of rectified linear units, which minimises Σ loss + λ‖w‖²/2.

The loss is the log-loss, or half the squared error of the standardised target. Adam takes long
steps until the loss levels off, and then short ones until it does so again. scikit-learn's one
short step size is slower, and on small data often stops far from a minimum.
"""

from math import ceil
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.neural_network import MLPClassifier, MLPRegressor

from evalspec.arrays import Floats, blocks
from evalspec.data.dataset import Dataset
from evalspec.models import design
from evalspec.models.adapter import MatrixPath, real, whole
from evalspec.models.path import Footprint, Health, Path
from evalspec.plan import Learner

MOST_PASSES = 1000
_LONG_STEP = 0.02
_SHORTER = 8
_LEVEL = 3e-4  # the gain in mean loss over one pass that counts as none
_LEVEL_PASSES = 10


def independent_parts(learner: Learner) -> list[list[int]]:
    return [[candidate] for candidate in range(len(learner.grid))]


def holds_gil(learner: Learner, rows: int) -> bool:
    return True


def fit(data: Dataset, learner: Learner) -> Path:
    return _NetworkPath(data, learner)


def footprint(data: Dataset, learner: Learner) -> Footprint:
    columns, memory = design.footprint(data)
    shapes = {(whole(params, "width"), whole(params, "layers")) for params in learner.grid}
    # Beside each weight are its gradient, two moments and their updates.
    cells = max(
        width * (8 * (columns + (layers - 1) * width) + 3 * layers * _batch(len(data)))
        for width, layers in shapes
    )
    return Footprint(columns, memory + 8.0 * cells)


class _NetworkPath(MatrixPath):
    standardises = True

    def learn(self, matrix: Floats, target: NDArray[Any]) -> None:
        params = self.learner.grid[0]
        self._width, layers = whole(params, "width"), whole(params, "layers")
        if not self.classes:
            self._moments = design.moments(target[:, None])
            target = (target - self._moments.mean) / self._moments.deviation
        batch = _batch(len(target))
        # Adam moves every weight by about the step, so a unit with many inputs moves far.
        inputs = max(matrix.shape[1], self._width if layers > 1 else 1)
        step = _LONG_STEP / max(inputs / 32, 1)
        self._model = (MLPClassifier if self.classes else MLPRegressor)(
            hidden_layer_sizes=(self._width,) * layers,
            alpha=real(params, "lambda") * batch / len(target),  # it is charged for each batch
            batch_size=batch,
            learning_rate_init=step,
            max_iter=MOST_PASSES,
            tol=_LEVEL,
            n_iter_no_change=_LEVEL_PASSES,
            warm_start=True,
            random_state=self.seed,
        )
        matrix = np.ascontiguousarray(matrix)
        self._model.fit(matrix, target)
        # The count of level passes goes on from where it was.
        self._model.set_params(
            learning_rate_init=step / _SHORTER, n_iter_no_change=2 * _LEVEL_PASSES
        ).fit(matrix, target)
        if self._model.n_iter_ == MOST_PASSES:
            self.healths[0] = Health(
                "not-converged", "its loss was still falling; try a larger `lambda`"
            )

    def read(self, matrix: Floats, candidates: list[int]) -> Floats:
        predict = self._model.predict_proba if self.classes else self._model.predict
        outputs = np.concatenate(
            [predict(matrix[rows]) for rows in blocks(len(matrix), self._width)]
        )
        if not self.classes:
            outputs = outputs * self._moments.deviation + self._moments.mean
        return np.array([outputs] * len(candidates))


def _batch(rows: int) -> int:
    """Equal batches of up to 256 rows, or more where that makes over 20, but at most 2,048."""
    return ceil(rows / max(min(ceil(rows / 256), 20), ceil(rows / 2048)))
