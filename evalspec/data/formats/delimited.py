"""Delimited text. polars splits the cells, and we count them, since it pads short rows."""

from __future__ import annotations

import re

import numpy as np
import polars as pl

from evalspec.arrays import Integers, threaded
from evalspec.data.formats.files import SMALLER
from evalspec.data.formats.layout import Grid, find_table
from evalspec.data.formats.quoting import QUOTE, blanks_as_tabs, is_regular, requoted
from evalspec.data.formats.separators import BLANKS, SEPARATOR_NAMES, detect_separator
from evalspec.data.formats.sheet import Sheet
from evalspec.diagnostics import mistake
from evalspec.limits import require_memory
from evalspec.spec import ReadOptions

_NEWLINE = ord("\n")
_BLOCK = 1 << 20


def read_delimited(
    text: str, name: str, options: ReadOptions, notes: tuple[str, ...] = ()
) -> Sheet:
    return find_table(split_cells(text, name, options, notes), options)


def split_cells(text: str, name: str, options: ReadOptions, notes: tuple[str, ...] = ()) -> Grid:
    """Every record of the text, with its cells as they are written."""
    separator = options.separator
    if stated := re.match(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', text):  # Excel's hint
        separator, text = separator or stated[1], text[stated.end() :]
    content = text.removesuffix("\x1a").encode(errors="replace")
    if b"\r" in content:
        content = content.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if not content.endswith(b"\n"):
        content += b"\n"
    separator = separator or detect_separator(content)
    if len(separator.encode()) != 1 or separator in '"\n\r':
        help = 'write one plain character, such as `separator ";"` or `separator "\\t"`'
        raise mistake(f"`{separator}` cannot separate cells", options.span, help)
    mark = b"\t" if separator == BLANKS else separator.encode()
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
    require_memory(32.0 * len(lines) * width + len(content), f"reading `{name}`", SMALLER)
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
    breaks, marks = _positions(content, _NEWLINE), _positions(content, mark)
    ends = np.flatnonzero(np.searchsorted(quotes, breaks) % 2 == 0)
    before = np.searchsorted(marks, breaks[ends])
    if len(quotes):
        inside = np.diff(np.searchsorted(marks, quotes))[::2]
        before -= np.cumsum(np.append(0, inside))[np.searchsorted(quotes, breaks[ends]) // 2]
    lines = np.append(1, ends[:-1] + 2).astype(np.int32)
    return lines, np.diff(before, prepend=0) + 1


def _positions(content: bytes, byte: int) -> Integers:
    if byte not in content:
        return np.empty(0, np.intp)
    octets = np.frombuffer(content, np.uint8)

    def search(start: int) -> Integers:
        return np.flatnonzero(octets[start : start + _BLOCK] == byte) + start

    return np.concatenate(threaded(search, range(0, len(octets), _BLOCK), len(octets) / 8))
