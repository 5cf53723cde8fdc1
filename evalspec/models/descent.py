"""Gradient descent from zero weights, on standardised columns. One run serves every step count.

A step is rate × (Xᵀ(target − fitted) − λw)/n: down the mean log-loss, or half the mean squared
error. For numbers it runs on the triangle, so a step costs nothing for each row.
"""

from collections.abc import Callable, Sequence

import numpy as np

from evalspec.arrays import Flags, Floats, Integers
from evalspec.data.dataset import Dataset
from evalspec.models import least_squares
from evalspec.models.class_expansion import ClassExpansion
from evalspec.models.expansion import Expansion, Fit, amount, count, degree_of
from evalspec.models.joined import parts_by
from evalspec.models.path import Health, Path
from evalspec.models.sketch import Sample
from evalspec.models.unions import in_parts, only
from evalspec.plan import Learner, Params

# From scores (lines × rows) to the summed loss and its gradient in the scores.
Loss = Callable[[Floats], tuple[float, Floats]]

_DIVERGED = Health("failed", "gradient descent diverged, as its loss rose; use a smaller `rate`")
_OVERSHOT = Health("not-converged", "the loss of gradient descent rose; use a smaller `rate`")


def fit(data: Dataset, learner: Learner) -> Path:
    def penalised(params: Params) -> bool:
        return bool(params.get("lambda"))

    return only(in_parts(learner, penalised, lambda part: [fit_sample(Sample(data), part)]))


def fit_sample(sample: Sample, learner: Learner) -> Path:
    """Every candidate has `steps`, and either all have a penalty or none has."""
    basis = sample.basis(learner, plain_powers=True)
    data = sample.rows
    if data.classes:
        matrix = basis.columns(data).T
        seen = np.unique(data.target)
        loss, lines = _log_loss(data.target == seen[:, None]), 1 if len(seen) == 2 else len(seen)
    else:
        matrix = sample.triangle(basis)
        loss, lines = _squared_loss(matrix[:, -1] + sample.centre * matrix[:, 0]), 1
    rows = float(matrix[:, 0] @ matrix[:, 0])
    columns = least_squares.standardised(basis, matrix)
    design = np.vstack([matrix[:, 0], columns.matrix.T])

    fits = {}
    for run in parts_by(learner, lambda p: (degree_of(p), p.get("lambda"), p["rate"])):
        params = learner.grid[run[0]]
        size = basis.layout.size(degree_of(params))
        stops = [count(learner.grid[candidate], "steps") for candidate in run]
        rate, penalty = amount(params, "rate"), amount(params, "lambda")
        reached, sums = _descend(design[:size], loss, lines, rate / rows, penalty, stops)
        losses = sums / rows * (1 if data.classes else 2)
        for candidate, stop in zip(run, stops):
            curve = losses[: stop + 1]
            health = _health(curve)
            weights = np.full((lines, size), np.nan) if health is _DIVERGED else reached[stop]
            weights = columns.restored(weights)
            weights = (
                _by_class(weights, seen, data.classes, penalty) if data.classes else weights[0]
            )
            # Stopping early shrinks the weights, so their number is no honest count.
            fits[candidate] = Fit(weights, None, health, curve[np.isfinite(curve)])
    ordered = [fits[candidate] for candidate in sorted(fits)]
    if data.classes:
        return ClassExpansion.of(basis, learner, ordered, data)
    return Expansion(basis, learner, ordered)


def _descend(
    design: Floats, loss: Loss, lines: int, rate: float, penalty: float, stops: Sequence[int]
) -> tuple[dict[int, Floats], Floats]:
    """The weights at each stop, and the objective before each step. It ends early on overflow."""
    weights = np.zeros((lines, len(design)))
    penalties = np.full(len(design), penalty)
    penalties[0] = 0
    wanted, reached, losses = set(stops), {}, []
    for step in range(max(stops) + 1):
        total, gradient = loss(weights @ design)
        pull = penalties * weights
        losses.append(total + np.vdot(pull, weights) / 2)
        if not np.isfinite(losses[-1]):
            losses[-1] = np.inf
            break
        if step in wanted:
            reached[step] = weights
        weights = weights - rate * (gradient @ design.T + pull)
    return reached, np.array(losses)


def _health(losses: Floats) -> Health:
    rounding = 1e-12 * losses[0]
    if losses[-1] > losses[0] + rounding or np.isinf(losses[-1]):
        return _DIVERGED
    return _OVERSHOT if losses[-1] > losses.min() + rounding else Health()


def _squared_loss(target: Floats) -> Loss:
    def loss(scores: Floats) -> tuple[float, Floats]:
        residuals = scores - target
        return float(np.vdot(residuals, residuals)) / 2, residuals

    return loss


def _log_loss(marks: Flags) -> Loss:
    """Of two classes, only the second has a line of scores; the first one's are 0."""
    members = marks.astype(float)

    def binary(scores: Floats) -> tuple[float, Floats]:
        odds = np.exp(-np.abs(scores))
        total = np.log1p(odds).sum() + scores.clip(0).sum() - scores[0] @ members[1]
        return total, np.where(scores > 0, 1, odds) / (1 + odds) - members[1]

    def multinomial(scores: Floats) -> tuple[float, Floats]:
        scores -= scores.max(axis=0)
        odds = np.exp(scores)
        sums = odds.sum(axis=0)
        return np.log(sums).sum() - np.vdot(scores, members), odds / sums - members

    return binary if len(members) == 2 else multinomial


def _by_class(weights: Floats, seen: Integers, classes: int, penalty: float) -> Floats:
    """A line for every class, by the convention of `newton.Solution`."""
    lines = np.zeros((classes, weights.shape[1]))
    lines[:, 0] = -np.inf
    lines[seen] = 0
    lines[seen[-len(weights) :]] = weights
    if not penalty:
        lines[seen] -= lines[seen[0]]
    return lines
