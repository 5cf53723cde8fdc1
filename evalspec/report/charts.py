"""What a chart shows, as plain values. `drawing` gives them all one look.

NaN and None are gaps. Text is literal, and is shortened to fit. A mark with a label goes in the
legend, where its dash or marker, and not its colour alone, should tell it from the others.
"""

import re
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from hashlib import sha256
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from evalspec.arrays import Floats, Integers

Numbers = Sequence[float | None] | NDArray[Any]
Dash = Literal["solid", "dashed", "dotted", "dashdot"]
Size = Literal["full", "half", "third"]  # of the page's width

COLOURS = {
    "paper": "#ffffff",
    "ink": "#22262b",
    "grey": "#69717b",
    "rule": "#e2e5e9",
    "blue": "#1f62a8",
    "orange": "#c45c0a",
    "green": "#13805f",
    "purple": "#8a4fa8",
    "red": "#b8323f",
    "gold": "#94780a",
}
DARK_COLOURS = {
    "paper": "#16191d",
    "ink": "#e3e6ea",
    "grey": "#9ba4af",
    "rule": "#32373e",
    "blue": "#6aaaf0",
    "orange": "#f0a05a",
    "green": "#52c79f",
    "purple": "#c79ae0",
    "red": "#f2858f",
    "gold": "#d6bd4f",
}
HELD_OUT, TRAINING, TRUTH = "blue", "orange", "green"
_SERIES = ("blue", "orange", "green", "purple", "red", "gold", "grey")
_DASHES: tuple[Dash, ...] = ("solid", "dashed", "dashdot", "dotted")
_MARKERS = "os^Dv"


@dataclass(frozen=True, eq=False)
class Mark:
    _: KW_ONLY
    label: str = ""
    colour: str = "blue"  # a key of `COLOURS`


@dataclass(frozen=True, eq=False)
class Line(Mark):
    """A long one is thinned. With a marker, a value beyond the y limits is an arrowhead."""

    x: Numbers
    y: Numbers
    dash: Dash = "solid"
    marker: str = ""  # matplotlib's; left off when there are too many points to tell apart


@dataclass(frozen=True, eq=False)
class Bundle(Mark):
    """Many faint lines."""

    x: Numbers
    lines: Sequence[Numbers] | Floats  # lines × points


@dataclass(frozen=True, eq=False)
class Points(Mark):
    """The more there are, the smaller and fainter each is."""

    x: Numbers
    y: Numbers
    marker: str = "o"
    ring: bool = False  # large and hollow, to single a point out


@dataclass(frozen=True, eq=False)
class Band(Mark):
    x: Numbers
    low: Numbers
    high: Numbers
    opacity: float = 0.16
    in_view: Numbers | None = None  # the heights that the axis must show, if not the whole band


@dataclass(frozen=True, eq=False)
class Histogram(Mark):
    edges: Numbers  # one more than the heights
    heights: Numbers


@dataclass(frozen=True, eq=False)
class Intervals(Mark):
    """Dots with whiskers along x, at the heights `at`; if `upright`, along y."""

    at: Numbers
    value: Numbers
    low: Numbers
    high: Numbers
    marker: str = "o"
    upright: bool = False


@dataclass(frozen=True, eq=False)
class Rule(Mark):
    """A reference line across the chart. Give `x` or `y`."""

    x: float | None = None
    y: float | None = None
    dash: Dash = "dotted"
    _: KW_ONLY
    colour: str = "grey"


@dataclass(frozen=True, eq=False)
class Cells(Mark):
    """A matrix on two axes of categories, shaded by `shares` from 0 to 1."""

    shares: Floats
    texts: Sequence[Sequence[str]] = ()


@dataclass(frozen=True, eq=False)
class Regions(Mark):
    """Each class's area, in the colour that `series` gives its position."""

    x: Numbers
    y: Numbers
    classes: Integers  # len(y) × len(x)


@dataclass(frozen=True, eq=False)
class Surface(Mark):
    """Labelled contours, shaded more as `z` rises."""

    x: Numbers
    y: Numbers
    z: Floats  # len(y) × len(x)
    limits: tuple[float, float] | None = None  # of z, to shade several charts alike


@dataclass(frozen=True)
class Axis:
    label: str = ""
    low: float | None = None  # None fits the marks
    high: float | None = None
    log: bool = False
    percent: bool = False  # 0.25 reads 25%
    whole: bool = False  # ticks only at whole numbers
    categories: Sequence[str] = ()  # at 0, 1, 2…; on the y axis, from the top down


@dataclass(frozen=True, eq=False)
class Chart:
    name: str  # of its file, unique in the report; see `chart_name`
    alt: str  # what a reader who cannot see it should know
    x: Axis
    y: Axis
    marks: Sequence[Mark]
    title: str = ""
    size: Size = "full"
    square: bool = False


def chart_name(kind: str, subject: str) -> str:
    """A file name that is safe everywhere, and differs for each subject whatever its case."""
    if re.fullmatch("[a-z0-9_]{1,40}", subject):
        return f"{kind}-{subject}"
    words = re.findall("[a-z0-9]+", subject[:40].lower())
    return "-".join([kind, *words, sha256(subject.encode(errors="replace")).hexdigest()[:6]])


def series(position: int) -> tuple[str, Dash, str]:
    """The colour, dash and marker of one of several lines or sets of points."""
    return _SERIES[position % 7], _DASHES[position % 4], _MARKERS[position % 5]


def floats(values: Numbers | Sequence[Numbers]) -> Floats:
    array = np.array(values, dtype=float)
    return np.where(np.isfinite(array), array, np.nan)


def ceiling(losses: Numbers, *kept: Numbers) -> float | None:
    """A top for an axis on which a few ruinous `losses` would flatten the rest; else None.

    The first loss, the simplest candidate's, stays in view, as does all of `kept`.
    """
    values = floats(losses)
    values = np.concatenate([values[np.isfinite(values)], [np.nan]])
    if len(values) < 3:
        return None
    best = np.nanmin(values)
    usual = min(np.nanmedian(values), best + 3 * abs(best))
    needed = np.nanmax(np.concatenate([values[:1], [usual], *map(floats, kept)]))
    top = float(needed + max(needed - best, 0.25 * abs(best)))
    return top if top > best and np.nanmax(values) > 2 * top - best else None
