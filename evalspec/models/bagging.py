"""The mean of trees grown on bootstrap samples: one ensemble, read after each member.

Each member has a seed of its own. Its trees are grown to one of a few fixed depths and cut back,
so that depths share work and yet no candidate depends on which others are in the grid.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalspec.arrays import Floats, threaded
from evalspec.data.dataset import Dataset
from evalspec.models import design
from evalspec.models.adapter import MatrixPath, whole
from evalspec.models.cart import Cart, Ground, node_bytes
from evalspec.models.joined import parts_by
from evalspec.models.path import Footprint, Path
from evalspec.plan import Learner, Params
from evalspec.randomness import derive, generator

GROWN_DEPTHS = (1, 3, 5, 8)


def independent_parts(learner: Learner) -> list[list[int]]:
    return parts_by(learner, _grown_depth)


def fit(data: Dataset, learner: Learner) -> Path:
    return BaggedPath(data, learner)


def footprint(data: Dataset, learner: Learner) -> Footprint:
    columns, memory = design.footprint(data)
    # A bootstrap sample has 63% of the rows, and a tree two nodes for each leaf.
    nodes = max(
        whole(params, "trees") * 2 * min(0.63 * len(data), 2.0 ** (_grown_depth(params) or 64))
        for params in learner.grid
    )
    return Footprint(columns, memory + nodes * node_bytes(data.classes))


class BaggedPath(MatrixPath):
    def tried(self, columns: int) -> int:
        """How many columns a split chooses among."""
        return columns

    def learn(self, matrix: Floats, target: NDArray[Any]) -> None:
        grid = self.learner.grid
        self._trees = np.array([whole(params, "trees") for params in grid])
        self._depths = np.array([whole(params, "depth") for params in grid])
        self._ground = Ground(matrix, target, self.classes)
        features, target = self._ground.features(matrix), self._ground.target(target)
        rows, columns = matrix.shape
        limits = {"max_depth": _grown_depth(grid[0]), "max_features": self.tried(columns)}

        def grow(member: int) -> Cart:
            drawn = generator(self.seed, "sample", member).integers(rows, size=rows)
            weights = np.bincount(drawn, minlength=rows).astype(float)
            seed = derive(self.seed, "splits", member)
            return Cart.grow(features, target, self.classes, seed, weights, **limits)

        self._members = threaded(grow, range(self._trees.max()), cells=100 * matrix.size)

    def read(self, matrix: Floats, candidates: list[int]) -> Floats:
        features, trees = self._ground.features(matrix), self._trees[candidates]
        depths, places = np.unique(self._depths[candidates], return_inverse=True)
        shape = (len(features), self._members[0].values.shape[1])
        totals, means = np.zeros((len(depths), *shape)), np.empty((len(trees), *shape))
        counts = set(trees.tolist())
        for count, member in enumerate(self._members[: trees.max()], 1):
            totals += member.read(features, depths)
            if count in counts:
                means[trees == count] = totals[places[trees == count]] / count
        return self._ground.outputs(means)


def _grown_depth(params: Params) -> int | None:
    return next((depth for depth in GROWN_DEPTHS if depth >= whole(params, "depth")), None)
