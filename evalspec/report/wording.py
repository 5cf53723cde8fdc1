"""Phrases that several parts of the report share."""

from dataclasses import replace

from evalspec.phrases import count
from evalspec.plan import Plan, Protocol
from evalspec.report.numbers import percent, rounding
from evalspec.report.sweeps import setting
from evalspec.report.text import backticked, code
from evalspec.results.evaluation import Behaviour, Estimates, ModelResult, Results
from evalspec.stats.estimates import Estimate
from evalspec.vocabulary import CRITERIA, METRICS

MOST_BEHAVIOURS = 4  # of many hypotheses, those shown row by row
CRITERION_LABELS = {name: name.upper() for name in CRITERIA} | {"aicc": "AICc", "vc": "VC bound"}
_SPELLED = {
    "r2": "share of variance explained (R²)",
    "auc": "area under the ROC curve (AUC)",
    "grade": "mean grade",
}


def metric_label(metric: str) -> str:
    return METRICS[metric].label


def metric_spelled(metric: str) -> str:
    """For a first mention: `mean squared error (MSE)`."""
    known = METRICS[metric]
    if metric in ("mse", "rmse", "mae"):
        return f"{known.meaning.removeprefix('the ')} ({known.label})"
    return _SPELLED.get(metric, known.label)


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
            return f"leave-one-{'group-' if protocol.group else ''}out cross-validation"
        case "folds":
            return f"cross-validation on the folds in {code(protocol.fold_column or '')}"
        case "validation":
            return "a validation set"
    return CRITERIA[protocol.method or ""]


def one_se_rule(protocol: Protocol) -> str:
    return ", under the one-standard-error rule" if protocol.one_se else ""


def score_label(plan: Plan) -> str:
    """What the selection score is called."""
    if plan.criterion:
        return CRITERION_LABELS[plan.criterion]
    rows = "validation" if plan.protocol.method == "validation" else "held-out"
    return f"{rows} {metric_label(plan.metric)}"


def score_metric(plan: Plan) -> str:
    """The metric whose units the selection score has; empty for a criterion."""
    return "" if plan.criterion else plan.metric


def scored_rows(plan: Plan, rows: int) -> str:
    """`79 test rows`."""
    return count(rows, "test row" if plan.has_test_set else "row")


def scored_winner(results: Results) -> str:
    """Whose the winner's predictions are: in nested folds, several models may take turns."""
    in_turns = results.plan.estimated_on == "nested cv" and len(results.plan.declared) > 1
    return "winner" if in_turns else results.winner or ""


def behaviours(results: Results) -> list[Behaviour]:
    name = scored_winner(results)
    return [replace(b, name=name) if b.name == results.winner else b for b in results.behaviours]


def held_out_rows(results: Results, behaviour: Behaviour, rows: int) -> str:
    if behaviour.on == "test":
        return scored_rows(results.plan, rows)
    held_out = count(rows, "held-out training row" if results.is_shut else "held-out row")
    repeated = results.plan.protocol.repeats > 1 and behaviour.on != "nested cv"
    return held_out + (" in the first repeat" if repeated else "")


def selected_setting(model: ModelResult) -> str:
    return "" if model.selected is None else setting(model.plan, model.selected)


def fitted(model: ModelResult) -> str:
    """`poly` with `degree 2`: its name, and what was selected."""
    if model.selected is None or not model.plan.swept:
        return code(model.name)
    return f"{code(model.name)} with {code(setting(model.plan, model.selected, model.plan.swept))}"


def named(results: Results, name: str) -> str:
    """A name, with what it stands for if it is an alias."""
    meaning = results.aliases.get(name, name)
    if name == "winner" and results.plan.estimated_on != "nested cv":
        return code(results.winner or name)
    return code(name) if meaning == name else f"{code(name)} ({code(meaning)})"


def why_undefined(estimate: Estimate) -> str:
    """To follow "undefined" or "no interval"."""
    return f": {backticked(estimate.undefined)}" if estimate.undefined else ""


def assessed(results: Results) -> dict[str, Estimates]:
    """All that have estimates: declared models, then hypotheses, then the added baselines."""
    models = results.models.values()
    everyone = [
        *((model.name, model.estimates) for model in models if model.plan.declared),
        *((name, hypothesis.estimates) for name, hypothesis in results.hypotheses.items()),
        *((model.name, model.estimates) for model in models if not model.plan.declared),
    ]
    return {name: estimates for name, estimates in everyone if estimates}


def has_rivals(results: Results) -> bool:
    """Whether more than one declared model or hypothesis was assessed."""
    plan = results.plan
    return len(plan.declared) + len(plan.hypotheses) > 1 and bool(assessed(results))


def beside(baseline: Estimate, estimate: Estimate, metric: str) -> str:
    """A baseline's value, with no more decimals than the estimate that it stands beside."""
    own = rounding(baseline, metric)
    coarser = min(own, rounding(estimate, metric), key=lambda rounded: rounded.decimals)
    return (own if coarser.decimals < 0 else coarser)(baseline.value)


def leading_metric(plan: Plan, estimates: Estimates) -> str:
    """The first metric, unless this hypothesis's form cannot give it."""
    return plan.metric if plan.metric in estimates else next(iter(estimates))
