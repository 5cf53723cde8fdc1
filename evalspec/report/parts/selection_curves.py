"""Training and held-out error against complexity, and the falling loss of gradient descent."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evalspec.phrases import count, listing
from evalspec.report import wording
from evalspec.report.charts import (
    HELD_OUT,
    TRAINING,
    TRUTH,
    Axis,
    Band,
    Bundle,
    Chart,
    Dash,
    Line,
    Mark,
    Points,
    Rule,
    Size,
    ceiling,
    chart_name,
    floats,
)
from evalspec.report.document import Block, Figure, Paragraph, Table
from evalspec.report.estimate_charts import focused, metric_axis
from evalspec.report.numbers import column, number
from evalspec.report.parts import candidates
from evalspec.report.sweeps import Sweep, setting, sweep
from evalspec.report.text import code
from evalspec.results.evaluation import ModelResult, Results
from evalspec.vocabulary import METRICS

_MOST_CURVES = 13
_MOST_OTHER_LINES = 30
_OTHER_DASHES: tuple[Dash, ...] = ("solid", "dotted", "dashdot")
_OFF_THE_CHART = "Arrowheads mark scores beyond the edge of the chart."


def blocks(results: Results) -> list[Block]:
    """The first curve large, which is the winner's if it has one, and the others small."""
    models = sorted(results.models.values(), key=lambda model: model.name != results.winner)
    swept = [(m, line) for m in models if (line := sweep(m.plan, m.selected))]
    found: list[Block] = []
    if swept:
        model, line = swept[0]
        charts = _charts(results, model, line, "full")
        caption = [*_takeaway(results, model, line), *_key(results, charts, [line])]
        found.append(Figure(charts, caption, candidates.table(results.plan, model)))
    if others := swept[1:_MOST_CURVES]:
        charts = [_charts(results, model, line, "half")[0] for model, line in others]
        settings = listing((wording.fitted(model) for model, _ in others), most=_MOST_CURVES)
        caption = [
            f"The other selected {'candidate is' if len(others) == 1 else 'candidates are'} "
            f"{settings}.",
            *_key(results, charts, []),
            f"Only {_MOST_CURVES} of the {len(swept):,} curves are drawn; the tables have all."
            if len(swept) > _MOST_CURVES
            else "",
        ]
        found.append(Figure(charts, caption))
    first = swept[0][0] if swept else None
    return found + [
        replace(candidates.table(results.plan, model), folded=True)
        for model in models
        if model.plan.swept and model is not first
    ]


def descents(results: Results) -> list[Block]:
    models = [model for model in results.models.values() if len(model.losses) > 1]
    found: list[Block] = [_descent(model) for model in models[:_MOST_CURVES]]
    if len(models) > _MOST_CURVES:
        found.append(Paragraph(f"Only {_MOST_CURVES} of the {len(models):,} descents are drawn."))
    return found


def _charts(results: Results, model: ModelResult, line: Sweep, size: Size) -> list[Chart]:
    """One chart; or two where a criterion selects, since it is not in the metric's units."""
    plan, metric = results.plan, results.plan.metric
    along = [model.candidates[i] for i in line.candidates]
    scores, training = [c.score for c in along], [c.train for c in along]
    best = None if model.selected is None else model.candidates[model.selected].score
    fitting: list[Mark] = [Line(line.x, training, "dashed", "s", label="training", colour=TRAINING)]
    if true := [c.extras["true"] for c in along if "true" in c.extras]:
        fitting.append(Line(line.x, true, "dashdot", "^", label="true", colour=TRUTH))
    if results.noise is not None:
        fitting.append(Rule(y=results.noise, label="noise floor"))

    def chart(kind: str, what: str, y: Axis, marks: list[Mark], size: Size) -> Chart:
        alt = f"The {what} of {model.name} against {line.parameter}."
        title = model.name if len(plan.declared) > 1 else ""
        return Chart(chart_name(kind, model.name), alt, line.axis, y, marks, title, size)

    y = metric_axis(metric)
    if plan.criterion:
        criterion = Axis(wording.score_label(plan), high=ceiling(scores, [best]))
        selecting = _selecting(model, line, criterion, criterion.label)
        y = focused(y, metric, [*training, *true], training)
        return [
            chart("selection", criterion.label, criterion, selecting, "half"),
            chart("training", f"training {y.label}", y, fitting, "half"),
        ]
    what, y = (
        f"training and held-out {y.label}",
        focused(y, metric, [*scores, *true], [best, *training]),
    )
    if METRICS[metric].low == 0 and _is_steep([best, *training], best):
        y = replace(y, label=f"{y.label} (log scale)", log=True)
    *held_out, ring = _selecting(model, line, y, "held out")
    return [chart("selection", what, y, [*held_out, *fitting, ring], size)]


