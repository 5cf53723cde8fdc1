"""`.xlsx` workbooks, through openpyxl, which keeps a cell such as `#DIV/0!`."""

import re
import warnings
from dataclasses import replace
from itertools import zip_longest
from typing import IO, Any, cast
from zipfile import ZipFile

import polars as pl
from openpyxl import load_workbook
from openpyxl.utils import range_boundaries

from evalspec.data.cells.gaps import UNSAVED_FORMULA
from evalspec.data.formats.layout import Grid, find_table
from evalspec.data.formats.memory import TEXT_CELL, require_room
from evalspec.data.formats.sheet import Sheet, row_numbers
from evalspec.data.formats.values import object_cells, spelled
from evalspec.data.lookup import folded
from evalspec.diagnostics import EvalspecError, Span, mistake, suggest
from evalspec.phrases import listed
from evalspec.spec import ReadOptions

Rows = list[list[Any]]

# A first sheet with this many times the cells of any other is the data, and they are notes on it.
_DOMINANT = 10
_SHEET_ROWS = 1 << 20
# Markup packs about tenfold. Far beyond that it is bare tags, each of which becomes an object.
_PACKING, _TAG_BYTES = 100, 100
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')


def read_workbook(file: IO[bytes], name: str, span: Span | None, options: ReadOptions) -> Sheet:
    try:
        with warnings.catch_warnings(action="ignore"):
            members = ZipFile(file).infolist()
            size = sum(member.file_size for member in members)
            bare = max(size - _PACKING * sum(member.compress_size for member in members), 0)
            require_room(5.0 * size + _TAG_BYTES * bare, name, span)
            book = load_workbook(file, read_only=True, data_only=True, keep_links=False)
            title, rows = _chosen_sheet(book, name, span, options)
            markup = _markup(book[title])
            if _FORMULA.search(markup):
                _mark_unsaved_formulas(rows, book[title], load_workbook(file, read_only=True))
            _fill_merged(rows, markup)
    except EvalspecError, MemoryError:
        raise
    except Exception:  # openpyxl passes on whatever its zip and XML readers raise
        message = f"`{name}` is a zip archive or a damaged workbook, and no `.xlsx` file"
        raise mistake(
            message, span, "unpack it, or save the table again as `.xlsx` or CSV"
        ) from None
    width = max(map(len, rows), default=0)
    require_room(TEXT_CELL * len(rows) * width, name, span)
    columns = list(zip_longest(*rows))
    frame = pl.DataFrame(
        pl.Series(str(i), [spelled(value, options.decimal) for value in column], pl.String)
        for i, column in enumerate(columns)
    )
    notes = (f"the sheet `{title}`",) if len(book.sheetnames) > 1 else ()
    sheet = find_table(Grid(name, frame, row_numbers(len(frame)), "row", notes), options)
    # A real number says nothing about the decimal mark of numbers that are stored as text.
    body = (sheet.lines - 1).tolist()
    cells = [
        object_cells([columns[int(text.name)][row] for row in body], options.decimal)
        for text in cast(list[pl.Series], sheet.cells)
    ]
    return replace(sheet, cells=cells)


def _chosen_sheet(
    book: Any, name: str, span: Span | None, options: ReadOptions
) -> tuple[str, Rows]:
    titles = [sheet.title for sheet in book.worksheets]
    if options.sheet is not None:
        for title in titles:
            if folded(title) == folded(options.sheet):
                return title, _values(book[title], name)
        help = suggest(options.sheet, titles) or f"its sheets are {listed(titles)}"
        raise mistake(f"`{name}` has no sheet `{options.sheet}`", options.span or span, help)
    sheets = {s.title: _values(s, name) for s in book.worksheets if s.sheet_state == "visible"}
    sizes = {title: _table_cells(rows) for title, rows in sheets.items()}
    first, *others = [title for title in sheets if sizes[title]] or [
        max(sheets, key=lambda title: len(sheets[title]))
    ]
    if any(sizes[first] < _DOMINANT * sizes[title] for title in others):
        raise mistake(
            f"`{name}` has several sheets with a table: {listed([first, *others])}",
            span,
            f'name one in `data`, as in `sheet "{max(sizes, key=sizes.__getitem__)}"`',
        )
    return first, sheets[first]


def _markup(sheet: Any) -> bytes:
    with sheet._get_source() as source:
        return cast(bytes, source.read())


def _values(sheet: Any, name: str) -> Rows:
    sheet.reset_dimensions()  # some programs state them wrongly, which would cut rows off
    rows: Rows = []
    height, width = _markup(sheet).count(b"row>"), 0
    for row in map(list, sheet.iter_rows(values_only=True)):
        while row and row[-1] is None:  # formatting often runs far past the table
            row.pop()
        if len(row) > width:  # one far cell takes a few bytes in the file, and widens every row
            width = len(row)
            require_room(TEXT_CELL * height * width, name)
        rows.append(row)
        if len(rows) > _SHEET_ROWS:
            raise ValueError("more rows than a sheet can have")
    return rows


def _table_cells(rows: Rows) -> int:
    """The cells of rows that have several, if there are at least a header and one such row."""
    counts = [count for row in rows if (count := len(row) - row.count(None)) > 1]
    return sum(counts) if len(counts) > 1 else 0


def _mark_unsaved_formulas(rows: Rows, sheet: Any, formulas: Any) -> None:
    """A program that writes formulas without computing them saves nothing, or 0 for each."""
    written = formulas[sheet.title]
    written.reset_dimensions()
    saved = {
        (i, j): cell
        for i, (row, cells) in enumerate(zip(written.iter_rows(), sheet.iter_rows()))
        for j, (formula, cell) in enumerate(zip(row, cells))
        if formula.data_type == "f"
    }
    placeholders = formulas.calculation.fullCalcOnLoad and not any(c.value for c in saved.values())
    for (i, j), cell in saved.items():
        if cell.data_type == "n" and (placeholders or cell.value is None):
            _put(rows[i], j, UNSAVED_FORMULA)


def _fill_merged(rows: Rows, markup: bytes) -> None:
    """A cell merged down a column belongs to each of its rows."""
    for merged in _MERGED.findall(markup):
        left, top, right, bottom = range_boundaries(merged.decode())
        if left == right and top <= len(rows) and left <= len(rows[top - 1]):
            for row in rows[top:bottom]:
                _put(row, left - 1, rows[top - 1][left - 1])


def _put(row: list[Any], position: int, value: Any) -> None:
    row += [None] * (position + 1 - len(row))
    row[position] = value
