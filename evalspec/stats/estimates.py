"""An estimate and a difference, each with its interval. Undefined numbers are None."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

Ends = tuple[float, float]


class Undefined(Exception):
    """There is no value, or no valid interval. The message says why, as a clause."""


class Interval(NamedTuple):
    """A method applied to some data: its ends at any α and, for a difference, the p-value."""

    method: str
    ends: Callable[[float], Ends]
    weak: str | None = None
    p: float | None = None


@dataclass(frozen=True)
class Estimate:
    value: float | None
    low: float | None
    high: float | None
    level: float
    method: str  # a name from `vocabulary`, or "jackknife" or "macro"
    rows: int
    # What the interval allows for: any of "cross-validation", "groups" and "time".
    allows_for: tuple[str, ...] = ()
    undefined: str | None = None  # why the value or the interval is missing, as a clause
    weak: str | None = None  # why the interval may cover too seldom, as a clause


@dataclass(frozen=True)
class Difference(Estimate):
    """The first minus the second. The interval and `p` always agree."""

    p: float | None = None
    paired: bool = True


@dataclass(frozen=True)
class Textbook:
    """The Wald interval with its working, for one rate or the difference of two."""

    counts: tuple[tuple[int, int], ...]  # errors and rows of each sample
    rates: tuple[float, ...]
    value: float
    se: float
    z: float
    low: float
    high: float
    level: float
    variances: tuple[float, ...]  # n·p·(1 − p) of each sample
    conditions_hold: bool  # each n is at least 30, and each n·p·(1 − p) at least 5
    exact: Estimate  # the default interval, to set beside it
