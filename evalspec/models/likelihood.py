"""The log-loss of logistic models, for several overlapping training sets in one pass.

The first class scores 0 and each other class has its own weights, so weights are shaped
sets × (classes − 1) × columns. All sets are rows of one product with each piece of the data.
"""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import iadd
from typing import NamedTuple

import numpy as np

from evalspec.arrays import Flags, Floats, Integers, blocks, threaded

_PIECE_CELLS = 1 << 17
_SAFE_EXPONENT = 500


class Piece(NamedTuple):
    columns: Floats  # columns × rows; the first is the ones
    marks: Floats  # (classes − 1) × rows: 1 at each row's class
    block: int

    @classmethod
    def of(cls, matrix: Floats, target: Integers, classes: int, block: int = 0) -> Piece:
        marks = (target == np.arange(1, classes)[:, None]).astype(float)
        return cls(with_ones(matrix), marks, block)


def with_ones(matrix: Floats) -> Floats:
    if not isinstance(matrix, np.ndarray):
        from scipy.sparse import csr_array, hstack

        return hstack([csr_array(np.ones((matrix.shape[0], 1))), matrix], "csr").T
    columns = np.empty((1 + matrix.shape[1], len(matrix)))
    columns[0], columns[1:] = 1, matrix.T
    return columns


def piece_rows(rows: int, width: int) -> list[slice]:
    """Pieces of equal size that stay in the cache, and are no wider than tall."""
    count = len(blocks(rows, width, max(_PIECE_CELLS, width**2)))
    return [slice(rows * i // count, rows * (i + 1) // count) for i in range(count)]


class Likelihood:
    def __init__(self, pieces: Sequence[Piece], members: Flags) -> None:
        """`members` is sets × blocks."""
        self._pieces = pieces
        self._members = members[:, [piece.block for piece in pieces]].astype(float)
        sizes = np.array([piece.columns.shape[1] for piece in pieces])
        self._all_rows = int(sizes.sum())
        self.rows = self._members @ sizes
        # The sum of each class's rows, shaped as the weights.
        self.totals = np.tensordot(self._members, [p.marks @ p.columns.T for p in pieces], 1)

    @classmethod
    def of(cls, matrix: Floats, target: Integers, classes: int) -> Likelihood:
        """Of a single training set. The matrix may be sparse."""
        width = matrix.size // len(target) + classes
        pieces = [
            Piece.of(matrix[rows], target[rows], classes) for rows in piece_rows(len(target), width)
        ]
        return cls(pieces, np.ones((1, 1), dtype=bool))

    def evaluate(self, weights: Floats, sets: Integers) -> tuple[Floats, Floats]:
        """The loss of each of these sets at its own weights, and the gradient."""
        flat = weights.reshape(-1, weights.shape[-1])

        def on_piece(piece: Piece) -> tuple[Floats, Floats]:
            shares, logs = _shares((flat @ piece.columns).reshape(*weights.shape[:2], -1))
            shares -= piece.marks
            return logs, (shares.reshape(len(flat), -1) @ piece.columns.T).reshape(weights.shape)

        loss, gradient = -(weights * self.totals[sets]).sum(axis=(1, 2)), np.zeros(weights.shape)
        sums = threaded(on_piece, self._pieces, self._all_rows * (len(flat) + flat.shape[1] / 8))
        for member, (logs, products) in zip(self._members[sets].T, sums):
            loss += member * logs
            gradient += member[:, None, None] * products
        return loss, gradient

    def widest_odds(self, weights: Floats) -> Floats:
        """For each set's weights, the largest log-odds of one class to another on any row."""

        def on_piece(piece: Piece) -> Floats:
            scores = np.tensordot(weights, piece.columns, 1)
            return (scores.max(axis=1, initial=0) - scores.min(axis=1, initial=0)).max(axis=1)

        return np.max(threaded(on_piece, self._pieces, self._all_rows * len(weights)), axis=0)

    def hessians(self, weights: Floats, sets: Integers) -> Floats:
        """The Hessian of each of these sets, all at the same (classes − 1) × columns weights."""
        members = self._members[sets]

        def on_pieces(pieces: Integers) -> Floats:
            return hessian_at(weights, (self._pieces[piece].columns for piece in pieces))

        # Neighbouring pieces that belong to the same sets are added up before they are shared out.
        used = np.flatnonzero(members.any(axis=0))
        changes = np.flatnonzero(np.diff(members[:, used]).any(axis=0)) + 1
        runs = np.split(used, changes) if len(changes) else np.array_split(used, min(len(used), 4))
        sums = threaded(on_pieces, runs, self._all_rows * weights.size**2 / 32)
        return np.tensordot(members[:, [run[0] for run in runs]], sums, 1)


def _shares(scores: Floats) -> tuple[Floats, Floats]:
    """Turns scores into probabilities in place, and sums each set's log of the normaliser."""
    first: Floats | float = 1.0
    shifts: Floats | float = 0.0
    if not scores.max() < _SAFE_EXPONENT:
        top = np.maximum(scores.max(axis=1), 0)
        scores -= top[:, None]
        first, shifts = np.exp(-top), top.sum(axis=1)
    np.exp(scores, out=scores)
    normaliser = first + (scores[:, 0] if scores.shape[1] == 1 else scores.sum(axis=1))
    scores /= normaliser[:, None]
    return scores, shifts + np.log(normaliser, out=normaliser).sum(axis=1)


def hessian_at(weights: Floats, pieces: Iterable[Floats]) -> Floats:
    """Over pieces of columns. It does not depend on the rows' classes."""
    return reduce(iadd, (_hessian(weights, columns) for columns in pieces))


def _hessian(weights: Floats, columns: Floats) -> Floats:
    shares = _shares((weights @ columns)[None])[0][0]
    if not isinstance(columns, np.ndarray):
        curvatures = shares[:, None] * (np.eye(len(shares))[..., None] - shares)
        return np.block([[(columns * c @ columns.T).toarray() for c in own] for own in curvatures])
    width = len(columns)
    hessian = np.empty((weights.size, weights.size))
    if len(shares) > 1:
        weighted = (shares[:, None] * columns).reshape(weights.size, -1)
        np.negative(weighted @ weighted.T, out=hessian)
    for start, share in zip(range(0, weights.size, width), shares):
        weighted = columns * np.sqrt(share * (1 - share))
        hessian[start : start + width, start : start + width] = weighted @ weighted.T
    return hessian
