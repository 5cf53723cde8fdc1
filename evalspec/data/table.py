"""A table of typed columns, and what was done to read it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from evalspec.arrays import Flags, Integers, Rows
from evalspec.diagnostics import Diagnostic, Span

Kind = Literal["number", "text", "date", "truth"]

LONG_INTEGER = 2**53  # from here on, float64 skips whole numbers


@dataclass(frozen=True, eq=False)
class Column:
    """One column, typed once from all its cells.

    Text is held as int32 codes into the sorted `labels`, with -1 for a gap. The other kinds are
    float64 with NaN for a gap: a date is seconds since 1970, and a truth, which only
    expressions give, is 0 or 1.
    """

    name: str  # without outer spaces; empty if the header has none
    kind: Kind
    values: NDArray[Any]
    labels: Sequence[str] = ()
    fault: Diagnostic | None = None  # a bad cell or an ambiguity; an error once the column is used
    # The cells as labels, where `values` cannot tell them apart: after a fault, or for whole
    # numbers too long for float64.
    text: Column | None = None
    # For `category`, the cells as written, where numbers such as `2.1` and `2.10` may be codes.
    codes: Column | None = None

    @property
    def missing(self) -> Flags:
        return self.values < 0 if self.kind == "text" else np.isnan(self.values)

    @cached_property
    def gaps(self) -> int:
        return int(np.count_nonzero(self.missing))

    def take(self, rows: Rows) -> Column:
        text, codes = (column and column.take(rows) for column in (self.text, self.codes))
        return replace(self, values=self.values[rows], text=text, codes=codes)


@dataclass(frozen=True, eq=False)
class Table:
    name: str  # the file as the spec or command names it; "the data" for a frame
    columns: tuple[Column, ...]
    lines: Integers  # each row's own line in the file, or its number in a frame
    # How it was read, in phrases such as "separated by semicolons" or "skipped lines 1 to 2".
    notes: tuple[str, ...] = ()
    unit: str = "line"  # what `lines` counts: "line" or "row"
    simulated: bool = False

    def __len__(self) -> int:
        return len(self.lines)

    def take(self, rows: Rows) -> Table:
        columns = tuple(column.take(rows) for column in self.columns)
        return replace(self, columns=columns, lines=self.lines[rows])

    def place(self, row: int) -> Span:
        return Span(self.name, int(self.lines[row]))

    def where(self, row: int) -> str:
        """A row as a message names it: "line 32 of cars.csv"."""
        return f"{self.unit} {self.lines[row]} of {self.name}"
