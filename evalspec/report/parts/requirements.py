"""Each requirement's outcome, and the interval on which it was judged."""

from collections import Counter

from evalspec.phrases import count, exact, listing
from evalspec.report import wording
from evalspec.report.document import Block, Items, Paragraph, Section, Table
from evalspec.report.numbers import PERCENT_METRICS, number, rounding, stated
from evalspec.report.text import code, strong
from evalspec.results.evaluation import Evidence, Outcome, Results, Verdict
from evalspec.stats.estimates import Difference

_OUTCOMES: dict[Outcome, str] = {"pass": "Passed", "fail": "Failed", "undecided": "Undecided"}


def section(results: Results) -> Section | None:
    if not results.requirements:
        return None
    blocks: list[Block] = [items(results)]
    blocks += [
        _subgroups(results, verdict)
        for verdict in results.requirements
        if any(evidence.subgroup is not None for evidence in verdict.evidence)
    ]
    rules = Paragraph(
        f"A {code('require')} passes when the whole interval supports its claim, fails when all of "
        "it contradicts the claim, and is otherwise undecided.",
        f"A {code('forbid')} fails only when its claim is shown or its finding is made.",
    )
    return Section("Requirements", [*blocks, rules])


def in_brief(results: Results) -> str:
    verdicts = results.requirements
    outcomes = Counter(verdict.outcome for verdict in verdicts)
    tally = {
        word.lower() if key != "undecided" else f"{'is' if n == 1 else 'are'} undecided": n
        for key, word in _OUTCOMES.items()
        if (n := outcomes[key])
    }
    if len(tally) == 1:
        subject = {1: code(verdicts[0].text), 2: "Both requirements"}.get(len(verdicts))
        return f"{subject or f'All {len(verdicts):,} requirements'} {strong(*tally)}."
    counted = listing(f"{n:,} {outcome}" for outcome, n in tally.items())
    return f"Of {len(verdicts):,} requirements, {strong(counted)}." if verdicts else ""


def items(results: Results) -> Items:
    return Items(
        [
            Paragraph(f"{strong(_OUTCOMES[v.outcome])}: {code(v.text)}.", *_reasons(results, v))
            for v in results.requirements
        ]
    )


def _reasons(results: Results, verdict: Verdict) -> list[str]:
    if not verdict.evidence:
        waits = results.is_shut and verdict.outcome == "undecided"
        return ["A draft does not judge it."] if waits else []
    evidence = verdict.evidence[0]
    if evidence.subgroup is None:
        return [_reason(results, evidence), _rows_needed(evidence)]
    sentences = []
    for outcome, verb in (("fail", "fails"), ("undecided", "is undecided")):
        if groups := [code(e.subgroup or "") for e in verdict.evidence if e.outcome == outcome]:
            sentences.append(f"It {verb} for {listing(groups)}.")
    return sentences or [f"It passes in each of {count(len(verdict.evidence), 'subgroup')}."]


def _reason(results: Results, evidence: Evidence) -> str:
    estimate, metric = evidence.estimate, evidence.metric
    label = wording.metric_label(metric)
    subject = f"The {label} of {wording.named(results, evidence.subject)}"
    if isinstance(estimate, Difference):
        subject = f"The difference in {label}, {code(evidence.subject)},"
    value = stated(estimate, metric, evidence.bound)
    if estimate.low is None or estimate.high is None:
        return f"{subject} is {value}{wording.why_undefined(estimate)}."
    side = "includes"
    if not estimate.low <= evidence.bound <= estimate.high:
        side = "lies above" if estimate.low > evidence.bound else "lies below"
    in_percent = metric in PERCENT_METRICS
    bound = exact(evidence.bound * (100 if in_percent else 1)).replace("-", "−")
    bound += "%" if in_percent and not isinstance(estimate, Difference) else ""
    return f"{subject} is {value}, and that interval {side} {bound}."


def _rows_needed(evidence: Evidence) -> str:
    if evidence.rows_needed is None:
        return ""
    return (
        f"If the estimate held, about {_about(evidence.rows_needed)} scored rows would decide it, "
        f"where there are now {evidence.estimate.rows:,}."
    )


def _about(rows: int) -> str:
    """Two digits, rounded up so that it is never fewer than are needed."""
    unit = 10 ** max(len(str(rows)) - 2, 0)
    return number(-(-rows // unit) * unit)


def _subgroups(results: Results, verdict: Verdict) -> Table:
    rows = []
    for evidence in verdict.evidence:
        estimate = evidence.estimate
        rounded = rounding(estimate, evidence.metric, evidence.bound)
        rows.append(
            [
                code(evidence.subgroup or ""),
                _OUTCOMES[evidence.outcome].lower(),
                f"{estimate.rows:,}",
                rounded(estimate.value),
                rounded.between(estimate.low, estimate.high),
                "" if evidence.rows_needed is None else _about(evidence.rows_needed),
            ]
        )
    level = wording.interval_heading(results.plan.level)
    header = ["Subgroup", "Outcome", "Rows", "Estimate", level, "Rows to decide"]
    if not any(row[-1] for row in rows):
        header, rows = header[:-1], [row[:-1] for row in rows]
    return Table(f"{code(verdict.text)}, subgroup by subgroup.", header, rows, "ll")
