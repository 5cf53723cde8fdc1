"""A totals row, which would pass for one more row with very large values."""

import re
from collections.abc import Iterator

import numpy as np

from evalspec.arrays import Floats
from evalspec.data.labels import cell_text, label_value
from evalspec.data.lookup import folded
from evalspec.data.table import Column, Table
from evalspec.diagnostics import mistake
from evalspec.phrases import quoted

_TOTAL = r"(grand |sub-?)?totals?|sum|summe|gesamt|totale|totaal|suma|итого|合计|合計"
_ONLY_TOTAL = re.compile(rf"({_TOTAL}):?")
_WITH_TOTAL = re.compile(rf"({_TOTAL})\b.*|.* total")
_SUMMARY = re.compile(rf"({_TOTAL}|all|overall|average|avg|mean):?")
_FEWEST_ROWS = 3
_LAST_ROWS = 5
_FEW_LABELS = 1000
_ROUNDING = 0.003  # of a printed mean, in standard deviations


def refuse_totals(table: Table) -> None:
    if len(table) <= _FEWEST_ROWS:
        return
    numbers = [column.values for column in table.columns if column.kind == "number"]
    for row, cause in (*_labelled(table, numbers), *_unlabelled(table)):
        raise mistake(
            f"{table.unit} {table.lines[row]} is a totals row: {cause}",
            table.place(row),
            "delete it, since it would be taken for one more row of data; "
            "if it is data, give it a label that does not sound like a total",
        )


def _labelled(table: Table, numbers: list[Floats]) -> Iterator[tuple[int, str]]:
    """A film may be called `Total Recall` and a rating `average`, so a word alone is no proof."""
    for position, column in enumerate(table.columns):
        words = column.text or column
        if words.kind != "text":
            continue
        among_numbers = column.kind != "text" or _starts_with_number(words)
        for row in _candidates(words):
            cell = folded(cell_text(words, row))
            filled = [values for values in numbers if not np.isnan(values[row])]
            at_edge = row == 0 or row >= len(table) - _LAST_ROWS
            if at_edge and np.count_nonzero(words.values == words.values[row]) == 1:
                plain = _ONLY_TOTAL.fullmatch(cell) or (among_numbers and _SUMMARY.fullmatch(cell))
                closes = position == 0 and (row == len(table) - 1 or (row and among_numbers))
                found = bool(plain and closes and (filled or _filled(table, row) == 1)) or any(
                    _sums_up(v, row, True) for v in filled
                )
            else:
                matches = sum(_sums_up(values, row) for values in filled)
                found = bool(_WITH_TOTAL.fullmatch(cell)) and 2 * matches > len(filled)
            if found:
                yield row, f"it has {quoted(cell_text(words, row))} in `{column.name}`"


def _unlabelled(table: Table) -> Iterator[tuple[int, str]]:
    row = len(table) - 1
    numbers = [c.values for c in table.columns if c.kind == "number" and c.name]  # not an index
    filled = [values for values in numbers if not np.isnan(values[row])]
    labelled = any(c.kind != "number" and cell_text(c, row) for c in table.columns)
    if labelled or not filled:
        return
    if not all(_sums_up(values, row, True) for values in filled):
        return
    # One sum or two means may be chance, but hardly in a row whose other cells are empty.
    signs = len(filled) + (_filled(table, row) < len(table.columns))
    if signs > 1 and all(_sums_up(values, row) for values in filled):
        yield row, "each of its numbers is the sum of those above it"
    elif signs > 2:
        yield row, "each of its numbers is the sum or the mean of those above it"


def _filled(table: Table, row: int) -> int:
    return sum(bool(cell_text(column, row)) for column in table.columns)


def _candidates(words: Column) -> list[int]:
    """The first row of each label that sounds like a summary."""
    few = len(words.labels) <= _FEW_LABELS
    codes = range(len(words.labels)) if few else {words.values[0], *words.values[-_LAST_ROWS:]}
    labels = {code: folded(words.labels[code]) for code in codes if code >= 0}
    summaries = (
        c for c, text in labels.items() if _SUMMARY.fullmatch(text) or _WITH_TOTAL.fullmatch(text)
    )
    found = (np.flatnonzero(words.values == code) for code in summaries)
    return sorted(int(rows[0]) for rows in found if rows.size)


def _starts_with_number(words: Column) -> bool:
    return words.values[0] >= 0 and not isinstance(label_value(cell_text(words, 0)), str)


def _sums_up(values: Floats, row: int, or_mean: bool = False) -> bool:
    """Whether a value is the sum of those above it or, in the first row, below it."""
    others = values[:row] if row else values[1:]
    others = others[~np.isnan(others)]
    if np.count_nonzero(others) < _FEWEST_ROWS or others.min() == others.max():
        return False
    with np.errstate(all="ignore"):
        total = others.sum()
        rounding = _ROUNDING * others.std() if or_mean else 0
        is_mean = or_mean and np.isclose(total / len(others), values[row], 1e-4, rounding)
        return bool(values[row]) and bool(is_mean or np.isclose(total, values[row], 1e-4, 0))
