"""Axes for metrics, and the chart of estimates with their intervals."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from evalspec.report.charts import Axis, Chart, Intervals, Mark, ceiling
from evalspec.report.numbers import PERCENT_METRICS
from evalspec.stats.estimates import Estimate
from evalspec.vocabulary import METRICS

MOST_INTERVALS = 40


def direction(metric: str) -> str:
    return f"{'higher' if METRICS[metric].higher_is_better else 'lower'} is better"


def metric_axis(metric: str) -> Axis:
    return Axis(METRICS[metric].label, percent=metric in PERCENT_METRICS)


def focused(
    axis: Axis, metric: str, scores: Sequence[float | None], kept: Sequence[float | None] = ()
) -> Axis:
    """The axis cut short, if ruinous `scores` would flatten the rest; see `charts.ceiling`."""
    known = METRICS.get(metric)
    if known and known.is_share:
        return axis
    if known is None or not known.higher_is_better:
        return replace(axis, high=ceiling(scores, kept))
    top = ceiling(*([None if v is None else 1 - v for v in values] for values in (scores, kept)))
    return replace(axis, low=None if top is None else 1 - top)


def interval_chart(
    name: str,
    alt: str,
    axis: Axis,
    rows: Sequence[tuple[str, Estimate]],
    muted: Collection[int] = (),
    behind: Sequence[Mark] = (),
) -> Chart:
    """One labelled row for each estimate. The `muted` rows are grey squares."""
    rows = rows[:MOST_INTERVALS]
    marks = list(behind)
    for quiet, colour, marker in ((False, "blue", "o"), (True, "grey", "s")):
        at = [i for i in range(len(rows)) if (i in muted) == quiet]
        ends = [(rows[i][1].value, rows[i][1].low, rows[i][1].high) for i in at]
        if at:
            value, low, high = zip(*ends)
            marks.append(Intervals(at, value, low, high, marker, colour=colour))
    return Chart(name, alt, axis, Axis(categories=[label for label, _ in rows]), marks)
