"""What the families that call scikit-learn have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
import sklearn
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from evalspec.arrays import Floats
from evalspec.data.dataset import Dataset
from evalspec.models.design import Design
from evalspec.models.estimator_class import load
from evalspec.models.joined import chosen
from evalspec.models.path import Description, Health
from evalspec.plan import Learner, Params
from evalspec.randomness import derive


class MatrixPath(ABC):
    """A path that is learnt from the design matrix, with the rows in the order of their keys.

    A subclass sees only the classes that training has, numbered from 0. If there is nothing to
    learn, because the target or every column is constant, it is not asked.
    """

    standardises = False
    needs_variation = True

    def __init__(self, data: Dataset, learner: Learner) -> None:
        data = data.take(np.argsort(data.keys, kind="stable"))
        self.learner = learner
        self.healths = [Health()] * len(learner.grid)
        self._design = Design.learn(data, standardise=self.standardises, drop_reference=False)
        self._present, target = np.arange(0), data.target
        if data.classes:
            self._present, target = np.unique(target, return_inverse=True)
        self._constant: Floats | None = None
        varies = self._design.deviations.any() or any(len(seen) > 1 for seen in self._design.levels)
        if self.needs_variation and not (varies and np.ptp(target)):
            self._constant = np.bincount(target) / len(target) if data.classes else target.mean()
        else:
            with single_threaded(learner.estimator):
                self.learn(self._matrix(data), target)

    @abstractmethod
    def learn(self, matrix: Floats, target: NDArray[Any]) -> None: ...

    @abstractmethod
    def read(self, matrix: Floats, candidates: list[int]) -> Floats:
        """As `predict`, for at least one row and one candidate."""

    @property
    def classes(self) -> int:
        return len(self._present)

    @property
    def seed(self) -> int:
        return derive(self.learner.seed, self.learner.family) % 2**32

    def predict(self, data: Dataset, candidates: Sequence[int] | None = None) -> Floats:
        wanted = chosen(candidates, len(self.healths))
        if self._constant is None and wanted and len(data):
            with single_threaded(self.learner.estimator):
                outputs = self.read(self._matrix(data), wanted)
        else:
            outputs = np.empty((len(wanted), len(data), *([self.classes] if data.classes else [])))
            outputs[:] = 0 if self._constant is None else self._constant
        if self.classes < data.classes:
            shares, outputs = outputs, np.zeros((len(wanted), len(data), data.classes))
            outputs[..., self._present] = shares
        outputs[[self.healths[candidate].status == "failed" for candidate in wanted]] = np.nan
        return outputs

    def health(self) -> Sequence[Health]:
        return self.healths

    def describe(self, candidate: int) -> Description:
        return Description()

    def _matrix(self, data: Dataset) -> Floats:
        return self._design.matrix(data) if self._design.width else np.zeros((len(data), 1))


def whole(params: Params, name: str, unlimited: int = 2**31 - 1) -> int:
    """A parameter that counts something, for which `none` is no limit."""
    value = params[name]
    return unlimited if value is None else int(value)


def real(params: Params, name: str) -> float:
    return float(params[name] or 0)


@contextmanager
def single_threaded(estimator: str | None = None) -> Iterator[None]:
    """Holds OpenMP, whose limit belongs to each thread, and sets aside a notebook's own config."""
    with (
        _openmp(estimator).limit(limits=1),
        sklearn.config_context(
            assume_finite=True, transform_output="default", array_api_dispatch=False
        ),
    ):
        yield


@cache
def _openmp(estimator: str | None) -> ThreadpoolController:
    """The search takes milliseconds. An estimator's package may bring a runtime of its own."""
    if estimator:
        load(estimator)
    return ThreadpoolController().select(user_api="openmp")
