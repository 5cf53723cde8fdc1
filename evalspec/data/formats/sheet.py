"""What every format is read into."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from evalspec.arrays import Integers
from evalspec.data.table import Column

if TYPE_CHECKING:
    import polars as pl

# Text still to be typed, or a column whose type its source already knew.
type Cells = pl.Series | Column


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    headers: list[str]
    cells: list[Cells]
    lines: Integers
    unit: str = "row"
    notes: tuple[str, ...] = ()
    header_line: int = 0
    separator: str | None = None


def row_numbers(rows: int) -> Integers:
    return np.arange(1, rows + 1, dtype=np.int32)
