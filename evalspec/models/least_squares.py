"""Least squares from the triangle R of a QR whose first column is the ones and last the target.

Normal equations would square the condition number, so no unpenalised fit forms them.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evalspec.arrays import Floats, Integers
from evalspec.models.basis import EPSILON, Basis
from evalspec.models.expansion import Fit

_CACHED_ROWS = 2048
_CACHED_WIDTH = 128
# numpy lets other threads run during a QR only if it has more columns than this, over all runs.
_UNLOCKING = 500
_PANEL = 32
# A basis is at most 1 in any row, so a column this small in every row is only rounding.
_NOISE = 1e-13


class Independent(NamedTuple):
    """The columns that do not depend on earlier ones."""

    kept: Integers
    square: Floats  # their triangle
    target: Floats  # the target's coordinates along them


class Standardised(NamedTuple):
    """The columns but the first, with the powers centred and scaled. The divisor is n."""

    matrix: Floats
    means: Floats
    inverse_scales: Floats

    def restored(self, lines: Floats) -> Floats:
        """Weights of the original columns, from lines of an intercept and the first weights."""
        size = lines.shape[1] - 1
        weights = lines[:, 1:] * self.inverse_scales[:size]
        return np.column_stack([lines[:, 0] - weights @ self.means[:size], weights])


def triangle(columns: Floats) -> Floats:
    """R of the QR of `columns.T`. Tall columns go in runs, which stay in the cache."""
    width, rows = columns.shape
    runs = max(rows // _CACHED_ROWS if width <= _CACHED_WIDTH else 0, _UNLOCKING // width + 1)
    if runs < 2 or rows < max(2 * _CACHED_ROWS, 8 * runs * width):
        return _upper(columns.T)
    cut = rows - rows % runs
    tops = _upper(columns[:, :cut].reshape(width, runs, -1).transpose(1, 2, 0))
    return _upper(np.vstack([*tops, columns[:, cut:].T]))


def _upper(matrices: Floats) -> Floats:
    return np.asarray(np.linalg.qr(matrices, mode="r"))


def noise_floors(basis: Basis, reduced: Floats) -> Floats:
    """For each column, the length below which what is left of it is only rounding."""
    offset = float(np.max(np.abs(basis.nodes[0]) * basis.scales[0], initial=0))
    lengths = np.linalg.norm(reduced[:, : basis.width], axis=0)
    return np.maximum(tolerance(offset) * lengths, _NOISE * lengths[0])


def tolerance(offset: float) -> float:
    """The share of a column that may be rounding, for values `offset` times their spread."""
    # Values such as 1e9 + 0.1 were rounded, relative to their spread, far more than others.
    return min(max(1e-10, 64 * EPSILON * offset), 1e-6)


def independent(reduced: Floats, floors: Floats) -> Independent:
    """Go through the columns of a triangle in order, and skip each that adds nothing."""
    width = len(floors)
    left = np.arange(width)
    lines, kept = [], []
    triangular = width
    while True:
        diagonal = np.abs(reduced.diagonal()[:triangular])
        weak = np.flatnonzero(diagonal <= floors[left[: len(diagonal)]])
        sound = weak[0] if len(weak) else len(diagonal)
        line = np.zeros((sound, width + 1))
        line[:, np.append(left, width)] = reduced[:sound]
        lines.append(line)
        kept.append(left[:sound])
        left, reduced = left[sound:], reduced[sound:, sound:]
        alive = np.linalg.norm(reduced[:, :-1], axis=0) > floors[left]
        if not alive.any():
            break
        left, reduced = left[alive], reduced[:, np.append(alive, True)]
        # The next skip may be near, so only a few columns are made triangular again.
        triangular = min(_PANEL, len(left))
        height = np.flatnonzero(reduced[:, :triangular].any(axis=1))[-1] + 1
        rotation, top = np.linalg.qr(reduced[:height, :triangular], mode="complete")
        reduced[:height] = np.hstack([top, rotation.T @ reduced[:height, triangular:]])
    columns, stacked = np.concatenate(kept), np.vstack(lines)
    return Independent(columns, stacked[:, columns], stacked[:, -1])


def nested_fits(found: Independent, sizes: Sequence[int]) -> list[Fit]:
    """The fit to the first `size` columns, for each size."""
    within = found.kept[:, None] < np.array(sizes)
    weights = np.zeros((len(sizes), max(*sizes, found.kept[-1] + 1)))
    weights[:, found.kept] = np.linalg.solve(found.square, found.target[:, None] * within).T
    ranks = within.sum(axis=0).tolist()
    return [Fit(line[:size], rank) for line, size, rank in zip(weights, sizes, ranks)]


def standardised(basis: Basis, matrix: Floats) -> Standardised:
    """`matrix` has the basis's columns: as they are, or any rotation of them, such as R."""
    ones, columns = matrix[:, 0], matrix[:, 1 : basis.width]
    rows = ones @ ones
    numeric = np.array(
        [not basis.features[t[0].feature].levels for t in basis.layout.terms[1:]], bool
    )
    means = ones @ columns / rows * numeric
    centred = columns - np.outer(ones, means)
    deviations = np.linalg.norm(centred, axis=0) / np.sqrt(rows)
    varies = deviations > _NOISE
    inverse_scales = np.where(numeric, varies / np.where(varies, deviations, 1), 1)
    centred *= inverse_scales
    return Standardised(centred, means, inverse_scales)


def singular_values(matrix: Floats) -> tuple[Floats, Floats, Floats]:
    """The thin SVD, with 0 for the values that are only rounding."""
    left, singular, right = np.linalg.svd(matrix, full_matrices=False)
    singular[singular < 16 * EPSILON * singular.max(initial=0)] = 0
    return left, singular, right


def ridge_fits(columns: Standardised, reduced: Floats, size: int, penalties: Floats) -> list[Fit]:
    """The fit to the first `size` columns for each penalty, with its degrees of freedom."""
    # Below its first line, a triangle holds the columns with their means taken off.
    top, centred = columns.matrix[0, : size - 1], columns.matrix[1:size, : size - 1]
    left, singular, right = singular_values(centred)
    shrunk = singular / (singular**2 + penalties[:, None])
    weights = (shrunk * (reduced[1:size, -1] @ left)) @ right
    intercepts = (reduced[0, -1] - weights @ top) / reduced[0, 0]
    lines = columns.restored(np.column_stack([intercepts, weights]))
    return list(map(Fit, lines, (1 + shrunk @ singular).tolist()))
