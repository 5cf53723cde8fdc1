"""The spread of the estimate over other test sets of the same size."""

from dataclasses import replace

from evalspec.phrases import count
from evalspec.report.charts import Axis, Chart, Histogram, Line, Mark, Rule, Size, chart_name
from evalspec.report.document import Block, Figure, Paragraph, Section, Table
from evalspec.report.estimate_charts import metric_axis
from evalspec.report.numbers import Rounding, percent, rounding
from evalspec.report.sections import panels
from evalspec.report.text import code
from evalspec.report.wording import metric_label, named
from evalspec.results.evaluation import Results
from evalspec.results.sections import Distribution, SamplingError, Variation

_TITLE = "From test set to test set"


def section(results: Results) -> Section:
    found: SamplingError = results.sections["sampling"]
    names = list(found.variations)
    if not names:
        why = "A draft keeps the test set shut" if results.is_shut else "The metric is undefined"
        return Section(_TITLE, [Paragraph(f"{why}, so there is no estimate to describe.")])
    blocks: list[Block] = [
        Paragraph(
            "Another sample of the same size would give another estimate of the very same model.",
            "The bars show how it would vary if the true value were the one found here.",
            "The spread shrinks with the square root of the rows: four times as many halve it.",
            panels.left_out(names),
        )
    ]
    drawn = panels.drawn(list(found.variations.values()))
    for name, variation in zip(names, drawn):
        alike = [other for other in drawn if other.metric == variation.metric]
        own: list[Block] = [_figure(results, name, variation, alike), _levels(variation)]
        blocks += own if len(names) == 1 else [Section(named(results, name), own)]
    advice = Paragraph(
        "The normal interval is the estimate ± z standard deviations.",
        "It is too narrow when rows are few, the bars are lopsided or a rate is near 0 or 1, so "
        "quote the interval beside it.",
        "That also allows for the overlap of the cross-validation folds, which the bars do not."
        if any("cross-validation" in own.levels[0].estimate.allows_for for own in drawn)
        else "",
    )
    blocks.insert(1 if len(names) > 1 else len(blocks), advice)
    return Section(_TITLE, blocks)


def _rounding(found: Variation) -> Rounding:
    return rounding(found.levels[0].estimate, found.metric)


def _figure(results: Results, name: str, found: Variation, alike: list[Variation]) -> Figure:
    whole, rounded = found.distribution, _rounding(found)
    size: Size = "third" if found.smaller else "full"
    charts = [_chart(name, found, own, size) for own in (*found.smaller, whole)]
    if len(alike) > 1 and not found.smaller:  # one axis for all shows whose spread is wider
        edges = [edge for other in alike for edge in other.distribution.edges]
        charts = [replace(charts[0], x=replace(charts[0].x, low=min(edges), high=max(edges)))]
    source = {
        "binomial": "The bars are the binomial distribution",
        "rows": "The bars come from resampling the scored rows",
        "groups": "The bars come from resampling whole groups",
    }[found.source]
    caption = [
        f"Over samples of {count(whole.rows, 'row')}, the {metric_label(found.metric)} of "
        f"{named(results, name)} varies around {rounded(found.value)} with a standard deviation "
        f"of {rounded(whole.sd)}.",
        f"{source}, and the curve is the normal distribution with the same mean and spread."
        if whole.sd
        else "These rows show no spread, so the normal approximation fails: trust the interval "
        "in the last column below.",
        "Single rows' losses need not look normal at all, yet their mean comes closer to it as "
        "rows are added: that is the central limit theorem."
        if found.smaller and whole.sd
        else "",
    ]
    return Figure(charts, caption)


def _chart(name: str, found: Variation, own: Distribution, size: Size) -> Chart:
    labelled, source = size == "full", "binomial" if found.source == "binomial" else "resampled"
    marks: list[Mark] = [
        Histogram(own.edges, own.chances, label=source * labelled),
        Line(own.x, own.normal, label="normal" if labelled and own.sd > 0 else "", colour="orange"),
    ]
    if labelled:
        marks.append(Rule(x=found.value, label="estimate"))
    rows = count(own.rows, "row")
    alt = f"The distribution of the {metric_label(found.metric)} of {name} over samples of {rows}."
    x = replace(metric_axis(found.metric), label=metric_label(found.metric))
    y, title = Axis("chance", low=0, percent=True), "" if labelled else rows
    kind = "sampling" if own is found.distribution else f"sampling-{own.rows}"
    return Chart(chart_name(kind, name), alt, x, y, marks, title, size)


def _levels(found: Variation) -> Table:
    rounded, last = _rounding(found), found.levels[-1].estimate
    rows = [
        [
            percent(estimate.level),
            f"{z:.2f}",
            rounded.between(*normal),
            rounded.between(estimate.low, estimate.high),
        ]
        for z, normal, estimate in found.levels
    ]
    caption = (
        f"To be surer, an interval must be wider. This report's method is {code(last.method)}."
    )
    return Table(caption, ["Level", "z", "Normal interval", "This report's"], rows)
