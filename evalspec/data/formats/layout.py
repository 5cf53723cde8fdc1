"""Where the table lies in a grid of text: below any title, above any notes, without empty rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from evalspec.arrays import Flags, Integers
from evalspec.data.cells.gaps import gaps_of
from evalspec.data.formats.outline import Outline, Row
from evalspec.data.formats.sheet import Cells, Sheet
from evalspec.diagnostics import EvalspecError, Span, mistake
from evalspec.phrases import listed, quoted
from evalspec.spec import ReadOptions

# How far titles and notes may reach: fewer rows where they are very long.
_EDGE_ROWS, _FEWEST_ROWS, _EDGE_CELLS = 60, 12, 60_000


@dataclass(frozen=True, eq=False)
class Grid:
    name: str
    frame: pl.DataFrame  # every record, padded to the longest
    lines: Integers
    unit: str
    notes: tuple[str, ...] = ()
    widths: Integers | None = None  # each record's own number of cells; a workbook has none
    separator: str | None = None
    has_quotes: bool = False

    @cached_property
    def filled_rows(self) -> Integers:
        if self.frame.is_empty():
            return np.empty(0, np.intp)
        empty = np.flatnonzero(_may_be_padded(self.frame.to_series()))
        for column in self.frame:
            if not empty.size:
                break
            empty = empty[~is_filled(column.gather(empty)).to_numpy()]
        rows = np.arange(len(self.frame))
        return np.delete(rows, empty) if empty.size else rows

    def rows(self, positions: Integers) -> list[Row]:
        records = self.frame[positions].rows()
        return [
            Row(int(at), [(cell or "").strip() for cell in cells], self.width(at))
            for at, cells in zip(positions, records)
        ]

    def width(self, position: int) -> int | None:
        return None if self.widths is None else int(self.widths[position])

    def mistake(self, position: int, message: str, help: str) -> EvalspecError:
        """`message` goes on from the record's place: "line 32 …"."""
        line = int(self.lines[position])
        return mistake(f"{self.unit} {line} {message}", Span(self.name, line), help)


def is_filled(cells: pl.Series) -> pl.Series:
    return (cells.str.strip_chars() != "").fill_null(False)


def _may_be_padded(cells: pl.Series) -> Flags:
    """False where a cell opens with visible ASCII. This is far quicker than stripping them all."""
    return ((cells < "!") | (cells >= "\x7f")).fill_null(True).to_numpy()


