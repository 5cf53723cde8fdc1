"""The exact path of the lasso (Osborne, Presnell and Turlach 2000; Efron and others 2004).

The weights are linear in the penalty until a column joins or leaves, so the path is followed from
one such event to the next. Coordinate descent would need a tolerance, and crawls on collinear
columns.
"""

from collections.abc import Callable

import numpy as np

from evalspec.arrays import Floats

# Events this close are simultaneous, and the first column goes first, whatever the rounding.
_TIE = 1 - 1e-10
# A column with no more than this share of its square left over depends on the active ones.
_DEPENDENT = 1e-12
_EVENTS_A_COLUMN = 50


def lasso_path(
    products: Callable[[int], Floats], target: Floats, penalties: Floats, rank: int
) -> Floats:
    """For each penalty the w that minimises ‖y − Xw‖²/2 + penalty‖w‖₁; NaN if it was not reached.

    `products(j)` is line j of XᵀX, `target` is Xᵀy, and X has at most this `rank`.
    """
    width = len(target)
    if not width:
        return np.zeros((len(penalties), 0))
    weights = np.full((len(penalties), width), np.nan)
    waiting = np.argsort(penalties).tolist()
    active = _Active(width, min(rank, width))
    signs = np.zeros(width)
    dependent = np.zeros(width, dtype=bool)
    # A correlation of this size is what rounding leaves of an exact fit.
    floor = 1e-13 * np.abs(target).max()
    penalty = np.inf
    for _ in range(_EVENTS_A_COLUMN * (width + 1)):
        # Each weight is value − penalty × slope, and so is what the fit explains of each Xᵀy.
        (value, explained), (slope, drift) = active.solution()
        left = target - explained
        side = np.sign(left)
        inside = signs != 0
        rise = np.where(inside, -signs * value, np.abs(left))
        run = np.where(inside, -signs * slope, 1 - side * drift)
        possible = np.where(inside, run > 0, (run > 1e-10) & (rise > floor) & ~dependent)
        events = np.divide(rise, run, out=np.zeros(width), where=possible)
        penalty = max(min(penalty, events.max()), 0)
        while waiting and penalties[waiting[-1]] >= penalty * _TIE:
            reached = waiting.pop()
            weights[reached] = value - penalties[reached] * slope
            weights[reached, weights[reached] * signs <= 0] = 0
        if not waiting:
            break
        column = int((events >= penalty * _TIE).argmax())
        if inside[column]:
            active.remove(column)
            signs[column] = 0
            dependent[:] = False
        elif active.add(column, products(column), target[column], side[column]):
            signs[column] = side[column]
        else:
            dependent[column] = True
    return weights


class _Active:
    """Orthonormal directions q = Xt that span the active columns.

    A line holds t, Xᵀq, q·y and t·signs. All four are linear in q, so they are updated together.
    """

    def __init__(self, width: int, most: int) -> None:
        self._width = width
        self._lines = np.zeros((most, 2 * width + 2))
        self._count = 0

    def solution(self) -> Floats:
        lines = self._lines[: self._count]
        return (lines[:, -2:].T @ lines[:, :-2]).reshape(2, 2, self._width)

    def add(self, column: int, products: Floats, target: float, sign: float) -> bool:
        if self._count == len(self._lines):
            return False
        lines = self._lines[: self._count]
        line = -(lines[:, self._width + column] @ lines)
        line[column] += 1
        line[self._width : -2] += products
        line[-2] += target
        line[-1] += sign
        square = line[self._width + column]
        if square <= _DEPENDENT * products[column]:
            return False
        self._lines[self._count] = line / np.sqrt(square)
        self._count += 1
        return True

    def remove(self, column: int) -> None:
        """Reflect the directions so that only the last one uses the column, and drop that one."""
        lines = self._lines[: self._count]
        mirror = lines[:, column].copy()
        mirror[-1] += np.copysign(np.linalg.norm(mirror), mirror[-1])
        lines -= np.outer(mirror * (2 / (mirror @ mirror)), mirror @ lines)
        lines[:, column] = 0
        self._count -= 1
