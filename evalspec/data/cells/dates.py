"""Dates in their usual spellings, as seconds since 1970."""

import re
from typing import NamedTuple

import numpy as np
import polars as pl

from evalspec.arrays import Floats, Integers
from evalspec.data.cells.gaps import Gaps
from evalspec.diagnostics import mistake
from evalspec.spec import ReadOptions

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_DAY_NAME = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_TIME = (
    r"(?:(?P<join>T|,? +)\d\d?(?P<colon>[:.])\d\d(?P<seconds>(?P=colon)\d\d(?P<part>\.\d+)?)?"
    r"(?P<half> ?[ap]m)?(?P<zone> ?(?:Z|[-+]\d\d(?::?\d\d)?))?(?P<utc> ?(?:UTC|GMT))?)?"
)
# Each shape of a date, with its format. `a` and `b` stand for the day and the month, in the order
# being tried.
_SHAPES = {
    r"\d{4}(?P<s>[-/.])\d\d?(?P=s)\d\d?": "%Y{s}%m{s}%d",
    r"\d\d?(?P<s>[-/])\d\d?(?P=s)" + _YEAR: "{a}{s}{b}{s}{year}",
    r"\d\d?(?P<s>\. ?)\d\d?(?P=s)\d{4}": "{a}{s}{b}{s}%Y",
    r"\d\d\.\d\d\.\d\d": "{a}.{b}.%y",
    rf"\d\d?(?P<s>[-/ ]|\. |){_MONTH}(?P<t>[-/ ]|[.,] |){_YEAR}": "%d{s}%B{t}{year}",
    rf"{_MONTH}(?P<s>[-/ ]|\. )\d\d?(?P<t>[-/ ]|, ?){_YEAR}": "%B{s}%d{t}{year}",
    rf"\d{{4}}(?P<s>[-/ ]){_MONTH}(?P=s)\d\d?": "%Y{s}%B{s}%d",
    rf"{_MONTH}(?P<s>[- ])\d{{4}}": "%B{s}%Y",
    r"(?:19|20)\d\d(?P<s>[-/])(?:0\d|1[012])": "%Y{s}%m",
    r"\d{8}T\d{6}(?P<s>Z?)": "%Y%m%dT%H%M%S{s}",
}
_ORDERS = {"day": ("%d", "%m"), "month": ("%m", "%d")}
_MOST_SHAPES = 16
_YEAR_1000 = -30_610_224_000


class Dates(NamedTuple):
    values: Floats
    bad: Integers  # the rows that are neither a date nor a gap
    formats: tuple[str, ...]


def date_format(cell: str, first: str = "day") -> str | None:
    """The format that a cell's shape suggests."""
    for shape, template in _SHAPES.items():
        pattern = rf"(?:{_DAY_NAME}(?P<named>,? ))?{shape}{_TIME}"
        if match := re.fullmatch(pattern, cell, re.IGNORECASE | re.ASCII):
            parts = match.groupdict("")
            a, b = _ORDERS[first]
            year = "%Y" if len(parts.get("year", "")) == 4 else "%y"
            named = parts["named"] and f"%A{parts['named']}"
            return (
                named + template.format_map(parts | {"a": a, "b": b, "year": year}) + _time(parts)
            )
    return None


def may_be_date(cell: str) -> bool:
    return bool(re.search(r"\d\d", cell)) and date_format(_tidy(cell)) is not None


def read_dates(cells: pl.Series, gaps: Gaps, options: ReadOptions) -> list[Dates]:
    """The best reading, or all of them where day, month and year could be swapped."""
    cells = cells.str.strip_chars()
    if (cells.str.len_chars() <= max(map(len, gaps.among_numbers))).any():
        cells = cells.set(cells.str.to_lowercase().is_in(gaps.among_numbers).fill_null(False), None)
    given = options.dates
    if given and "%m" in given and "%d" in given:
        first = "day" if given.index("%d") < given.index("%m") else "month"
        return [_read(cells, first, options)]
    readings = [_read(cells, "day", options)]
    if not given and any(re.search(r"%d\W+%m", form) for form in readings[0].formats):
        readings.append(_read(cells, "month", options))
        if readings[0].formats[0].startswith("%d-%m-%y"):
            year_first = readings[0].formats[0].replace("%d-%m-%y", "%y-%m-%d")
            readings.append(_read(cells, "day", ReadOptions(dates=year_first)))
    fewest = min(len(reading.bad) for reading in readings)
    best = [reading for reading in readings if len(reading.bad) == fewest]
    return [
        reading
        for reading in best
        if reading is best[0] or not np.array_equal(reading.values, best[0].values, equal_nan=True)
    ]


def _read(cells: pl.Series, first: str, options: ReadOptions) -> Dates:
    values = np.full(len(cells), np.nan)
    left = np.flatnonzero(cells.is_not_null().to_numpy())
    formats: list[str] = []
    form = options.dates
    while left.size and len(formats) < _MOST_SHAPES:
        rest = cells if len(left) == len(cells) else cells.gather(left)
        if form is None:
            glance = rest.gather_every(len(rest) // 20 + 1)
            if glance.str.contains(_UNTIDY).any():
                rest = rest.str.replace(_UNTIDY, "${1}${2}")
            forms = (date_format(_tidy(cell), first) for cell in glance)
            if (form := next((f for f in forms if f and f not in formats), None)) is None:
                break
        values[left] = _seconds(rest, form, options)
        left = left[np.isnan(values[left])]
        formats.append(form)
        form = None
    return Dates(values, left, tuple(formats))


# `1st` and `Sept`, for which there are no format codes.
_UNTIDY = r"(\d)(?:st|nd|rd|th)\b|\b(Sep)t\b"


def _tidy(cell: str) -> str:
    return re.sub(_UNTIDY, r"\1\2", cell, count=1)


def _seconds(cells: pl.Series, form: str, options: ReadOptions) -> Floats:
    try:
        # ISO dates are parsed faster than they are looked up.
        cache = not form.startswith("%Y-")
        moments = cells.str.to_datetime(form, time_unit="us", strict=False, cache=cache)
    except pl.exceptions.PolarsError:
        help = 'write it as in `dates "%d/%m/%Y"` or `dates "%Y-%m-%d %H:%M"`'
        raise mistake(f"`{form}` is not a format for dates", options.span, help) from None
    seconds = moments.to_physical().to_numpy() / 1e6
    # `%Y` also takes `04`, as the year 4.
    return np.where(seconds < _YEAR_1000, np.nan, seconds)


def _time(parts: dict[str, str]) -> str:
    if not parts["join"]:
        return ""
    colon, half, zone = parts["colon"], parts["half"], parts["zone"]
    return "".join(
        [
            f"{parts['join']}{'%I' if half else '%H'}{colon}%M",
            parts["seconds"] and f"{colon}%S",
            parts["part"] and "%.f",
            half and f"{half[:-2]}%p",
            zone and f"{' ' * zone.startswith(' ')}%#z",
            parts["utc"],
        ]
    )
