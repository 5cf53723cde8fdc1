"""How good the winner is on rows it never saw, beside the baseline and the others."""

from evalspec.phrases import listing
from evalspec.plan import setting_text
from evalspec.report import wording
from evalspec.report.document import Block, Figure, Paragraph, Section, Table
from evalspec.report.estimate_charts import direction, focused, interval_chart, metric_axis
from evalspec.report.numbers import PERCENT_METRICS, aligned, bracketed, percent, stated
from evalspec.report.parts import classes, residuals
from evalspec.report.text import capital, code, strong
from evalspec.results.evaluation import Estimates, Results
from evalspec.stats.estimates import Estimate
from evalspec.vocabulary import EVEN_ODDS, METRICS

_MOST_IN_BRIEF = 3


def section(results: Results) -> Section:
    everyone = wording.assessed(results)
    blocks: list[Block] = [Paragraph(*_explanation(results, bool(everyone)), threshold(results))]
    if results.estimates:
        blocks += [metrics_table(results), Paragraph(_against_baseline(results))]
    if wording.has_rivals(results):
        blocks += _side_by_side(results, everyone)
    if everyone:
        blocks.append(_glossary(results))
    blocks += [*residuals.blocks(results), *classes.blocks(results)]
    if rest := [code(b.name) for b in wording.behaviours(results)[wording.MOST_BEHAVIOURS :]]:
        blocks.append(
            Paragraph(f"To save room, there is no separate figure for {listing(rest, 'or')}.")
        )
    return Section("Assessment", [b for b in blocks if not isinstance(b, Paragraph) or b.sentences])


def metrics_table(results: Results) -> Table:
    """The winner on every metric."""
    plan, winner = results.plan, results.winner
    baselines = [m for m in results.models.values() if not m.plan.declared and m.estimates]
    rates = {m: estimate for m, estimate in results.estimates.items() if m in PERCENT_METRICS}
    in_percent = dict(zip(rates, aligned([*rates.values()], "accuracy")))
    rows = [
        [
            capital(wording.metric_label(metric)),
            *(in_percent.get(metric) or aligned([estimate], metric)[0]),
            *(
                wording.beside(m.estimates[metric], estimate, metric)
                if metric in m.estimates
                else ""
                for m in baselines
            ),
        ]
        for metric, estimate in results.estimates.items()
    ]
    header = ["Metric", "Estimate", wording.interval_heading(plan.level)]
    subject = code(winner or "")
    if plan.estimated_on == "nested cv":
        subject = "The whole procedure, selection included,"
    scored = wording.scored_rows(plan, next(iter(results.estimates.values())).rows)
    macro = " Metrics of one class are averaged over the classes." if len(plan.classes) > 2 else ""
    return Table(
        f"{subject} on {scored}.{macro}",
        [*header, *(capital(model.name.replace("-", " ")) for model in baselines)],
        rows,
    )


def everyone_table(results: Results) -> Table:
    """Every model and hypothesis on the first metric that it has."""
    plan, everyone = results.plan, wording.assessed(results)
    first = {name: own[plan.metric] for name, own in everyone.items() if plan.metric in own}
    rows = [
        [strong(code(name)) if name == results.winner else code(name), f"{estimate.rows:,}", *cells]
        for (name, estimate), cells in zip(first.items(), aligned([*first.values()], plan.metric))
    ]
    for name, own in everyone.items():
        if name not in first:
            metric, estimate = next(iter(own.items()))
            cells = aligned([estimate], metric)[0]
            rows.append(
                [f"{code(name)} ({wording.metric_label(metric)})", f"{estimate.rows:,}", *cells]
            )
    label = wording.metric_label(plan.metric)
    header = ["Name", "Rows", capital(label), wording.interval_heading(plan.level)]
    return Table(f"The {label} of each; {direction(plan.metric)}.", header, rows)


def in_brief(results: Results) -> list[str]:
    """The threshold and the further metrics, where the spec itself asks for them."""
    named = results.plan.metrics[1:] if results.spec.metrics else ()
    others = [
        f"the {wording.metric_label(metric)} is {stated(results.estimates[metric], metric)}"
        for metric in named
        if metric in results.estimates
    ]
    sentences = [threshold(results)] if results.spec.threshold else []
    if 0 < len(others) <= _MOST_IN_BRIEF:
        sentences.append(f"For {code(results.winner or '')}, {listing(others)}.")
    return list(filter(None, sentences))


