"""The record of each used row, from which `rows.csv` is written."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from numpy.typing import NDArray

from evalspec.arrays import Integers

PARTS = ("train", "validation", "test")


@dataclass(frozen=True, eq=False)
class RowColumn:
    """Floats with NaN for a blank, integers, uint64 keys, or codes of `labels` with -1 blank."""

    values: NDArray[Any]
    labels: Sequence[str] | None = None


@dataclass(frozen=True, eq=False)
class RowRecord:
    """The columns of `rows.csv`, by name. Their rows stand in the order of the fits."""

    gather: Callable[[], dict[str, RowColumn]]

    @cached_property
    def columns(self) -> dict[str, RowColumn]:
        return self.gather()

    def file_order(self) -> Integers:
        return self.columns["row"].values.argsort()
