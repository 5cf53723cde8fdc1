"""Judge `require` and `forbid`: pass, fail, or undecided."""

from collections.abc import Sequence

from evalspec.interpreter.assessment.judge import Judge
from evalspec.interpreter.binding.subgroups import members
from evalspec.results.evaluation import Evidence, Finding, Outcome, Verdict, gravest
from evalspec.spec import Beats, Bound, Requirement, Word
from evalspec.stats.claims import rows_needed
from evalspec.stats.estimates import Estimate
from evalspec.vocabulary import METRICS

# An end of an interval that misses a bound by less than this has met it.
_ROUNDING = 1e-12


def verdict(requirement: Requirement, judge: Judge | None, findings: Sequence[Finding]) -> Verdict:
    """Without a judge the test set is shut, and no claim can be decided."""
    claim = requirement.claim
    if isinstance(claim, Word):
        found = any(finding.code == claim.text for finding in findings)
        return Verdict(requirement.text, "fail" if found else "pass")
    if judge is None:
        return Verdict(requirement.text, "undecided")
    judges: dict[str | None, Judge] = {None: judge}
    if requirement.each:
        column = judge.problem.subgroups[requirement.each]
        judges = {name: judge.on(rows) for name, rows in members(column, judge.scored.sample.rows)}
    evidence = tuple(
        _weigh(claim, within, requirement.forbid, name) for name, within in judges.items()
    )
    return Verdict(requirement.text, gravest({piece.outcome for piece in evidence}), evidence)


def _weigh(claim: Bound | Beats, judge: Judge, forbid: bool, subgroup: str | None) -> Evidence:
    estimate: Estimate
    if isinstance(claim, Bound):
        metric, subject = claim.metric.text, claim.subject.text if claim.subject else "winner"
        estimate, bound = judge.estimates(subject)[metric], claim.amount.value
        above, strictly = claim.operator.startswith(">"), not claim.operator.endswith("=")
    else:
        metric, subject = judge.problem.plan.metric, f"{claim.a.text} − {claim.b.text}"
        estimate = judge.difference(claim.a.text, claim.b.text)
        above, strictly = METRICS[metric].higher_is_better, True
        margin = claim.margin.value if claim.margin else 0.0
        bound = (margin if above != claim.trails else -margin) + 0.0  # never -0.0
    outcome = _outcome(estimate, bound, above, strictly)
    if forbid:
        outcome = "fail" if outcome == "pass" else "pass"
    needed = rows_needed(estimate, bound) if outcome == "undecided" else None
    return Evidence(metric, subject, estimate, bound, outcome, subgroup, needed)


def _outcome(estimate: Estimate, bound: float, above: bool, strictly: bool) -> Outcome:
    if estimate.low is None or estimate.high is None:
        return "undecided"
    margins = [(end - bound) * (1 if above else -1) for end in (estimate.low, estimate.high)]
    slack = _ROUNDING * abs(bound)
    met = [margin > slack if strictly else margin >= -slack for margin in margins]
    return "pass" if all(met) else "undecided" if any(met) else "fail"
