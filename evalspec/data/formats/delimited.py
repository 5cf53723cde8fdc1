"""Delimited text. polars splits the cells, and we count them, since it pads short rows."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from evalspec.arrays import Flags, Integers, threaded
from evalspec.data.formats.layout import Grid, find_table
from evalspec.data.formats.memory import TEXT_CELL, require_room
from evalspec.data.formats.quoting import QUOTE, blanks_as_tabs, is_regular, requoted
from evalspec.data.formats.separators import BLANKS, SEPARATOR_NAMES, detect_separator
from evalspec.data.formats.sheet import Sheet, row_numbers
from evalspec.diagnostics import mistake
from evalspec.limits import available_memory
from evalspec.spec import ReadOptions

_NEWLINE = ord("\n")
_BLOCK = 1 << 20
_COLUMN_BYTES, _POSITION_BYTES = 5000, 48


def read_delimited(
    content: bytes, name: str, options: ReadOptions, notes: tuple[str, ...]
) -> Sheet:
    return find_table(split_cells(content, name, options, notes), options)


def split_cells(
    content: bytes, name: str, options: ReadOptions, notes: tuple[str, ...] = ()
) -> Grid:
    """Every record of some UTF-8 text, with its cells as they are written."""
    separator = options.separator
    if stated := re.match(rb'"?sep=([\t -~])"?[,;\t]*(?=[\r\n])', content):  # Excel's hint
        separator, content = separator or stated[1].decode(), content[stated.end() :]
    if ended := re.search(rb"\x1a\s*$", content[-8:]):  # the end-of-file mark of DOS
        content = content[: -len(ended[0])]
    for line_end in (b"\r\n", b"\r\n", b"\r"):  # twice, for the CR CR LF of a doubled conversion
        if b"\r" in content:
            content = content.replace(line_end, b"\n")
    if not content.endswith(b"\n"):
        content += b"\n"
    separator = separator or detect_separator(content)
    if len(separator.encode()) != 1 or separator in '"\n\r':
        help = 'write one plain character, such as `separator ";"` or `separator "\\t"`'
        raise mistake(f"`{separator}` cannot separate cells", options.span, help)
    mark = b"\t" if separator == BLANKS else separator.encode()
    if len(content) > _BLOCK and _POSITION_BYTES * len(content) > available_memory():
        require_room(_POSITION_BYTES * (_count(content, _NEWLINE) + _count(content, QUOTE)), name)
    quotes = _positions(content, QUOTE)
    marks = b" \t" if separator == BLANKS else mark
    if not is_regular(content, quotes, marks):
        content = requoted(content, marks, name)
        quotes = _positions(content, QUOTE)
    if separator == BLANKS:
        content = blanks_as_tabs(content)
        quotes = _positions(content, QUOTE)
    lines, widths = _records(content, quotes, mark[0])
    width = int(widths.max())
    require_room((TEXT_CELL * len(lines) + _COLUMN_BYTES) * width + 2 * len(content), name)
    frame = pl.read_csv(
        content,
        has_header=False,
        separator=mark.decode(),
        schema=dict.fromkeys(map(str, range(width)), pl.String),
        missing_columns="insert",
        truncate_ragged_lines=True,
    )
    if width > 1:
        notes = (f"separated by {SEPARATOR_NAMES.get(separator, f'`{separator}`')}", *notes)
    return Grid(name, frame, lines, "line", notes, widths, separator, bool(len(quotes)))


def _records(content: bytes, quotes: Integers, mark: int) -> tuple[Integers, Integers]:
    """Each record's first line, and its number of cells."""
    breaks, marks_before = _positions(content, _NEWLINE), _counter(content, mark)
    if len(quotes):
        quotes_before = _counter(content, QUOTE)(breaks)
        ends = np.flatnonzero(quotes_before % 2 == 0)
        quoted_marks = np.cumsum(np.append(0, np.diff(marks_before(quotes))[::2]))
        before = marks_before(breaks[ends]) - quoted_marks[quotes_before[ends] // 2]
        lines: Integers = np.append(1, ends[:-1] + 2).astype(np.int32)
    else:
        before, lines = marks_before(breaks), row_numbers(len(breaks))
    return lines, np.diff(before, prepend=0) + 1


def _count(content: bytes, byte: int) -> int:
    if byte not in content:
        return 0
    return int(_scanned(content, byte, lambda found, _: np.array([np.count_nonzero(found)])).sum())


def _positions(content: bytes, byte: int) -> Integers:
    if byte not in content:
        return np.empty(0, np.intp)
    return _scanned(content, byte, lambda found, start: np.flatnonzero(found) + start)


def _counter(content: bytes, byte: int) -> Callable[[Integers], Integers]:
    """How often a byte occurs before given positions, from a bitmap with running counts."""
    bitmap = _scanned(content, byte, lambda found, _: np.packbits(found, bitorder="little"))
    words = np.append(bitmap, np.zeros(-len(bitmap) % 8, np.uint8)).view("<u8")
    totals = np.bitwise_count(words).astype(np.int64)
    totals.cumsum(out=totals)

    def count(positions: Integers) -> Integers:
        word = positions >> 6
        return totals[word] - np.bitwise_count(words[word] >> (positions & 63).astype(np.uint8))

    return count


def _scanned(content: bytes, byte: int, keep: Callable[[Flags, int], NDArray[Any]]) -> NDArray[Any]:
    octets = np.frombuffer(content, np.uint8)

    def scan(start: int) -> NDArray[Any]:
        return keep(octets[start : start + _BLOCK] == byte, start)

    return np.concatenate(threaded(scan, range(0, len(octets), _BLOCK), len(octets) / 8))
