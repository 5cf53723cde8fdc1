"""The rows on which two saved reports both hold a held-out prediction."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalspec.arrays import Flags, Integers
from evalspec.plan import NO_TEST_SET
from evalspec.results.changes import Overlap, SavedReport
from evalspec.results.rows import PARTS, RowColumn
from evalspec.stats.predictions import Sampling

# Appending rows moves a few across the test line, which is no reshuffle.
_RESHUFFLED_SHARE = 0.25


@dataclass(frozen=True, eq=False)
class Pairing:
    old: Integers  # positions among the old report's rows
    new: Integers
    sampling: Sampling
    overlap: Overlap


def pair(old: SavedReport, new: SavedReport) -> Pairing:
    before, after = (report.rows.columns["key"].values for report in (old, new))
    _, left, right = np.intersect1d(before, after, assume_unique=True, return_indices=True)
    was_scored, is_scored = _scored(old), _scored(new)
    # A new column changes every key, though the rows are the same ones.
    rekeyed = {*old.stored["plan"]["identity"]} != {*new.stored["plan"]["identity"]}
    by_position = rekeyed and _line_up(old, new)
    if by_position:
        left = right = np.arange(len(is_scored))
    both = was_scored[left] & is_scored[right]
    shared = both & _same_target(old, left, new, right)
    moved = int(np.sum(was_scored[left] & ~is_scored[right]))
    at_random = all(_splits_at_random(report) for report in (old, new))
    lost = was_scored.sum() - both.sum() if rekeyed else moved
    overlap = Overlap(
        old=int(was_scored.sum()),
        new=int(is_scored.sum()),
        shared=int(shared.sum()),
        relabelled=int(both.sum() - shared.sum()),
        moved=moved,
        reshuffled=bool(at_random and lost > max(2, _RESHUFFLED_SHARE * was_scored.sum())),
        by_position=by_position,
    )
    left, right = left[shared], right[shared]
    return Pairing(left, right, _sampling([(new, right), (old, left)]), overlap)


def in_labels(column: RowColumn, labels: Sequence[str] | None) -> NDArray[Any]:
    """Classes as positions among `labels`, with -1 for any other; numbers as they are."""
    if column.labels is None:
        return column.values
    positions = {label: position for position, label in enumerate(labels or ())}
    return np.array([*(positions.get(label, -1) for label in column.labels), -1])[column.values]


def _scored(report: SavedReport) -> Flags:
    """The rows behind the report's estimates."""
    plan, columns = report.stored["plan"], report.rows.columns
    if plan["split"] not in NO_TEST_SET:
        return (columns["part"].values == PARTS.index("test")) & (not report.stored["draft"])
    scored = np.ones(len(columns["part"].values), bool)
    winner = columns.get(f"{report.stored['selection']['winner']}.prediction")
    if winner is not None:  # the earliest rows of a series have no past to be predicted from
        scored &= winner.values >= 0 if winner.labels else ~np.isnan(winner.values)
    return scored


def _splits_at_random(report: SavedReport) -> bool:
    plan = report.stored["plan"]
    return "/" in plan["split"] and not plan["order"] and not report.stored["draft"]


def _line_up(old: SavedReport, new: SavedReport) -> bool:
    """Whether the same lines of the file have the same targets in both."""
    rows = old.rows.columns["row"].values
    if "target" not in new.rows.columns or not np.array_equal(rows, new.rows.columns["row"].values):
        return False
    every = np.arange(len(rows))
    return bool(len(rows) and _same_target(old, every, new, every).all())


def _same_target(old: SavedReport, left: Integers, new: SavedReport, right: Integers) -> Flags:
    before, after = old.rows.columns.get("target"), new.rows.columns.get("target")
    if before is None or after is None:
        return np.full(len(left), before is after)
    return in_labels(before, after.labels)[left] == after.values[right]


def _sampling(reports: list[tuple[SavedReport, Integers]]) -> Sampling:
    """Whatever either report allows for, the first one's way where both do."""
    groups = times = folds = None
    k = 0
    for report, rows in reversed(reports):
        plan, columns = report.stored["plan"], report.rows.columns
        if "group" in columns and plan["order"]:
            times = columns["group"].values[rows]
        elif "group" in columns:
            groups = np.unique(columns["group"].values[rows], return_inverse=True)[1]
        if plan["estimated_on"] != "test":
            k = max(plan["outer_folds"] or plan["folds"], 2)
            fold = columns.get("outer", columns["fold"]).values[rows]
            folds = np.unique(fold, return_inverse=True)[1][None]
    return Sampling(groups, times, k, folds)
