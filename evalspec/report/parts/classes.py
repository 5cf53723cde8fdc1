"""How the predictions of a class went: the confusion matrix and the ROC curve."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from evalspec.arrays import Integers
from evalspec.report.charts import (
    Axis,
    Bundle,
    Cells,
    Chart,
    Line,
    Mark,
    Points,
    chart_name,
    series,
)
from evalspec.report.document import Block, Figure, Table
from evalspec.report.numbers import Rounding, count, stated
from evalspec.report.text import code, strong
from evalspec.report.wording import MOST_BEHAVIOURS, held_out_rows
from evalspec.results.evaluation import Behaviour, Results, Roc

_MOST_LABELLED = 6  # curves that a legend can tell apart
_MOST_COUNTED = 10  # classes whose counts fit in the cells
_MOST_TABLED = 30
_FALSE_ALARMS = (0.01, 0.05, 0.1, 0.2, 0.3, 0.5)
_SHARE = Rounding(0, percent=True, unit="%")


def blocks(results: Results) -> list[Block]:
    found: list[Block] = [
        _confusion(results, behaviour, behaviour.confusion)
        for behaviour in results.behaviours[:MOST_BEHAVIOURS]
        if behaviour.confusion is not None
    ]
    ranked = [behaviour for behaviour in results.behaviours if behaviour.roc]
    if len(results.plan.classes) > 2:
        for behaviour in ranked[:MOST_BEHAVIOURS]:
            curves = {roc.label: roc for roc in behaviour.roc}
            opening = f"Each curve sets one class against the rest, for {code(behaviour.name)}."
            found.append(_roc(chart_name("roc", behaviour.name), curves, opening, []))
    elif ranked:
        curves = {behaviour.name: behaviour.roc[-1] for behaviour in ranked}
        found.append(_roc("roc", curves, _area(results, ranked), _operating_point(results, ranked)))
    return found


def _confusion(results: Results, behaviour: Behaviour, counts: Integers) -> Figure:
    labels, rows = results.plan.classes, int(counts.sum())
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    fits = len(labels) <= _MOST_COUNTED and len(labels) * len(f"{counts.max():,}") <= 32
    texts = [[f"{n:,}" for n in row] for row in counts] if fits else []
    chart = Chart(
        chart_name("confusion", behaviour.name),
        f"The confusion matrix of {behaviour.name}: rows by actual and predicted class.",
        Axis("predicted", categories=labels),
        Axis("actual", categories=labels),
        [Cells(shares, texts)],
        size="half" if len(labels) <= 3 else "full",
    )
    mistakes = counts * ~np.eye(len(labels), dtype=bool)
    order = np.argsort(-mistakes, axis=None, kind="stable")[: min(np.count_nonzero(mistakes), 20)]
    commonest = [
        [code(labels[actual]), code(labels[called]), f"{counts[actual, called]:,}"]
        for actual, called in zip(*np.unravel_index(order, counts.shape))
    ]
    caption = [
        f"Of {held_out_rows(results, behaviour, rows)}, {code(behaviour.name)} gets "
        f"{int(counts.trace()):,} right, on the diagonal.",
        "Its commonest mistake is to call {} {} ({}).".format(
            *commonest[0][:2], count(int(mistakes.max()), "row")
        )
        if commonest
        else "",
        "Shading shows the share of each actual class.",
    ]
    if len(labels) > _MOST_TABLED:
        table = Table("The commonest mistakes", ["Actual", "Predicted", "Rows"], commonest, "ll")
    else:
        cells = [
            [code(label), *(strong(f"{n:,}") if i == j else f"{n:,}" for j, n in enumerate(row))]
            for i, (label, row) in enumerate(zip(labels, counts))
        ]
        table = Table("The confusion matrix", ["Actual ↓, predicted →", *map(code, labels)], cells)
    return Figure([chart], caption, table)


def _roc(name: str, curves: dict[str, Roc], opening: str, extra: Sequence[Mark]) -> Figure:
    marks: list[Mark] = [Line([0, 1], [0, 1], "dotted", colour="grey")]
    for position, (label, roc) in enumerate(curves.items()):
        x, y, (colour, dash, _) = roc.false_positive_rate, roc.true_positive_rate, series(position)
        few = len(curves) <= _MOST_LABELLED
        marks.append(Line(x, y, dash, label=label, colour=colour) if few else Bundle(x, [y]))
    chart = Chart(
        name,
        "ROC curves: the share of positive rows found against the share of negative rows mistaken.",
        Axis("false-positive rate", percent=True),
        Axis("true-positive rate (recall)", percent=True),
        [*marks, *extra],
        size="half",
        square=True,
    )
    rows = [
        [code(label), *(_SHARE(_recall_at(roc, rate)) for rate in _FALSE_ALARMS)]
        for label, roc in curves.items()
    ]
    header = ["False-positive rate", *map(_SHARE, _FALSE_ALARMS)]
    caption = [
        opening,
        "A ROC curve shows what each threshold would give: the nearer it comes to the top left "
        "corner the better, and the dotted line is guessing.",
    ]
    return Figure([chart], caption, Table("Recall at some false-positive rates", header, rows))


def _recall_at(roc: Roc, rate: float) -> float:
    return float(roc.true_positive_rate[roc.false_positive_rate <= rate].max(initial=0))


def _area(results: Results, ranked: Sequence[Behaviour]) -> str:
    auc = results.estimates.get("auc")
    if len(ranked) == 1 and auc and auc.value is not None:
        return f"The area under the curve (AUC) of {code(ranked[0].name)} is {stated(auc, 'auc')}."
    return f"The positive class is {code(ranked[0].roc[-1].label)}."


def _operating_point(results: Results, ranked: Sequence[Behaviour]) -> list[Mark]:
    counts, plan = ranked[0].confusion, results.plan
    if len(ranked) > 1 or counts is None or plan.positive is None or not counts.sum(axis=1).all():
        return []
    positive = plan.classes.index(plan.positive)
    called = counts[:, positive] / counts.sum(axis=1)
    x, y = [called[1 - positive]], [called[positive]]
    return [Points(x, y, ring=True, label="threshold used", colour="ink")]
