"""Numbers as people write them: either decimal mark, thousands, currencies, percentages."""

import re
from typing import NamedTuple

import numpy as np
import polars as pl

from evalspec.arrays import Flags, Floats, Integers
from evalspec.data.cells.gaps import Gaps

_CURRENCY = r"(?:US|R|A|C)?\$|[€£¥₹₽₩₺₪₫฿]|USD|EUR|GBP|JPY|CHF|CAD|AUD|INR|CNY|kr\.?|zł|Kč"
_UNIT = rf"{_CURRENCY}|%"
_BLANK = "[ \u00a0\u202f\u2009]"
_MINUS = "[-−–]"
# Loose: it only says which cells are worth parsing. Python and polars both read these patterns.
NUMBER_LIKE = (
    rf"^(?:{_UNIT}|{_BLANK}|{_MINUS}|[(+])*[.,]?[0-9](?:[0-9.,'’]|{_BLANK})*(?:[eE][-+−]?[0-9]+)?"
    rf"(?:{_UNIT}|{_BLANK}|[-)])*$"
)
# What a spreadsheet or a program leaves where a number failed.
FAILED_NUMBER = r"^(?:#[A-Z/0]+[!?]|#{3,}|Err:[0-9]+|[-+]?(?:(?i:inf|infinity)|∞))$"
_GROUPED = r"^-?[1-9][0-9]{0,2}(?:(?:,[0-9]{2})*,[0-9]{3}|(?:,[0-9]{3})+)(?:\.[0-9]*)?$"
_SPACED = r"^-?[1-9][0-9]{0,2}(?:[ '’][0-9]{3})+(?:\.[0-9]*)?$"
_EITHER_MARK = re.compile(r"\D*[1-9]\d{0,2}[.,]\d{3}\D*")
_LAST_MARK = re.compile(r"([.,])\d+(?:[eE][-+]?\d+)?\D*$")
_TWIN_SAMPLE = 2000
_OTHER = {".": ",", ",": "."}


class Parsed(NamedTuple):
    values: Floats
    bad: Integers  # the rows that are neither a number nor a gap
    units: dict[str, int]  # a row for each sign, such as `%`, and for "" if some have none


class Numbers(NamedTuple):
    """A column's readings by decimal mark: two if its own cells cannot tell."""

    readings: dict[str, Parsed]
    shown: str | None = None  # the decimal mark that its cells prove
    words: int = 0  # the cells that are no number under either mark


def read_numbers(
    cells: pl.Series, glance: list[str], gaps: Gaps, decimal: str | None, dots_group: bool
) -> Numbers:
    """`glance` is a few of the cells. With `dots_group`, `1.234` may be over a thousand."""
    shown = next(filter(None, map(_shown_mark, glance)), None)
    mark = decimal or shown or "."
    first = parse(cells, mark, gaps)
    if first.bad.size:
        failed = cells.gather(first.bad)
        words = failed.gather(parse(failed, _OTHER[mark], gaps).bad)
        count = int((~words.str.strip_chars().str.contains(FAILED_NUMBER)).sum())
        if decimal or len(words) == len(failed):
            return Numbers({mark: first}, shown, count)
    elif decimal or shown or not cells.str.contains("[.,]" if dots_group else ",").any():
        return Numbers({mark: first}, shown)
    else:
        count = 0
    second = parse(cells, _OTHER[mark], gaps)
    if not first.bad.size and not second.bad.size:
        if np.array_equal(first.values, second.values, equal_nan=True):
            return Numbers({mark: first})
        return Numbers({mark: first, _OTHER[mark]: second})
    if second.bad.size < first.bad.size:
        mark, first = _OTHER[mark], second
    return Numbers({mark: first}, mark, count)


