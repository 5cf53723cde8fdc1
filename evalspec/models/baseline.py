"""The model that ignores the features: the mean, or the share of each class."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evalspec.arrays import Floats
from evalspec.data.dataset import Dataset
from evalspec.models.design import mean
from evalspec.models.joined import chosen
from evalspec.models.path import Description, Footprint, Health, Path, Unions
from evalspec.models.unions import whole
from evalspec.plan import Learner


@dataclass(frozen=True, eq=False)
class Constant:
    value: Floats  # a number, or one probability for each class

    def predict(self, data: Dataset, candidates: Sequence[int] | None = None) -> Floats:
        return np.full((len(chosen(candidates, 1)), len(data), *self.value.shape), self.value)

    def health(self) -> Sequence[Health]:
        return [Health()]

    def describe(self, candidate: int) -> Description:
        free = int(np.count_nonzero(self.value)) - 1 if self.value.ndim else 1
        return Description(parameters=free)


def fit(data: Dataset, learner: Learner) -> Path:
    return fit_unions(data, whole(data), learner)[0]


def fit_unions(data: Dataset, unions: Unions, learner: Learner) -> list[Path]:
    targets = [data.target[rows] for rows in unions.blocks]
    sizes = np.array([len(target) for target in targets])
    if data.classes:
        counts = np.array([np.bincount(target, minlength=data.classes) for target in targets])
        return [Constant(counts[own].sum(axis=0) / sizes[own].sum()) for own in unions.members]
    means = np.array([mean(target) for target in targets])
    return [Constant(np.array(mean(means[own], sizes[own]))) for own in unions.members]


def leave_one_out(data: Dataset, learner: Learner) -> Floats:
    others = len(data) - 1
    if data.classes:
        counts = np.bincount(data.target, minlength=data.classes)
        return ((counts - np.eye(data.classes)) / others)[data.target][None]
    # The sums before and after each row, since a total would keep a trace of an outlier.
    centre = np.median(data.target)
    offsets = data.target - centre
    sums = np.zeros(len(data))
    sums[1:] += offsets[:-1].cumsum()
    sums[:-1] += offsets[:0:-1].cumsum()[::-1]
    return (centre + sums / others)[None]


def footprint(data: Dataset, learner: Learner) -> Footprint:
    return Footprint(0, 0)
