"""The scores in each subgroup, with a warning where it has too few rows."""

from collections.abc import Sequence
from itertools import groupby

from evalspec.phrases import count, listing
from evalspec.report import wording
from evalspec.report.charts import Rule, chart_name
from evalspec.report.document import Block, Figure, Paragraph, Section, Table
from evalspec.report.estimate_charts import (
    MOST_INTERVALS,
    direction,
    focused,
    interval_chart,
    metric_axis,
)
from evalspec.report.numbers import aligned, bracketed
from evalspec.report.text import capital, code
from evalspec.results.evaluation import Results, Slice
from evalspec.stats.estimates import Estimate

_MOST_NAMES = 6


def section(results: Results) -> Section | None:
    if not results.slices:
        return None
    blocks: list[Block] = [
        Paragraph(
            "Each subgroup has fewer rows than the whole, and so a wider interval.",
            "The intervals are not adjusted for their number: among many subgroups, some will "
            "stand out by luck.",
        )
    ]
    for column, slices in groupby(results.slices, lambda s: s.column):
        blocks.append(Section(f"By {code(column)}", _blocks(results, column, list(slices))))
    return Section("Subgroups", blocks)


def _blocks(results: Results, column: str, slices: Sequence[Slice]) -> list[Block]:
    metric, names = results.plan.metric, list(slices[0].by_name)[:_MOST_NAMES]
    blocks: list[Block] = []
    if small := sum(s.small for s in slices):
        have = "has" if small == 1 else "have"
        warning = f"{small:,} of {count(len(slices), 'subgroup')} {have} too few rows to say much."
        blocks.append(Paragraph(warning, role="caveat"))
    if weak := [code(s.value) for s in slices if not s.small and _is_weak(s, metric)]:
        blocks.append(Paragraph(f"The intervals may be too narrow for {listing(weak)}."))
    if all(metric in s.estimates for s in slices):
        winners = [(s, s.value, s.estimates[metric]) for s in slices]
        blocks += [_figure(results, column, winners), _table(results, column, slices)]
        if len(slices[0].estimates) > 1:
            metrics = list(slices[0].estimates)
            header = [capital(wording.metric_label(m)) for m in metrics]
            cells = [[bracketed(s.estimates[m], m) for m in metrics] for s in slices]
            blocks.append(_grid("Every metric", column, slices, header, cells, folded=True))
    else:
        each = [
            (s, f"{s.value}: {name}", s.by_name[name][metric])
            for s in slices
            for name in names
            if metric in s.by_name[name]
        ]
        blocks += [_figure(results, column, each)] if each else []
    if len(names) > 1:
        cells = [
            [
                bracketed(own[metric], metric) if metric in (own := s.by_name[n]) else ""
                for n in names
            ]
            for s in slices
        ]
        caption = f"The {wording.metric_label(metric)} of each, with its interval"
        folded = bool(slices[0].estimates)
        blocks.append(_grid(caption, column, slices, list(map(code, names)), cells, folded))
    if rest := list(slices[0].by_name)[_MOST_NAMES:]:
        where = f"{code('results.json')} has"
        blocks.append(Paragraph(f"To save room, only {where} {listing(map(code, rest))}."))
    return blocks


def _is_weak(subgroup: Slice, metric: str) -> bool:
    return any(own[metric].weak for own in subgroup.by_name.values() if metric in own)


def _label(subgroup: Slice) -> str:
    return code(subgroup.value) + (" (few rows)" if subgroup.small else "")


def _table(results: Results, column: str, slices: Sequence[Slice]) -> Table:
    metric, label = results.plan.metric, wording.metric_label(results.plan.metric)
    cells = aligned([s.estimates[metric] for s in slices], metric)
    header = [capital(label), wording.interval_heading(results.plan.level)]
    caption = f"The {label} of {code(wording.scored_winner(results))}; {direction(metric)}."
    if any(s.estimates[metric].low is None for s in slices):
        caption += " A dash is a number that these rows leave undefined."
    return _grid(caption, column, slices, header, cells, folded=len(slices) > MOST_INTERVALS)


def _grid(
    caption: str,
    column: str,
    slices: Sequence[Slice],
    header: list[str],
    cells: Sequence[Sequence[str]],
    folded: bool,
) -> Table:
    rows = [[_label(s), f"{s.rows:,}", *row] for s, row in zip(slices, cells)]
    return Table(caption, [code(column), "Rows", *header], rows, folded=folded)


def _figure(results: Results, column: str, rows: Sequence[tuple[Slice, str, Estimate]]) -> Figure:
    metric, label = results.plan.metric, wording.metric_label(results.plan.metric)
    known = sorted(
        (e.value, i) for i, (s, _, e) in enumerate(rows) if e.value is not None and not s.small
    )
    takeaway = "No two subgroups have enough rows to be set side by side."
    if len(known) > 1:
        values = [value for value, _ in aligned([estimate for _, _, estimate in rows], metric)]
        lowest, highest = (f"{values[i]} for {code(rows[i][1])}" for _, i in (known[0], known[-1]))
        enough = "Where there are enough rows, the" if any(s.small for s, _, _ in rows) else "The"
        takeaway = f"{enough} {label} runs from {lowest} to {highest}."
    largest = sorted(range(len(rows)), key=lambda i: -rows[i][0].rows)[:MOST_INTERVALS]
    drawn = [rows[i] for i in sorted(largest)]
    overall = results.estimates.get(metric)
    ends = [end for _, _, estimate in drawn for end in (estimate.low, estimate.high)]
    chart = interval_chart(
        chart_name("subgroups", column),
        f"The {label} for each value of {column}, with its interval.",
        focused(metric_axis(metric), metric, ends, [e.value for _, _, e in drawn]),
        [(name, estimate) for _, name, estimate in drawn],
        muted=[i for i, (s, _, _) in enumerate(drawn) if s.small],
        behind=[Rule(x=overall.value, label="all rows")]
        if overall and overall.value is not None
        else [],
    )
    caption = [
        takeaway,
        "Grey squares are subgroups with few rows." if any(s.small for s, _, _ in drawn) else "",
        f"The largest {MOST_INTERVALS} are drawn." if len(drawn) < len(rows) else "",
    ]
    return Figure([chart], caption)
