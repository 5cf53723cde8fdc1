"""What each model and hypothesis can be scored by."""

from typing import NamedTuple

import numpy as np

from evalspec.diagnostics import Span
from evalspec.interpreter.binding.hypotheses import Brought
from evalspec.interpreter.binding.target import Target
from evalspec.plan import ModelPlan
from evalspec.stats.metrics import is_rate
from evalspec.stats.predictions import Counts, Predictions
from evalspec.vocabulary import METRICS

_BRINGS = {
    "number": "predicts no numbers",
    "class": "predicts no classes",
    "score": "has no probabilities or scores",
    "probability": "has no probabilities",
    "grade": "has no grades",
}


class Contender(NamedTuple):
    metrics: tuple[str, ...]  # that it can be scored by
    counts: bool = False
    rates: tuple[str, ...] = ()  # those of its metrics that count hits among rows
    unbounded: bool = False  # whether it has grades outside 0 to 1
    model: bool = False


def _metrics_for(*needs: str) -> tuple[str, ...]:
    return tuple(name for name, metric in METRICS.items() if metric.needs in needs)


def of_model(model: ModelPlan, target: Target) -> Contender:
    if not target.classes:
        metrics = _metrics_for("number")
    elif model.probabilities:
        metrics = _metrics_for("class", "score", "probability")
    else:
        metrics = _metrics_for("class")
    return Contender(
        metrics, rates=_rates(metrics, Predictions(classes=len(target.classes))), model=True
    )


def _rates(metrics: tuple[str, ...], said: Predictions | Counts) -> tuple[str, ...]:
    return tuple(metric for metric in metrics if is_rate(metric, said))


def of_hypothesis(brought: Brought) -> Contender:
    said = brought.said
    if isinstance(said, Counts):
        return Contender(("error", "accuracy"), counts=True, rates=("error", "accuracy"))
    if said.grade is not None:
        given = said.grade[:, ~np.isnan(said.grade[0])]
        rates = _rates(("grade",), Predictions(grade=given))
        return Contender(
            ("grade",), rates=rates, unbounded=bool(given.min() < 0 or given.max() > 1)
        )
    needs = []
    if said.predicted is not None:
        needs.append("class" if said.classes else "number")
    if said.probability is not None:
        needs += ["score", "probability"]
    if said.score is not None:
        needs.append("score")
    metrics = _metrics_for(*needs)
    return Contender(metrics, rates=_rates(metrics, said))


def unscorable(
    metric: str, name: str, contender: Contender, target: Target | None, span: Span | None
) -> tuple[str, Span | None, str]:
    needs = METRICS[metric].needs
    help = "use " + ", ".join(f"`{offered}`" for offered in contender.metrics[:4])
    if target and contender.metrics[0] != "grade" and not contender.counts and needs != "grade":
        if not target.classes:
            message = f"`{metric}` is for classes, and `{target.name}` is taken as a number"
            return message, span, f"{help}, or predict it `as class`"
        if needs == "number":
            message = f"`{metric}` is for numbers, and `{target.name}` is taken as classes"
            return message, span, f"{help}, or predict it `as number`"
    if contender.model and needs in ("score", "probability"):
        message = f"`{name}` has no `predict_proba`, so it has no `{metric}`"
        return message, span, f"use an estimator that has one, or with `metric` {help}"
    cause = "is only a count of errors" if contender.counts else _BRINGS[needs]
    return f"`{name}` {cause}, so it has no `{metric}`", span, f"with `metric`, {help}"
