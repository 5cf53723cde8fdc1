"""Training and held-out error against the number of training rows."""

from evalspec.phrases import count, listing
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
from evalspec.vocabulary import METRICS

_TITLE = "Would more rows help?"
_ANSWERS = {
    "improving": "More rows would probably help{}",
    "levelled": "More rows would do little to help{}",
    "unclear": "It is not clear whether more rows would help{}",
}
_NEAR_FLOOR = 0.1  # as a share of the loss


def section(results: Results) -> Section:
    found: LearningCurves = results.sections["learning-curve"]
    names = [name for name, curve in found.curves.items() if len(curve.rows) > 1]
    unscored = listing(code(name) for name in found.curves if name not in names)
    opening = Paragraph(
        *_method(results, found),
        "Its setting was kept throughout, though more rows often favour a more flexible one.",
        f"There is no curve for {unscored}, which cannot be scored with fewer rows."
        if unscored
        else "",
    )
    if not names:
        return Section(_TITLE, [opening])
    drawn = {name: found.curves[name] for name in panels.drawn(names)}
    charts = [_chart(results, name, curve, len(names)) for name, curve in drawn.items()]
    caption = [
        _ANSWERS[drawn[names[0]].outlook].format(f" {fitted(results.models[names[0]])}") + ".",
        "The band is one standard error either side.",
        "Arrowheads mark scores beyond the edge of the chart."
        if any((chart.y.low, chart.y.high) != (None, None) for chart in charts)
        else "",
        "Sizes with too few rows to fit or score the candidate are left out."
        if any(curve.unscored for curve in drawn.values())
        else "",
        panels.left_out(names),
    ]
    outlooks = [_outlook(results, name, curve) for name, curve in drawn.items()]
    return Section(_TITLE, [opening, Figure(charts, caption, _table(results, found)), *outlooks])


def _method(results: Results, found: LearningCurves) -> list[str]:
    refitted, fits = (
        "The selected candidate was refitted to",
        {c.fits for c in found.curves.values()},
    )
    if found.fresh:
        sets = " to ".join(map(str, sorted({min(fits), max(fits)}))) if fits else "many"
        return [f"{refitted} {sets} fresh training sets of each size, and scored on new rows."]
    if results.plan.protocol.order:
        how = "ever longer stretches of the recent past, and scored on the training rows after them"
    elif fits == {1}:
        how = "a growing share of the training rows, and scored on the validation rows"
    else:
        how = "a growing share of each fold's training rows, and scored on the fold"
    rows = results.plan.train + results.plan.validation
    return [
        f"{refitted} {how}.",
        f"Some rows must be held out, so the curve stops short of the {rows:,} of the final fit.",
    ]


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
    rounded, answer = column([curve.score[-1]], metric), strong(_ANSWERS[curve.outlook].format(""))
    return Paragraph(
        f"For {code(name)}, going from {curve.rows[curve.halfway]:,} to "
        f"{count(curve.rows[-1], 'row')} takes the held-out {metric_label(metric)} from "
        f"{rounded(curve.score[curve.halfway])} to {rounded(curve.score[-1])}, against "
        f"{rounded(curve.train[-1])} in training.",
        f"{answer}.",
        _reason(results, curve),
    )


def _reason(results: Results, curve: Curve) -> str:
    if curve.outlook != "levelled":
        shown = curve.outlook == "improving"
        return "That gain is more than chance." if shown else "That change could be chance."
    score = curve.score[-1]
    loss = 1 - score if METRICS[results.plan.metric].higher_is_better else score
    if results.noise is not None and abs(score - results.noise) <= _NEAR_FLOOR * loss:
        return "It is already close to the noise floor."
    if curve.met:
        return "The curves have met, so try a more flexible model or better features."
    return "The held-out curve is nearly flat, so try another setting or better features."


def _table(results: Results, found: LearningCurves) -> Table:
    metric, label = results.plan.metric, metric_label(results.plan.metric)
    rounded = column((last for curve in found.curves.values() for last in curve.score[-1:]), metric)
    rows = [
        [code(name), f"{rows:,}", *map(rounded, scores)]
        for name, curve in found.curves.items()
        for rows, *scores in zip(curve.rows, curve.train, curve.score, curve.se)
    ]
    header = ["Model", "Rows", f"Training {label}", f"Held-out {label}", "Standard error"]
    return Table("The scores at each size", header, rows)
