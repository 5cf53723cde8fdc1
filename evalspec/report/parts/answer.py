"""The opening: the answer in a few plain sentences, and what a reader must know beside it."""

from collections.abc import Sequence

from evalspec.phrases import count, listing
from evalspec.plan import Plan
from evalspec.report import wording
from evalspec.report.document import Block, Paragraph
from evalspec.report.estimate_charts import direction
from evalspec.report.numbers import UNDEFINED, point, stated
from evalspec.report.parts import assessment, comparisons, requirements, textbook
from evalspec.report.text import backticked, code, literal, strong
from evalspec.results.evaluation import Finding, ModelResult, Results
from evalspec.stats.estimates import Estimate
from evalspec.vocabulary import METRICS

# Only the user can tell whether these are faults, and each would void the estimate.
CAVEATS = ("target-leak", "looks-grouped", "looks-ordered")
_MOST_SPELLED_OUT = 3


def opening(results: Results) -> list[Block]:
    paragraphs = [
        Paragraph(guessed_target(results.plan), *answer(results), role="lead"),
        *caveats(results.findings),
        Paragraph(looks(results), role="caveat"),
        Paragraph(*assessment.in_brief(results)),
        Paragraph(*comparisons.in_brief(results), requirements.in_brief(results)),
        Paragraph(*textbook.in_brief(results)),
        *(Paragraph(literal(note)) for note in results.spec.notes),
    ]
    return [paragraph for paragraph in paragraphs if paragraph.sentences]


def guessed_target(plan: Plan) -> str:
    if not plan.target_guessed:
        return ""
    return f"The spec names no target, so the last column, {code(plan.target or '')}, was taken."


def caveats(findings: Sequence[Finding]) -> list[Paragraph]:
    return [
        Paragraph(f"{strong('Check this first.')} {backticked(f.seen)}", role="caveat")
        for f in findings
        if f.code in CAVEATS
    ]


def looks(results: Results) -> str:
    if results.looks < 2 or results.draft:
        return ""
    return (
        f"This test set has been looked at {strong(f'{results.looks:,} times')}, by as many "
        "different plans, so the estimate may flatter a plan that was chosen after looking."
    )


def answer(results: Results) -> list[str]:
    winner = results.models.get(results.winner or "")
    if winner:
        sentences = [
            _choice(results.plan, winner),
            _estimate(results),
            _baseline(results),
            _last_value(results),
        ]
    else:
        sentences = [*_hypotheses(results), _baseline(results)]
    return list(filter(None, [*sentences, _draft(results)]))


def _target(plan: Plan) -> str:
    positive = f" (positive class {code(plan.positive)})" if plan.positive is not None else ""
    return f"{code(plan.target or '')}{positive}"


def _choice(plan: Plan, winner: ModelResult) -> str:
    model, among = strong(wording.fitted(winner)), plan.candidates
    if among == 1:
        features = winner.plan.features
        source = (
            listing(map(code, features)) if len(features) < 4 else count(len(features), "feature")
        )
        return f"The model {model} predicts {_target(plan)}{f' from {source}' if features else ''}."
    return (
        f"To predict {_target(plan)}, {wording.selection_phrase(plan.protocol)} picks {model} "
        f"from {among:,} candidates{wording.one_se_rule(plan.protocol)}."
    )


def _estimate(results: Results) -> str:
    plan, estimate = results.plan, results.estimates.get(results.plan.metric)
    if estimate is None:
        return ""
    rows = count(estimate.rows, "row")
    where = {
        "test": f"On {wording.scored_rows(plan, estimate.rows)} that it never saw, its",
        "cv": f"Cross-validated on {rows}, its",
        "nested cv": f"Cross-validated on {rows}, with the choice made afresh in each fold, the",
    }[plan.estimated_on]
    return f"{where} {wording.metric_spelled(plan.metric)} is {_value(estimate, plan.metric)}."


def _value(estimate: Estimate, metric: str) -> str:
    shown = point(estimate, metric)
    if estimate.value is None or estimate.low is None:
        why = wording.why_undefined(estimate)
        return (
            f"undefined{why}"
            if estimate.value is None
            else f"{strong(shown)}, with no interval{why}"
        )
    return f"{stated(estimate, metric).replace(shown, strong(shown), 1)}; {direction(metric)}"


def _baseline(results: Results) -> str:
    comparison, metric = results.against_baseline, results.plan.metric
    if comparison is None or comparison.difference.value is None or results.winner == comparison.b:
        return ""
    score = wording.beside(
        results.models[comparison.b].estimates[metric], results.estimates[metric], metric
    )
    guess = "the mean"
    if results.plan.classes:
        calls = METRICS[metric].needs == "class"
        guess = "the most frequent class" if calls else "each class's share of the rows"
    baseline = f"the baseline, which always predicts {guess} and scores {score}"
    if comparison.better is None:
        return f"There is not enough data to tell whether that beats {baseline}."
    return f"That {'is worse than' if comparison.better == comparison.b else 'beats'} {baseline}."


def _last_value(results: Results) -> str:
    model, metric = results.models.get("last-value"), results.plan.metric
    if model is None or metric not in model.estimates or metric not in results.estimates:
        return ""
    score = wording.beside(model.estimates[metric], results.estimates[metric], metric)
    return "" if score == UNDEFINED else f"Repeating the last known value scores {score}."


def _hypotheses(results: Results) -> list[str]:
    plan, sentences = results.plan, []
    scored = {name: h.estimates for name, h in results.hypotheses.items() if h.estimates}
    if plan.target is not None:
        sentences.append(f"The target is {_target(plan)}.")
    if len(scored) > _MOST_SPELLED_OUT:
        return [*sentences, _range(results)]
    for name, estimates in scored.items():
        last = next(reversed(scored))
        metric = wording.leading_metric(plan, estimates)
        value = _value(estimates[metric], metric)
        if name != last and metric == wording.leading_metric(plan, scored[last]):
            value = value.removesuffix(f"; {direction(metric)}")
        sentences.append(
            f"On {count(estimates[metric].rows, 'row')}, the {wording.metric_spelled(metric)} "
            f"of {strong(code(name))} is {value}."
        )
    return sentences


def _range(results: Results) -> str:
    metric = results.plan.metric
    known = sorted(
        (estimate.value, name)
        for name, hypothesis in results.hypotheses.items()
        if (estimate := hypothesis.estimates.get(metric)) and estimate.value is not None
    )
    among = f"Among {len(results.hypotheses):,} hypotheses, the {wording.metric_spelled(metric)}"
    if not known:
        return f"{among} is undefined for all."
    lowest, highest = (
        f"{stated(results.hypotheses[name].estimates[metric], metric)} for {strong(code(name))}"
        for _, name in (known[0], known[-1])
    )
    return f"{among} runs from {lowest} to {highest}; {direction(metric)}."


def _draft(results: Results) -> str:
    if results.is_shut:
        return f"{strong('This is a draft: the test set is shut')}, so there is no estimate yet."
    return "This is a draft, but there is no test set to keep shut." if results.draft else ""
