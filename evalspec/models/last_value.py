"""The baseline for ordered rows. Its one feature is the target at the time before."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evalspec.arrays import Floats
from evalspec.data.dataset import Dataset
from evalspec.models.path import Description, Health, Path, Unions
from evalspec.plan import Learner


@dataclass(frozen=True)
class LastValue:
    def predict(self, data: Dataset, candidates: Sequence[int] | None = None) -> Floats:
        last = data.numbers[None, :, 0]
        return (last[..., None] == np.arange(data.classes)).astype(float) if data.classes else last

    def health(self) -> Sequence[Health]:
        return [Health()]

    def describe(self, candidate: int) -> Description:
        return Description()


def fit(data: Dataset, learner: Learner) -> Path:
    return LastValue()


def fit_unions(data: Dataset, unions: Unions, learner: Learner) -> list[Path]:
    return [LastValue()] * len(unions.members)
