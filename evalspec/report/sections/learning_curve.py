"""Training and held-out error against the number of training rows."""

from __future__ import annotations

from evalspec.phrases import count
from evalspec.report.charts import (
    HELD_OUT,
    TRAINING,
    Axis,
    Band,
    Chart,
    Line,
    Mark,
    Rule,
    chart_name,
)
from evalspec.report.document import Figure, Paragraph, Section, Table
from evalspec.report.estimate_charts import focused, metric_axis
from evalspec.report.numbers import column
from evalspec.report.sections import panels
from evalspec.report.text import code, strong
from evalspec.report.wording import fitted, metric_label
from evalspec.results.evaluation import Results
from evalspec.results.sections import Curve, LearningCurves

_ANSWERS = {
    "improving": "More rows would probably help",
    "levelled": "More rows would help little",
    "unclear": "It is not clear whether more rows would help",
}


def section(results: Results) -> Section:
    found: LearningCurves = results.sections["learning-curve"]
    names = list(found.curves)
    if results.plan.protocol.order:
        how = "ever longer stretches of the recent past, and scored on the training rows after it"
    elif found.folds == 1:
        how = "a growing share of the training rows, and scored on the validation rows"
    else:
        how = f"a growing share of the training rows of {found.folds} folds, and scored on the fold"
    opening = Paragraph(
        f"The selected candidate was refitted to {how}.",
        "With more rows, its training and held-out scores close in on a limit between them.",
        "Its setting was kept throughout, though more rows often favour a more flexible one.",
    )
    charts = [_chart(results, name, found.curves[name], len(names)) for name in panels.drawn(names)]
    first = found.curves[names[0]]
    caption = [
        f"{_ANSWERS[first.outlook]} {fitted(results.models[names[0]])}."
        if first.outlook != "levelled"
        else f"The curves of {fitted(results.models[names[0]])} have met.",
        "The band is one standard error either side.",
        "Arrowheads mark scores beyond the edge of the chart."
        * any((chart.y.low, chart.y.high) != (None, None) for chart in charts),
        panels.left_out(names),
    ]
    outlooks = [_outlook(results, name, found.curves[name]) for name in panels.drawn(names)]
    figure = Figure(charts, caption, _table(results, found))
    return Section("Would more rows help?", [opening, figure, *outlooks])


def _chart(results: Results, name: str, curve: Curve, charts: int) -> Chart:
    metric = results.plan.metric
    marks: list[Mark] = [
        Band(curve.rows, curve.score - curve.se, curve.score + curve.se, colour=HELD_OUT),
        Line(curve.rows, curve.score, marker="o", label="held out", colour=HELD_OUT),
        Line(curve.rows, curve.train, "dashed", "s", label="training", colour=TRAINING),
    ]
    if results.noise is not None:
        marks.append(Rule(y=results.noise, label="noise floor"))
    # From the most rows down, since it is the fits to the fewest that are ruinous.
    y = focused(metric_axis(metric), metric, curve.score[::-1].tolist(), curve.train.tolist())
    alt = f"The training and held-out {metric_label(metric)} of {name} against the number of rows."
    x, title = Axis("training rows", low=0, whole=True), name * (charts > 1)
    return Chart(chart_name("learning", name), alt, x, y, marks, title, panels.size_of(charts))


def _outlook(results: Results, name: str, curve: Curve) -> Paragraph:
    metric = results.plan.metric
    rounded, answer = column([curve.score[-1]], metric), strong(_ANSWERS[curve.outlook])
    reasons = {
        "improving": "That gain is more than chance, and a gap remains to be closed.",
        "levelled": "With so little gap left, try a more flexible model or better features.",
        "unclear": "A gap remains, but these rows show no gain beyond chance.",
    }
    return Paragraph(
        f"For {code(name)}, going from {curve.rows[curve.halfway]:,} to "
        f"{count(curve.rows[-1], 'row')} takes the held-out {metric_label(metric)} from "
        f"{rounded(curve.score[curve.halfway])} to {rounded(curve.score[-1])}, against "
        f"{rounded(curve.train[-1])} in training.",
        f"{answer}.",
        reasons[curve.outlook],
    )


def _table(results: Results, found: LearningCurves) -> Table:
    metric, label = results.plan.metric, metric_label(results.plan.metric)
    rounded = column((curve.score[-1] for curve in found.curves.values()), metric)
    rows = [
        [code(name), f"{rows:,}", *map(rounded, scores)]
        for name, curve in found.curves.items()
        for rows, *scores in zip(curve.rows, curve.train, curve.score, curve.se)
    ]
    header = ["Model", "Rows", f"Training {label}", f"Held-out {label}", "Standard error"]
    return Table("The scores at each size", header, rows)
