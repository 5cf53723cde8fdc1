"""Many fits of one candidate around their mean, as darts around the spot that they aim for."""

import numpy as np

from evalspec.arrays import Floats
from evalspec.report.charts import TRUTH, Axis, Bundle, Chart, Line, Mark, Points
from evalspec.report.document import Figure, Table
from evalspec.report.numbers import column
from evalspec.report.sections import panels
from evalspec.report.text import code
from evalspec.results.evaluation import Results
from evalspec.results.sections import BiasVariance, Darts


def figure(results: Results, found: BiasVariance) -> Figure:
    exhibits = [darts.exhibit for darts in found.darts]
    at_rows = [darts for darts in found.darts if darts.canvas is None]
    charts = []
    for darts in found.darts:
        exhibit, canvas = darts.exhibit, darts.canvas
        if canvas:
            x, y = Axis(canvas.features[0]), panels.outcome_axis(results, canvas.target)
            marks = [
                *([panels.training_rows(canvas)] if canvas.truth is None else []),
                Bundle(canvas.axes[0], darts.fits),
                Line(canvas.axes[0], darts.mean, colour="ink"),
                *panels.true_line(canvas),
            ]
        else:
            x, y = Axis("sample row", whole=True), panels.outcome_axis(results, _in_view(at_rows))
            marks = _at_rows(darts)
        alt = f"Many fits of {panels.exhibit_text(results, exhibit)} around their mean."
        name = panels.exhibit_chart_name("darts", exhibit)
        title = panels.exhibit_title(results, exhibit, exhibits)
        charts.append(Chart(name, alt, x, y, marks, title, panels.exhibit_size(exhibits)))
    return Figure(
        charts,
        [_takeaway(results, found), *_key(results, found), panels.not_exhibited(results, exhibits)],
        _table(results, found),
    )


def _in_view(thrown: list[Darts]) -> Floats:
    """The aims, and most of what the steadiest candidate's fits say."""
    landed = [darts.fits[np.isfinite(darts.fits)] for darts in thrown]
    spans = [np.quantile(own, [0.02, 0.98]) for own in landed if len(own)]
    aims = [darts.aim for darts in thrown if darts.aim is not None]
    return np.concatenate([*aims, *sorted(spans, key=np.ptp)[:1]] or [np.zeros(1)])


def _at_rows(darts: Darts) -> list[Mark]:
    at = np.arange(1.0, len(darts.mean) + 1)
    spread = at + np.linspace(-0.22, 0.22, len(darts.fits))[:, None]
    landed = np.isfinite(darts.fits)
    aim = [] if darts.aim is None else [Line(at, darts.aim, "dashed", colour=TRUTH)]
    fits = Points(spread[landed], darts.fits[landed])
    return [fits, *aim, Points(at, darts.mean, "D", colour="ink")]


def _takeaway(results: Results, found: BiasVariance) -> str:
    variances = {
        panels.exhibit_text(results, darts.exhibit): variance
        for darts in found.darts
        if np.isfinite(variance := found.parts[darts.exhibit.model][darts.exhibit.candidate][1])
    }
    # Net variance can be negative, and so does not rank the scatter of classes.
    if len(variances) < 2 or results.plan.classes:
        return "The scatter of the fits is variance, and the miss of their mean is bias."
    least, most = (
        min(variances, key=variances.__getitem__),
        max(variances, key=variances.__getitem__),
    )
    return (
        f"The fits of {code(most)} scatter most and those of {code(least)} least: "
        "scatter is variance, and the miss of their mean is bias."
    )


def _key(results: Results, found: BiasVariance) -> list[str]:
    along = [darts for darts in found.darts if darts.canvas]
    at_rows = [darts for darts in found.darts if not darts.canvas]
    key = []
    if along:
        truth = (
            ", and the dashed line is the truth" if any(d.aim is not None for d in along) else ""
        )
        key.append(f"Each faint line is one fit, the dark line is the mean of all{truth}.")
    if at_rows:
        aim = "the truth" if found.noise_known else "the rows' targets"
        key += [
            f"At each of {len(at_rows[0].mean)} rows, a dot is one fit that has not seen the row, "
            "and the diamond is the mean of all.",
            "The chance is that of the row's own class."
            if len(results.plan.classes) > 2
            else f"The dashed line joins {aim}.",
        ]
    return key


def _table(results: Results, found: BiasVariance) -> Table:
    """Of the candidates that share the first one's points."""
    first = found.darts[0]
    means = {
        code(panels.exhibit_text(results, darts.exhibit)): darts.mean
        for darts in found.darts
        if (darts.canvas and darts.canvas.features) == (first.canvas and first.canvas.features)
    }
    if first.canvas:
        return Table("The mean of the fits", *panels.sampled(first.canvas, means))
    if first.aim is not None:
        means["Truth" if found.noise_known else "Target"] = first.aim
    rounded = column(value for own in means.values() for value in own)
    rows = [[str(row), *map(rounded, own)] for row, own in enumerate(zip(*means.values()), 1)]
    return Table("The mean of the fits", ["Row", *means], rows)
