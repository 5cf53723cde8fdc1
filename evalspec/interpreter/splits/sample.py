"""A set of rows, with all that a split, a fit or an interval needs to know of each."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalspec.arrays import Flags, Floats, Integers, Keys, Rows
from evalspec.data.dataset import Dataset
from evalspec.stats.predictions import Sampling

_PER_ROW = ("rows", "keys", "target", "groups", "times", "given_folds", "validation")


@dataclass(frozen=True, eq=False)
class Sample:
    rows: Integers  # positions in the table of used rows
    keys: Keys
    target: NDArray[Any]  # zeros when there is no target
    classes: int = 0
    groups: Keys | None = None
    times: Floats | None = None
    given_folds: Integers | None = None
    validation: Flags | None = None
    # By model. Models with the same features share one.
    datasets: dict[str, Dataset] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, rows: Rows) -> Sample:
        taken = {data: data.take(rows) for data in set(self.datasets.values())}
        per_row = {
            name: values[rows] for name in _PER_ROW if (values := getattr(self, name)) is not None
        }
        datasets = {name: taken[data] for name, data in self.datasets.items()}
        return replace(self, datasets=datasets, **per_row)

    def followed_by(self, other: Sample) -> Sample:
        """For two parts of one sample that has no datasets yet."""
        per_row: dict[str, Any] = {
            name: np.concatenate([values, getattr(other, name)])
            for name in _PER_ROW
            if (values := getattr(self, name)) is not None
        }
        return replace(self, **per_row)

    def without_features(self) -> Sample:
        return replace(self, datasets={})

    @property
    def sampling(self) -> Sampling:
        return Sampling(None if self.groups is None else self.groups.view(np.int64), self.times)
