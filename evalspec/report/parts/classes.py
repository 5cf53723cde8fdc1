"""How the predictions of a class went: the confusion matrix and the ROC curve."""

from collections.abc import Sequence

import numpy as np

from evalspec.arrays import Integers
from evalspec.phrases import count, listing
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
from evalspec.report.numbers import Rounding, stated
from evalspec.report.text import code, strong
from evalspec.report.wording import MOST_BEHAVIOURS, behaviours, held_out_rows
from evalspec.results.evaluation import Behaviour, Results, Roc

_MOST_LABELLED = 6  # curves that a legend can tell apart
_MOST_DIGITS = 42  # that fit across a matrix
_MOST_TABLED = 30
_FALSE_ALARMS = (0.01, 0.05, 0.1, 0.2, 0.3, 0.5)
_SHARE = Rounding(0, percent=True, unit="%")


def blocks(results: Results) -> list[Block]:
    found = _confusions(results)
    ranked = [behaviour for behaviour in behaviours(results) if behaviour.roc]
    if len(results.plan.classes) > 2:
        for behaviour in ranked[:MOST_BEHAVIOURS]:
            curves = {roc.label: roc for roc in behaviour.roc}
            opening = f"Each curve sets one class against the rest, for {code(behaviour.name)}."
            found.append(_roc(chart_name("roc", behaviour.name), curves, opening, []))
    elif ranked:
        curves = {behaviour.name: behaviour.roc[-1] for behaviour in ranked}
        found.append(_roc("roc", curves, _area(results, ranked), _operating_point(results, ranked)))
    return found


def _confusions(results: Results) -> list[Block]:
    labels = results.plan.classes
    counted = [(b, b.confusion) for b in behaviours(results) if b.confusion is not None]
    counted = [(b, counts) for b, counts in counted if counts.any()][:MOST_BEHAVIOURS]
    if not counted:
        return []
    several = len(counted) > 1
    charts = [_matrix(labels, b.name, counts, several) for b, counts in counted]
    right = listing(f"{code(b.name)} gets {int(counts.trace()):,} right" for b, counts in counted)
    first, counts = counted[0]
    caption = [
        f"Of {held_out_rows(results, first, int(counts.sum()))}, {right}, on the diagonal.",
        *(
            f"Its commonest mistake is to predict {code(labels[called])} for "
            f"{code(labels[actual])}, in {count(int(counts[actual, called]), 'row')}."
            for actual, called in _commonest_mistakes(counts, 0 if several else 1)
        ),
        "Shading shows the share of each actual class.",
    ]
    return [Figure(charts, caption), *(_table(labels, b.name, counts) for b, counts in counted)]


def _matrix(labels: Sequence[str], name: str, counts: Integers, titled: bool) -> Chart:
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    digits = len(labels) * (len(f"{counts.max():,}") + 1)
    texts = [[f"{n:,}" for n in row] for row in counts] if digits <= _MOST_DIGITS else []
    return Chart(
        chart_name("confusion", name),
        f"The confusion matrix of {name}: rows by actual and predicted class.",
        Axis("predicted", categories=labels),
        Axis("actual", categories=labels),
        [Cells(shares, texts)],
        title=name if titled else "",
        size="half" if len(labels) <= 3 else "full",
    )


def _commonest_mistakes(counts: Integers, most: int) -> list[tuple[int, int]]:
    mistakes = counts * ~np.eye(len(counts), dtype=bool)
    order = np.argsort(-mistakes, axis=None, kind="stable")[: min(np.count_nonzero(mistakes), most)]
    return [divmod(int(cell), len(counts)) for cell in order]


def _table(labels: Sequence[str], name: str, counts: Integers) -> Table:
    if len(labels) > _MOST_TABLED:
        rows = [
            [code(labels[actual]), code(labels[called]), f"{counts[actual, called]:,}"]
            for actual, called in _commonest_mistakes(counts, _MOST_TABLED)
        ]
        header = ["Actual", "Predicted", "Rows"]
        return Table(f"The commonest mistakes of {code(name)}", header, rows, "ll", folded=True)
    rows = [
        [code(label), *(strong(f"{n:,}") if i == j else f"{n:,}" for j, n in enumerate(row))]
        for i, (label, row) in enumerate(zip(labels, counts))
    ]
    header = ["Actual ↓, predicted →", *map(code, labels)]
    return Table(f"The confusion matrix of {code(name)}", header, rows, folded=True)


def _roc(name: str, curves: dict[str, Roc], opening: str, extra: Sequence[Mark]) -> Figure:
    marks: list[Mark] = [Bundle([0, 1], [[0, 1]], colour="ink")]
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
        "corner the better, and the diagonal is guessing.",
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
