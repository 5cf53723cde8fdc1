"""scikit-learn's CART, grown once and read at several sizes."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import sklearn
from numpy.typing import NDArray
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from evalspec.arrays import Floats, Integers, blocks

Singles = NDArray[np.float32]

_LARGE_OFFSET = 16
_LARGEST = 1e37
# Trees take values within 1e-7 of each other to be equal.
_FEATURE_SPREAD = 2**20


class Units(NamedTuple):
    """A change of units that keeps float32 from merging values, and rounds nothing itself.

    The scale is a power of two. The centre is 0 unless the values lie far from 0, and then it is
    one of them. A mean would not do: one outlier moves it far from all the rest.
    """

    centre: Floats
    scale: Floats

    @classmethod
    def learn(cls, values: Floats) -> Units:
        ordered = np.sort(values, axis=0)
        low, middle, high = ordered[np.arange(1, 4) * len(values) // 4]
        spread = np.where(high > low, high - low, ordered[-1] - ordered[0])
        centre = np.where(np.abs(middle) > _LARGE_OFFSET * spread, middle, 0)
        return cls(centre, np.ldexp(1.0, np.frexp(spread)[1]))

    def applied(self, values: Floats) -> Floats:
        return (values - self.centre) / self.scale


class Ground:
    """The units of a training set, in which its trees are grown and read.

    Two classes are grown as the numbers 0 and 1. That is quicker, and splits where Gini does.
    """

    def __init__(self, matrix: Floats, target: NDArray[Any], classes: int) -> None:
        self.classes = classes
        self._features = Units.learn(matrix)
        self._target = Units.learn(target)

    def features(self, matrix: Floats) -> Singles:
        features = np.empty(matrix.shape, np.float32)
        for rows in blocks(*matrix.shape):
            values = self._features.applied(matrix[rows]) * _FEATURE_SPREAD
            features[rows] = np.clip(values, -_LARGEST, _LARGEST)
        return features

    def target(self, target: NDArray[Any]) -> NDArray[Any]:
        return target if self.classes else self._target.applied(target)

    def outputs(self, values: Floats) -> Floats:
        """Predictions, from values of nodes in the last axis."""
        if self.classes > 2:
            return values
        if self.classes:
            return np.concatenate([1 - values, values], axis=-1)
        return values[..., 0] * self._target.scale + self._target.centre


@dataclass(frozen=True, eq=False)
class Cart:
    tree: Any  # scikit-learn's `Tree`
    values: Floats  # nodes × classes, or × 1 for numbers and for two classes
    parents: Integers
    # The least size of tree that has each node: its depth or, if grown best first, its leaves.
    sizes: Integers

    @classmethod
    def grow(
        cls,
        features: Singles,
        target: NDArray[Any],
        classes: int,
        seed: int,
        weights: Floats | None = None,
        **limits: int | None,
    ) -> Cart:
        kind = DecisionTreeClassifier if classes > 2 else DecisionTreeRegressor
        # Seeding the old generator takes longer than growing a small tree.
        model = kind(random_state=np.random.RandomState(np.random.PCG64(seed)), **limits)
        with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
            tree = model.fit(features, target, weights, check_input=False).tree_
        values = tree.value[:, 0]
        if classes > 2 and model.n_classes_ < classes:
            values = np.zeros((tree.node_count, classes))
            values[:, model.classes_] = tree.value[:, 0]
        parents = np.zeros(tree.node_count, np.int32)
        inner = np.flatnonzero(tree.children_left > 0)
        parents[tree.children_left[inner]] = parents[tree.children_right[inner]] = inner
        if limits.get("max_leaf_nodes"):
            # Each split adds a leaf, and the next two nodes.
            sizes = (np.arange(tree.node_count) + 1) // 2 + 1
        else:
            sizes = tree.compute_node_depths() - 1
        return cls(tree, values, parents, sizes.astype(np.int32))

    def read(self, features: Singles, sizes: Integers) -> Floats:
        """Sizes × rows × values, of the tree cut back to each of the ascending `sizes`."""
        nodes = self.tree.apply(features)
        values = np.empty((len(sizes), len(nodes), self.values.shape[1]))
        for position in reversed(range(len(sizes))):
            beyond = np.flatnonzero(self.sizes[nodes] > sizes[position])
            while len(beyond):
                nodes[beyond] = self.parents[nodes[beyond]]
                beyond = beyond[self.sizes[nodes[beyond]] > sizes[position]]
            self.values.take(nodes, axis=0, out=values[position], mode="clip")
        return values


def node_bytes(classes: int) -> int:
    return 72 + 8 * max(classes, 1)
