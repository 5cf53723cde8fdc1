"""Parquet, a few columns at a time, so that the table is never held twice."""

from pathlib import Path

import numpy as np
import polars as pl

from evalspec.data.formats.frames import polars_cells
from evalspec.data.formats.memory import TEXT_CELL, require_room
from evalspec.data.formats.sheet import Cells, Sheet, row_numbers
from evalspec.data.table import Column
from evalspec.diagnostics import Span, mistake

_CELLS_AT_ONCE = 1 << 22


def read_parquet(path: Path, name: str, span: Span | None) -> Sheet:
    try:
        scan = pl.scan_parquet(path.resolve(), glob=False, hive_partitioning=False)
        schema = scan.collect_schema()
        headers = schema.names()
        rows = scan.select(pl.len()).collect().item()
        row = sum(8 if dtype.is_numeric() else TEXT_CELL for dtype in schema.dtypes())
        require_room(rows * (row + 24), name, span)
        step = max(_CELLS_AT_ONCE // max(rows, 1), 1)
        cells = [
            _cells(series)
            for start in range(0, len(headers), step)
            for series in scan.select(pl.nth(range(len(headers))[start : start + step])).collect()
        ]
    except pl.exceptions.PolarsError, pl.exceptions.PanicException:
        message = f"`{name}` is a damaged or unfinished Parquet file"
        raise mistake(message, span, "write or copy it again") from None
    return Sheet(name, headers, cells, row_numbers(rows))


def _cells(series: pl.Series) -> Cells:
    if series.dtype != pl.Float64:
        return polars_cells(series)
    # Joining the chunks in polars would leave the freed ones with its allocator.
    return Column("", "number", np.concatenate([chunk.to_numpy() for chunk in series.get_chunks()]))