def threshold(results: Results) -> str:
    plan, winner = results.plan, results.models.get(results.winner or "")
    written = plan.threshold
    value = winner.threshold if winner else None
    if value is None and any(h.form == "probability" for h in results.hypotheses.values()):
        value = EVEN_ODDS if written is None else None if written.metric else written.value
    if plan.positive is None or value is None:
        return ""
    start = setting_text(value)
    rule = f"A row is called {code(plan.positive)} when its probability is at least {start}"
    if written and written.metric:
        goal = f"{written.metric} of {percent(written.value)}"
        return f"{rule}, which was chosen on held-out training rows to reach a {goal}."
    return f"{rule}."


def _explanation(results: Results, assessed: bool) -> list[str]:
    plan = results.plan
    if results.is_shut:
        return [
            "The test set is shut in a draft, and nothing here comes from it.",
            f"Run without {code('--draft')} once the spec is settled.",
        ]
    if not assessed:
        return []
    meaning = (
        "The intervals are made to hold the true score, the one on endless new rows, in "
        f"{percent(plan.level)} of evaluations."
    )
    if not plan.declared:
        return [meaning]
    how = {
        "test": "Each model was fitted, at its selected setting, to all rows outside the test "
        "set, and only then scored on it.",
        "cv": "Each row was predicted by a fit that had not seen it.",
        "nested cv": f"The whole selection was repeated in {plan.protocol.outer_folds} outer "
        "folds, and each winner was scored on rows that had no part in choosing or fitting it.",
    }[plan.estimated_on]
    if wording.scored_winner(results) != results.winner:
        return [how, f"Here {code('winner')} is whichever model won in each fold.", meaning]
    first = "This is the only plan that has been scored on these test rows."
    return [how, first if results.looks == 1 and plan.has_test_set else "", meaning]


def _against_baseline(results: Results) -> str:
    comparison = results.against_baseline
    if comparison is None or comparison.difference.value is None:
        return ""
    return (
        f"Its {wording.metric_label(comparison.metric)} minus that of {code(comparison.b)} is "
        f"{stated(comparison.difference, comparison.metric)}."
    )


def _side_by_side(results: Results, everyone: dict[str, Estimates]) -> list[Block]:
    plan, metric = results.plan, results.plan.metric
    rows = [
        (name, estimates[metric]) for name, estimates in everyone.items() if metric in estimates
    ]
    blocks: list[Block] = [everyone_table(results)]
    if len(rows) > 1:
        added = {model.name for model in plan.models if not model.declared}
        values = [estimate.value for _, estimate in rows]
        ends = [end for _, estimate in rows for end in (estimate.low, estimate.high)]
        chart = interval_chart(
            "estimates",
            f"The {wording.metric_label(metric)} of each, with its interval.",
            focused(metric_axis(metric), metric, ends, values),
            rows,
            muted=[i for i, (name, _) in enumerate(rows) if name in added],
        )
        caption = [
            _leader(rows, metric),
            f"Intervals can overlap and still hide a real difference: {code('compare')} tests it.",
            "The winner was named first: a model picked by these scores would be flattered by them."
            if len(plan.declared) > 1 and plan.test
            else "",
        ]
        blocks.append(Figure([chart], caption))
    if len(plan.metrics) > 1:
        cells = [
            [code(name), *(bracketed(own[m], m) if m in own else "" for m in plan.metrics)]
            for name, own in everyone.items()
        ]
        header = ["Name", *(capital(wording.metric_label(m)) for m in plan.metrics)]
        caption_text = f"Each on every metric, with {wording.interval_heading(plan.level)}s"
        blocks.append(Table(caption_text, header, cells, folded=True))
    return blocks


def _leader(rows: list[tuple[str, Estimate]], metric: str) -> str:
    known = {name: estimate.value for name, estimate in rows if estimate.value is not None}
    if not known:
        return ""
    best = (max if METRICS[metric].higher_is_better else min)(known.values())
    leaders = listing(code(name) for name, value in known.items() if value == best)
    return f"On these rows the best {wording.metric_label(metric)} is that of {leaders}."


def _glossary(results: Results) -> Table:
    rows = [
        [capital(METRICS[metric].label), METRICS[metric].meaning, direction(metric).split()[0]]
        for metric in results.plan.metrics
    ]
    return Table("What the metrics mean", ["Metric", "Meaning", "Better"], rows, "lll", True)
