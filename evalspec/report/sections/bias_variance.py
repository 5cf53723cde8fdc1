"""Each candidate's expected error, split into bias, variance and noise."""

from math import isfinite, nan

from evalspec.phrases import count, listing
from evalspec.report.charts import (
    Axis,
    Chart,
    Line,
    Mark,
    Points,
    Rule,
    Size,
    ceiling,
    chart_name,
    floats,
)
from evalspec.report.document import MOST_ROWS, Block, Figure, Paragraph, Section, Table
from evalspec.report.numbers import Rounding, column
from evalspec.report.sections import darts, panels
from evalspec.report.sweeps import Sweep, setting, sweep
from evalspec.report.text import capital, code, strong
from evalspec.report.wording import fitted
from evalspec.results.evaluation import ModelResult, Results
from evalspec.results.sections import BiasVariance
from evalspec.stats.decomposition import Parts

_MOSTLY_NOISE = 0.85
# A variance this many times the bias², and this many times the least loss, hides the bias².
_SWAMPS_BIAS, _RUINOUS = 50, 10


class _Terms:
    """What the loss and its parts are called."""

    def __init__(self, results: Results, found: BiasVariance) -> None:
        classes = bool(results.plan.classes)
        self.metric = "error" if classes else "mse"
        self.loss = "error rate" if classes else "MSE"
        self.bias = ("bias" if classes else "bias²") + (" + noise" if not found.noise_known else "")
        self.variance = "net variance" if classes else "variance"
        losses = (part.loss for own in found.parts.values() for part in own)
        self._least = min(filter(isfinite, losses), default=0.0)

    def is_swamped(self, part: Parts) -> bool:
        hidden = part.variance > max(_SWAMPS_BIAS * part.bias, _RUINOUS * self._least)
        return hidden and self.metric == "mse"

    def rounding(self, parts: list[Parts]) -> Rounding:
        best = min((part.loss for part in parts if isfinite(part.loss)), default=None)
        return column([best], self.metric, digits=2 if self.metric == "error" else 3)


def section(results: Results) -> Section:
    found: BiasVariance = results.sections["bias-variance"]
    terms, models = _Terms(results, found), [results.models[name] for name in found.parts]
    swept = [(model, line) for model in models if (line := sweep(model.plan, model.selected))]
    blocks: list[Block] = [Paragraph(*_method(results, found, terms))]
    blocks += _caveats(found, terms)
    if swept:
        blocks.append(_curves(found, terms, swept, len(results.plan.declared) > 1))
        blocks += [_table(found, terms, model) for model, _ in swept[1:]]
    blocks.append(_selected(results, found, terms))
    blocks += [darts.figure(results, found)] if found.darts else []
    blocks.append(Paragraph(*_advice(found, terms, models[0])))
    return Section("Bias and variance", blocks)


def _method(results: Results, found: BiasVariance, terms: _Terms) -> list[str]:
    if found.drawn == "simulation":
        how = f"fresh training sets, and scored on {count(found.points, 'new row')}"
    else:
        how = (
            f"bootstrap samples of the training {found.drawn}, and each fit was scored on "
            "training rows that its sample lacked"
        )
    if results.plan.classes:
        meanings = (
            "Bias is what the fits' most frequent class gets wrong, and net variance is what "
            "single fits lose by straying from it, less what they gain where it is wrong"
        )
    else:
        meanings = (
            "Bias is how far the mean of the fits lies from the truth, and variance is how far "
            "single fits scatter around that mean"
        )
    most = max(found.fits.values())
    fewer = listing(f"{fits} for {code(name)}" for name, fits in found.fits.items() if fits < most)
    return [
        f"Every candidate was fitted to {most} {how}.",
        f"To save time there were only {fewer}." if fewer else "",
        f"{meanings}.",
        f"With the noise, which no model can remove, they add up to the expected {terms.loss}.",
    ]


def _caveats(found: BiasVariance, terms: _Terms) -> list[Block]:
    blended = f"noise cannot be told from bias, and the two are given as one: {terms.bias}."
    if found.drawn != "simulation":
        sentences = [
            f"On real data the truth is unknown, so {blended}",
            "A bootstrap sample holds about 63% of the rows, so these errors run high, and the "
            "variance of a very flexible fit can be far off.",
        ]
    elif not found.noise_known:
        sentences = [f"The truth behind this target has no closed form, so {blended}"]
    elif found.unused:
        sentences = [
            f"The truth depends on {listing(map(code, found.unused))}.",
            "What a model loses by leaving a variable out counts as bias.",
        ]
    else:
        return []
    return [Paragraph(*sentences, role="caveat")]


