"""Centred cross-products of a standardised design, summed from those of pieces of the rows.

A piece is measured from one of its own values, so an offset costs no digits and a constant gives
exact zeros. With the columns of its gaps beside it, it can be moved to any training set's means.
Pieces are added up, never taken from a total, so a held-out outlier leaves no trace.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from evalspec.arrays import Floats, Integers
from evalspec.data.dataset import Dataset, Feature
from evalspec.models.design import Design, design_columns, mean, reciprocal, zero_gaps
from evalspec.models.path import Footprint, Unions
from evalspec.models.unions import PIECE_HEIGHT, Effort, merged

DENSE_LEVELS = 512


class Centred(NamedTuple):
    """A design with every level that occurs, and what it takes to restore the intercept."""

    design: Design
    rows: int
    column_means: Floats
    target_mean: float


class Gram(NamedTuple):
    centred: Centred
    products: Floats  # XᵀX
    target: Floats  # Xᵀy


class _Piece(NamedTuple):
    """Its columns are the numbers, the target, and every level of every category."""

    origin: Floats
    gappy: Integers
    # The patterns are the ones, and then the gaps of each gappy column.
    patterns: Floats  # patterns × patterns
    mixed: Floats  # patterns × columns
    products: Floats  # columns × columns

    @property
    def counts(self) -> Floats:
        counts = np.full(len(self.origin), self.patterns[0, 0])
        counts[self.gappy] -= self.patterns[0, 1:]
        return counts


def each_gram[Outcome](
    data: Dataset, unions: Unions, work: Callable[[Gram], Outcome | None]
) -> list[Outcome] | None:
    """`work` on each training set. None if it declines one, or if Gram matrices do not suit."""
    if is_wide(data):
        return None
    columns = design_columns(data) + 2

    def merge(pieces: list[_Piece], rest: Dataset) -> Outcome | None:
        gram = _merge(data.features, [*pieces, _piece(rest)] if len(rest) else pieces)
        return None if gram is None else work(gram)

    levels = _level_edges(data.features)[-1]
    effort = Effort(columns, columns - (levels if levels > DENSE_LEVELS else 0))
    return merged(data, unions, effort, _piece, merge)


def is_wide(data: Dataset) -> bool:
    return design_columns(data) + 2 > 2 * len(data)


def centred_matrix(data: Dataset) -> tuple[Centred, Floats]:
    """The rows themselves, for data that is too wide for a Gram matrix."""
    design = Design.learn(data, standardise=True, drop_reference=False)
    matrix = design.matrix(data)
    centred = Centred(design, len(data), matrix.mean(axis=0), mean(data.target))
    matrix -= centred.column_means
    return centred, matrix


def footprint(data: Dataset) -> Footprint:
    columns = design_columns(data)
    if is_wide(data):
        return Footprint(columns, 5 * 8.0 * len(data) * columns)
    # One square for each piece, and a few for each merge.
    squares = 20 + len(data) / (PIECE_HEIGHT * max(columns, 256))
    return Footprint(columns, 8.0 * columns**2 * squares)


def _level_edges(features: tuple[Feature, ...]) -> list[int]:
    sizes = sorted((f.position, len(f.levels)) for f in features if f.levels)
    return np.cumsum([0, *(size for _, size in sizes)]).tolist()


def _piece(data: Dataset) -> _Piece:
    values = data.numbers.T
    numbers, edges = len(values), _level_edges(data.features)
    gaps = np.isnan(values)
    gappy = np.flatnonzero(gaps.any(axis=1))
    origin = np.zeros(numbers + 1 + edges[-1])
    origin[:numbers] = np.nan_to_num(values[np.arange(numbers), gaps.argmin(axis=1)])
    origin[numbers] = data.target[0]

    start = 1 + len(gappy)
    end = start + numbers + 1
    dense = edges[-1] <= DENSE_LEVELS
    lines = np.empty((end + edges[-1] * dense, len(data)))
    lines[0], lines[1:start] = 1, gaps[gappy]
    np.subtract(values, origin[:numbers, None], out=lines[start : end - 1])
    if len(gappy):
        zero_gaps(lines[start : end - 1])
    lines[end - 1] = data.target - origin[numbers]
    if dense:
        for codes, low, high in zip(data.codes.T, edges, edges[1:]):
            lines[end + low : end + high] = codes == np.arange(high - low)[:, None]
        square = lines @ lines.T
    else:
        square = _with_sparse_levels(lines, data.codes + np.array(edges[:-1]), edges[-1])
    return _Piece(
        origin, gappy, square[:start, :start], square[:start, start:], square[start:, start:]
    )


def _with_sparse_levels(lines: Floats, places: Integers, levels: int) -> Floats:
    from scipy.sparse import csr_array

    rows, categories = places.shape
    starts = np.arange(rows + 1) * categories
    marks = csr_array((np.ones(places.size), places.ravel(), starts), shape=(rows, levels))
    mixed = marks.T @ lines.T
    return np.block([[lines @ lines.T, mixed.T], [mixed, (marks.T @ marks).toarray()]])


def _merge(features: tuple[Feature, ...], pieces: list[_Piece]) -> Gram | None:
    """None if the values are so large or so small that their squares are out of range."""
    counts = np.array([piece.counts for piece in pieces])
    origins = np.array([piece.origin for piece in pieces])
    sums = np.array([piece.mixed[0] for piece in pieces])
    origin = origins[(counts > 0).argmax(axis=0), np.arange(counts.shape[1])]
    steps = (origins - origin) * (counts > 0)
    shift = (sums + counts * steps).sum(axis=0) / np.maximum(counts.sum(axis=0), 1)
    products = _about_means(pieces, (steps - shift) * (counts > 0))

    edges = _level_edges(features)
    numbers = len(origin) - 1 - edges[-1]
    squares = products.diagonal()[:numbers]
    moved = (sums != 0).any(axis=0) | (steps != 0).any(axis=0)
    if not np.all((squares < 1e290) & ((squares > 1e-290) | ~moved[:numbers])):
        return None

    rows = int(counts[:, numbers].sum())
    means = origin + shift
    shares = shift[numbers + 1 :]
    levels = tuple(np.flatnonzero(shares[low:high]) for low, high in pairwise(edges))
    design = Design(features, means[:numbers], np.sqrt(squares.clip(0) / rows), levels, True)
    order = np.hstack(
        [np.empty(0, int)]
        + [
            numbers + 1 + edges[f.position] + levels[f.position] if f.levels else f.position
            for f in features
        ]
    )
    scales = np.concatenate([reciprocal(design.deviations), np.ones(1 + edges[-1])])[order]
    # What is left of a number's mean is the rounding of `means`, which a large offset makes felt.
    remains = np.concatenate([((origin - means) + shift)[: numbers + 1], shares])
    return Gram(
        Centred(design, rows, remains[order] * scales, float(means[numbers])),
        products[np.ix_(order, order)] * scales * scales[:, None],
        products[order, numbers] * scales,
    )


def _about_means(pieces: list[_Piece], distances: Floats) -> Floats:
    """A filled and centred column is the piece's own, plus a distance wherever it has no gap."""
    moves, partners = [], []
    products = np.zeros_like(pieces[0].products)
    for piece, distance in zip(pieces, distances):
        move = np.zeros_like(piece.mixed)
        move[0] = distance
        move[np.arange(1, len(move)), piece.gappy] = -distance[piece.gappy]
        moves.append(move)
        partners.append(piece.mixed + piece.patterns @ move / 2)
        products += piece.products
    half = np.vstack(moves).T @ np.vstack(partners)
    return products + half + half.T
