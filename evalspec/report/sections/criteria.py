"""The choice of each criterion, set against that of cross-validation."""

from evalspec.phrases import listing
from evalspec.report.charts import Axis, Chart, Line, Points, ceiling, chart_name, floats
from evalspec.report.document import MOST_ROWS, Block, Figure, Paragraph, Section, Table
from evalspec.report.estimate_charts import focused, metric_axis
from evalspec.report.numbers import Rounding, column
from evalspec.report.sections import panels
from evalspec.report.sweeps import Sweep, setting, sweep
from evalspec.report.text import capital, code, strong
from evalspec.report.wording import CRITERION_LABELS, metric_label
from evalspec.results.evaluation import ModelResult, Results
from evalspec.results.sections import Criteria, Pick

_OPEN_ROWS = 15
_MOST_FIGURES = 2
_CHARGES = {
    "cv": "nothing: it measures the error on held-out rows",
    "aic": "2 for each parameter; aims to predict well",
    "aicc": "as AIC, and more when rows are few",
    "bic": "the logarithm of n for each parameter; aims to find the true model",
    "mdl": "the length of a code for the model and the data",
    "vc": "enough to bound the error at its worst",
}


def section(results: Results) -> Section:
    found: Criteria = results.sections["criteria"]
    models = [results.models[name] for name in found.picks]
    uncounted = [m.name for m in results.models.values() if m.plan.declared and not m.plan.counted]
    blocks: list[Block] = [
        Paragraph(
            "A criterion takes the fit to the training rows and adds a charge for each parameter, "
            "so it needs no held-out rows.",
            "Lower is better, and only differences within one criterion mean anything.",
            "For a logistic fit MDL is half of BIC, so the two always agree."
            if results.plan.classes
            else "",
            f"They cannot score {listing(map(code, uncounted), 'or')}, for want of an honest "
            "count of parameters."
            if uncounted
            else "",
        ),
        _picks(results, found),
        Paragraph(_agreement(results, found)),
    ]
    models.sort(key=lambda model: model.name != results.winner)
    swept = [(model, line) for model in models if (line := sweep(model.plan, model.selected))]
    blocks += [_figure(results, *pair, found.picks[pair[0].name]) for pair in swept[:_MOST_FIGURES]]
    if rest := [code(model.name) for model, _ in swept[_MOST_FIGURES:]]:
        blocks.append(Paragraph(f"Not drawn, but in the table: {listing(rest)}."))
    if models:
        blocks.append(_table(results, models, found))
    return Section("Selection criteria", blocks)


def _label(results: Results, way: str) -> str:
    held_out = "Validation" if results.plan.protocol.method == "validation" else "Cross-validation"
    return CRITERION_LABELS.get(way, held_out)


def _named(model: ModelResult, candidate: int) -> str:
    return code(f"{model.name} {setting(model.plan, candidate, model.plan.swept)}".strip())


def _picked(results: Results, found: Criteria) -> dict[str, str]:
    return {
        way: _named(results.models[name], found.picks[name][way].candidate)
        for way, name in found.winners.items()
    }


def _picks(results: Results, found: Criteria) -> Table:
    picked = _picked(results, found)
    rows = [
        [_label(results, way), picked.get(way, "nothing: it is undefined"), capital(charge)]
        for way, charge in _CHARGES.items()
    ]
    return Table("What each way to select would pick.", ["Way", "Picks", "Charges"], rows, "lll")


def _agreement(results: Results, found: Criteria) -> str:
    picked = set(_picked(results, found).values())
    if len(found.winners) < 2:
        return "No criterion is defined here: the rows are too few, or the classes are separated."
    if len(picked) == 1:
        return (
            f"All that are defined pick {picked.pop()}, so the way to select does not matter here."
        )
    return (
        "They disagree: trust held-out rows to predict well, AICc when rows are few, and BIC to "
        "keep the model small."
    )


def _figure(results: Results, model: ModelResult, line: Sweep, picks: dict[str, Pick]) -> Figure:
    metric, charts = results.plan.metric, []
    for way, pick in picks.items():
        values = [model.candidates[candidate].extras.get(way) for candidate in line.candidates]
        at = [i for i, candidate in enumerate(line.candidates) if candidate == pick.candidate]
        marks = [
            Line(line.x, values, marker="o"),
            Points([line.x[i] for i in at], floats(values)[at], ring=True, colour="ink"),
        ]
        y = Axis(high=ceiling(values) if way == "vc" else None)
        if way == "cv":
            y = focused(metric_axis(metric), metric, values)
        label = _label(results, way)
        alt = f"{label} for {model.name} against {line.parameter}, with its pick ringed."
        x = Axis(line.parameter, log=line.axis.log, whole=line.axis.whole)
        x = line.axis if line.axis.categories else x
        name = chart_name(f"criteria-{way}", model.name)
        charts.append(Chart(name, alt, x, y, marks, label, "third"))
    settings = (setting(model.plan, pick.candidate, model.plan.swept) for pick in picks.values())
    caption = [
        f"For {code(model.name)} they pick {listing(map(code, dict.fromkeys(settings)), 'or')}.",
        "A ring marks each pick, and a criterion that is undefined leaves a gap.",
        "Arrowheads mark values beyond the edge of the chart."
        if any((chart.y.low, chart.y.high) != (None, None) for chart in charts)
        else "",
        f"The lines hold {code(line.held)}." if line.held else "",
    ]
    return Figure(panels.drawn(charts), caption)


def _table(results: Results, models: list[ModelResult], found: Criteria) -> Table:
    entries = [(model, c) for model in models for c in range(len(model.candidates))]
    rows = [[_named(model, candidate)] for model, candidate in entries]
    for way in _CHARGES:
        values = [model.candidates[candidate].extras.get(way) for model, candidate in entries]
        rounded = Rounding(1)
        if way in ("cv", "vc"):
            rounded = column(values[:MOST_ROWS], results.plan.metric * (way == "cv"))
        name = found.winners.get(way)
        best = name and (name, found.picks[name][way].candidate)
        for row, (model, candidate), value in zip(rows, entries, values):
            row.append(
                strong(rounded(value)) if (model.name, candidate) == best else rounded(value)
            )
    header = ["Candidate", f"Held-out {metric_label(results.plan.metric)}"]
    caption = "Every candidate by each criterion, with the picks in bold."
    return Table(
        caption, [*header, *CRITERION_LABELS.values()], rows, folded=len(rows) > _OPEN_ROWS
    )
