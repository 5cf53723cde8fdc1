"""Work shared by overlapping training sets: summarise each row once, then merge for each set."""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

import numpy as np

from evalspec.arrays import Flags, Integers, Rows, blocks, threaded
from evalspec.data.dataset import Dataset
from evalspec.models.joined import Joined, narrowed, parts_by
from evalspec.models.path import Path, Unions
from evalspec.plan import Learner, Params

PIECE_CELLS = 1 << 20
# A summary is about as large as a square of the columns, so a piece is far taller than that.
PIECE_HEIGHT = 16
# Reading this many rows costs less than the Python around one summary.
_FEW_ROWS = 2000


class Effort(NamedTuple):
    columns: int  # of a summary
    cells: int  # held for each row while it is summarised


def whole(data: Dataset) -> Unions:
    return Unions((slice(0, len(data)),), np.ones((1, 1), dtype=bool))


def only[Outcome](outcomes: Sequence[Outcome] | None) -> Outcome:
    """The fit to `whole`, which no shortcut declines."""
    assert outcomes is not None
    return outcomes[0]


def training_rows(data: Dataset, unions: Unions, member: Flags) -> Dataset:
    own = [_positions(unions.blocks[block], len(data)) for block in np.flatnonzero(member)]
    return data.take(_joined(own))


def merged[Summary, Outcome](
    data: Dataset,
    unions: Unions,
    effort: Effort,
    summarise: Callable[[Dataset], Summary],
    merge: Callable[[list[Summary], Dataset], Outcome | None],
) -> list[Outcome] | None:
    """For each training set, `merge` of the summaries of its rows and of the rows left over.

    Blocks too small to gain from a summary are left over. None if any merge declines.
    """
    positions = [_positions(rows, len(data)) for rows in unions.blocks]
    sizes = np.array([len(block) for block in positions])
    uses = unions.members.sum(axis=0)
    large = (sizes > 2 * effort.columns) & (sizes * uses > _FEW_ROWS)
    height = max(PIECE_CELLS // effort.cells, PIECE_HEIGHT * effort.columns)
    pieces = [
        (block, _rows(positions[block][part]))
        for block in np.flatnonzero(large)
        for part in blocks(len(positions[block]), 1, height)
    ]
    summaries = threaded(
        lambda piece: summarise(data.take(piece[1])), pieces, sizes[large].sum() * effort.cells
    )

    def merge_set(member: Flags) -> Outcome | None:
        own = [summary for summary, (block, _) in zip(summaries, pieces) if member[block]]
        return merge(own, training_rows(data, unions, member & ~large))

    cells = effort.columns**2 * len(unions.members)
    return _all_or_none(threaded(merge_set, unions.members, cells))


def each_set[Outcome](
    data: Dataset, unions: Unions, work: Callable[[Dataset], Outcome | None]
) -> list[Outcome] | None:
    """`work` on the rows of each training set, with nothing shared. None if it declines one."""

    def on_set(member: Flags) -> Outcome | None:
        return work(training_rows(data, unions, member))

    cells = len(unions.members) * len(data) * len(data.features)
    return _all_or_none(threaded(on_set, unions.members, cells))


def _all_or_none[Outcome](outcomes: list[Outcome | None]) -> list[Outcome] | None:
    done = [outcome for outcome in outcomes if outcome is not None]
    return done if len(done) == len(outcomes) else None


def in_parts(
    learner: Learner,
    key: Callable[[Params], Hashable],
    fit: Callable[[Learner], Sequence[Path] | None],
) -> list[Path] | None:
    """`fit` for each set of candidates with the same key, joined for each training set."""
    parts = parts_by(learner, key)
    fitted = []
    for part in parts:
        if (paths := fit(narrowed(learner, part))) is None:
            return None
        fitted.append(paths)
    return list(fitted[0]) if len(parts) == 1 else [Joined(parts, own) for own in zip(*fitted)]


def _positions(rows: Rows, count: int) -> range | Integers:
    return range(count)[rows] if isinstance(rows, slice) else rows


def _rows(positions: range | Integers) -> Rows:
    if isinstance(positions, range):
        return slice(positions.start, positions.stop, positions.step)
    return positions


def _joined(parts: list[range | Integers]) -> Rows:
    if len(parts) < 2:
        return _rows(parts[0]) if parts else slice(0)
    return np.concatenate(
        [np.arange(p.start, p.stop, p.step) if isinstance(p, range) else p for p in parts]
    )
