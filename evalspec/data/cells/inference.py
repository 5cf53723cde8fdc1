"""Whether a column of text holds numbers, dates or labels, and what is wrong with it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np
import polars as pl

from evalspec.arrays import Floats, Integers, blocks, threaded
from evalspec.data.cells.context import Context
from evalspec.data.cells.dates import may_be_date, read_dates
from evalspec.data.cells.gaps import FAILED_FORMULAS, UNSAVED_FORMULA
from evalspec.data.cells.numbers import (
    FAILED_NUMBER,
    NUMBER_LIKE,
    Numbers,
    read_numbers,
    read_side_by_side,
    twins,
)
from evalspec.data.cells.text import label_series, text_column
from evalspec.data.labels import value_text
from evalspec.data.table import LONG_INTEGER, Column
from evalspec.diagnostics import Diagnostic
from evalspec.expressions import column_text
from evalspec.phrases import quoted, ticked

_MOSTLY = 0.9
_GLANCE = 40
_WIDE, _SHORT = 100, 10_000  # columns and rows, where calls cost more than cells
_MEASUREMENTS = 10
_MANY_LETTERS, _ALPHABET = 10, 200
_WITH_UNIT = re.compile(r"-?[0-9.,]+\s?((?:°|[^\W\d_])[\w/°]{0,11})")


class _Numeric(NamedTuple):
    """A column of numbers, whose decimal mark may still depend on the other columns."""

    name: str
    cells: pl.Series
    numbers: Numbers


def infer_columns(named: Sequence[tuple[str, pl.Series]], context: Context) -> list[Column]:
    work = 10 * sum(len(cells) for _, cells in named)
    inferred: dict[int, Column | _Numeric] = {**_plain_numbers(named, context)}
    left = [i for i in range(len(named)) if i not in inferred]
    # Ids take longest, so they start first.
    left.sort(key=lambda i: not _may_be_ids(named[i][1]))
    inferred.update(zip(left, threaded(lambda i: _infer(*named[i], context), left, work)))
    found = [inferred[i] for i in range(len(named))]
    shown = {item.numbers.shown for item in found if isinstance(item, _Numeric)} - {None}
    columns = [
        _number_column(item, _common_mark(shown, item, context), context)
        if isinstance(item, _Numeric)
        else item
        for item in found
    ]
    for i in left:
        columns[i] = _with_codes(columns[i], named[i][1], context)
    return columns


def _plain_numbers(named: Sequence[tuple[str, pl.Series]], context: Context) -> dict[int, _Numeric]:
    """The columns of a wide table that need no look of their own."""
    rows = len(named[0][1])
    if len(named) < _WIDE or rows > _SHORT or context.options.dates:
        return {}
    mark = context.options.decimal or ("," if context.separator == ";" else ".")
    batches = [[cells for _, cells in named[batch]] for batch in blocks(len(named), rows)]
    read = threaded(lambda b: read_side_by_side(b, context.gaps, mark), batches, rows * len(named))
    return {i: _Numeric(*named[i], n) for i, n in enumerate(chain.from_iterable(read)) if n}


def _may_be_ids(cells: pl.Series) -> bool:
    head = cells.head(_GLANCE).to_list()
    return len(set(head)) == _GLANCE and any(map(str.isalpha, "".join(filter(None, head))))


def _infer(name: str, cells: pl.Series, context: Context) -> Column | _Numeric:
    spread = cells.gather_every(len(cells) // _GLANCE + 1).to_list()
    filled = (cell.strip() for cell in spread if cell)
    glance = [cell for cell in filled if cell.lower() not in context.gaps.among_numbers]
    if context.options.dates and (dates := _date_column(name, cells, context)):
        return dates
    likely = all(re.match(NUMBER_LIKE, cell) for cell in glance[:: _GLANCE // 5])
    if likely and (numeric := _numeric(name, cells, glance, context)):
        return numeric
    if (not glance or any(map(may_be_date, glance))) and (
        dates := _date_column(name, cells, context)
    ):
        return dates
    column = text_column(name, cells, context.gaps)
    if _half_numbers(column, context):
        if not likely and (numeric := _numeric(name, cells, glance, context)):
            return numeric
        context.note(name, f"read `{name}` as labels, though many of its cells are numbers")
    if unit := _common_unit(column):
        bare = cells.str.strip_chars().str.strip_suffix(unit)
        if numeric := _numeric(name, bare, [cell.removesuffix(unit) for cell in glance], context):
            context.note(name, f"read `{name}` as numbers, without the unit `{unit}`")
            return numeric
    if label_series(column.labels).is_in(FAILED_FORMULAS).any():
        failed = cells.str.contains_any(FAILED_FORMULAS).arg_true().to_numpy()
        return replace(column, fault=_bad_cell(name, cells, failed, "label", context), text=column)
    return replace(column, fault=_case_matters(column, cells, context))


def _case_matters(column: Column, cells: pl.Series, context: Context) -> Diagnostic | None:
    """`Y` and `y` are one label, but not in a whole alphabet, nor are `Aa` and `aa`."""
    if len(column.labels) > _ALPHABET or any(len(label) > 2 for label in column.labels):
        return None
    spellings = {cell.strip() for cell in cells.drop_nulls().unique()}
    twins = sorted(s for s in spellings if s != s.lower() and s.lower() in spellings)
    telling = [s for s in twins if len(s) == 2 and s[0] == s[1].upper() != s[1]]
    letters = [s for s in twins if len(s) == 1]
    if not (telling := telling or (letters if len(letters) >= _MANY_LETTERS else [])):
        return None
    return context.fault(
        int((cells.str.strip_chars() == telling[0]).arg_true()[0]),
        f"has `{telling[0]}` in `{column.name}`, which also has `{telling[0].lower()}`",
        "letter case does not tell labels apart: rename them if they differ, or use one case",
    )


def _common_unit(column: Column) -> str | None:
    """The `mm` of `39.1 mm`. A few values, such as `36 months` and `60 months`, stay labels."""
    if len(column.labels) < _MEASUREMENTS or not (match := _WITH_UNIT.fullmatch(column.labels[-1])):
        return None
    share = label_series(column.labels).str.ends_with(match[1]).to_numpy().mean()
    return match[1] if share > _MOSTLY else None


def _half_numbers(column: Column, context: Context) -> bool:
    labels = label_series(column.labels)
    numeric = labels.str.contains(f"{NUMBER_LIKE}|{FAILED_NUMBER}").to_numpy()
    if not numeric.any():
        return False
    counts = np.bincount(column.values + 1)[1:]
    gap = labels.str.to_lowercase().is_in(context.gaps.among_numbers).to_numpy()
    return 2 * counts[numeric].sum() > counts[~gap].sum()


def _numeric(name: str, cells: pl.Series, glance: list[str], context: Context) -> _Numeric | None:
    dots_group = context.separator != ","
    numbers = read_numbers(cells, glance, context.gaps, context.options.decimal, dots_group)
    values, bad, _ = next(iter(numbers.readings.values()))
    filled = int(np.count_nonzero(~np.isnan(values))) + len(bad)
    if filled:
        is_numeric = filled - numbers.words > _MOSTLY * filled
    else:  # `None` and `-` alone are labels
        is_numeric = not text_column(name, cells, context.gaps).labels
    return _Numeric(name, cells, numbers) if is_numeric else None


def _common_mark(shown: set[str | None], column: _Numeric, context: Context) -> str | None:
    """The decimal mark for a column in which `1,234` or `1.234` could be read both ways."""
    if len(column.numbers.readings) == 1:
        return next(iter(column.numbers.readings))
    if len(shown) == 1:
        return next(iter(shown))
    if shown:
        return None
    if {"$", "£"} & column.numbers.readings["."].units.keys():
        return "." if column.cells.str.contains(",").any() else None
    return None if context.separator == ";" or column.cells.str.contains(",").any() else "."


def _number_column(column: _Numeric, mark: str | None, context: Context) -> Column:
    name, cells, numbers = column
    values, bad, units = numbers.readings[mark or "."]
    fault = None
    if mark is None:
        fault = _ambiguous_number(column, context)
    elif bad.size:
        fault = _bad_cell(name, cells, bad, "number", context)
    elif len(units.keys() - {""}) > 1 or units.keys() >= {"%", ""}:
        first, second = sorted(units.values())[:2]
        message = f"has {quoted(cells[second])} in `{name}`, which also has {quoted(cells[first])}"
        fault = context.fault(second, message, "give the whole column in one unit")
    if mark == "," and (numbers.shown or len(numbers.readings) > 1):
        context.note(name, "decimal commas")
    if "%" in units:
        context.note(name, f"read the percentages in `{name}` as fractions, so 5% is 0.05")
    text = text_column(name, cells, context.gaps) if fault or _too_long(values, cells) else None
    return Column(name, "number", values, fault=fault, text=text)


def _with_codes(column: Column, cells: pl.Series, context: Context) -> Column:
    if column.kind != "number" or column.text or not (pair := twins(cells)):
        return column
    context.note(
        column.name,
        f"read `{pair[0]}` and `{pair[1]}` in `{column.name}` as one number, "
        f"which {ticked(f'category({column_text(column.name)})')} keeps apart",
    )
    return replace(column, codes=text_column(column.name, cells, context.gaps))


def _too_long(values: Floats, cells: pl.Series) -> bool:
    """Whether there are whole numbers that float64 may have merged."""
    largest = max(np.fmax.reduce(values, initial=0), -np.fmin.reduce(values, initial=0))
    return bool(largest >= LONG_INTEGER and cells.str.contains(r"^\s*-?[0-9]{16,}\s*$").any())


def _ambiguous_number(column: _Numeric, context: Context) -> Diagnostic:
    point, comma = (column.numbers.readings[mark].values for mark in ".,")
    row = int((np.abs(point - comma) > 0).argmax())
    first, second = value_text(float(point[row])), value_text(float(comma[row]))
    return context.fault(
        row,
        f"has {quoted(column.cells[row].strip())} in `{column.name}`, "
        f"which could be {first} or {second}",
        f'add `decimal "."` to `data` for {first}, or `decimal ","` for {second}',
    )


def _date_column(name: str, cells: pl.Series, context: Context) -> Column | None:
    best, *rivals = read_dates(cells, context.gaps, context.options)
    good = int(np.count_nonzero(~np.isnan(best.values)))
    if not best.formats or not _are_dates(cells.gather(best.bad), good, context):
        return None
    fault = None
    if best.bad.size:
        fault = _bad_cell(name, cells, best.bad, "date", context)
    elif rivals:
        row = int((np.abs(best.values - rivals[0].values) > 0).argmax())
        one, other = (value_text(float(r.values[row]), "date") for r in (best, rivals[0]))
        fault = context.fault(
            row,
            f"has {quoted(cells[row].strip())} in `{name}`, which could be {one} or {other}",
            f'add `dates "{best.formats[0]}"` to `data` for the first, '
            f'or `dates "{rivals[0].formats[0]}"` for the second',
        )
    elif not context.options.dates and not best.formats[0].startswith("%Y"):
        context.note(name, f"read the dates in `{name}` as {best.formats[0]}")
    if any("%#z" in form for form in best.formats):
        context.note(name, f"converted the times in `{name}` to UTC")
    text = text_column(name, cells, context.gaps) if fault else None
    return Column(name, "date", best.values, fault=fault, text=text)


def _are_dates(failed: pl.Series, good: int, context: Context) -> bool:
    """Whether a column with `good` dates and these other cells is one of dates."""
    if failed.is_empty():
        return good > 0
    given = context.options.dates is not None
    if given and not failed.cast(pl.Float64, strict=False).has_nulls():
        return False  # numbers, some of which fit a format such as `%Y%m%d`
    if good > _MOSTLY * (good + len(failed)):
        return True
    # Day and month the other way round are a fault. Times such as 18.00.00 are labels.
    glance = failed.head(_GLANCE).str.strip_chars()
    swapped = all(may_be_date(c) and not re.fullmatch(r"\d\d\.\d\d\.\d\d", c) for c in glance)
    return swapped and (given or good >= len(failed))


def _bad_cell(
    name: str, cells: pl.Series, bad: Integers, kind: str, context: Context
) -> Diagnostic:
    row = int(bad[0])
    cell = cells[row].strip()
    if cell == UNSAVED_FORMULA:
        help = "open the workbook in a spreadsheet program, recalculate it and save it"
        return context.fault(row, f"has a formula with no saved value in `{name}`", help)
    more = f" (one of {len(bad):,} such cells)" if len(bad) > 1 else ""
    ways = ["correct the cell"]
    if kind == "date":
        ways.append('give the form with `dates "%d/%m/%Y"`')
    elif re.match(NUMBER_LIKE, cell):
        ways.append('set the decimal mark with `decimal ","` or `decimal "."`')
    spellings = ", ".join(f'"{word}"' for word in (*(context.options.missing or ()), cell[:40]))
    ways.append(f"mark it as a gap by adding `missing [{spellings}]` to `data`")
    return context.fault(
        row,
        f"has {quoted(cell)} in `{name}`, a column of {kind}s{more}",
        f"{', '.join(ways)}, or take every cell as a label with "
        + ticked(f"category({column_text(name)})"),
    )
