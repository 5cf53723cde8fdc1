"""A CART decision tree: one tree is grown, and each candidate is a cut of it.

scikit-learn breaks ties between splits at random, and a limit on depth changes its draws. So the
tree must not stop where the grid does, or a candidate would depend on the others. To spare
shallow grids the whole tree, a large one is grown in stages of fixed depth, each with its own
draws, and only the stages that are read are grown.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalspec.arrays import Floats, Integers, threaded
from evalspec.data.dataset import Dataset
from evalspec.models.adapter import MatrixPath, whole
from evalspec.models.cart import Cart, Ground, Singles
from evalspec.models.joined import parts_by
from evalspec.models.path import Path
from evalspec.plan import Learner

STAGE_DEPTH = 4
STAGES = 2  # before the last, which has no limit
STAGED_ROWS = 2_000


def independent_parts(learner: Learner) -> list[list[int]]:
    # The leaves that are best to add depend on the limit on depth.
    return parts_by(learner, lambda p: (p["min-leaf"], p["leaves"] and (p["depth"],)))


def fit(data: Dataset, learner: Learner) -> Path:
    return _TreePath(data, learner)


class _TreePath(MatrixPath):
    def learn(self, matrix: Floats, target: NDArray[Any]) -> None:
        params = self.learner.grid[0]
        size = "leaves" if params["leaves"] else "depth"
        self._sizes = np.array([whole(candidate, size) for candidate in self.learner.grid])
        self._ground = Ground(matrix, target, self.classes)
        features, target = self._ground.features(matrix), self._ground.target(target)
        self._tree: Cart | _Stem
        if params["leaves"]:
            self._tree = self._grow(
                features,
                target,
                max_depth=whole(params, "depth"),
                max_leaf_nodes=min(int(self._sizes.max()), len(target)),
            )
        else:
            self._tree = self._staged(features, target, 0)

    def read(self, matrix: Floats, candidates: list[int]) -> Floats:
        sizes, places = np.unique(self._sizes[candidates], return_inverse=True)
        return self._ground.outputs(self._tree.read(self._ground.features(matrix), sizes)[places])

    def _staged(self, features: Singles, target: NDArray[Any], stage: int) -> Cart | _Stem:
        if stage == STAGES or len(target) <= STAGED_ROWS:
            return self._grow(features, target)
        top = self._grow(features, target, max_depth=STAGE_DEPTH)
        if self._sizes.max() <= (stage + 1) * STAGE_DEPTH:
            return top
        leaves = top.tree.apply(features)

        def branch(leaf: int) -> Cart | _Stem:
            rows = np.flatnonzero(leaves == leaf)
            return self._staged(features[rows], target[rows], stage + 1)

        deepest = np.flatnonzero(top.sizes == STAGE_DEPTH).tolist()
        return _Stem(top, dict(zip(deepest, threaded(branch, deepest, 20 * features.size))))

    def _grow(self, features: Singles, target: NDArray[Any], **limits: int) -> Cart:
        params = self.learner.grid[0]
        least = whole(params, "min-leaf")
        return Cart.grow(
            features, target, self.classes, self.seed, None, min_samples_leaf=least, **limits
        )


@dataclass(frozen=True, eq=False)
class _Stem:
    """The top of a tree, with the tree that goes on from each of its deepest leaves."""

    top: Cart
    branches: dict[int, Cart | _Stem]

    def read(self, features: Singles, sizes: Integers) -> Floats:
        values = self.top.read(features, sizes)
        deep = np.searchsorted(sizes, STAGE_DEPTH, side="right")
        if deep < len(sizes):
            leaves = self.top.tree.apply(features)
            for leaf, branch in self.branches.items():
                if len(rows := np.flatnonzero(leaves == leaf)):
                    values[deep:, rows] = branch.read(features[rows], sizes[deep:] - STAGE_DEPTH)
        return values
