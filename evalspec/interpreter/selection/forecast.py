"""What one fit says of some rows, for every candidate, worked through in blocks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalspec.arrays import Floats, Rows, blocks, threaded
from evalspec.data.dataset import Dataset
from evalspec.models.path import Path


@dataclass(frozen=True, eq=False)
class Forecast:
    # A path that is quick to ask is kept as it is, so that candidates × rows never stand in
    # memory at once. Any other has given its outputs already.
    source: Path | Floats
    candidates: int
    data: Dataset
    rows: Rows

    @staticmethod
    def of(source: Path | Floats, candidates: int, data: Dataset) -> Forecast:
        return Forecast(source, candidates, data, slice(0, len(data)))

    def __len__(self) -> int:
        return len(self.target)

    @property
    def target(self) -> NDArray[Any]:
        return self.data.target[self.rows]

    def width(self, candidates: int) -> int:
        """The cells that a row takes up on the way to that many candidates' outputs."""
        return candidates * max(self.data.classes, 1) + len(self.data.features)

    def blocks(self, candidates: int) -> list[Forecast]:
        return [self.part(block) for block in blocks(len(self), self.width(candidates))]

    def part(self, part: slice) -> Forecast:
        source = self.source[:, part] if isinstance(self.source, np.ndarray) else self.source
        if isinstance(self.rows, slice):
            rows: Rows = slice(self.rows.start + part.start, self.rows.start + part.stop)
        else:
            rows = self.rows[part]
        return Forecast(source, self.candidates, self.data, rows)

    def at_once(self, candidates: Sequence[int] | None = None) -> Floats:
        if isinstance(self.source, np.ndarray):
            return self.source if candidates is None else self.source[list(candidates)]
        return self.source.predict(self.data.take(self.rows), candidates)

    def outputs(self, candidates: Sequence[int] | None = None) -> Floats:
        """Shaped as by `Path.predict`."""
        count = self.candidates if candidates is None else len(candidates)
        parts = self.blocks(count)
        if isinstance(self.source, np.ndarray) or len(parts) < 2:
            return self.at_once(candidates)
        cells = len(self) * self.width(count)
        return np.concatenate(threaded(lambda p: p.at_once(candidates), parts, cells), axis=1)


def blank_outputs(leading: int, rows: int, classes: int) -> Floats:
    return np.full((leading, rows, classes) if classes else (leading, rows), np.nan)


def pooled(forecasts: Sequence[Forecast], candidates: Sequence[int] | None = None) -> Floats:
    """The outputs of one round of folds, in the data's order; NaN where no fold holds a row."""
    first = forecasts[0]
    count = first.candidates if candidates is None else len(candidates)
    outputs = blank_outputs(count, len(first.data), first.data.classes)

    def fill(part: Forecast) -> None:
        outputs[:, part.rows] = part.at_once(candidates)

    parts = [part for forecast in forecasts for part in forecast.blocks(count)]
    threaded(fill, parts, len(first.data) * first.width(count))
    return outputs