def find_table(grid: Grid, options: ReadOptions) -> Sheet:
    filled = grid.filled_rows
    if not filled.size:
        return Sheet(grid.name, [], [], filled)
    reach = min(max(_EDGE_CELLS // grid.frame.width, _FEWEST_ROWS), _EDGE_ROWS)
    head, tail = grid.rows(filled[:reach]), grid.rows(filled[-reach:])
    middle = grid.rows(filled[len(filled) // 4 :][:: len(filled) // reach + 1])
    outline = Outline.of(middle, gaps_of(options))
    first = outline.header(head) if options.columns is None else outline.first_row(head)
    header = _uncommented(head[first], grid, outline) if options.columns is None else None
    start = first + (header is not None)
    stop = len(filled) - outline.notes(tail[max(start + len(tail) - len(filled), 0) :])
    body = filled[start:stop]
    if not body.size:
        return Sheet(grid.name, [], [], body)
    _refuse_doubtful_start(grid, outline, header, grid.rows(body[:reach]))
    if options.empty_rows:
        between = np.arange(body[0], body[-1] + 1)
        full = (
            between
            if grid.widths is None
            else between[grid.widths[between] == grid.widths[body[0]]]
        )
        body = np.union1d(body, full).astype(np.intp)
    whole = len(body) == body[-1] - body[0] + 1
    frame = grid.frame[int(body[0]) : int(body[-1]) + 1] if whole else grid.frame[body]
    notes = [*grid.notes, *_skipped(grid, filled[:first], "above")]
    if header is None:
        names = _given_names(grid, frame, body, list(options.columns or ()))
    else:
        names = header.cells[: header.extent]
        if _lacks_first_name(grid, frame, header, outline):
            names = ["", *names]
            notes.append("the first column has row names, and no header")
        _refuse_second_header(grid, frame, body, header)
    _refuse_ragged(grid, frame, body, len(names), header)
    notes += _skipped(grid, filled[stop:], "below")
    if not whole:
        empty = body[-1] - body[0] + 1 - len(body)
        notes.append(f"skipped {empty:,} empty {grid.unit}{'s' * int(empty > 1)}")
    names += [""] * (frame.width - len(names))
    kept = [(name, cells) for name, cells in zip(names, frame) if name or is_filled(cells).any()]
    columns: list[Cells] = [cells for _, cells in kept]
    line = int(grid.lines[header.position]) if header else 0
    headers = [name for name, _ in kept]
    return Sheet(
        grid.name, headers, columns, grid.lines[body], grid.unit, tuple(notes), line, grid.separator
    )


def _uncommented(header: Row, grid: Grid, outline: Outline) -> Row:
    """numpy writes its header as a comment: `# x y`."""
    if grid.separator == " " and header.cells[0] == "#" and header.extent - 1 == outline.width:
        return Row(header.position, [*header.cells[1:], ""], outline.width)
    return header


def _skipped(grid: Grid, positions: Integers, side: str) -> list[str]:
    if not positions.size:
        return []
    first, last = grid.lines[positions[[0, -1]]]
    lines = f" {first}" if first == last else f"s {first} to {last}"
    return [f"skipped {grid.unit}{lines}, {side} the table"]


def _refuse_doubtful_start(
    grid: Grid, outline: Outline, header: Row | None, rows: list[Row]
) -> None:
    if header and outline.is_data(header, rows):
        raise grid.mistake(
            header.position,
            f"looks like data, and not like a header: {listed(header.texts[:5])}",
            "if the file has no header, name its columns by adding `columns [a, b, c]` to `data`; "
            "if this is its header, put a letter in each name",
        )
    if header and outline.is_units(rows[0]):
        raise grid.mistake(
            rows[0].position,
            f"has units or dashes, and no data: {listed(rows[0].texts[:5])}",
            "delete it, so that the data starts right below the header",
        )
    if outline.is_heading(rows[0]) and (header is None or len(outline.numeric) > 1):
        raise grid.mistake(
            rows[0].position,
            f"has words in every column of numbers: {listed(rows[0].texts[:5])}",
            "keep one header, with a name for each column"
            if header
            else "if that is the header, remove `columns […]` from `data`",
        )


def _given_names(grid: Grid, frame: pl.DataFrame, body: Integers, names: list[str]) -> list[str]:
    """The names of `columns`, for every column or else for those that are not empty.

    An empty list, which no spec can write, numbers them: column1, column2 and so on.
    """
    used = [position for position, cells in enumerate(frame) if is_filled(cells).any()]
    names = names or [f"column{number + 1}" for number in range(len(used))]
    if len(used) == len(names):
        named = dict(zip(used, names))
        return [named.get(position, "") for position in range(used[-1] + 1)]
    width = frame.width if grid.widths is None else int(np.median(grid.widths[body]))
    if len(names) > width or len(names) < sum(position < width for position in used):
        message = f"has {width} cells, but `columns` names {len(names)}"
        raise grid.mistake(body[0], message, "give one name for each column")
    return names


def _lacks_first_name(grid: Grid, frame: pl.DataFrame, header: Row, outline: Outline) -> bool:
    """R writes row names with no cell above them. With commas, it also writes quotes."""
    if header.width != header.extent or outline.width != header.extent + 1 or header.extent < 2:
        return False
    first, last = frame.to_series(0), frame.to_series(header.extent)
    return (
        (grid.has_quotes or grid.separator != ",")
        and is_filled(last).any()
        and first.n_unique() == len(first)
        and not first.str.contains(r"^\s*-?[0-9]*[.,][0-9]+\s*$").any()
    )


def _refuse_second_header(grid: Grid, frame: pl.DataFrame, body: Integers, header: Row) -> None:
    """Files that were joined end to end have their header again."""
    if len(header.texts) < 2:
        return
    same = np.arange(len(frame))
    for position, name in enumerate(header.cells):
        if name and same.size:
            cells = frame.to_series(position)
            cells = cells if len(same) == len(cells) else cells.gather(same)
            opens = cells.str.starts_with(name).fill_null(False).to_numpy()
            near = np.flatnonzero(opens | _may_be_padded(cells))
            stripped = cells.gather(near).str.strip_chars(" \t\xa0\ufeff")
            same = same[near[(stripped == name).fill_null(False).to_numpy()]]
    if same.size:
        help = "delete it or, if the file has no header, add `columns [a, b, c]` to `data`"
        raise grid.mistake(body[same[0]], "repeats the header", help)


def _refuse_ragged(
    grid: Grid, frame: pl.DataFrame, body: Integers, named: int, header: Row | None
) -> None:
    """Every row has the same number of cells, which trailing separators may add to."""
    if grid.widths is None:
        return
    widths = grid.widths[body]
    allowed = max(named, header.width or 0) if header else named
    usual = int(np.bincount(widths).argmax())
    beyond = (is_filled(frame.to_series(position)).any() for position in range(allowed, usual))
    expected = allowed if usual < named or any(beyond) else usual
    if (wrong := np.flatnonzero(widths != expected)).size:
        width = widths[wrong[0]]
        basis = "the other rows have" if expected != allowed else "the header has"
        more = f" (one of {len(wrong):,} such lines)" if len(wrong) > 1 else ""
        if width < expected:
            help = "give it a cell for each column, an empty one for a gap, or delete the line"
        else:
            help = "put quotes around a cell that contains the separator"
        if 2 * len(wrong) > len(body):
            help += '; if the separator was mistaken, add one such as `separator ";"` to `data`'
        message = f"has {width} cell{'s' * int(width > 1)}, but {basis} {expected}{more}"
        raise grid.mistake(body[wrong[0]], message, help)
    for position in range(named, expected):
        stray = is_filled(frame.to_series(position))
        if 0 < stray.sum() < len(body) / 2:
            row = int(stray.arg_true()[0])
            message = f"has {quoted(frame[row, position])} to the right of the last named column"
            raise grid.mistake(body[row], message, "delete it, or give that column a name")