def _is_steep(losses: Sequence[float | None], best: float | None) -> bool:
    """Whether only a logarithmic axis can show both the start and what happens near the best."""
    known = [loss for loss in losses if loss is not None]
    return best is not None and best > 0 and max(known) > 20 * best and min(known) > best / 100


def _selecting(model: ModelResult, line: Sweep, axis: Axis, label: str) -> list[Mark]:
    """The selection score with what lies behind it and, last, a ring on the selected candidate."""
    scores = floats([model.candidates[i].score for i in line.candidates])
    errors = floats([model.candidates[i].se for i in line.candidates])
    at = [i for i, candidate in enumerate(line.candidates) if candidate == model.selected]
    errors[np.clip(scores, axis.low, axis.high) != scores] = np.nan  # no band off the chart
    low, high = scores - errors, scores + errors
    usual = errors <= 4 * errors[at].sum()
    in_view = [*low[usual], *high[usual]]
    marks: list[Mark] = [Band(line.x, low, high, in_view=in_view, colour=HELD_OUT)]
    marks.append(Line(line.x, scores, marker="o", label=label, colour=HELD_OUT))
    settings = list(line.others)[:: 1 + len(line.others) // _MOST_OTHER_LINES]
    others = [[model.candidates[i].score for i in line.others[other]] for other in settings]
    if len(others) > len(_OTHER_DASHES):
        marks.insert(0, Bundle(line.x, others, colour="grey"))
    else:
        marks[:0] = [
            Line(line.x, y, dash, label=other, colour="grey")
            for other, y, dash in zip(settings, others, _OTHER_DASHES)
        ]
    ring = Points([line.x[i] for i in at], scores[at], ring=True, label="selected", colour="ink")
    return [*marks, ring]


def _takeaway(results: Results, model: ModelResult, line: Sweep) -> list[str]:
    if model.selected is None:
        return [f"No candidate of {code(model.name)} could be selected."]
    plan, chosen = results.plan, model.candidates[model.selected]
    if chosen.score is None:
        return [f"The {wording.score_label(plan)} of {code(model.name)} is undefined throughout."]
    score = candidates.score_rounding(plan, model.candidates)(chosen.score)
    return [
        f"For {code(model.name)}, the {wording.score_label(plan)} selects "
        f"{code(setting(model.plan, model.selected, model.plan.swept))}, where it is {score}.",
        f"The coloured lines are for {code(line.held)}; grey ones score the other settings."
        if line.held
        else "",
    ]


def _key(results: Results, charts: list[Chart], lines: list[Sweep]) -> list[str]:
    banded = lines and any(c.se for model in results.models.values() for c in model.candidates)
    noise = column([results.noise], results.plan.metric)(results.noise)
    return [
        "The band is one standard error either side." if banded else "",
        "The true score is measured on many new rows from the simulation."
        if any(mark.label == "true" for chart in charts for mark in chart.marks if lines)
        else "",
        f"The noise floor, {noise}, is what the truth itself scores: no model can expect better."
        if lines and results.noise is not None
        else "",
        _OFF_THE_CHART if any(c.y.high is not None or c.y.low is not None for c in charts) else "",
    ]


def _descent(model: ModelResult) -> Figure:
    losses, steps = model.losses, len(model.losses) - 1
    alt = f"The training loss of {model.name} at each step of gradient descent."
    log = _is_steep(losses, min(losses))
    marks = [Line(range(steps + 1), losses, colour=TRAINING)]
    x, y = (
        Axis("step", whole=True),
        Axis("training loss (log scale)" if log else "training loss", log=log),
    )
    moves = "lowers" if losses[-1] < losses[0] else "takes"
    caption = (
        f"In {count(steps, 'step')}, gradient descent {moves} the training loss of "
        f"{code(model.name)} from {number(losses[0])} to {number(losses[-1])}."
    )
    marked = sorted(
        {0, steps, *(s for p in range(7) for m in (1, 2, 5) if (s := m * 10**p) < steps)}
    )
    table = Table(
        "The loss by step", ["Step", "Loss"], [[f"{s:,}", number(losses[s], 4)] for s in marked]
    )
    return Figure([Chart(chart_name("descent", model.name), alt, x, y, marks)], [caption], table)
