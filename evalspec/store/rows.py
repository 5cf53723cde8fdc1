"""`rows.csv`, and any other table of per-row columns, as CSV that is safe in a spreadsheet."""

from collections.abc import Iterator, Mapping, Sequence
from io import BytesIO

import numpy as np
import polars as pl

from evalspec.arrays import Integers, Keys, Rows, blocks
from evalspec.results.rows import RowColumn

_BLOCK_CELLS = 1 << 21
# A letter keeps a spreadsheet from reading a key such as 12e4… as a number.
_KEY_PREFIX = "k"
# A spreadsheet runs a cell that starts like this, unless it is a number. An apostrophe disarms
# it, and text that starts with one gets another, so that taking one off always undoes it.
_FORMULA = r"^(?:\s*[=+\-@＝＋－＠]|['\t\r\n])"
_NUMBER = r"^[+-](?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?$"

Columns = Mapping[str, RowColumn]


def csv_pieces(columns: Columns, order: Integers | None = None) -> Iterator[bytes]:
    """The file in blocks of rows, so that ten million take little memory."""
    names = _disarmed(_text(list(columns))).to_list()
    labels = [None if c.labels is None else _disarmed(_text(c.labels)) for c in columns.values()]
    count = len(next(iter(columns.values())).values)
    for block in blocks(count, len(columns), _BLOCK_CELLS) or [slice(0, 0)]:
        rows = block if order is None else order[block]
        cells = [_cells(column, own, rows) for column, own in zip(columns.values(), labels)]
        written = BytesIO()
        pl.DataFrame(dict(zip(names, cells))).write_csv(written, include_header=block.start == 0)
        yield written.getvalue()


def frame(columns: Columns, order: Integers) -> pl.DataFrame:
    """What the file holds, with text as it is."""
    return pl.DataFrame(
        {
            name: _cells(column, None if column.labels is None else _text(column.labels), order)
            for name, column in columns.items()
        }
    )


def read_cells(content: bytes) -> pl.DataFrame:
    """Every cell of such a file as text, with the apostrophes taken off again."""
    cells = pl.read_csv(content, infer_schema=False)
    cells = cells.select(pl.all().str.strip_prefix("'"))
    return cells.rename(lambda name: name.removeprefix("'"))


def read_keys(texts: pl.Series) -> Keys:
    keys = texts.fill_null("").str.strip_prefix(_KEY_PREFIX)
    return keys.str.to_integer(base=16, dtype=pl.UInt64).to_numpy()


def _text(texts: Sequence[str]) -> pl.Series:
    return pl.Series(list(texts), dtype=pl.String)


def _disarmed(texts: pl.Series) -> pl.Series:
    armed = texts.str.contains(_FORMULA) & ~texts.str.contains(_NUMBER)
    return ("'" + texts).zip_with(armed, texts)


def _cells(column: RowColumn, labels: pl.Series | None, rows: Rows) -> pl.Series:
    values = column.values[rows]
    if labels is not None:
        # A blank is -1, and so the null at the end.
        return labels.extend_constant(None, 1).gather(values.astype(np.int64))
    if values.dtype == np.uint64:
        octets = pl.Series(values.astype(">u8").view(np.uint8).reshape(-1, 8))
        return _KEY_PREFIX + octets.cast(pl.List(pl.UInt8)).cast(pl.Binary).bin.encode("hex")
    if values.dtype.kind == "f":
        return pl.Series(np.where(np.isinf(values), np.nan, values + 0.0), nan_to_null=True)
    return pl.Series(values)