def read_side_by_side(columns: list[pl.Series], gaps: Gaps, mark: str) -> list[Numbers | None]:
    """Many short columns in one pass. None for each that is not plainly numbers with this mark."""
    cells, shape = pl.concat(columns, rechunk=True), (len(columns), len(columns[0]))
    values, bad, units = parse(cells, mark, gaps)
    if units.keys() - {""}:
        return [None] * len(columns)

    def having(pattern: str) -> Flags:
        found = cells.str.contains(pattern).fill_null(False).to_numpy()
        return np.logical_or.reduce(found.reshape(shape), axis=1)

    values = values.reshape(shape)
    shown = having(rf"[{mark}](?:[0-9]{{1,2}}|[0-9]{{4,}})$|^-?0[{mark}][0-9]")
    plain = shown if shown.all() else shown | ~having("[.,]")
    plain = plain & ~np.isnan(values).all(axis=1)
    plain[bad // shape[1]] = False
    return [
        Numbers({mark: Parsed(column, bad[:0], {})}, mark if proved else None) if sound else None
        for column, proved, sound in zip(values, shown, plain)
    ]


def twins(cells: pl.Series) -> list[str]:
    """Two cells that are one number but may be two codes: `7` and `007`, or `2.1` and `2.10`."""
    sample = cells.gather_every(len(cells) // _TWIN_SAMPLE + 1)
    if not sample.str.contains(r"^0[0-9]|\.[0-9]*[1-9]0+$|^[0-9]+E[0-9]+$").any():
        return []
    sample = sample.filter(sample.str.contains(r"^[0-9]+(?:\.[0-9]*[1-9]0*|E[0-9]+)?$"))
    seen: dict[float, str] = {}
    for cell in sample.unique(maintain_order=True).to_list():
        if (other := seen.setdefault(float(cell), cell)) != cell and len(cell) < 16:
            return [other, cell]
    return []


def parse(cells: pl.Series, mark: str, gaps: Gaps) -> Parsed:
    plain = cells if mark == "." else _first_comma_swapped(cells)
    cast = plain.cast(pl.Float64, strict=False)
    values = cast.to_numpy()
    odd = np.flatnonzero(~np.isfinite(values))
    if len(odd) == cells.null_count():
        return Parsed(values, odd[:0], {})
    values = np.array(values)
    words = cells.gather(odd).str.strip_chars().str.to_lowercase()
    values[odd] = np.nan
    odd = odd[~words.is_in(gaps.among_numbers).fill_null(True).to_numpy()]
    texts = cells.gather(odd).str.strip_chars()
    texts = texts if mark == "." else _marks_swapped(texts)
    numbers, units = texts.cast(pl.Float64, strict=False), {}
    if numbers.has_nulls():
        numbers, signs = _ornamented(texts)
        for sign in signs.drop_nulls().unique(maintain_order=True):
            units[sign] = int(odd[signs.index_of(sign)])
        bare = np.abs(values) > 0
        bare[odd] = ((numbers != 0) & signs.is_null()).fill_null(False).to_numpy()
        if bare.any():
            units[""] = int(bare.argmax())
    values[odd] = numbers.to_numpy()
    bad = odd[~np.isfinite(values[odd])]
    values[bad] = np.nan
    return Parsed(values, bad, units)


def _marks_swapped(cells: pl.Series) -> pl.Series:
    return cells.str.replace_many([",", "."], [".", ","])


def _first_comma_swapped(cells: pl.Series) -> pl.Series:
    """As `_marks_swapped` for the cells that are then plain numbers, and quicker."""
    swapped = cells.str.replace(",", ".", literal=True)
    without_comma = cells.filter(swapped == cells)
    return _marks_swapped(cells) if without_comma.str.contains(".", literal=True).any() else swapped


def _ornamented(texts: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The numbers in cells whose decimal mark is a point, and each one's unit."""
    cell, unit = pl.col("cell"), pl.col("unit")
    grouped = cell.str.contains(_GROUPED) | cell.str.contains(_SPACED)
    steps = (
        cell.str.replace_all(_BLANK, " ").str.replace_all("[−–]", "-"),
        cell.str.replace(rf" *(?:{_UNIT}|kr,) *", "").str.strip_chars(),
        cell.str.replace(r"^\( *(.*?) *\)$", "-${1}").str.replace(r"^(.*[0-9])-$", "-${1}"),
        cell.str.replace(r"^- +", "-").str.strip_prefix("+"),
        pl.when(grouped).then(cell.str.replace_all("[, '’]", "")).otherwise(cell),
        # Moving the point in the text gives the very float that `0.123` would.
        pl.when(unit == "%").then(cell + "e-2").otherwise(cell).cast(pl.Float64, strict=False),
    )
    frame = pl.LazyFrame({"cell": texts}).with_columns(unit=cell.str.extract(_UNIT, 0))
    for step in steps:
        frame = frame.with_columns(cell=step)
    parsed = frame.with_columns(unit=pl.when(cell.is_not_null()).then(unit)).collect()
    return parsed["cell"], parsed["unit"]


def _shown_mark(cell: str) -> str | None:
    """The decimal mark, if this cell can be read in one way only."""
    last = _LAST_MARK.search(cell)
    if last is None or _EITHER_MARK.fullmatch(cell) or not re.match(NUMBER_LIKE, cell):
        return None
    return last[1] if cell.count(last[1]) == 1 else None
