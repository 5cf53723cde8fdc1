"""A chart as a matplotlib figure.

Margins come from the lengths of the labels, since a layout engine costs more than the drawing.
Sizes are in points. A figure is narrow enough for its text to stay legible on a phone.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from itertools import pairwise
from math import ceil
from typing import Any

import matplotlib
from matplotlib.axis import Axis as DrawnAxis
from matplotlib.figure import Figure
from matplotlib.ticker import FixedFormatter, FixedLocator, NullLocator

from evalspec.arrays import Floats
from evalspec.diagnostics import width
from evalspec.report import charts, marks
from evalspec.report.charts import COLOURS, Chart
from evalspec.report.scales import Scale, scale, spans
from evalspec.report.text import plain, shorten

FONT = 12
WIDTHS = {"full": 400, "half": 300, "third": 200}
_HEIGHTS = {"full": 190, "half": 170, "third": 150}
_LETTER = 0.58 * FONT
_LINE = 17
_KEY = 3.6 * FONT  # a legend's sample and the gaps around it
_MOST_KEYS = 12
_FIELDS = (charts.Cells, charts.Regions, charts.Surface)

_STYLE: dict[Any, Any] = {
    "font.size": FONT,
    "font.family": "DejaVu Sans",
    "text.parse_math": False,
    "text.color": COLOURS["ink"],
    "svg.fonttype": "none",
    "svg.hashsalt": "evalspec",
    "figure.facecolor": COLOURS["paper"],
    "axes.facecolor": "none",
    "axes.edgecolor": COLOURS["grey"],
    "axes.labelcolor": COLOURS["ink"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titley": 1.0,  # a fixed place spares measuring everything below it
    "grid.color": COLOURS["rule"],
    "xtick.color": COLOURS["grey"],
    "ytick.color": COLOURS["grey"],
    "ytick.left": False,
    "ytick.major.pad": 2,
    "lines.linewidth": 1.7,
    "lines.markeredgewidth": 0,
    "legend.frameon": False,
    "legend.borderpad": 0,
    "legend.borderaxespad": 0,
    "legend.columnspacing": 1.1,
    "legend.handlelength": 1.9,
    "legend.handletextpad": 0.45,
    "legend.labelspacing": 0.35,
}


class _ShownFigure(Figure):
    """A notebook shows it even where pyplot has never been imported."""

    def _repr_png_(self) -> bytes:
        image = BytesIO()
        with house_style():
            self.savefig(image, format="png", dpi=110)
        return image.getvalue()


@contextmanager
def house_style() -> Iterator[None]:
    """Matplotlib's defaults and our style, whatever the user's own settings are."""
    defaults = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"}
    with matplotlib.rc_context(defaults | _STYLE), warnings.catch_warnings():
        # SVG text is set by the reader's browser, which has the fonts that matplotlib lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def draw(chart: Chart) -> Figure:
    """Call it within `house_style`."""
    total = WIDTHS[chart.size]
    field = any(isinstance(mark, _FIELDS) for mark in chart.marks)
    x_values, y_values = spans(chart)
    y = scale(
        chart.y, y_values, (30 if field else 60) if chart.y.categories else 6, padded=not field
    )
    y = y._replace(labels=[_fitted(label, (0.26 if field else 0.42) * total) for label in y.labels])
    left = _longest(y.labels) + 10 + (_LINE + 3) * bool(chart.y.label)
    across = total - left - 16
    x, turned = _x_scale(chart, x_values, across, padded=not field)
    up = across if chart.square else _HEIGHTS[chart.size]
    if chart.y.categories:
        rows = len(y.ticks)
        up = (
            max(min(across, 56 * rows), 13 * rows)
            if field
            else rows * (30 if rows < 7 else 22 if rows < 16 else 16)
        )
    below = (_longest(x.labels) if turned else FONT) + 12
    bottom = below + (_LINE + 3) * bool(chart.x.label)
    keys = [_fitted(mark.label, total - _KEY) for mark in chart.marks if mark.label][:_MOST_KEYS]
    columns = _legend_columns(keys, total - 8)
    heading = _LINE + 3 if chart.title else 0
    height = bottom + up + 13 + heading + _LINE * ceil(len(keys) / columns)

    figure = _ShownFigure(figsize=(total / 72, height / 72))
    axes = figure.add_axes((left / total, bottom / height, across / total, up / height))
    axes.set(
        **{name: "log" for name, axis in (("xscale", chart.x), ("yscale", chart.y)) if axis.log}
    )
    axes.set_xlim(x.low, x.high)
    axes.set_ylim((y.high, y.low) if chart.y.categories else (y.low, y.high))
    axes.spines["left"].set_visible(False)
    axes.grid(not field, axis="y")
    axes.tick_params("y", labelcolor=COLOURS["ink" if chart.y.categories else "grey"])
    _mark_off(axes.xaxis, x, _fitted(chart.x.label + x.offset, across + 32), 0.5, -(below + 1) / up)
    _mark_off(
        axes.yaxis, y, _fitted(chart.y.label + y.offset, up + 40), (_LINE - left) / across, 0.5
    )
    if turned:
        for label in axes.get_xticklabels():
            label.set(rotation=90, rotation_mode="anchor", ha="right", va="center")

    drawn = [(mark.label, marks.draw(mark, axes)) for mark in chart.marks]
    handles = [handle for label, handle in drawn if label]
    legend = [(handle, key) for handle, key in zip(handles, keys) if handle is not None]
    title = _fitted(chart.title, total / 1.1)
    start = max(min(left, total - _legend_width(keys, columns), total - 1.1 * _longest([title])), 3)
    if legend:
        place = (start / total, 1 - (heading + 5) / height)
        figure.legend(*zip(*legend), loc="upper left", bbox_to_anchor=place, ncols=columns)
    if title:
        figure.text(start / total, 1 - (FONT + 5) / height, title, weight="bold")
    return figure


def _x_scale(chart: Chart, values: Floats, across: float, padded: bool) -> tuple[Scale, bool]:
    """The ticks that fit, and whether their labels must be turned on end."""
    if chart.x.categories:
        x = scale(chart.x, values, int(across // 12))
        each = across / len(x.ticks) - 4
        turned = _longest(x.labels) > each and each < 9 * _LETTER
        labels = [_fitted(label, 14 * _LETTER if turned else each) for label in x.labels]
        return x._replace(labels=labels), turned
    for most in (8, 6, 5, 4, 3, 2):
        x = scale(chart.x, values, most, padded)
        if len(x.ticks) * (_longest(x.labels) + 10) <= across:
            break
    # A long label at the very end would run off the figure.
    if not chart.x.log and x.ticks:
        room = across * (x.high - x.ticks[-1]) / (x.high - x.low) + 18
        if _longest(x.labels[-1:]) / 2 > room:
            x = x._replace(labels=[*x.labels[:-1], ""])
    return x, False


def _mark_off(axis: DrawnAxis, ticks: Scale, label: str, x: float, y: float) -> None:
    axis.set_major_locator(FixedLocator(ticks.ticks))
    axis.set_major_formatter(FixedFormatter(ticks.labels))
    axis.set_minor_locator(NullLocator())
    axis.get_major_ticks()  # made now, in the house style, and not when first shown
    axis.set_label_text(label)
    axis.set_label_coords(x, y)


def _fitted(text: str, room: float) -> str:
    return shorten(plain(text), int(room / _LETTER))


def _longest(labels: list[str]) -> float:
    return max(map(width, labels), default=0) * _LETTER


def _legend_columns(keys: list[str], room: float) -> int:
    """As few rows as fit, filled evenly."""
    even = (ceil(len(keys) / rows) for rows in range(1, len(keys)))
    return next((columns for columns in even if _legend_width(keys, columns) <= room), 1)


def _legend_width(keys: list[str], columns: int) -> float:
    """Matplotlib fills column by column, and the first columns take the odd keys."""
    short, odd = divmod(len(keys), columns)
    starts = [i * short + min(i, odd) for i in range(columns + 1)]
    return sum(_longest(keys[a:b]) + _KEY for a, b in pairwise(starts)) - 1.1 * FONT
