"""What was read, what was used, and how it was split."""

from pathlib import PurePath

from evalspec.phrases import count, listing
from evalspec.plan import Plan
from evalspec.report.document import Block, Paragraph, Section, Table
from evalspec.report.numbers import column
from evalspec.report.text import backticked, code
from evalspec.results.evaluation import DataSummary, Results

_OPEN_ROWS = 12


def section(results: Results) -> Section | None:
    plan, data = results.plan, results.data
    if data.source is None:
        return None
    blocks: list[Block] = [Paragraph(*reading(data), *_joined(results), *task(plan))]
    if data.columns:
        blocks.append(columns(data))
    if data.class_counts:
        blocks.append(_classes(plan, data))
    blocks.append(Paragraph(*split(plan, data)))
    return Section("Data and split", blocks)


def reading(data: DataSummary) -> list[str]:
    rows = count(data.rows_read, "row")
    origin = {
        "simulated": f"The spec simulates {rows}, so the truth is known.",
        "the data": f"The data has {rows}.",
    }.get(data.source or "", f"{code(PurePath(data.source or '').name)} has {rows}.")
    dropped = [f"{count(n, 'row')} {backticked(why)}" for why, n in data.dropped.items() if n]
    return [
        origin,
        f"How it was read: {backticked('; '.join(data.reading))}." if data.reading else "",
        f"Dropping {listing(dropped)} leaves {data.rows_used:,}." if dropped else "",
    ]


def _joined(results: Results) -> list[str]:
    files = [
        f"{code(hypothesis.name)} in {code(PurePath(hypothesis.file.path).name)}"
        for hypothesis in results.spec.hypotheses
        if hypothesis.file
    ]
    return [f"Rows are matched by id to the results of {listing(files)}."] if files else []


def task(plan: Plan) -> list[str]:
    if plan.target is None:
        return []
    kind = "a number" if plan.task == "regression" else f"one of {len(plan.classes):,} classes"
    positive = "" if plan.positive is None else f", and {code(plan.positive)} is the positive one"
    features = listing(map(code, plan.features), most=12)
    subject = (
        "The feature is" if len(plan.features) == 1 else f"The {len(plan.features):,} features are"
    )
    return [
        f"The target {code(plan.target)} is {kind}{positive}.",
        f"{subject} {features}." if plan.features and plan.models else "",
    ]


def columns(data: DataSummary) -> Table:
    rows = [
        [code(c.name) if c.name else "(no name)", c.kind, c.role, f"{c.gaps:,}"]
        for c in data.columns
    ]
    header = ["Column", "Type", "Role", "Missing"]
    return Table("The columns, as they were read.", header, rows, "lll", len(rows) > _OPEN_ROWS)


def split(plan: Plan, data: DataSummary) -> list[str]:
    protocol = plan.protocol
    sizes = {"training": plan.train, "validation": plan.validation, "the test": plan.test}
    parts = listing(f"{n:,} for {name}" for name, n in sizes.items() if n)
    if protocol.split == "all":
        first = f"All {count(data.rows_used, 'row')} are scored, since nothing is fitted here."
    elif protocol.split == "none":
        first = f"There is no test set: all {data.rows_used:,} rows take turns at being held out."
    elif protocol.split == "given":
        first = f"The spec says how the rows are split: {parts}."
    elif protocol.order:
        first = f"The rows are split in time, with the latest last: {parts}."
    else:
        stratified = ", each class in proportion" if protocol.stratified else ""
        first = f"The rows are split at random with seed {plan.seed}{stratified}: {parts}."
    groups = f", which makes {count(data.groups, 'group')}" if data.groups else ""
    return [
        first,
        f"Rows with the same {code(protocol.group)} stay together{groups}."
        if protocol.group
        else "",
        f"Copies of a row stay together{groups}." if protocol.copies_together else "",
        f"Time is given by {code(protocol.order)}, and every fit predicts only later rows."
        if protocol.order
        else "",
    ]


def _classes(plan: Plan, data: DataSummary) -> Table:
    total = max(sum(data.class_counts.values()), 1)
    share = column([n / total for n in data.class_counts.values()], "accuracy", 2)
    rows = [
        [
            code(label) + (" (positive)" if label == plan.positive else ""),
            f"{n:,}",
            share(n / total),
        ]
        for label, n in data.class_counts.items()
    ]
    caption = "The classes." if total == data.rows_used else "The classes, outside the test set."
    return Table(caption, ["Class", "Rows", "Share"], rows, folded=len(rows) > _OPEN_ROWS)
