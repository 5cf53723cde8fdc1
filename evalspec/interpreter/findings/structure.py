"""Signs that rows are not independent, or that a number is only a code."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np

from evalspec.arrays import Floats, Integers
from evalspec.data.screening import left_out
from evalspec.data.table import Column
from evalspec.expressions import column_text
from evalspec.interpreter.findings.glimpse import Glimpse, is_whole, levels_of, likeness, tamed
from evalspec.results.evaluation import Finding

_ENTITY = {
    "id", "subject", "subj", "patient", "participant", "person", "user", "customer", "client",
    "student", "household", "family", "account", "device", "session", "speaker", "author",
    "site", "school", "hospital", "clinic", "cluster", "group", "batch", "animal", "store",
}  # fmt: skip
_CODE = {
    "zip", "zipcode", "postcode", "postal", "code", "type", "category", "region", "origin",
    "state", "country", "district", "department",
}  # fmt: skip
_TIME = {"t", "time", "timestamp", "date", "datetime", "day", "week", "period", "step", "instant"}
_WINDOW = 5_000
_FEWEST_ROWS = 30


def _words(name: str) -> set[str]:
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}
    return words | {word.removesuffix("id") for word in words if len(word) > 5}


def _unclaimed(glimpse: Glimpse) -> list[Column]:
    problem = glimpse.problem
    return [
        column
        for column, summary in zip(problem.table.columns, problem.summary.columns)
        if summary.role in ("feature", "unused") and column.name
    ]


def _roughness(values: Floats, level: Integers) -> float:
    """Near 1 when the means of neighbouring levels are unrelated, near 0 along a smooth trend."""
    sizes = np.bincount(level)
    means = np.bincount(level, tamed(values)) / sizes
    weights = 2 / (1 / sizes[1:] + 1 / sizes[:-1])
    return float(weights @ np.diff(means) ** 2 / (2 * sizes @ means**2))


def structure_findings(glimpse: Glimpse) -> Iterator[Finding]:
    spec = glimpse.problem.spec
    if spec.simulation or len(glimpse.rows) < _FEWEST_ROWS:
        return
    grouped = None
    if not (spec.group or spec.order):
        grouped = max(_groupings(glimpse), key=lambda found: found[0], default=None)
        ordered = _ordering(glimpse, by_file=grouped is None)
        if grouped:
            yield grouped[2]
        if ordered:
            yield ordered
    yield from _codes(glimpse, grouped[1] if grouped else None)


def _groupings(glimpse: Glimpse) -> Iterator[tuple[tuple[bool, float], str, Finding]]:
    places = glimpse.problem.training.rows[glimpse.rows]
    outcome, residual = glimpse.outcome(glimpse.rows), glimpse.residual(glimpse.rows)
    for column in _unclaimed(glimpse):
        column = column.text or column
        if column.kind == "date" or not is_whole(column.values[places[:16]]):
            continue
        known = ~column.take(places).missing
        values = column.values[places][known]
        level, words = levels_of(values), _words(column.name)
        levels = len(np.bincount(level))
        named = bool(words & _ENTITY) and not words & (_CODE | {"age"})
        if levels < (8 if named else 15) or len(level) - levels < 15 or not is_whole(values):
            continue
        # Without a telling name, a few repeats are no sign: most rows must have company.
        lonely = 1 - levels / len(level) < 0.4 * len(places) / len(glimpse.problem.training)
        if not named and (lonely or words & (_CODE | _TIME)):
            continue
        alike, left = likeness(outcome[known], level), likeness(residual[known], level)
        if named:
            shown = [found for found in (alike, left) if found.share > 0.1 and found.p < 1e-3]
        else:
            shown = [left] * (left.share > 0.2 and left.p < 1e-6)
            shown += [alike] * (levels > 20 and alike.share > 0.3 and alike.p < 1e-6)
            if shown and column.kind != "text" and not _is_label(outcome[known], level):
                continue
        if shown:
            share = max(found.share for found in shown)
            what = f"`{glimpse.problem.plan.target}`" if alike in shown else "the winner's errors"
            yield (named, share), column.name, Finding(
                "looks-grouped",
                f"Rows with the same `{column.name}` are alike: it accounts for "
                f"{(alike if alike in shown else left).share:.0%} of the variance in {what}, "
                "and its rows fall on both sides of the splits.",
                f"If the model is meant for new values of `{column.name}`, the estimates are too "
                f"good and too sure: write `keep together {column_text(column.name)}`.",
            )  # fmt: skip


def _is_label(outcome: Floats, level: Integers) -> bool:
    """Whether whole numbers name things, and measure nothing that the target follows."""
    return _roughness(outcome, level) > 0.65


def _autocorrelation(values: Floats) -> float:
    values = values[np.isfinite(values)]
    if len(values) < _FEWEST_ROWS:
        return 0.0
    values = tamed(values)
    correlation = float(values[1:] @ values[:-1]) / len(values)
    return correlation if correlation * np.sqrt(len(values)) > 4 else 0.0


def _in_order(glimpse: Glimpse, times: np.ndarray) -> Iterator[Integers]:
    """Training rows by time: spread over all of it and, if that skips rows, a close stretch."""
    rows = glimpse.rows[~np.isnan(times[glimpse.rows])]
    # Equal times stand in the order of identity, and not fold by fold.
    rows = rows[np.lexsort((glimpse.problem.training.keys[rows], times[rows]))]
    yield rows
    if len(times) > 2 * len(rows) > 0:
        last = times[rows[_WINDOW * len(rows) // max(len(times), 2 * _WINDOW)]]
        stretch = np.flatnonzero(times <= last)[: 4 * _WINDOW]
        if not glimpse.problem.plan.protocol.copies_together:
            yield stretch[np.lexsort((glimpse.problem.training.keys[stretch], times[stretch]))]


def _ordering(glimpse: Glimpse, by_file: bool) -> Finding | None:
    places = glimpse.problem.training.rows
    for column in sorted(_unclaimed(glimpse), key=lambda column: column.kind != "date"):
        timed = column.kind == "number" and _words(column.name) <= _TIME and _words(column.name)
        if not (column.kind == "date" or timed) or column.fault:
            continue
        times = column.values[places]
        distinct = len(np.unique(times[glimpse.rows]))
        if distinct < (20 if column.kind == "date" else len(glimpse.rows) / 2):
            continue
        for rows in _in_order(glimpse, times):
            for what, values, bar in (
                ("the winner's errors", glimpse.residual(rows), 0.25),
                (f"`{glimpse.problem.plan.target}`", glimpse.outcome(rows), 0.5),
            ):
                if (correlation := _autocorrelation(values)) > bar:
                    return _ordered(f"order of `{column.name}`", what, correlation, column.name)
    if by_file:
        for rows in _in_order(glimpse, places):
            correlation = _autocorrelation(glimpse.residual(rows))
            if correlation > 0.5 and not _sorted_by_content(glimpse, rows):
                return _ordered("file's order", "the winner's errors", correlation, None)
    return None


def _sorted_by_content(glimpse: Glimpse, rows: Integers) -> bool:
    """Whether the file is sorted by its target or a column, which says nothing of time."""
    problem = glimpse.problem
    places = problem.training.rows[rows]
    columns = [c.values[places] for c in _unclaimed(glimpse) if left_out(c) is None]
    for values in (problem.training.target[rows], *columns):
        steps = np.diff(values)
        changes = np.count_nonzero(steps)
        if changes and (
            (steps >= 0).all()
            or (steps <= 0).all()
            or changes < len(np.unique(values)) < len(rows) / 3
        ):
            return True
    return False


def _ordered(order: str, what: str, correlation: float, column: str | None) -> Finding:
    return Finding(
        "looks-ordered",
        f"In the {order}, neighbouring rows are alike: {what} "
        f"{'have' if what.endswith('errors') else 'has'} an autocorrelation of {correlation:.2f}.",
        "If the model is meant to predict later rows, a random split flatters it: write "
        + (
            f"`order by {column_text(column)}`." if column else "`order by` with a column of times."
        ),
    )


def _codes(glimpse: Glimpse, grouping: str | None) -> Iterator[Finding]:
    data, plain = glimpse.data, {column.name for column in _unclaimed(glimpse)}
    outcome, residual = glimpse.outcome(glimpse.rows), glimpse.residual(glimpse.rows)
    for name, position, labels in data.features:
        if labels is not None or name == grouping or name not in plain:
            continue
        if not is_whole(x := data.numbers[:, position]):
            continue
        known = ~np.isnan(x)
        level = levels_of(x[known])
        levels = len(np.bincount(level))
        if not 3 <= levels <= min(200, len(level) / 5):
            continue
        evidence = None
        if _words(name) & _CODE:
            evidence = "is named like a code"
        elif levels <= 50 and grouping is None:
            left = likeness(residual[known], level, glimpse.independent_rows)
            if left.share > 0.1 and left.p < 1e-6 and _roughness(outcome[known], level) > 0.5:
                evidence = (
                    f"follows no trend, yet its values account for {left.share:.0%} of the "
                    "variance in the winner's errors"
                )
        if evidence:
            yield Finding(
                "looks-categorical",
                f"`{name}` is used as an amount, but has {levels} whole values and {evidence}.",
                f"If its values are labels, write `category({column_text(name)})` among the "
                "features.",
            )
