"""A methods paragraph that can be pasted into a paper."""

from evalspec.expressions import Value
from evalspec.families import FAMILIES
from evalspec.phrases import count, listing
from evalspec.plan import ModelPlan, Plan, setting_text
from evalspec.report import wording
from evalspec.report.document import Paragraph, Section
from evalspec.report.numbers import percent
from evalspec.report.parts.assessment import threshold
from evalspec.report.parts.comparisons import test_phrase
from evalspec.report.text import code
from evalspec.results.evaluation import Results

_INTERVALS = {
    "clopper-pearson": "the exact Clopper–Pearson interval",
    "wald": "the Wald interval",
    "wilson": "Wilson's score interval",
    "skew-t": "a t interval widened for skewness (by Hall's transformation) and heavy tails",
    "t": "Student's t interval",
    "bootstrap": "the studentised bootstrap",
    "envelope": "the hull of an interval on the logit scale and a score interval",
    "delong": "DeLong's interval",
    "corrected-t": "a t interval over fold scores, corrected for the overlap of training sets",
    "square-and-add": "the limits of two rates, squared and added",
    "jackknife": "a t interval on jackknife pseudo-values",
    "macro": "the classes' own intervals, combined with their correlations",
}
# What a paper calls a family, where that is not its meaning in the table of families.
_FAMILY_NAMES = {
    "poly": "polynomial regression",
    "ridge": "ridge regression",
    "lasso": "the lasso",
    "logistic": "logistic regression",
    "knn": "nearest neighbours",
    "bagging": "bagged trees",
    "forest": "a random forest",
}
_ALLOWANCES = {
    "cross-validation": "the overlap of training sets in cross-validation",
    "groups": "dependence within groups",
    "time": "dependence in time",
}


def section(results: Results) -> Section:
    sentences = [*_design(results), *_intervals(results), *_tests(results)]
    seed = f" and the random seed {results.plan.seed}" if results.plan.declared else ""
    paragraph = Paragraph(*sentences, f"The analysis was run with evalspec{seed}.", role="quote")
    return Section("Methods", [Paragraph("This paragraph can go into a paper."), paragraph])


def described(plan: Plan, model: ModelPlan) -> str:
    """`poly` (polynomial regression; degree 1 to 20): its family and the values tried."""
    learner = model.learner
    family = _FAMILY_NAMES.get(learner.family, FAMILIES[learner.family].meaning)
    if learner.family == "poly" and plan.classes:
        family = "polynomial logistic regression"
    tried = [
        code(f"{name} {_values(list(dict.fromkeys(params[name] for params in learner.grid)))}")
        for name in model.shown
    ]
    kind = code(learner.estimator) if learner.estimator else family
    scale = ["on the target's logarithm"] if learner.log_scale else []
    return f"{code(model.name)} ({'; '.join([kind, *tried, *scale])})"


def _values(values: list[Value]) -> str:
    first, last = values[0], values[-1]
    if len(values) <= 4:
        return listing(map(setting_text, values), "or")
    ends = f"{setting_text(first)} to {setting_text(last)}"
    consecutive = isinstance(first, int) and values == list(range(first, first + len(values)))
    return ends if consecutive else f"{ends} in {len(values):,} values"


def _design(results: Results) -> list[str]:
    plan, protocol = results.plan, results.plan.protocol
    rows = count(results.data.rows_used, "row")
    hypotheses = listing(map(code, plan.hypotheses))
    if not plan.declared:
        on = (
            f"on {rows}"
            if results.data.source
            else "from their counts of errors on separate samples"
        )
        return [f"We evaluated {hypotheses}, trained elsewhere, {on}."]
    models = listing((described(plan, model) for model in plan.declared), most=20)
    simulated = " of simulated data" if results.spec.simulation is not None else ""
    winner = results.models.get(results.winner or "")
    on_metric = f" on {wording.metric_spelled(plan.metric)}" if wording.score_metric(plan) else ""
    return [
        f"We predicted {code(plan.target or '')} from {count(len(plan.features), 'feature')} in "
        f"{rows}{simulated}.",
        _holdout(plan),
        f"We fitted {models}.",
        "Any imputation, scaling and encoding was learnt from each fit's own training rows.",
        f"Of {plan.candidates:,} candidates, {wording.selection_phrase(protocol)}"
        f"{on_metric} selected {wording.fitted(winner)}{wording.one_se_rule(protocol)}."
        if winner and plan.candidates > 1
        else "",
        threshold(results),
        _assessment(results),
        f"We scored {hypotheses}, trained elsewhere, as well." if hypotheses else "",
    ]


def _holdout(plan: Plan) -> str:
    protocol = plan.protocol
    together = "identical rows" if protocol.copies_together else ""
    together = f"rows with the same {code(protocol.group)}" if protocol.group else together
    if not plan.test:
        return f"All splits kept {together} together." if together else ""
    how = "drawn at random within each class" if protocol.stratified else "drawn at random"
    how = "the latest in time" if protocol.order else how
    how = "chosen in advance" if protocol.split == "given" else how
    validation = f" and {plan.validation:,} for validation" if plan.validation else ""
    keeping = f", keeping {together} together" if together else ""
    return f"We held out {count(plan.test, 'row')}, {how}, as a test set{validation}{keeping}."


def _assessment(results: Results) -> str:
    plan = results.plan
    if results.is_shut:
        return "The test set has not been opened."
    if plan.estimated_on == "nested cv":
        return (
            "Performance was estimated by nested cross-validation, with the whole selection "
            f"repeated in each of {plan.protocol.outer_folds} outer folds."
        )
    if plan.estimated_on == "cv":
        return "Performance was estimated from cross-validated predictions."
    again = f"; {results.looks:,} plans in all have been scored on it" if results.looks > 1 else ""
    return f"Each model was then fitted to all other rows and scored once on the test set{again}."


def _intervals(results: Results) -> list[str]:
    by_method: dict[str, dict[str, None]] = {}
    allowed: dict[str, None] = {}
    for estimates in (results.estimates, *wording.assessed(results).values()):
        for metric, estimate in estimates.items():
            if estimate.low is not None:
                by_method.setdefault(estimate.method, {})[wording.metric_label(metric)] = None
                allowed |= dict.fromkeys(estimate.allows_for)
    level = percent(results.plan.level)
    sentences = [
        f"For {listing(labels)}, {level} confidence limits come from "
        f"{_INTERVALS.get(method, code(method))}."
        for method, labels in by_method.items()
    ]
    if allowed:
        sentences.append(f"They allow for {listing(_ALLOWANCES[what] for what in allowed)}.")
    return sentences


def _tests(results: Results) -> list[str]:
    compared = results.comparisons
    if not compared:
        return []
    label = wording.metric_label(compared[0].metric)
    tests = listing(dict.fromkeys(test_phrase(c.difference.method) for c in compared))
    holm = (
        f", with Holm's adjustment over {len(compared):,} comparisons" if len(compared) > 1 else ""
    )
    return [f"Differences in {label} were assessed with {tests}{holm}."]
