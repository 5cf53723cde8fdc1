"""pandas and polars frames and dicts of arrays. Contiguous float64 columns are not copied."""

import sys
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from evalspec.arrays import blocks, threaded
from evalspec.data.formats.float32 import shorten
from evalspec.data.formats.sheet import Cells, Sheet, row_numbers
from evalspec.data.formats.values import array_cells, object_cells
from evalspec.data.table import LONG_INTEGER, Column
from evalspec.diagnostics import mistake
from evalspec.spec import ReadOptions

if TYPE_CHECKING:
    import polars as pl


def read_frame(frame: Any, name: str, options: ReadOptions) -> Sheet:
    items = _named_columns(frame)
    headers = [_header(key) for key, _ in items]
    if options.columns and headers == list(map(str, range(len(options.columns)))):
        headers = list(options.columns)
    cells = [_cells(header, values, options) for header, (_, values) in zip(headers, items)]
    lengths = [len(c.values) if isinstance(c, Column) else len(c) for c in cells]
    for header, length in zip(headers, lengths):
        if length != lengths[0]:
            raise mistake(
                f"`{header}` has {length:,} values, but `{headers[0]}` has {lengths[0]:,}",
                help="give every column one value for each row",
            )
    rows = max(lengths, default=0)
    return Sheet(name, headers, _contiguous(cells, rows), row_numbers(rows))


def polars_cells(series: pl.Series, decimal: str | None = None) -> Cells:
    import polars as pl

    dtype = series.dtype
    if dtype == pl.Date or dtype == pl.Datetime:
        return Column("", "date", series.dt.epoch("us").to_numpy() / 1e6)
    if dtype.is_float():
        return array_cells(series.to_numpy(), decimal)
    if isinstance(dtype, pl.Decimal):  # through text, which rounds once
        return polars_cells(series.cast(pl.String).cast(pl.Float64 if dtype.scale else pl.Int128))
    if dtype.is_integer():
        numbers = series.cast(pl.Float64)
        if not (numbers.abs() >= LONG_INTEGER).any():
            return Column("", "number", numbers.to_numpy())
    if dtype.is_integer() or dtype in (pl.String, pl.Categorical, pl.Enum, pl.Boolean, pl.Null):
        return series.cast(pl.String)
    return object_cells(series.to_list(), decimal)


def _named_columns(frame: Any) -> list[tuple[Any, Any]]:
    if _is(frame, "polars", "LazyFrame"):
        frame = frame.collect()
    if _is(frame, "polars", "DataFrame"):
        return [(series.name, series) for series in frame]
    if _is(frame, "pandas", "DataFrame"):
        named = [level for level in frame.index.names if level is not None and level not in frame]
        return [*((level, frame.index.get_level_values(level)) for level in named), *frame.items()]
    if isinstance(frame, Mapping):
        return list(frame.items())
    if isinstance(frame, np.ndarray) and frame.dtype.names:
        return [(field, frame[field]) for field in frame.dtype.names]
    raise mistake(
        f"the data cannot be of type `{type(frame).__name__}`",
        help='give a path, a data frame, or a dict of arrays such as {"x": x, "y": y}',
    )


def _cells(header: str, values: Any, options: ReadOptions) -> Cells:
    if _is(values, "polars", "Series"):
        return polars_cells(values, options.decimal)
    if _is(values, "pandas", "Series") or _is(values, "pandas", "Index"):
        if values.dtype.kind in "OU" and getattr(values.dtype, "storage", None) == "pyarrow":
            import polars as pl

            return polars_cells(pl.Series(values.array.__arrow_array__()), options.decimal)
        values = _from_pandas(values)
    if isinstance(values, list | tuple | range):
        return object_cells(list(values), options.decimal)
    if isinstance(values, np.ma.MaskedArray):
        values = np.where(np.ma.getmaskarray(values), None, values.data.astype(object))  # type: ignore[call-overload]
    array = np.asarray(values)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        found = f"has the shape {array.shape}" if array.ndim else f"is a {type(values).__name__}"
        help = "give each column as a list or an array of one dimension"
        raise mistake(f"`{header}` {found}, which is not one column", help=help)
    if array.dtype == np.float32:
        return Column("", "number", array)  # which `_contiguous` widens
    return array_cells(array, options.decimal)


def _from_pandas(values: Any) -> Any:
    dtype = values.dtype
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return values.to_numpy()
    if dtype.kind == "f":
        return values.to_numpy(getattr(dtype, "numpy_dtype", float), na_value=np.nan)
    if getattr(dtype, "tz", None):
        return values.array.tz_convert(None).to_numpy()
    items = np.array(values.astype(object))
    items[np.asarray(values.isna())] = None
    return items


def _contiguous(cells: list[Cells], rows: int) -> list[Cells]:
    """float32, and the columns of a row-major matrix, copied in blocks: a pass over one is slow."""
    narrow = {i: c for i, c in enumerate(cells) if isinstance(c, Column) and c.values.dtype == "f4"}
    strided = narrow | {
        i: c for i, c in enumerate(cells) if isinstance(c, Column) and not c.values.flags.contiguous
    }
    copies = np.empty((len(strided), rows))

    def copy(block: slice) -> None:
        for column, target in zip(strided.values(), copies):
            target[block] = column.values[block]

    threaded(copy, blocks(rows, width=64), copies.size)
    shorten(copies[: len(narrow)].reshape(-1))
    copied = {i: replace(c, values=values) for (i, c), values in zip(strided.items(), copies)}
    return [copied.get(i, column) for i, column in enumerate(cells)]


def _header(key: Any) -> str:
    return " ".join(map(str, key)) if isinstance(key, tuple) else "" if key is None else str(key)


def _is(value: Any, module: str, kind: str) -> bool:
    """A library that made the value is already imported."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], kind))
