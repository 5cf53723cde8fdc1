"""What the sections share in laying out several charts, and in drawing over a feature."""

from collections.abc import Sequence

import numpy as np

from evalspec.arrays import Floats
from evalspec.phrases import listing
from evalspec.report.charts import TRUTH, Axis, Line, Mark, Points, Size, chart_name
from evalspec.report.numbers import column
from evalspec.report.sweeps import setting
from evalspec.report.text import code
from evalspec.results.evaluation import Results
from evalspec.results.sections import Canvas, Exhibit

MOST_PANELS = 6
_TABLE_POINTS = 7


def size_of(charts: int) -> Size:
    return "full" if charts == 1 else "half"


def drawn[Item](items: Sequence[Item]) -> Sequence[Item]:
    return items[:MOST_PANELS]


def left_out(items: Sequence[object]) -> str:
    if len(items) <= MOST_PANELS:
        return ""
    return f"The first {MOST_PANELS} of {len(items):,} are drawn; {code('results.json')} has all."


def not_exhibited(results: Results, exhibits: Sequence[Exhibit]) -> str:
    shown = {exhibit.model for exhibit in exhibits}
    names = [code(model.name) for model in results.plan.declared if model.name not in shown]
    return f"Not drawn: {listing(names)}." if names else ""


def exhibit_text(results: Results, exhibit: Exhibit) -> str:
    """`poly degree 3`."""
    model = results.models[exhibit.model].plan
    return f"{model.name} {setting(model, exhibit.candidate, model.swept)}".strip()


def exhibit_title(results: Results, exhibit: Exhibit, exhibits: Sequence[Exhibit]) -> str:
    """`overfit: degree 20` beside its own model's other candidates, and else as `exhibit_text`."""
    if sum(other.model == exhibit.model for other in exhibits) == 1:
        return exhibit_text(results, exhibit)
    model = results.models[exhibit.model].plan
    return f"{exhibit.role}: {setting(model, exhibit.candidate, model.swept)}"


def exhibit_chart_name(kind: str, exhibit: Exhibit) -> str:
    return chart_name(f"{kind}-{exhibit.role.replace(' ', '-')}", exhibit.model)


def exhibit_size(exhibits: Sequence[Exhibit]) -> Size:
    return "third" if len(exhibits) in (3, 5, 6) else size_of(len(exhibits))


def outcome_axis(results: Results, values: Floats) -> Axis:
    """The same in every panel. A wild fit may leave it, and so cannot flatten the `values`."""
    plan = results.plan
    if plan.classes:
        label = f"chance of {plan.positive}" if plan.positive else "chance"
        return Axis(label, -0.04, 1.04, percent=True)
    room = 0.2 * float(np.ptp(values)) or 1.0
    return Axis(plan.target or "", float(values.min()) - room, float(values.max()) + room)


def training_rows(canvas: Canvas) -> Mark:
    return Points(canvas.points[:, 0], canvas.target, colour="grey")


def true_line(canvas: Canvas) -> list[Mark]:
    if canvas.truth is None:
        return []
    return [Line(canvas.axes[0], canvas.truth, "dashed", colour=TRUTH)]


def sampled(canvas: Canvas, curves: dict[str, Floats]) -> tuple[list[str], list[list[str]]]:
    """The headings and rows of a table of curves at a few points along the canvas."""
    at: list[int] = np.linspace(0, len(canvas.axes[0]) - 1, _TABLE_POINTS).astype(int).tolist()
    curves = curves | ({} if canvas.truth is None else {"Truth": canvas.truth})
    of_x, of_y = column(canvas.axes[0][at]), column(v for c in curves.values() for v in c[at])
    rows = [[of_x(canvas.axes[0][i]), *(of_y(curve[i]) for curve in curves.values())] for i in at]
    return [code(canvas.features[0]), *curves], rows
