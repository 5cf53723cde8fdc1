"""Each kind of mark, drawn with as few matplotlib artists as will show it."""

from functools import singledispatch
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator

from evalspec.arrays import Floats
from evalspec.phrases import exact
from evalspec.report import charts
from evalspec.report.charts import COLOURS, floats

_MOST_MARKERS = 32
_MOST_VERTICES = 600
_SHADES = 12
_DEEPEST = 0.55  # ink stays legible on this shade, on light and dark paper


@singledispatch
def draw(mark: charts.Mark, axes: Axes) -> Artist | None:
    """Add the mark to axes whose limits are set, and give what stands for it in a legend."""
    raise TypeError(mark)


@draw.register
def _line(mark: charts.Line, axes: Axes) -> Artist:
    x, y = _thinned(floats(mark.x), floats(mark.y))
    low, high = sorted(axes.get_ylim())
    for beyond, edge, arrow in ((y > high, high, "^"), (y < low, low, "v")):
        if mark.marker and beyond.any():
            at = x[beyond][:: 1 + beyond.sum() // _MOST_MARKERS]
            _add(axes, mark, at, np.full(len(at), edge), marker=arrow, ls="", clip_on=False)
    marker = mark.marker if len(x) <= _MOST_MARKERS else ""
    return _add(axes, mark, x, _near(axes, y), ls=mark.dash, marker=marker, ms=4.5)


@draw.register
def _bundle(mark: charts.Bundle, axes: Axes) -> Artist:
    lines = floats(mark.lines)
    opacity = float(np.clip(1.2 / np.sqrt(max(len(lines), 1)), 0.12, 0.45))
    for line in lines:
        x, y = _thinned(floats(mark.x), line)
        _add(axes, mark, x, _near(axes, y), lw=0.8, alpha=opacity)
    return Line2D([], [], color=COLOURS[mark.colour], lw=0.8, alpha=0.6)


@draw.register
def _points(mark: charts.Points, axes: Axes) -> Artist:
    x, y = floats(mark.x), floats(mark.y)
    if mark.ring:
        return _add(axes, mark, x, y, ls="", marker=mark.marker, ms=12, mfc="none", mew=1.4)
    size, opacity = (6, 0.9) if len(x) <= 30 else (4.5, 0.6) if len(x) <= 200 else (3.4, 0.45)
    _add(axes, mark, x, y, ls="", marker=mark.marker, ms=size, alpha=opacity)
    return Line2D([], [], color=COLOURS[mark.colour], ls="", marker=mark.marker, ms=5, alpha=0.8)


@draw.register
def _band(mark: charts.Band, axes: Axes) -> Artist:
    edges = np.array(
        [floats(mark.x), _near(axes, floats(mark.low)), _near(axes, floats(mark.high))]
    )
    edges = edges[:, :: 1 + len(mark.x) // _MOST_VERTICES]
    stretches = np.ma.clump_unmasked(np.ma.masked_invalid(edges.sum(axis=0)))
    outlines = [np.c_[edges[[0, 1], run], edges[[0, 2], run][:, ::-1]].T for run in stretches]
    return _area(axes, mark, outlines, mark.opacity)


@draw.register
def _histogram(mark: charts.Histogram, axes: Axes) -> Artist:
    heights = np.nan_to_num(floats(mark.heights))
    outline = np.column_stack([floats(mark.edges).repeat(2), np.r_[0, heights.repeat(2), 0]])
    return _area(axes, mark, [outline], 0.35)


@draw.register
def _intervals(mark: charts.Intervals, axes: Axes) -> Artist:
    at, value = floats(mark.at), floats(mark.value)
    ends = np.column_stack([floats(mark.low), floats(mark.high), np.full(len(at), np.nan)]).ravel()
    order = slice(None, None, -1 if mark.upright else 1)
    low, high = sorted(axes.get_ylim() if mark.upright else axes.get_xlim())
    _add(axes, mark, *(np.clip(ends, low, high), at.repeat(3))[order], solid_capstyle="butt")
    for beyond, edge, arrows in ((ends > high, high, ">^"), (ends < low, low, "<v")):
        if beyond.any():
            tips = (np.full(beyond.sum(), edge), at.repeat(3)[beyond])[order]
            _add(axes, mark, *tips, ls="", marker=arrows[mark.upright], clip_on=False)
    return _add(axes, mark, *(value, at)[order], ls="", marker=mark.marker, ms=7)


@draw.register
def _rule(mark: charts.Rule, axes: Axes) -> Artist:
    x = floats(axes.get_xlim() if mark.x is None else (mark.x, mark.x))
    y = floats(axes.get_ylim() if mark.y is None else (mark.y, mark.y))
    return _add(axes, mark, x, y, ls=mark.dash, lw=1.2, zorder=1.8)


@draw.register
def _cells(mark: charts.Cells, axes: Axes) -> None:
    shades = np.ceil(np.nan_to_num(mark.shares) * _SHADES)
    corners = 0.48 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    for shade in np.unique(shades[shades > 0]):
        squares = np.argwhere(shades == shade)[:, None, ::-1] + corners
        fill = to_rgba(COLOURS[mark.colour], _DEEPEST * shade / _SHADES)
        axes.add_artist(PathPatch(Path.make_compound_path_from_polys(squares), fc=fill, lw=0))
    for row, texts in enumerate(mark.texts):
        for position, text in enumerate(texts):
            axes.text(position, row, text, ha="center", va="center")


@draw.register
def _regions(mark: charts.Regions, axes: Axes) -> None:
    for position in np.unique(mark.classes):
        inside = (mark.classes == position).astype(float)
        fill = to_rgba(COLOURS[charts.series(int(position))[0]], 0.2)
        axes.contourf(floats(mark.x), floats(mark.y), inside, [0.5, 1.5], colors=[fill], zorder=0)


@draw.register
def _surface(mark: charts.Surface, axes: Axes) -> None:
    z = floats(mark.z)
    if np.isnan(z).all():
        return
    low, high = mark.limits or (np.nanmin(z), np.nanmax(z))
    levels = np.asarray(MaxNLocator(7, steps=[1, 2, 2.5, 5, 10]).tick_values(low, high))
    grid = floats(mark.x), floats(mark.y), np.clip(z, levels[0], levels[-1])
    fills = [to_rgba(COLOURS[mark.colour], a) for a in np.linspace(0.03, _DEEPEST, len(levels) - 1)]
    axes.contourf(*grid, levels, colors=fills, zorder=0)
    crossed = levels[(levels > np.nanmin(grid[2])) & (levels < np.nanmax(grid[2]))]
    if len(crossed):
        lines = axes.contour(*grid, crossed, colors=COLOURS[mark.colour], linewidths=0.6)
        axes.clabel(lines, fmt=exact, colors=COLOURS["ink"], fontsize=10)


def _add(axes: Axes, mark: charts.Mark, x: Floats, y: Floats, **style: Any) -> Artist:
    return axes.add_line(Line2D(x, y, color=COLOURS[mark.colour], label=mark.label, **style))


def _area(axes: Axes, mark: charts.Mark, outlines: list[Floats], opacity: float) -> Artist:
    path = Path.make_compound_path(*map(Path, outlines))
    return axes.add_artist(PathPatch(path, fc=to_rgba(COLOURS[mark.colour], opacity), lw=0))


def _near(axes: Axes, y: Floats) -> Floats:
    """Renderers mishandle coordinates that lie astronomically far off the chart."""
    low, high = sorted(axes.get_ylim())
    if axes.get_yscale() == "log":
        return np.clip(y, low * 1e-6, high * 1e6)
    return np.clip(y, low - 100 * (high - low), high + 100 * (high - low))


def _thinned(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The ends, and the lowest and highest point of each stretch. The start is kept finest."""
    if len(x) <= _MOST_VERTICES:
        return x, y
    starts = np.unique((np.linspace(0, 1, _MOST_VERTICES // 2) ** 3 * (len(x) - 1)).astype(int))
    kept = {0, len(x) - 1}
    for start, stretch in zip(starts, np.split(y, starts[1:])):
        known = not np.isnan(stretch).all()
        kept |= {start + np.nanargmin(stretch), start + np.nanargmax(stretch)} if known else {start}
    return x[sorted(kept)], y[sorted(kept)]