def _curves(
    found: BiasVariance, terms: _Terms, swept: list[tuple[ModelResult, Sweep]], several: bool
) -> Figure:
    size = panels.size_of(len(swept))
    charts = [_curve(found, terms, *pair, size, several) for pair in panels.drawn(swept)]
    model, line = swept[0]
    parts = found.parts[model.name]
    defined = [c for c in line.candidates if isfinite(parts[c].loss)]
    takeaway = f"No candidate of {code(model.name)} could be fitted to every training set."
    if defined:
        best = min(defined, key=lambda candidate: parts[candidate].loss)
        takeaway = (
            f"The expected {terms.loss} of {code(model.name)} is lowest at "
            f"{code(setting(model.plan, best, model.plan.swept))}, where it is "
            f"{terms.rounding(parts)(parts[best].loss)}."
        )
    caption = [
        takeaway,
        "Flexibility tends to lower the bias and raise the variance.",
        *(f"{code(m.name)} is held at {code(own.held)}." for m, own in swept if own.held),
        "Arrowheads mark values beyond the edge of the chart."
        if any(chart.y.high is not None for chart in charts)
        else "",
        panels.left_out(swept),
    ]
    return Figure(charts, caption, _table(found, terms, model))


def _curve(
    found: BiasVariance, terms: _Terms, model: ModelResult, line: Sweep, size: Size, titled: bool
) -> Chart:
    parts = [found.parts[model.name][candidate] for candidate in line.candidates]
    bias, variance, noise = floats(parts).T
    total = floats([part.loss for part in parts])
    at = line.candidates.index(model.selected or 0)
    simplest_first = total[::-1] if "simpler" in line.axis.label else total
    top = ceiling(simplest_first, [total[at]])
    if top is not None:  # the bias of a ruinous candidate is lost in its variance
        bias[variance > top] = nan
    marks: list[Mark] = [
        Line(line.x, bias, "dashed", "s", label=terms.bias, colour="purple"),
        Line(line.x, variance, "dashdot", "D", label=terms.variance, colour="orange"),
        *([Rule(y=float(noise[at]), label="noise")] if found.noise_known else []),
        Line(line.x, total, marker="o", label="total"),
        Points([line.x[at]], [total[at]], ring=True, label="selected", colour="ink"),
    ]
    y = Axis(f"expected {terms.loss}", high=top, percent=terms.metric == "error")
    alt = f"The {terms.bias}, {terms.variance} and total of {model.name} against {line.parameter}."
    name = chart_name("bias-variance", model.name)
    return Chart(name, alt, line.axis, y, marks, model.name * titled, size)


def _selected(results: Results, found: BiasVariance, terms: _Terms) -> Table:
    models = [model for name, model in results.models.items() if name in found.parts]
    parts = [found.parts[model.name][model.selected or 0] for model in models]
    names = [fitted(model) for model in models]
    return _numbers("Each model's selected candidate.", "Model", names, parts, found, terms)


def _table(found: BiasVariance, terms: _Terms, model: ModelResult) -> Table:
    names = [
        code(setting(model.plan, candidate, model.plan.swept))
        for candidate in range(len(model.candidates))
    ]
    names[model.selected or 0] = strong(names[model.selected or 0])
    caption = f"The parts of each candidate of {code(model.name)}"
    return _numbers(caption, "Candidate", names, found.parts[model.name], found, terms, True)


def _numbers(
    caption: str,
    heading: str,
    names: list[str],
    parts: list[Parts],
    found: BiasVariance,
    terms: _Terms,
    folded: bool = False,
) -> Table:
    rounded, shown = terms.rounding(parts[:MOST_ROWS]), 3 if found.noise_known else 2
    header = [capital(terms.bias), capital(terms.variance), "Noise"][:shown]
    rows = [[name, *map(rounded, (*own[:shown], own.loss))] for name, own in zip(names, parts)]
    for row, own in zip(rows, parts):
        row[1] = "hidden by variance" if terms.is_swamped(own) else row[1]
    return Table(caption, [heading, *header, f"Expected {terms.loss}"], rows, folded=folded)


def _advice(found: BiasVariance, terms: _Terms, winner: ModelResult) -> list[str]:
    parts = found.parts[winner.name][winner.selected or 0]
    if not isfinite(parts.loss):
        return [f"{fitted(winner)} could not be fitted to every training set: it needs more rows."]
    rounded = terms.rounding([parts])
    amounts = [
        f"{rounded(parts.bias)} of {terms.bias}",
        f"{rounded(parts.variance)} of {terms.variance}",
    ]
    if parts.noise is not None:
        amounts.append(f"{rounded(parts.noise)} of noise")
    if parts.noise is not None and parts.noise >= _MOSTLY_NOISE * parts.loss:
        step = "Most of it is noise, so there is little left to gain."
    elif parts.variance > parts.bias:
        step = (
            "Variance outweighs bias, so try more rows, a simpler model or an average of several."
        )
    elif found.noise_known:
        step = "Bias outweighs variance, so try a more flexible model or better features."
    else:
        step = (
            "More rows can remove only the variance; to lower the rest, if it is not all noise, "
            "try a more flexible model or better features."
        )
    return [
        f"The expected {terms.loss} of {fitted(winner)} is {rounded(parts.loss)}, made up of "
        f"{listing(amounts)}.",
        step,
    ]
