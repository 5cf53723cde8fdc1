"""Paths that are made of other paths, and the path of a fit that failed."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from evalspec.arrays import Floats
from evalspec.data.dataset import Dataset
from evalspec.models.path import Description, Health, Path
from evalspec.plan import Learner, Params


def parts_by(learner: Learner, key: Callable[[Params], Hashable]) -> list[list[int]]:
    """The candidates, in sets with the same key."""
    parts: dict[Hashable, list[int]] = {}
    for candidate, params in enumerate(learner.grid):
        parts.setdefault(key(params), []).append(candidate)
    return list(parts.values())


def narrowed(learner: Learner, candidates: Sequence[int]) -> Learner:
    return replace(learner, grid=tuple(learner.grid[candidate] for candidate in candidates))


def chosen(candidates: Sequence[int] | None, count: int) -> list[int]:
    return list(range(count) if candidates is None else candidates)


def no_predictions(candidates: int, data: Dataset) -> Floats:
    shape = (candidates, len(data), data.classes) if data.classes else (candidates, len(data))
    return np.full(shape, np.nan)


class Joined:
    """One path from the paths of disjoint sets of candidates."""

    def __init__(self, parts: Sequence[Sequence[int]], paths: Sequence[Path]) -> None:
        self._paths = paths
        self._places = {
            candidate: (number, position)
            for number, part in enumerate(parts)
            for position, candidate in enumerate(part)
        }

    def predict(self, data: Dataset, candidates: Sequence[int] | None = None) -> Floats:
        wanted = chosen(candidates, len(self._places))
        asked: dict[int, dict[int, int]] = {}
        for row, candidate in enumerate(wanted):
            number, position = self._places[candidate]
            asked.setdefault(number, {})[row] = position
        outputs = no_predictions(len(wanted), data)
        for number, positions in asked.items():
            outputs[list(positions)] = self._paths[number].predict(data, list(positions.values()))
        return outputs

    def health(self) -> Sequence[Health]:
        healths = [path.health() for path in self._paths]
        return [healths[number][at] for _, (number, at) in sorted(self._places.items())]

    def describe(self, candidate: int) -> Description:
        number, position = self._places[candidate]
        return self._paths[number].describe(position)


@dataclass(frozen=True)
class Failed:
    """A single candidate that could not be fitted."""

    cause: str

    def predict(self, data: Dataset, candidates: Sequence[int] | None = None) -> Floats:
        return no_predictions(len(chosen(candidates, 1)), data)

    def health(self) -> Sequence[Health]:
        return [Health("failed", self.cause)]

    def describe(self, candidate: int) -> Description:
        return Description()
