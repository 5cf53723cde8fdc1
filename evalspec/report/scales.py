"""The limits and ticks of an axis."""

from math import ceil, floor, log10
from typing import NamedTuple

import numpy as np
from matplotlib.ticker import MaxNLocator

from evalspec.arrays import Floats
from evalspec.phrases import exact
from evalspec.report import charts
from evalspec.report.charts import Axis, Chart, Mark, Numbers, floats
from evalspec.report.numbers import Rounding, superscript

_LARGEST = 1e280  # matplotlib's transforms overflow before floats do


class Scale(NamedTuple):
    low: float
    high: float
    ticks: list[float]
    labels: list[str]
    offset: str = ""  # to follow the axis's label, if the ticks leave out what they share


def spans(chart: Chart) -> tuple[Floats, Floats]:
    """The x and y values that the chart should have in view."""
    reaches = [_reach(mark) for mark in chart.marks]
    x, y = (
        np.concatenate([[], *(floats(part).ravel() for reach in reaches for part in reach[side])])
        for side in (0, 1)
    )
    return x, y


def scale(axis: Axis, values: Floats, most: int, padded: bool = True) -> Scale:
    """With about `most` ticks."""
    if axis.categories:
        shown = range(0, len(axis.categories), ceil(len(axis.categories) / most))
        labels = [axis.categories[i] for i in shown]
        return Scale(-0.5, len(axis.categories) - 0.5, list(shown), labels)
    values = values[(np.abs(values) < _LARGEST) & (values > 0 if axis.log else True)]
    low, high = _limits(axis, values, 0.04 * padded)
    if axis.log and len(ticks := _log_ticks(low, high, most)) > 1:
        return Scale(low, high, ticks, [_log_label(tick, axis.percent) for tick in ticks])
    locator = MaxNLocator(most, steps=[1, 2, 5, 10], integer=axis.whole)
    found = [float(tick) for tick in locator.tick_values(low, high)]
    step = (found[1] - found[0]) * (100 if axis.percent else 1)
    rounded = Rounding(-floor(log10(step) + 1e-6), axis.percent, "%" if axis.percent else "")
    slack = (high - low) * 1e-9
    ticks = [tick for tick in found if low - slack <= tick <= high + slack]
    shared = ticks[0] if ticks and high - low < 1e-5 * abs(low) else 0
    labels = [rounded(tick - shared) for tick in ticks]
    if max(-low, high) < 10_000:  # which keeps years as years
        labels = [label.replace(",", "") for label in labels]
    offset = f" {'−' if shared > 0 else '+'} {abs(shared):.15g}" if shared else ""
    return Scale(low, high, ticks, labels, offset)


def _reach(mark: Mark) -> tuple[list[Numbers], list[Numbers]]:
    match mark:
        case charts.Line() | charts.Points() | charts.Regions() | charts.Surface():
            return [mark.x], [mark.y]
        case charts.Bundle():
            return [mark.x], [floats(mark.lines)]
        case charts.Band():
            return [mark.x], [mark.low, mark.high] if mark.in_view is None else [mark.in_view]
        case charts.Histogram():
            return [mark.edges], [mark.heights, [0]]
        case charts.Intervals():
            along = [mark.value, mark.low, mark.high]
            return ([mark.at], along) if mark.upright else (along, [mark.at])
        case charts.Rule():
            return [[mark.x]], [[mark.y]]
    return [], []


def _limits(axis: Axis, values: Floats, padding: float) -> tuple[float, float]:
    given = [end for end in (axis.low, axis.high) if end is not None and (end > 0 or not axis.log)]
    inside = np.clip(values, axis.low, axis.high) if given else values
    known = np.concatenate([inside, given]) if len(inside) or given else np.ones(1)
    low, high = (float(np.log10(end) if axis.log else end) for end in (known.min(), known.max()))
    pad = (high - low) * padding
    if high - low <= max(abs(high) * 1e-12, 1 / _LARGEST):
        pad, given = 1 if axis.whole else max(abs(high), 0.1) * 0.1, []
    low -= 0 if axis.low in given else pad
    high += 0 if axis.high in given else pad
    return (10**low, 10**high) if axis.log else (low, high)


def _log_ticks(low: float, high: float, most: int) -> list[float]:
    powers = range(floor(log10(low)), ceil(log10(high)) + 1)
    for multiples in ((1, 2, 5), (1, 3), (1,)):
        ticks = [t for p in powers for m in multiples if low <= (t := float(f"{m}e{p}")) <= high]
        if len(ticks) <= most + 1:
            return ticks
    stride = ceil(len(ticks) / (most + 1))
    return [tick for tick in ticks if round(log10(tick)) % stride == 0]


def _log_label(tick: float, percent: bool) -> str:
    if percent:
        return f"{exact(tick * 100)}%"
    if 1e-3 <= tick < 1e5:
        return f"{tick:,g}"
    multiple, power = f"{tick:.0e}".split("e")
    return f"{multiple}×10{superscript(int(power))}".removeprefix("1×")
