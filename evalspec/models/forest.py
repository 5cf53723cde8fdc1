"""A random forest: bagged trees that try √p columns a split for classes, and p/3 for numbers."""

from math import isqrt

from evalspec.data.dataset import Dataset
from evalspec.models.bagging import BaggedPath, footprint, independent_parts
from evalspec.models.path import Path
from evalspec.plan import Learner

__all__ = ["fit", "footprint", "independent_parts"]


def fit(data: Dataset, learner: Learner) -> Path:
    return _ForestPath(data, learner)


class _ForestPath(BaggedPath):
    def tried(self, columns: int) -> int:
        return max(isqrt(columns) if self.classes else columns // 3, 1)
