"""Which differences are real: each with its interval, its test and the reason for that test."""

from dataclasses import replace

from evalspec.phrases import listing
from evalspec.report import wording
from evalspec.report.charts import Rule
from evalspec.report.document import Block, Figure, Paragraph, Section, Table
from evalspec.report.estimate_charts import MOST_INTERVALS, interval_chart, metric_axis
from evalspec.report.numbers import PERCENT_METRICS, aligned, p_clause, p_value, stated
from evalspec.report.text import backticked, code, sentence, shorten, strong
from evalspec.results.evaluation import Comparison, Results
from evalspec.stats.estimates import Difference
from evalspec.vocabulary import COMPARISON_METHODS, METRICS

_MOST_SPELLED_OUT = 3


def section(results: Results) -> Section | None:
    if not results.comparisons:
        return None
    blocks: list[Block] = [Paragraph(*in_brief(results))]
    if aliases := _aliases(results):
        blocks.append(Paragraph(*aliases))
    blocks += [_figure(results), table(results), Paragraph(*_tests(results))]
    return Section("Comparisons", blocks)


def in_brief(results: Results) -> list[str]:
    compared = results.comparisons
    if len(compared) < _MOST_SPELLED_OUT:
        return [_verdict(results, comparison) for comparison in compared]
    decided = sum(comparison.better is not None for comparison in compared)
    if decided == len(compared):
        tally = f"All {decided:,} comparisons show which is better."
    elif decided:
        show = "shows" if decided == 1 else "show"
        tally = (
            f"Of {len(compared):,} comparisons, {decided:,} {show} which is better; "
            "for the rest there is not enough data to tell."
        )
    else:
        tally = f"In all {len(compared):,} comparisons there is not enough data to tell."
    best = listing(wording.named(results, name) for name in results.possibly_best)
    if len(results.possibly_best) == 1:
        return [tally, f"All but {best} can be ruled out as best."]
    return [tally, f"{best} cannot be ruled out as best."] if best else [tally]


def table(results: Results) -> Table:
    compared, alpha = results.comparisons, 1 - results.plan.level
    metric, several = compared[0].metric, len(compared) > 1
    rows = [
        [
            f"{code(c.a)} − {code(c.b)}",
            *cells,
            *([p_value(c.difference.p, alpha)] if several else []),
            p_value(c.p_adjusted, alpha),
            strong(code(c.better)) if c.better else "cannot tell",
        ]
        for c, cells in zip(compared, aligned([c.difference for c in compared], metric))
    ]
    header = ["Pair", "Difference", wording.interval_heading(results.plan.level), "p"]
    header += [*(["Adjusted p"] if several else []), "Better"]
    units = ", in percentage points" if metric in PERCENT_METRICS else ""
    caption = f"Differences in {wording.metric_label(metric)}, first minus second{units}."
    return Table(caption, header, rows, "l" + "r" * (len(header) - 2) + "l")


def _verdict(results: Results, comparison: Comparison) -> str:
    difference, metric = comparison.difference, comparison.metric
    a, b = (wording.named(results, name) for name in (comparison.a, comparison.b))
    if difference.value is None:
        return f"{a} and {b} cannot be compared{wording.why_undefined(difference)}."
    label, p = wording.metric_label(metric), ""
    if comparison.p_adjusted is not None:
        adjusted = "adjusted " if len(results.comparisons) > 1 else ""
        p = f", {adjusted}{p_clause(comparison.p_adjusted, 1 - difference.level)}"
    if comparison.better is None:
        return (
            f"There is not enough data to tell whether {a} or {b} is better: the difference in "
            f"{label}, first minus second, is {stated(difference, metric)}{p}."
        )
    better, worse = (a, b) if comparison.better == comparison.a else (b, a)
    way = "higher" if METRICS[metric].higher_is_better else "lower"
    gap = stated(_size(difference), metric)
    return f"{better} is better than {worse}: its {label} is {way} by {gap}{p}."


def _size(difference: Difference) -> Difference:
    """Turned round if it is negative."""
    value, low, high = difference.value, difference.low, difference.high
    if value is None or low is None or high is None or value > 0:
        return difference
    return replace(difference, value=-value, low=-high, high=-low)


def _aliases(results: Results) -> list[str]:
    names = dict.fromkeys(name for c in results.comparisons for name in (c.a, c.b))
    meanings = [
        f"{code(name)} stands for {code(meaning)}"
        for name in names
        if (meaning := results.aliases.get(name, name)) != name
    ]
    if not meanings:
        return []
    redone = "The ranking was redone in each outer fold, where they may stand for others."
    return [
        f"By selection score, {listing(meanings, most=20)}.",
        redone if results.plan.estimated_on == "nested cv" else "",
    ]


def _figure(results: Results) -> Figure:
    compared, metric = results.comparisons, results.comparisons[0].metric
    label = f"difference in {wording.metric_label(metric)}"
    chart = interval_chart(
        "differences",
        f"Each {label} with its interval, beside a line at zero.",
        replace(metric_axis(metric), label=label),
        [(f"{shorten(c.a, 11)} − {shorten(c.b, 11)}", c.difference) for c in compared],
        muted=[i for i, c in enumerate(compared) if c.better is None],
        behind=[Rule(x=0, colour="ink")],
    )
    side = "Right" if METRICS[metric].higher_is_better else "Left"
    caption = [
        f"{side} of zero, the first of a pair is better.",
        "A dot is a difference that the data shows, and a grey square one that it leaves open.",
        f"The first {MOST_INTERVALS} pairs are drawn." if len(compared) > MOST_INTERVALS else "",
    ]
    return Figure([chart], caption)


def _tests(results: Results) -> list[str]:
    differences = [comparison.difference for comparison in results.comparisons]
    named = {compare.method.text for compare in results.spec.comparisons if compare.method}
    sentences = []
    for method, paired in dict.fromkeys((d.method, d.paired) for d in differences):
        rows = (
            "both were scored on the same rows, and pairing cancels how hard each row is"
            if paired
            else "they were scored on separate samples, so their rows cannot be paired"
        )
        why = "as the spec asks;" if method in named else "because"
        sentences.append(f"The method is {code(method)} ({test_phrase(method)}), {why} {rows}.")
    sentences += [
        sentence(f"An interval may cover too seldom: {backticked(weak)}")
        for weak in dict.fromkeys(d.weak for d in differences if d.weak)
    ]
    sentences.append("The p-value is the chance of so large a difference if neither were better.")
    if len(differences) > 1:
        sentences.append(
            f"Among {len(differences):,} comparisons some could look real by luck, so the verdicts "
            "follow p-values adjusted by Holm's method; the intervals are not adjusted."
        )
    if results.plan.declared and results.plan.has_test_set:
        sentences.append("A verdict is about these fits: other training rows might change it.")
    elif results.plan.declared:
        sentences.append("Cross-validation compares ways of learning, and not single fits.")
    return sentences


def test_phrase(method: str) -> str:
    return COMPARISON_METHODS.get(method, "a t test on the jackknife of the difference")
