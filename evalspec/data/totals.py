"""A totals row, which would pass for one more row with very large values."""

from __future__ import annotations

import re

import numpy as np

from evalspec.arrays import Floats
from evalspec.data.labels import cell_text
from evalspec.data.lookup import folded, quoted
from evalspec.data.table import Column, Table
from evalspec.diagnostics import mistake

_TOTAL = r"(grand |sub-?)?totals?|sum|summe|gesamt|totale|totaal|suma|итого|合计|合計"
_SUMMARY = rf"{_TOTAL}|all|overall|average|avg|mean"
_FEWEST_ROWS = 3


def refuse_totals(table: Table) -> None:
    if len(table) <= _FEWEST_ROWS:
        return
    for row in (len(table) - 1, 0):
        if cause := _why_totals(table, row):
            raise mistake(
                f"{table.unit} {table.lines[row]} is a totals row: {cause}",
                table.place(row),
                "delete it, since it would be taken for one more row of data",
            )


def _why_totals(table: Table, row: int) -> str | None:
    worded = [c for c in table.columns if c.kind == "text" or c.fault]
    numeric = [c for c in table.columns if c.kind == "number" and not np.isnan(c.values[row])]
    for column in worded:
        cell = cell_text(column, row)
        if re.match(rf"({_SUMMARY})\b", folded(cell)) and _is_only_one(column, row):
            # A film may be called `Total Recall` and a rating `average`, so those need proof.
            plain = column is table.columns[0] and re.fullmatch(rf"({_TOTAL}):?", folded(cell))
            if (plain and row and numeric) or any(_sums_up(c.values, row, True) for c in numeric):
                return f"it has {quoted(cell)} in `{column.name}`"
    labelled = any(c.kind != "number" and cell_text(c, row) for c in table.columns)
    if len(numeric) >= 2 and not labelled and all(_sums_up(c.values, row) for c in numeric):
        return "each of its numbers is the sum of the others in its column"
    return None


def _is_only_one(column: Column, row: int) -> bool:
    codes = (column.text or column).values
    return np.count_nonzero(codes == codes[row]) == 1


def _sums_up(values: Floats, row: int, or_mean: bool = False) -> bool:
    others = values[1:] if row == 0 else values[:-1]
    others = others[~np.isnan(others)]
    if np.count_nonzero(others) < _FEWEST_ROWS or others.min() == others.max():
        return False
    with np.errstate(all="ignore"):
        total = others.sum()
        summaries = [total, total / len(others)] if or_mean else [total]
        return bool(values[row]) and bool(np.isclose(summaries, values[row], 1e-4, 0).any())
