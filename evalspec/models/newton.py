"""Logistic regression on a matrix: Σ log-loss + λ‖w‖²/2, with intercepts that are not penalised."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from evalspec.arrays import Floats, Integers
from evalspec.data.dataset import Dataset
from evalspec.models.design import moments, reciprocal
from evalspec.models.least_squares import independent, triangle
from evalspec.models.likelihood import Likelihood, hessian_at, piece_rows, with_ones
from evalspec.models.newton_steps import Newton, class_coupling, log_odds, penalty_form
from evalspec.models.path import Health

# With more weights than this, a penalised fit does without the Hessian.
HESSIAN_WEIGHTS = 1200
# With more than this, its degrees of freedom are not counted.
COUNTED_WEIGHTS = 4 * HESSIAN_WEIGHTS

SEPARATED = Health("separated", "the features split some of the rows' classes perfectly")
NOT_CONVERGED = Health("not-converged", "it was still improving; try a larger `lambda`")


class Solution(NamedTuple):
    """Scores are `intercepts + matrix @ weights`.

    The first class that training has scores 0, unless more than two are penalised: then the
    weights add up to 0 over the classes. A class that training lacks has the intercept −∞.
    """

    intercepts: Floats  # classes
    weights: Floats  # columns × classes
    health: Health
    rank: int  # the coefficients that were free, with the intercepts
    penalty: float = 0.0

    @classmethod
    def of(cls, free: Floats, health: Health, rank: int, penalty: float) -> Solution:
        """From the (classes − 1) × (1 + columns) weights beside a first class that scores 0."""
        weights = np.vstack([np.zeros(free.shape[1]), free])
        if penalty and len(weights) > 2:
            weights -= weights.mean(axis=0)
        return cls(weights[:, 0], weights[:, 1:].T, health, rank * len(free), penalty)


def solve(
    matrix: Floats, target: Integers, classes: int, penalties: Sequence[float | None]
) -> list[Solution]:
    """`matrix` has no column of ones. None or 0 is maximum likelihood, and needs it dense."""
    present = np.flatnonzero(np.bincount(target, minlength=classes))
    target = np.searchsorted(present, target)
    wanted = [float(penalty or 0) for penalty in penalties]
    if len(present) == 1:
        lone = Solution(np.zeros(1), np.zeros((matrix.shape[1], 1)), Health(), 0)
        found = dict.fromkeys(wanted, lone)
    else:
        found = _penalised(matrix, target, len(present), sorted(set(wanted) - {0}, reverse=True))
        if 0 in wanted:
            found[0] = _most_likely(matrix, target, len(present))
    return [_among(found[penalty], present, classes) for penalty in wanted]


def probabilities(matrix: Floats, solutions: Sequence[Solution]) -> Floats:
    """Solutions × rows × classes."""
    intercepts = np.array([solution.intercepts for solution in solutions])
    weights = np.array([solution.weights.T for solution in solutions])
    if intercepts.shape[1] == 2:
        against = (weights[:, 0] - weights[:, 1]) @ matrix.T
        against += intercepts[:, :1] - intercepts[:, 1:]
        odds = np.exp(np.minimum(against, 700, out=against), out=against)
        shares = np.empty((*odds.shape, 2))
        np.divide(1, 1 + odds, out=shares[..., 1])
        np.multiply(odds, shares[..., 1], out=shares[..., 0])
        shares[np.isinf(intercepts[:, 1]), :, 1] = 0
        return shares
    scores = (np.vstack(list(weights)) @ matrix.T).reshape(*intercepts.shape, matrix.shape[0])
    scores += intercepts[..., None]
    scores -= scores.max(axis=1, keepdims=True)
    np.exp(scores, out=scores)
    scores /= scores.sum(axis=1, keepdims=True)
    return np.ascontiguousarray(scores.transpose(0, 2, 1))


def parameters(matrix: Floats | Iterator[Floats], solution: Solution) -> float | None:
    """k of the criteria: the rank or, under a penalty, the effective degrees of freedom.

    Those are the trace of (H + λI)⁻¹H, as for ridge. None where there is no honest count.
    A tall matrix may come in pieces, which are read only under a penalty.
    """
    if solution.health.status != "ok" or not solution.rank:
        return None
    if not solution.penalty:
        return float(solution.rank)
    weights, pieces = solution.weights, matrix
    if isinstance(pieces, np.ndarray):
        narrow, to_columns = _row_space(pieces)
        weights = weights if to_columns is None else to_columns.T @ weights
        pieces = (narrow[rows] for rows in piece_rows(len(narrow), weights.size))
    lines = np.vstack([solution.intercepts, weights]).T[np.isfinite(solution.intercepts)]
    free = lines[1:] - lines[0]
    if free.size > COUNTED_WEIGHTS:
        return None
    hessian = hessian_at(free, map(with_ones, pieces))
    system = hessian + solution.penalty * penalty_form(*free.shape)
    return float(np.linalg.solve(system, hessian).trace())


def coefficients(
    data: Dataset,
    intercepts: Floats,
    weights: Floats,
    name: Callable[[float, Floats], dict[str, float]],
) -> dict[str, float]:
    """The positive class's log-odds or, for more classes, `CLASS: term` for each in training."""
    if np.isfinite(intercepts).sum() < 2:
        return {}
    if data.classes == 2:
        return name(intercepts[1] - intercepts[0], weights[:, 1] - weights[:, 0])
    labels = data.labels or range(data.classes)
    return {
        f"{label}: {term}": value
        for label, intercept, own in zip(labels, intercepts, weights.T)
        if np.isfinite(intercept)
        for term, value in name(intercept, own).items()
    }


