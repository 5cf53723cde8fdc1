"""Run every check, and put the findings in order of how much they change the reading."""

from collections.abc import Iterator

from evalspec.interpreter.assessment.judge import Judge
from evalspec.interpreter.findings.choice import choice_findings
from evalspec.interpreter.findings.codes import looks_categorical
from evalspec.interpreter.findings.estimates import estimate_findings
from evalspec.interpreter.findings.fit import overfit, underfit
from evalspec.interpreter.findings.glimpse import Glimpse
from evalspec.interpreter.findings.grouping import looks_grouped
from evalspec.interpreter.findings.leaks import target_leaks
from evalspec.interpreter.findings.ordering import looks_ordered
from evalspec.interpreter.findings.scarcity import scarcity_findings
from evalspec.interpreter.problem import Problem
from evalspec.interpreter.selection.select import Selection
from evalspec.results.evaluation import Finding, Results

_FIRST = ("target-guessed", "target-leak", "looks-grouped", "looks-ordered")
_FEWEST_ROWS = 30


def review(
    problem: Problem, selection: Selection | None, judge: Judge | None, results: Results
) -> tuple[Finding, ...]:
    """There is no judge while the test set is shut. Checks that guide a choice never get it."""
    findings = [*problem.findings, *scarcity_findings(problem, shut=judge is None)]
    if selection:
        glimpse = Glimpse(problem, selection.winner)
        leaks = list(target_leaks(glimpse))
        findings += [
            *leaks,
            *_structure(glimpse),
            *choice_findings(problem.plan, selection),
        ]
        if not leaks:  # which leave too little error to learn anything from
            findings += list(overfit(glimpse, selection)) or underfit(glimpse)
    if judge:
        findings += estimate_findings(judge, results)
    return tuple(sorted(findings, key=_urgency))


def _urgency(finding: Finding) -> int:
    return _FIRST.index(finding.code) if finding.code in _FIRST else len(_FIRST)


def _structure(glimpse: Glimpse) -> Iterator[Finding]:
    """Groups can pass for an order or a code, so they are looked for first."""
    spec, grouped = glimpse.problem.spec, None
    if spec.simulation or len(glimpse.rows) < _FEWEST_ROWS:
        return
    if not (spec.group or spec.order):
        if grouped := looks_grouped(glimpse):
            yield grouped[1]
        if ordered := looks_ordered(glimpse, by_file=grouped is None):
            yield ordered
    yield from looks_categorical(glimpse, grouped[0] if grouped else None)
