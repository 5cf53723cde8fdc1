"""Pictures of the selected fit, and of a stiffer and a looser one."""

import numpy as np

from evalspec.phrases import listing
from evalspec.report.charts import Axis, Chart, Line, Mark, Points, Regions, Surface, series
from evalspec.report.document import Figure, Paragraph, Section, Table
from evalspec.report.numbers import column
from evalspec.report.sections import panels
from evalspec.report.text import capital, code
from evalspec.report.wording import metric_label
from evalspec.results.evaluation import Results
from evalspec.results.sections import Exhibit, Fits, Picture

_MOST_CLASSES = 7
_VERDICTS = {
    "underfit": "is too stiff to follow the pattern",
    "overfit": "chases the noise in the training rows",
}


def section(results: Results) -> Section:
    found: Fits = results.sections["fits"]
    pictures = found.pictures
    if not pictures:
        return Section("The fits", [Paragraph("No model that can be drawn could be fitted.")])
    exhibits = [picture.exhibit for picture in pictures]
    opening = Paragraph(
        "Each chart shows one candidate, fitted to all the training rows.",
        "An underfit candidate is simpler than the selected one, an overfit one is more flexible, "
        "and both do worse on held-out rows."
        if any(exhibit.role in _VERDICTS for exhibit in exhibits)
        else "",
        "If the selected fit misses a shape that you can see, try a more flexible model; if it "
        "chases single rows, try a simpler one or more rows.",
    )
    charts = [_chart(results, picture, exhibits) for picture in pictures]
    caption = [
        _takeaway(results, pictures),
        *_key(results, pictures),
        panels.not_exhibited(results, exhibits),
    ]
    return Section("The fits", [opening, Figure(charts, caption), _table(results, pictures)])


def _chart(results: Results, picture: Picture, exhibits: list[Exhibit]) -> Chart:
    canvas, exhibit = picture.canvas, picture.exhibit
    if len(canvas.axes) == 1:
        y, marks = panels.outcome_axis(results, canvas.target), _curves(results, picture)
    else:
        y, marks = Axis(canvas.features[1]), _field(results, picture)
    alt = (
        f"The fit of {panels.exhibit_text(results, exhibit)} ({exhibit.role}) over "
        f"{listing(canvas.features)}, with the training rows."
    )
    name = panels.exhibit_chart_name("fits", exhibit)
    title, size = panels.exhibit_title(results, exhibit, exhibits), panels.exhibit_size(exhibits)
    return Chart(name, alt, Axis(canvas.features[0]), y, marks, title, size)


def _curves(results: Results, picture: Picture) -> list[Mark]:
    canvas, classes = picture.canvas, results.plan.classes
    if len(classes) <= 2:
        fitted = picture.fitted[:, 1] if classes else picture.fitted
        return [
            panels.training_rows(canvas),
            *panels.true_line(canvas),
            Line(canvas.axes[0], fitted),
        ]
    marks: list[Mark] = []
    for position, label in enumerate(classes[:_MOST_CLASSES]):
        colour, dash, marker = series(position)
        x = canvas.points[canvas.target == position, 0]
        marks += [
            Points(x, np.zeros(len(x)), marker, colour=colour),
            Line(canvas.axes[0], picture.fitted[:, position], dash, label=label, colour=colour),
        ]
    return marks


def _field(results: Results, picture: Picture) -> list[Mark]:
    canvas, classes = picture.canvas, results.plan.classes
    (x, y), points = canvas.axes, canvas.points
    if not classes:
        low, high = np.quantile(canvas.target, [0.05, 0.95]).tolist()
        surface = Surface(x, y, picture.fitted, (low, high) if low < high else None)
        return [Points(points[:, 0], points[:, 1], colour="grey"), surface]
    marks: list[Mark] = [Regions(x, y, picture.fitted)]
    for position, label in enumerate(classes):
        colour, _, marker = series(position)
        own = points[canvas.target == position]
        label = label if len(classes) <= _MOST_CLASSES else ""
        marks.append(Points(own[:, 0], own[:, 1], marker, label=label, colour=colour))
    return marks


def _takeaway(results: Results, pictures: tuple[Picture, ...]) -> str:
    metric = results.plan.metric
    rounded = column((picture.held_out for picture in pictures), metric)
    chosen = next(picture for picture in pictures if picture.exhibit.role == "selected")
    verdicts = [
        f"{code(panels.exhibit_text(results, picture.exhibit))} {verdict} "
        f"({rounded(picture.held_out)})"
        for picture in pictures
        if (verdict := _VERDICTS.get(picture.exhibit.role))
    ]
    return (
        f"{code(panels.exhibit_text(results, chosen.exhibit))} has a held-out "
        f"{metric_label(metric)} of {rounded(chosen.held_out)}"
        f"{'; ' if verdicts else ''}{listing(verdicts)}."
    )


def _key(results: Results, pictures: tuple[Picture, ...]) -> list[str]:
    canvases, plan = [picture.canvas for picture in pictures], results.plan
    field = (
        "Shading marks the class that is predicted."
        if plan.classes
        else f"Contours mark the predicted {code(plan.target or '')}, and bluer is higher."
    )
    rows = "Dots are training rows"
    if min(len(canvas.target) for canvas in canvases) < plan.train + plan.validation:
        rows = "Dots are a sample of the training rows"
    if any(canvas.truth is not None for canvas in canvases):
        rows += ", and the dashed line is the truth"
    return [f"{rows}.", field * any(len(canvas.axes) == 2 for canvas in canvases)]


def _table(results: Results, pictures: tuple[Picture, ...]) -> Table:
    metric, label = results.plan.metric, metric_label(results.plan.metric)
    chosen = [results.models[p.exhibit.model].candidates[p.exhibit.candidate] for p in pictures]
    columns = {
        f"Training {label}": [candidate.train for candidate in chosen],
        f"Held-out {label}": [picture.held_out for picture in pictures],
    }
    if all("true" in candidate.extras for candidate in chosen):
        columns[f"True {label}"] = [candidate.extras["true"] for candidate in chosen]
    rounded = column((picture.held_out for picture in pictures), metric)
    rows = [
        [code(panels.exhibit_text(results, p.exhibit)), capital(p.exhibit.role), *map(rounded, own)]
        for p, own in zip(pictures, zip(*columns.values()))
    ]
    return Table("The candidates that are drawn.", ["Candidate", "Role", *columns], rows, "ll")
