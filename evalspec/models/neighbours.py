"""The nearest training rows, with equal distances in the order of the rows.

scikit-learn's search returns equal distances in any order, and rounds them. So it only proposes
rows: where two of its distances are too close to call they are worked out again, and where a tie
may run past the last proposed row the search is widened.
"""

import numpy as np
from sklearn.neighbors import NearestNeighbors

from evalspec.arrays import Floats, Integers, blocks, threaded
from evalspec.models.adapter import single_threaded

# Distances this close are equal: 0.3 − 0.2 is as far as 0.2 − 0.1, whatever float64 makes of it.
_EQUAL_RELATIVE = 1e-10
_EQUAL_ABSOLUTE = 1e-12
# The search takes a squared distance from squared lengths, and errs by up to this share of them.
_SEARCH_ERROR = 1e-13
_BLOCK_CELLS = 1 << 16


class Neighbours:
    def __init__(self, points: Floats, most: int) -> None:
        # Of identical rows only the first `most` can be anyone's neighbours.
        _, copies = _distinct(points)
        order = np.argsort(copies, kind="stable")
        before = np.arange(len(order)) - np.searchsorted(copies[order], copies[order])
        self._rows = np.sort(order[before < most])
        self._points = np.ascontiguousarray(points[self._rows])
        rows, columns = self._points.shape
        self._most_copies = min(int(before.max()) + 1, most)
        self._index = NearestNeighbors(
            algorithm="kd_tree" if rows > 10 * 3 ** min(columns, 30) else "brute"
        ).fit(self._points)

    def nearest(self, queries: Floats, k: int) -> Integers:
        """Queries × k positions among the training rows, nearest first."""
        first, copies = _distinct(queries)
        queries = np.ascontiguousarray(queries[first])
        found = threaded(
            lambda rows: self._search(queries[rows], k, k + self._most_copies),
            blocks(len(queries), max(k, 64), _BLOCK_CELLS),
            cells=len(queries) * len(self._points) / 4,
        )
        return self._rows[np.concatenate(found)[copies]]

    def _search(self, queries: Floats, k: int, proposed: int) -> Integers:
        proposed = min(proposed, len(self._points))
        with single_threaded():
            distances, rows = self._index.kneighbors(queries, proposed)
        squares = distances**2
        lengths = np.einsum("ij,ij->i", queries, queries)[:, None]
        doubt = _SEARCH_ERROR * (lengths + squares + 1) + 4 * distances * _allowance(distances)
        close = np.diff(squares) <= doubt[:, 1:]
        unsure = close[:, :k].any(axis=1)
        # No clear gap after the kth row means that rows as near may not have been proposed.
        cut_short = close[:, k - 1 :].all(axis=1) & (proposed < len(self._points))
        nearest = rows[:, :k]
        tied = np.flatnonzero(unsure & ~cut_short)
        for block in blocks(len(tied), proposed * queries.shape[1]):
            nearest[tied[block]] = self._ordered(queries[tied[block]], rows[tied[block]])[:, :k]
        again = np.flatnonzero(cut_short)
        for block in blocks(len(again), 3 * proposed):
            nearest[again[block]] = self._search(queries[again[block]], k, 3 * proposed)
        return nearest

    def _ordered(self, queries: Floats, rows: Integers) -> Integers:
        offsets = self._points[rows]
        offsets -= queries[:, None]
        distances = np.sqrt(np.einsum("ijk,ijk->ij", offsets, offsets))
        order = np.argsort(distances)
        distances, rows = np.sort(distances), np.take_along_axis(rows, order, axis=1)
        farther = np.diff(distances, prepend=0) > _allowance(distances)
        return np.sort(np.cumsum(farther, axis=1) * len(self._points) + rows) % len(self._points)


def _allowance(distances: Floats) -> Floats:
    return _EQUAL_ABSOLUTE + _EQUAL_RELATIVE * distances


def _distinct(points: Floats) -> tuple[Integers, Integers]:
    """One position for each distinct row, and which of those each row is a copy of."""
    # Sorting one number for each row is far quicker, and mostly shows that there are no copies.
    if np.diff(np.sort(points @ np.sqrt(np.arange(points.shape[1]) + np.pi))).all():
        return np.arange(len(points)), np.arange(len(points))
    whole_rows = np.ascontiguousarray(points).view(f"V{8 * points.shape[1]}")[:, 0]
    _, first, copies = np.unique(whole_rows, return_index=True, return_inverse=True)
    return first, copies