def _most_likely(matrix: Floats, target: Integers, classes: int) -> Solution:
    """Newton's method runs on an orthogonal basis of the columns, so their condition is no bar."""
    rows, width = matrix.shape
    means, deviations = moments(matrix)
    scales = reciprocal(deviations)
    # Measured from a mean that one far row has moved, the other rows would be all but constant.
    origin = matrix[(np.abs(matrix - means) @ scales).argmin()]
    # `independent` carries a target along, which is not needed here.
    columns = np.zeros((width + 2, rows))
    columns[0], columns[1:-1] = 1, (matrix.T - origin[:, None]) * scales[:, None]
    # Values such as 1e9 + 0.1 were rounded, relative to their spread, far more than others.
    noise = np.clip(1e-14 * np.abs(means * scales).max(initial=0), 1e-10, 1e-6)
    kept, square, _ = independent(triangle(columns), np.full(width + 1, noise * np.sqrt(rows)))
    kept = kept[1:] - 1
    to_basis = np.linalg.inv(square[1:, 1:]) * np.sqrt(rows)
    basis = (to_basis.T @ columns[kept + 1]).T
    del columns
    stop = Newton(Likelihood.of(basis, target, classes)).minimise(0)
    free = np.zeros((classes - 1, width + 1))
    free[:, kept + 1] = stop.weights[0, :, 1:] @ to_basis.T * scales[kept]
    free[:, 0] = stop.weights[0, :, 0] - free[:, 1:] @ origin
    solution = Solution.of(free, Health(), len(kept) + 1, 0)
    if stop.settled[0]:
        return solution
    # Weights that put every row in its class prove separation, however the steps ended.
    splits = stop.receding[0] or (probabilities(matrix, [solution])[0].argmax(1) == target).all()
    return solution._replace(health=SEPARATED if splits else NOT_CONVERGED)


def _penalised(
    matrix: Floats, target: Integers, classes: int, penalties: Sequence[float]
) -> dict[float, Solution]:
    """The strongest penalty comes first, and each fit starts from the one before."""
    if not penalties:
        return {}
    rank, dense = matrix.shape[1] + 1, isinstance(matrix, np.ndarray)
    means = matrix.mean(axis=0) * dense  # centring would fill a sparse matrix
    centred, to_columns = _row_space(matrix - means) if dense else (matrix, None)
    likelihood = Likelihood.of(centred, target, classes)
    if dense and likelihood.totals.size <= HESSIAN_WEIGHTS:
        stops = map(Newton(likelihood).minimise, penalties)
        ends = [(stop.weights[0], bool(stop.settled[0])) for stop in stops]
    else:
        ends = _without_hessian(likelihood, (centred * centred).sum(axis=0), penalties)
    solutions = {}
    for penalty, (free, settled) in zip(penalties, ends):
        weights = free[:, 1:] if to_columns is None else free[:, 1:] @ to_columns.T
        free = np.column_stack([free[:, 0] - weights @ means, weights])
        solutions[penalty] = Solution.of(
            free, Health() if settled else NOT_CONVERGED, rank, penalty
        )
    return solutions


def _row_space(matrix: Floats) -> tuple[Floats, Floats | None]:
    """Penalised weights lie in the span of the rows, which may be narrower than the columns."""
    if matrix.shape[1] <= len(matrix):
        return matrix, None
    to_columns, square = np.linalg.qr(matrix.T)
    return square.T, to_columns


def _without_hessian(
    likelihood: Likelihood, squares: Floats, penalties: Sequence[float]
) -> list[tuple[Floats, bool]]:
    """The weights are measured in units of equal curvature, as the columns' `squares` suggest."""
    from scipy.optimize import minimize

    _, free, width = likelihood.totals.shape
    coupling, penalised = class_coupling(free), np.arange(width) > 0

    def objective(flat: Floats, penalty: float, units: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(free, width) * units
        loss, gradient = likelihood.evaluate(weights[None], np.zeros(1, int))
        pull = penalty * coupling @ weights * penalised
        return loss[0] + (pull * weights).sum() / 2, ((gradient[0] + pull) * units).ravel()

    weights = np.zeros((free, width))
    weights[:, 0] = log_odds(likelihood)[0]
    ends = []
    for penalty in penalties:
        units = (
            np.append(likelihood.rows, squares) / (4 * (free + 1)) + penalty * penalised
        ) ** -0.5
        flat = 1e-5 * min(penalty, 1) * units.min()
        options = {"maxiter": 5000, "maxcor": 30, "ftol": 1e-13, "gtol": flat}
        start = (weights / units).ravel()
        end = minimize(objective, start, (penalty, units), "L-BFGS-B", True, options=options)
        weights = end.x.reshape(free, width) * units
        # A line search that fails has only met the rounding of the loss.
        ends.append((weights, end.status != 1))
    return ends


def _among(solution: Solution, present: Integers, classes: int) -> Solution:
    intercepts, weights = np.full(classes, -np.inf), np.zeros((len(solution.weights), classes))
    intercepts[present], weights[:, present] = solution.intercepts, solution.weights
    return solution._replace(intercepts=intercepts, weights=weights)
