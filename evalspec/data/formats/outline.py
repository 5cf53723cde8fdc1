"""Telling a title, a header, data and a note apart, by what the table's usual row looks like."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from evalspec.data.cells.gaps import Gaps
from evalspec.data.cells.numbers import FAILED_NUMBER, NUMBER_LIKE

# A number, or a date or time in digits.
_FIGURE = re.compile(rf"{NUMBER_LIKE}|{FAILED_NUMBER}|^[0-9]+[-/:][-+0-9/:.TZ ]+$")
_UNIT = re.compile(r"[-–=$€£%]+|\(\D+\)|\[\D+\]")
_REMARK = re.compile(r"(data )?(sources?|notes?) ?:|# |©|```", re.IGNORECASE)
_DATE = re.compile(r"\d+[-/]\d+([-/]\d+)?")
_WHOLE = re.compile(r"\d+")
_SERIES = 8  # so many numbers are in order by chance once in 20,000 rows
_COMMENT = re.compile(r"#.")
_YEAR = re.compile(r"(19|20)\d\d")


@dataclass(frozen=True)
class Row:
    position: int
    cells: list[str]  # trimmed, and padded to the grid's width
    width: int | None

    @cached_property
    def filled(self) -> list[int]:
        return [column for column, cell in enumerate(self.cells) if cell]

    @property
    def texts(self) -> list[str]:
        return [self.cells[column] for column in self.filled]

    @property
    def extent(self) -> int:
        return self.filled[-1] + 1


@dataclass(frozen=True)
class Outline:
    used: list[int]  # the columns that most rows fill
    numeric: list[int]  # those that mostly hold figures
    width: int | None
    gaps: Gaps

    @classmethod
    def of(cls, sample: list[Row], gaps: Gaps) -> Outline:
        width = Counter(row.width for row in reversed(sample)).most_common(1)[0][0]
        used, numeric = [], []
        for column, cells in enumerate(zip(*(row.cells for row in sample))):
            if 2 * sum(map(bool, cells)) >= len(cells):
                used.append(column)
            present = [cell for cell in cells if cell.lower() not in gaps.among_numbers]
            if 2 * sum(bool(_FIGURE.match(cell)) for cell in present) > len(present):
                numeric.append(column)
        return cls(used, numeric, width, gaps)

    def header(self, rows: list[Row]) -> int:
        """Which of the first rows is the header. Those above it are titles."""
        if (block := _settings(rows)) and block < len(rows) - 1:
            return block + self.header(rows[block:])
        data = next((at for at, row in enumerate(rows) if self._is_figures(row)), 0)
        if data > 1 and self._opens_table(*rows[data - 2 : data]):
            return data - 1
        for at, (row, below) in enumerate(pairwise(rows)):
            if self._is_figures(row) and self.is_data(row, rows[at + 1 :]) and self._fits(row):
                # The line above is a header that does not fit the rows, or else there is none.
                return at - 1 if at and len(rows[at - 1].filled) > 1 else at
            if not (self._is_title(row, below) or self._is_above_series(row, rows[at + 1 :])):
                return at
        return 0

    def first_row(self, rows: list[Row]) -> int:
        """Where a table without a header starts."""
        titles = (len(row.filled) == 1 < len(self.used) and self._is_note(row) for row in rows)
        return next((at for at, is_title in enumerate(titles) if not is_title), 0)

    def notes(self, rows: list[Row]) -> int:
        """How many of the last rows are notes, set off by an empty row or by their wording."""
        count = 0
        for above, row in reversed(list(pairwise(rows))):
            if not self._is_note(row):
                break
            remark = _REMARK.match(row.texts[0]) and (
                len(row.filled) == 1 or row.width != self.width
            )
            if remark or row.position > above.position + 1:
                count = len(rows) - rows.index(row)
        return count

    def is_heading(self, row: Row) -> bool:
        """Whether a row has words wherever the table has figures."""
        cells = [row.cells[column] for column in self.numeric if row.cells[column]]
        return 2 * len(cells) >= max(len(self.numeric), 1) and all(map(self._is_word, cells))

    def is_units(self, row: Row) -> bool:
        """Whether a row has only dashes, signs and bracketed words, or words over some figures."""
        if len(row.filled) < len(self.used) and set(row.filled) <= set(self.numeric):
            return all(map(self._is_word, row.texts))
        return len(row.filled) > 1 and bool(self.numeric) and all(map(_UNIT.fullmatch, row.texts))

    def is_data(self, row: Row, below: list[Row]) -> bool:
        """Whether what should be the header is like the rows below it."""
        if self.numeric:
            return self._is_figures(row) and not self._names_a_series(row, below)
        again = sum(any(r.cells[i] == row.cells[i] for r in below) for i in row.filled)
        return 2 * again > len(row.filled) and not any(r.cells == row.cells for r in below)

    def _opens_table(self, above: Row, row: Row) -> bool:
        """Whether a full row of names follows an empty row or a comment, whatever lies above."""
        set_off = row.position > above.position + 1 or bool(_COMMENT.match(above.texts[0]))
        full = all(row.cells[column] for column in self.used)
        return set_off and full and self.is_heading(row) and self._fits(row)

    def _is_title(self, row: Row, below: Row) -> bool:
        lacking = [column for column in self.used if not row.cells[column]]
        if not lacking and self._fits(row):
            return self._opens_table(row, below)
        if self.is_heading(below):
            return True
        if len(row.filled) == 1:  # but `,y` is the header of an index and one column
            return len(self.used) > 1 and (len(lacking) > 1 or row.filled[0] == self.used[0])
        if self._is_sparse(row) or (not self._fits(row) and self._is_note(below)):
            return True
        # Without figures, all there is to go by is that a header names the last column.
        complete = all(below.cells[column] for column in self.used)
        return not self.numeric and complete and lacking[-1:] == self.used[-1:]

    def _is_above_series(self, row: Row, below: list[Row]) -> bool:
        """Whether a short row is set off from a header of years or the like."""
        set_off = below[0].position > row.position + 1 and len(row.filled) < len(below[0].filled)
        return set_off and self._is_figures(below[0]) and not self.is_data(below[0], below[1:])

    def _is_note(self, row: Row) -> bool:
        first = row.texts[0]
        if not self._is_word(first):
            return False
        if _REMARK.match(first) and (len(row.filled) < len(self.used) or row.width != self.width):
            return True
        prose = ":" in first or len(first.split()) > 2
        figures = any(_FIGURE.match(row.cells[column]) for column in self.numeric)
        misfit = row.filled[0] in self.numeric or not self._fits(row) or self._is_sparse(row)
        return misfit and (prose or not figures)

    def _is_sparse(self, row: Row) -> bool:
        return 2 * len(row.filled) <= len(self.used)

    def _fits(self, row: Row) -> bool:
        """Whether a row is as wide as the table, trailing separators aside."""
        return self.width is None or row.extent <= self.width or row.width == self.width

    def _is_word(self, cell: str) -> bool:
        return cell.lower() not in self.gaps.among_numbers and not _FIGURE.match(cell)

    def _is_figures(self, row: Row) -> bool:
        cells = [row.cells[column] for column in self.numeric]
        return any(map(_FIGURE.match, cells)) and not any(map(self._is_word, cells))

    def _names_a_series(self, row: Row, below: list[Row]) -> bool:
        """Columns may be named by years, by dates, by wavelengths, by doses or by 0, 1, 2."""
        columns = [column for column in self.numeric if row.cells[column]]
        names = [row.cells[column] for column in columns]

        def alike(pattern: re.Pattern[str]) -> bool:
            others = (r.cells[column] for r in below for column in columns if r.cells[column])
            matching = [bool(pattern.fullmatch(cell)) for cell in others]
            return all(map(pattern.fullmatch, names)) and 2 * sum(matching) < len(matching)

        if alike(_YEAR) or alike(_DATE):
            return True
        if names == list(map(str, range(len(names)))):
            return len(names) > 2 or (len(names) == 2 and alike(_WHOLE))
        others = [_is_monotonic([r.cells[column] for column in columns]) for r in below]
        enough = len(names) >= _SERIES or (len(names) > 2 and alike(_WHOLE))
        return enough and _is_monotonic(names) and 2 * sum(others) < len(others)


def _settings(rows: list[Row]) -> int:
    """How many rows an opening block such as `Created:,2024-03-01` has, up to an empty row."""
    end = next((at for at, row in enumerate(rows) if row.position > rows[0].position + at), 0)
    pairs = [row.texts for row in rows[:end] if len(row.filled) > 1]
    named = (len(pair) == 2 and pair[0][-1] == ":" != pair[1][-1] for pair in pairs)
    return end if pairs and all(named) else 0


def _is_monotonic(cells: list[str]) -> bool:
    try:
        numbers = [float(cell.replace(",", ".")) for cell in cells]
    except ValueError:
        return False
    return all(a < b for a, b in pairwise(numbers)) or all(a > b for a, b in pairwise(numbers))
