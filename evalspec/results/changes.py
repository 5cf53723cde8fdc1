"""A report as it was saved, and what changed between two of them."""

from dataclasses import asdict, dataclass
from typing import Any, Literal, NamedTuple

from evalspec.results.rows import RowRecord
from evalspec.results.stored import FORMAT, Stored, interval, plain
from evalspec.stats.estimates import Difference, Estimate


@dataclass(frozen=True, eq=False)
class SavedReport:
    name: str  # the folder or the revision
    stored: Stored
    rows: RowRecord


class Change(NamedTuple):
    what: str
    old: Any  # None for what is new
    new: Any  # None for what is gone


@dataclass(frozen=True)
class Overlap:
    """How the scored rows of two reports relate."""

    old: int
    new: int
    shared: int  # scored in both, with the same target
    relabelled: int  # scored in both, with another target
    moved: int  # scored before, still in the data, and no longer scored
    reshuffled: bool
    by_position: bool  # the rows' keys changed, so they were matched by their place in the file


@dataclass(frozen=True)
class Move:
    """The winner's score, or a hypothesis's, before and after."""

    old_name: str
    new_name: str
    metric: str
    old: Estimate | None  # as each report has it, on its own rows
    new: Estimate | None
    verdict: Literal["better", "worse", "unclear", "same", "unknown"]
    difference: Difference | None = None  # new minus old
    p_adjusted: float | None = None
    reason: str | None = None  # why it is unknown, as a clause


@dataclass(frozen=True)
class Changes:
    old: str
    new: str
    removed_lines: tuple[str, ...]  # of the canonical spec
    added_lines: tuple[str, ...]
    new_plan: bool
    plan: tuple[Change, ...]
    new_data: bool
    data: tuple[Change, ...]
    winner: Change | None
    findings: tuple[Change, ...]  # by code, with the message
    requirements: tuple[Change, ...]  # by text, with the outcome
    cross_validated: bool
    overlap: Overlap
    moves: tuple[Move, ...]

    def stored(self) -> Stored:
        """What `evalspec diff --format json` prints."""
        return plain(
            {
                "format": FORMAT,
                "old": self.old,
                "new": self.new,
                "spec": {"removed": self.removed_lines, "added": self.added_lines},
                "plan": {"changed": self.new_plan, "changes": _listed(self.plan)},
                "data": {"changed": self.new_data, "changes": _listed(self.data)},
                "winner": self.winner and {"old": self.winner.old, "new": self.winner.new},
                "findings": _listed(self.findings),
                "requirements": _listed(self.requirements),
                "rows": asdict(self.overlap),
                "scores": [_move(move) for move in self.moves],
            }
        )


def _listed(changes: tuple[Change, ...]) -> list[Stored]:
    return [change._asdict() for change in changes]


def _move(move: Move) -> Stored:
    difference = move.difference
    return {
        "metric": move.metric,
        "old": {"name": move.old_name, **_estimate(move.old)},
        "new": {"name": move.new_name, **_estimate(move.new)},
        "verdict": move.verdict,
        "reason": move.reason,
        "difference": difference and difference.value,
        **(interval(difference) if difference else {"low": None, "high": None}),
        "paired": difference and difference.paired,
        "p": difference and difference.p,
        "p_adjusted": move.p_adjusted,
    }


def _estimate(estimate: Estimate | None) -> Stored:
    return {"value": estimate.value, **interval(estimate)} if estimate else {"value": None}
