"""Phrases that several parts of the report share."""

from __future__ import annotations

from evalspec.plan import ModelPlan, Plan, Protocol
from evalspec.report.numbers import count, percent
from evalspec.report.sweeps import setting
from evalspec.report.text import code
from evalspec.results.evaluation import Behaviour, Estimates, ModelResult, Results
from evalspec.vocabulary import CRITERIA, METRICS

MOST_BEHAVIOURS = 4  # of many hypotheses, those shown row by row
CRITERION_LABELS = {name: name.upper() for name in CRITERIA} | {"aicc": "AICc", "vc": "VC bound"}
_BASELINES = {
    "regression": "always predicts the training mean",
    "classification": "always predicts the most frequent class",
}


def metric_label(metric: str) -> str:
    return METRICS[metric].label


def metric_spelled(metric: str) -> str:
    """For a first mention: `mean squared error (MSE)`."""
    known = METRICS[metric]
    if known.needs != "number":
        return "mean grade" if metric == "grade" else known.label
    return f"{known.meaning.removeprefix('the ')} ({known.label})"


def interval_heading(level: float) -> str:
    return f"{percent(level)} interval"


def selection_phrase(protocol: Protocol) -> str:
    """What follows "selected by"."""
    match protocol.method:
        case "cv":
            repeated = f" repeated {protocol.repeats} times" if protocol.repeats > 1 else ""
            ordered = " in time order" if protocol.order else ""
            return f"{protocol.folds}-fold cross-validation{ordered}{repeated}"
        case "loocv":
            return f"leave-one-{'group-' * bool(protocol.group)}out cross-validation"
        case "folds":
            return f"cross-validation on the folds in {code(protocol.fold_column or '')}"
        case "validation":
            return "the score on a validation set"
    return CRITERIA[protocol.method or ""]


def score_label(plan: Plan) -> str:
    """What the selection score is called."""
    method = plan.protocol.method or ""
    if method in CRITERIA:
        return CRITERION_LABELS[method]
    return f"{'validation' if method == 'validation' else 'held-out'} {metric_label(plan.metric)}"


def score_metric(plan: Plan) -> str:
    """The metric whose units the selection score has; empty for a criterion."""
    return "" if plan.protocol.method in CRITERIA else plan.metric


def candidates(plan: Plan) -> int:
    return sum(len(model.learner.grid) for model in plan.models if model.declared)


def scored_rows(plan: Plan, rows: int) -> str:
    """`79 test rows`."""
    return count(rows, "test row" if plan.test and plan.models else "row")


def held_out_rows(results: Results, behaviour: Behaviour, rows: int) -> str:
    if behaviour.on == "test":
        return scored_rows(results.plan, rows)
    return count(rows, "held-out training row" if results.draft else "held-out row")


def selected_setting(model: ModelResult) -> str:
    return "" if model.selected is None else setting(model.plan, model.selected)


def fitted(model: ModelResult) -> str:
    """`poly` with `degree 2`: its name, and what was selected."""
    if model.selected is None or not model.plan.swept:
        return code(model.name)
    return f"{code(model.name)} with {code(setting(model.plan, model.selected, model.plan.swept))}"


def baseline_rule(plan: Plan) -> str:
    return _BASELINES[plan.task or "regression"]


def named(results: Results, name: str) -> str:
    """A name, with what it stands for if it is an alias."""
    meaning = results.aliases.get(name, name)
    return code(name) if meaning == name else f"{code(name)} ({code(meaning)})"


def assessed(results: Results) -> dict[str, Estimates]:
    """All that have estimates: declared models, then hypotheses, then the added baselines."""
    models = results.models.values()
    everyone = [
        *((model.name, model.estimates) for model in models if model.plan.declared),
        *((name, hypothesis.estimates) for name, hypothesis in results.hypotheses.items()),
        *((model.name, model.estimates) for model in models if not model.plan.declared),
    ]
    return {name: estimates for name, estimates in everyone if estimates}


def leading_metric(plan: Plan, estimates: Estimates) -> str:
    """The first metric, unless this hypothesis's form cannot give it."""
    return plan.metric if plan.metric in estimates else next(iter(estimates))


def declared(plan: Plan) -> list[ModelPlan]:
    return [model for model in plan.models if model.declared]
