"""What the terminal says of a run and of a plan, in the report's own sentences."""

from collections.abc import Sequence

from evalspec.phrases import count, listing
from evalspec.plan import Plan
from evalspec.report import terminal, wording
from evalspec.report.document import Items, Paragraph, Table
from evalspec.report.numbers import percent
from evalspec.report.parts import (
    answer,
    assessment,
    comparisons,
    data,
    findings,
    methods,
    requirements,
    selection,
    textbook,
)
from evalspec.report.text import code
from evalspec.results.evaluation import DataSummary, Finding, Results


def summary(results: Results) -> str:
    plan = results.plan
    # The opening has said these already.
    rest = [f for f in results.findings if f.code not in ("target-guessed", *answer.CAVEATS)]
    blocks: list[Paragraph | Items | Table] = [
        Paragraph(answer.guessed_target(plan), *answer.answer(results)),
        findings.items(f for f in results.findings if f.code in answer.CAVEATS),
        Paragraph(*assessment.in_brief(results)),
    ]
    if wording.has_rivals(results) and (plan.declared or len(plan.hypotheses) > 2):
        blocks.append(assessment.everyone_table(results))
    elif results.is_shut and plan.models:
        blocks.append(selection.models_table(results))
    if len(results.comparisons) > 2:
        blocks.append(comparisons.table(results))
    blocks += [
        Paragraph(*comparisons.in_brief(results), *textbook.in_brief(results)),
        findings.items(rest),
        requirements.items(results),
    ]
    return terminal.text(blocks, most_rows=12)


def plan_summary(plan: Plan, summary: DataSummary, found: Sequence[Finding]) -> str:
    blocks: list[Paragraph | Items | Table] = [Paragraph(answer.guessed_target(plan))]
    if summary.source is not None:
        blocks += [
            Paragraph(*data.reading(summary)),
            data.columns(summary),
            Paragraph(*data.task(plan), *data.split(plan, summary)),
        ]
    models = [
        Paragraph(
            f"{methods.described(plan, model)}: {count(len(model.learner.grid), 'candidate')}"
        )
        for model in plan.declared
    ]
    blocks += [
        Items(models),
        Paragraph(*_steps(plan)),
        findings.items(f for f in found if f.code != "target-guessed"),
    ]
    return terminal.text(blocks, most_rows=60)


def _steps(plan: Plan) -> list[str]:
    protocol, steps = plan.protocol, []
    if plan.declared:
        rule = wording.one_se_rule(protocol)
        source = {
            "test": "the test set",
            "cv": "cross-validation",
            "nested cv": f"nested cross-validation with {protocol.outer_folds} outer folds",
        }[plan.estimated_on]
        steps += [
            f"Selection is by {wording.selection_phrase(protocol)}{rule}, and the estimates come "
            f"from {source}.",
            f"That is {count(plan.fits, 'fit')}, before any work is shared.",
        ]
    if plan.hypotheses:
        steps.append(f"Trained elsewhere: {listing(map(code, plan.hypotheses))}.")
    labels = listing(map(wording.metric_label, plan.metrics), most=20)
    first = "; the first selects and compares" if len(plan.metrics) > 1 else ""
    steps.append(f"The report gives {labels}, with {percent(plan.level)} intervals{first}.")
    if plan.sections:
        steps.append(f"It adds {listing(map(code, plan.sections), most=20)}.")
    return steps
