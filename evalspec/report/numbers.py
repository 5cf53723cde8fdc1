"""Numbers as a reader wants them: rounded to what their uncertainty supports."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import floor, isfinite, log10
from statistics import median_high, median_low

from evalspec.phrases import exact
from evalspec.stats.estimates import Difference, Estimate

UNDEFINED = "–"
PERCENT_METRICS = frozenset(
    {"error", "accuracy", "balanced-accuracy", "precision", "recall", "specificity"}
)

_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Rounding:
    """Call it on a number. Numbers that are read together share one."""

    decimals: int  # of the number as shown; below 0 it rounds to tens, hundreds and so on
    percent: bool = False
    unit: str = ""
    most: int = 12  # significant digits

    def __call__(self, value: float | None) -> str:
        if value is None or not isfinite(value):
            return UNDEFINED
        value = float(value) * (100 if self.percent else 1)
        decimals = min(self.decimals, self.most - 1 - _magnitude(value)) if value else self.decimals
        rounded = round(value, min(decimals, 300)) + 0.0  # adding 0 turns −0 into 0
        power = _magnitude(rounded)
        word, size = ("million", 6) if decimals > -8 else ("billion", 9)
        if rounded and -10 <= decimals <= -6 and power < size + 4:
            shown = f"{rounded / 10**size:,.{max(decimals + size, 0)}f} {word}"
        elif rounded and ((power >= 9 and decimals < 0) or (power < -3 and decimals > 7)):
            digits = max(decimals + power, 0)
            shown = f"{rounded / 10.0**power:.{digits}f}×10{superscript(power)}"
        else:
            shown = f"{rounded:,.{max(decimals, 0) if rounded or decimals < 7 else 0}f}"
        return shown.replace("-", "−") + self.unit

    def finer(self, more: int = 1) -> Rounding:
        return Rounding(self.decimals + more, self.percent, self.unit)

    def between(self, low: float | None, high: float | None) -> str:
        return UNDEFINED if low is None or high is None else f"{self(low)} to {self(high)}"


def superscript(power: int) -> str:
    return str(power).translate(_SUPERSCRIPT)


def number(value: float | None, digits: int = 3) -> str:
    """To `digits` significant digits, for a number with no stated uncertainty."""
    if not value or not isfinite(value):
        return Rounding(0)(value)
    power = _magnitude(float(f"{value:.{digits - 1}e}"))
    decimals = digits - 1 - power
    return Rounding(decimals if power >= 6 else max(decimals, 0))(value)


def percent(share: float) -> str:
    """A level or a goal, as written: 95% or 99.9%."""
    return f"{share * 100:.10g}%"


def p_value(p: float | None, alpha: float = 0.05) -> str:
    """`0.016` or `< 0.001`, with the digits that keep it on its side of `alpha`."""
    if p is None:
        return UNDEFINED
    if p < (least := min(0.001, float(f"{alpha:.6g}"))):
        return f"< {exact(least)}"
    digits = next((d for d in range(2, 6) if f"{p:.{d}g}" != f"{alpha:.6g}"), 2)
    return "1" if p >= 1 else "> 0.99" if p > 0.99 else number(p, digits)


def p_clause(p: float | None, alpha: float = 0.05) -> str:
    """`p = 0.016` or `p < 0.001`."""
    shown = p_value(p, alpha)
    return f"p {shown}" if shown[0] in "<>" else f"p = {shown}"


def rounding(estimate: Estimate, metric: str, bound: float = 0.0) -> Rounding:
    """Two digits of the interval's shorter arm, and more where that would round onto `bound`.

    A difference of percentages is in points, and so has no percent sign.
    """
    in_percent = metric in PERCENT_METRICS
    unit = "%" if in_percent and not isinstance(estimate, Difference) else ""
    value, low, high = estimate.value, estimate.low, estimate.high
    if value is None or low is None or high is None or not 0 < high - low < float("inf"):
        return Rounding(column([value], metric).decimals, in_percent, unit)
    arm = min((a for a in (value - low, high - value) if a > 0), default=high - low)
    arm = max(arm, min(high - low, abs(value)) / 1000)
    decimals = _decimals(arm, 2, in_percent)
    # An end far beyond the estimate gets one digit more than it, and not a wall of them.
    most = decimals - _decimals(max(abs(value), arm), 1, False) + (4 if in_percent else 2)
    tried = [Rounding(decimals + i, in_percent, unit, min(most + i, 12)) for i in range(4)]
    edges = (bound, 1.0) if unit else (bound,)
    apart = [(x, edge) for x in (value, low, high) for edge in edges if x != edge]
    return next((r for r in tried if all(r(x) != r(edge) for x, edge in apart)), tried[0])


def column(values: Iterable[float | None], metric: str = "", digits: int = 3) -> Rounding:
    """One rounding for a column of a table: `digits` digits of its middle value."""
    in_percent = metric in PERCENT_METRICS
    sizes = [abs(value) for value in values if value and isfinite(value)]
    decimals = _decimals(median_low(sizes), digits, in_percent) if sizes else 0
    decimals = decimals if decimals < -3 else max(decimals, 0)
    return Rounding(decimals, in_percent, "%" if in_percent else "", most=digits + 3)


def point(estimate: Estimate, metric: str) -> str:
    """`19.1`."""
    return rounding(estimate, metric)(estimate.value)


def interval(estimate: Estimate, metric: str) -> str:
    """`13.0 to 28.4`."""
    return rounding(estimate, metric).between(estimate.low, estimate.high)


def aligned(estimates: Sequence[Estimate], metric: str) -> list[tuple[str, str]]:
    """Each value and interval for a table, with one more digit where that lines them up."""
    own = [rounding(estimate, metric) for estimate in estimates]
    usual = median_high([r.decimals for r in own]) if own else 0
    common = [r.finer() if r.decimals == usual - 1 else r for r in own]
    return [(r(e.value), r.between(e.low, e.high)) for r, e in zip(common, estimates)]


def bracketed(estimate: Estimate, metric: str) -> str:
    """`19.1 (13.0 to 28.4)`, for a table that names the level once."""
    if estimate.value is None or estimate.low is None:
        return point(estimate, metric)
    return f"{point(estimate, metric)} ({interval(estimate, metric)})"


def stated(estimate: Estimate, metric: str, bound: float = 0.0) -> str:
    """`19.1 (95% interval 13.0 to 28.4)`, for a sentence."""
    if estimate.value is None:
        return "undefined"
    in_points = isinstance(estimate, Difference) and metric in PERCENT_METRICS
    rounded = rounding(estimate, metric, bound)
    value = rounded(estimate.value) + (" percentage points" if in_points else "")
    if estimate.low is None:
        return f"{value} (no interval)"
    ends = rounded.between(estimate.low, estimate.high)
    return f"{value} ({percent(estimate.level)} interval {ends})"


def _magnitude(value: float) -> int:
    return floor(log10(abs(value))) if value else 0


def _decimals(size: float, digits: int, in_percent: bool) -> int:
    decimals = digits - 1 - _magnitude(size * (100 if in_percent else 1))
    return max(decimals, 0) if in_percent else decimals
