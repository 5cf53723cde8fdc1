"""The rows that a model sees: features and target, before anything is learnt from them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evalspec.arrays import Floats, Integers, Keys, Rows


class Feature(NamedTuple):
    name: str
    position: int  # its column in `Dataset.codes` if it has levels, else in `Dataset.numbers`
    # Every label in the whole table, a gap being one of them. This is only a numbering: a fit
    # must learn from its own rows which of them occur.
    levels: tuple[str, ...] | None = None


@dataclass(frozen=True, eq=False)
class Dataset:
    features: tuple[Feature, ...]  # in the order written
    numbers: Floats  # rows × numeric features, each column contiguous; NaN is a gap
    codes: Integers  # rows × categories, as positions in their levels
    target: NDArray[Any]  # float64, or the position of each row's class
    keys: Keys  # row identity; a fit that depends on row order sorts by it
    classes: int = 0  # 0 for a numeric target. Of two classes, 1 is the positive one
    labels: tuple[str, ...] = ()  # of the classes

    def __len__(self) -> int:
        return len(self.keys)

    def take(self, rows: Rows) -> Dataset:
        """These rows. A slice gives a view."""
        return replace(
            self,
            numbers=_take(self.numbers, rows),
            codes=_take(self.codes, rows),
            target=self.target[rows],
            keys=self.keys[rows],
        )

    @cached_property
    def digest(self) -> str:
        """A hash of the content, by which fits are remembered."""
        from hashlib import sha256

        digest = sha256(repr((self.features, self.classes, self.labels, len(self))).encode())
        for column in (*self.numbers.T, *self.codes.T, self.target, self.keys):
            digest.update(np.ascontiguousarray(column).data)
        return digest.hexdigest()


def _take(columns: NDArray[Any], rows: Rows) -> NDArray[Any]:
    if isinstance(rows, slice):
        return columns[rows]
    if columns.T.flags.c_contiguous:
        return columns.T.take(rows, axis=1).T
    # Of a view, `take` would first copy every row.
    taken = np.empty((columns.shape[1], len(rows)), columns.dtype)
    for column, line in zip(columns.T, taken):
        line[:] = column[rows]
    return taken.T
