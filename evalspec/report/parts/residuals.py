"""How the predictions of a number went, row by row."""

import numpy as np

from evalspec.phrases import count
from evalspec.report.charts import Axis, Chart, Line, Points, Rule, chart_name
from evalspec.report.document import Block, Figure, Table
from evalspec.report.numbers import Rounding, column
from evalspec.report.text import code
from evalspec.report.wording import MOST_BEHAVIOURS, behaviours, fitted, held_out_rows
from evalspec.results.evaluation import Behaviour, FittedCurve, Residuals, Results


def blocks(results: Results) -> list[Block]:
    found: list[Block] = []
    for behaviour in behaviours(results)[:MOST_BEHAVIOURS]:
        if behaviour.curve is not None:
            found.append(_curve(results, results.winner or behaviour.name, behaviour.curve))
        if behaviour.residuals is not None and len(behaviour.residuals.actual):
            found.append(_residuals(results, behaviour, behaviour.residuals))
    return found


def _curve(results: Results, name: str, curve: FittedCurve) -> Figure:
    target, model = results.plan.target or "", results.models.get(name)
    marks = [
        Points(curve.x, curve.y, label="training rows", colour="grey"),
        Line(curve.grid, curve.fitted, label=name),
    ]
    # A wild polynomial may leave the chart, but must not flatten the data.
    room = 0.5 * float(np.ptp(curve.y))
    low, high = float(curve.y.min()) - room, float(curve.y.max()) + room
    y = Axis(
        target,
        low if (curve.fitted < low).any() else None,
        high if (curve.fitted > high).any() else None,
    )
    alt = f"{target} against {curve.feature} in the training rows, with the curve of {name}."
    chart = Chart(chart_name("fit", name), alt, Axis(curve.feature), y, marks)

    at = np.unique(np.linspace(0, len(curve.grid) - 1, 9).round().astype(int)).tolist()
    of_x, of_y = (Rounding(column([np.ptp(values)]).decimals) for values in (curve.grid, curve.y))
    rows = [[of_x(curve.grid[i]), of_y(curve.fitted[i])] for i in at]
    highest, lowest = (
        f"{of_y(curve.fitted[i])} at {of_x(curve.grid[i])}"
        for i in (int(curve.fitted.argmax()), int(curve.fitted.argmin()))
    )
    caption = (
        f"Along {code(curve.feature)}, the {code(target)} predicted by "
        f"{fitted(model) if model else code(name)} has a high of {highest} and a low of {lowest}."
    )
    header = [code(curve.feature), f"Predicted {code(target)}"]
    return Figure([chart], [caption], Table("Points on the curve", header, rows))


def _residuals(results: Results, behaviour: Behaviour, scored: Residuals) -> Figure:
    name, target = behaviour.name, results.plan.target or ""
    actual, predicted = scored.actual, scored.predicted
    misses = actual - predicted
    ends = [actual.min(), actual.max()]
    against = Chart(
        chart_name("predicted", name),
        f"Actual {target} against the predictions of {name}, around the line where they agree.",
        Axis("predicted"),
        Axis(f"actual {target}"),
        [Line(ends, ends, "dotted", colour="grey"), Points(predicted, actual)],
        size="half",
    )
    around = Chart(
        chart_name("residuals", name),
        f"The residuals of {name} against its predictions, around zero.",
        Axis("predicted"),
        Axis("actual − predicted"),
        [Rule(y=0), Points(predicted, misses)],
        size="half",
    )
    worst = np.argsort(-np.abs(misses), kind="stable")[:5]
    rounded = Rounding(column(misses[worst]).decimals)
    rows = [[rounded(actual[i]), rounded(predicted[i]), rounded(misses[i])] for i in worst]
    caption = [
        f"On {held_out_rows(results, behaviour, scored.rows)}, the largest miss of {code(name)} "
        f"is {rounded(abs(misses[worst[0]]))}.",
        "A sound fit scatters evenly about the dotted lines: a bend is a pattern that it missed, "
        "and a funnel means that errors grow with the prediction.",
        f"The charts show {count(len(actual), 'row')}, with the largest misses among them."
        if len(actual) < scored.rows
        else "",
    ]
    numbers = Table("The largest misses", ["Actual", "Predicted", "Actual − predicted"], rows)
    return Figure([against, around], caption, numbers)
