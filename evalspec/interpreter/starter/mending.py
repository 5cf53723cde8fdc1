"""The options of `data` that an untidy table needs, for a starter spec to write down."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from evalspec.data.cells.gaps import USUAL_GAPS
from evalspec.data.labels import value_text
from evalspec.data.reading import read_table
from evalspec.data.table import Column, Table
from evalspec.diagnostics import EvalspecError
from evalspec.spec import ReadOptions

_FEW_SPELLINGS = 5
_FEW_LABELS = 20
_CODED_SHARE = 0.01


def read_mended(path: Path) -> tuple[Table, ReadOptions]:
    table, options = _read_with_or_without_header(path)
    # `missing` replaces the usual spellings, which may bring more of them to light.
    for _ in range(2):
        found = [word for column in table.columns for word in _gap_spellings(column)]
        if found:
            spellings = (*(options.missing or map(str.upper, USUAL_GAPS)), *found)
            options = replace(options, missing=tuple(dict.fromkeys(spellings)))
            table = read_table(path, options, path.name)
    return table, options


def stray_cells(column: Column) -> list[str]:
    """What a column of numbers has that is neither a number nor a gap."""
    if column.kind != "number" or column.text is None:
        return []
    codes = np.unique(column.text.values[column.missing & ~column.text.missing])
    return [column.text.labels[code] for code in codes.tolist()]


def holds_labels(column: Column) -> bool:
    """Whether its stray cells are labels like the others, as `4+` is beside 1, 2 and 3."""
    few = column.text is not None and len(column.text.labels) <= _FEW_LABELS
    return few and any(re.search(r"\d", cell) for cell in stray_cells(column))


def _read_with_or_without_header(path: Path) -> tuple[Table, ReadOptions]:
    try:
        return read_table(path, ReadOptions(), str(path)), ReadOptions()
    except EvalspecError:
        with suppress(EvalspecError):
            table = read_table(path, ReadOptions(columns=()), str(path))
            return table, ReadOptions(columns=tuple(column.name for column in table.columns))
        raise


def _gap_spellings(column: Column) -> list[str]:
    if column.kind != "number":
        return []
    if column.fault is None:
        return _gap_codes(column)
    stray = stray_cells(column)
    writable = all(cell.isprintable() and '"' not in cell for cell in stray)
    return stray if len(stray) <= _FEW_SPELLINGS and writable and not holds_labels(column) else []


def _gap_codes(column: Column) -> list[str]:
    """Such as -200 or 9999: common, and further from the other values than they are apart."""
    values, counts = np.unique(column.values[~column.missing], return_counts=True)
    if len(values) <= _FEW_LABELS:
        return []
    ends = (
        (0, r"-[1-9]\d+", values[1] - values[0] > values[-1] - values[1]),
        (-1, r"999+", values[-1] - values[-2] > values[-2] - values[0]),
    )
    return [
        text
        for end, form, is_far in ends
        if is_far
        and counts[end] >= max(3, _CODED_SHARE * len(column.values))
        and re.fullmatch(form, text := value_text(float(values[end])))
    ]
