"""numpy arrays and Python objects as cells, which give the table that their CSV would."""

import json
import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from decimal import Decimal
from types import NoneType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalspec.data.formats.float32 import shorten
from evalspec.data.formats.sheet import Cells
from evalspec.data.labels import as_labels, value_text
from evalspec.data.table import LONG_INTEGER, Column

_LIKE_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}\.[0-9]{3}")


def array_cells(array: NDArray[Any], decimal: str | None) -> Cells:
    kind = array.dtype.kind
    if kind == "f":
        values = array.astype(np.float64, copy=False)
        if array.itemsize == 4:
            shorten(values)
        return Column("", "number", values)
    if kind in "iu" and max(int(array.max(initial=0)), -int(array.min(initial=0))) < LONG_INTEGER:
        return Column("", "number", array.astype(np.float64))
    if kind == "b":
        return as_labels(Column("", "truth", array.astype(np.float64)))
    if kind == "M":
        since = array.astype("datetime64[us]") - np.datetime64(0, "us")
        return Column("", "date", since / np.timedelta64(1, "s"))
    if kind == "m":
        return Column("", "number", array / np.timedelta64(1, "s"))
    return object_cells(array.tolist(), decimal)


def object_cells(items: list[Any], decimal: str | None) -> Cells:
    types = set(map(type, items)) - {NoneType}
    if types <= {float, np.float64}:
        return Column("", "number", np.array(items, dtype=np.float64))
    if types <= {int, np.int64, float, np.float64}:
        with suppress(OverflowError):
            numbers = np.array(items, dtype=np.float64)
            if not (np.abs(numbers) >= LONG_INTEGER).any():
                return Column("", "number", numbers)
    import polars as pl

    texts = items if types == {str} else [spelled(item, decimal) for item in items]
    try:
        return pl.Series(texts, dtype=pl.String)
    except UnicodeError:  # half of a surrogate pair, as a cut-off JSON string has
        whole = [text and text.encode(errors="replace").decode() for text in texts]
        return pl.Series(whole, dtype=pl.String)


def spelled(value: Any, decimal: str | None) -> str | None:
    """A value as a cell of text."""
    if value is None or isinstance(value, str):
        return value and str(value)
    if type(value).__name__ in ("NAType", "NaTType"):  # pandas' gaps
        return None
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, timedelta):
        value = value.total_seconds()
    if isinstance(value, float | np.floating | Decimal):
        if value != value:
            return None
        text = format(value, "f") if isinstance(value, Decimal) else value_text(float(str(value)))
        return unmistakable(text, decimal)
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, list | dict):
        return json.dumps(value, default=str, skipkeys=True, ensure_ascii=False)
    return str(value)


def unmistakable(number: str, decimal: str | None) -> str:
    """A real number among text: with the text's decimal mark, and never as `1.234`."""
    padded = number + "0" if _LIKE_THOUSANDS.fullmatch(number) else number
    return padded.replace(".", decimal or ".")
