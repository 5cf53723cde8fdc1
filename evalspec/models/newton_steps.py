"""Damped Newton steps on the log-loss, for several training sets at once.

A Hessian costs many gradients, and only sets the pace: the gradient alone decides where the steps
end. So one Hessian is kept for as long as it works, along the penalties too, and the sets take
theirs from a single pass at their mean weights until that proves too slow.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs

from evalspec.arrays import Flags, Floats, Integers
from evalspec.models.likelihood import Likelihood

MOST_STEPS = 200
_HALVINGS = 50
_GROWTH = 10
_SHARED_STEPS = 12
# The Newton decrement is twice the loss that is left to gain.
_NOTHING_LEFT = 1e-9
_ROUNDING = 1e-22
_SAFE_ODDS = 10
_LEAST_PIVOT = 1e-12
# The last step moves the scores by this much, as a root mean square, and gains two more digits
# or so. Along the penalties of a large data set it may be longer: a thousandth of their noise.
_LAST_STEP = 1e-8
_LAST_STEP_FOR_ROW = 1e-9
_LONGEST_LAST_STEP = 5e-5
_LARGE_ROWS = 5000


class Stop(NamedTuple):
    weights: Floats  # sets × (classes − 1) × columns
    settled: Flags
    # The loss had no more to give, and yet the scores went on growing. At a true minimum the
    # steps vanish quadratically. Under separation each moves some row's score by 1 or more.
    receding: Flags


def class_coupling(free: int) -> Floats:
    """The penalty's form across the free classes.

    With more than two classes it is on the weights of every class, which then add up to 0.
    """
    return np.eye(free) - (1 / (free + 1) if free > 1 else 0)


def penalty_form(free: int, width: int) -> Floats:
    """The penalty's Hessian for λ = 1. It leaves the intercepts alone."""
    return np.kron(class_coupling(free), np.diag(np.arange(width) > 0)).astype(float)


def log_odds(likelihood: Likelihood) -> Floats:
    """Each set's best intercepts for no features."""
    counts = likelihood.totals[..., 0]
    return np.log(counts / (likelihood.rows - counts.sum(axis=1))[:, None])


class Newton:
    """`maps` turns each set's weights into those of the likelihood's columns, if they differ.

    The first column is the intercept. A weight that a set's map ignores stays at 0.
    """

    def __init__(self, likelihood: Likelihood, maps: Floats | None = None) -> None:
        self._likelihood, self._maps = likelihood, maps
        sets, free, width = likelihood.totals.shape
        width = width if maps is None else maps.shape[2]
        self._weights = np.zeros((sets, free, width))
        self._weights[..., 0] = log_odds(likelihood)
        everyone = np.arange(sets)
        self._loss, self._gradient = self._evaluate(self._weights, everyone)
        self._form = penalty_form(free, width)
        self._sharing = sets > 1
        self._hessians = np.empty((sets, free * width, free * width))
        self._refresh(everyone)
        # All rows weigh the same so far, so this gives the mean square of a change in the scores.
        self._metric = self._hessians[:, :width, :width] / self._hessians[:, :1, :1]
        self._unused = np.tile(np.diagonal(self._metric, axis1=1, axis2=2) == 0, free)
        # A Hessian is renewed when a step leaves more than this share; a large one less readily.
        self._slow = 0.003 if free * width < 100 else 0.1

    def minimise(self, penalty: float, most_steps: int = MOST_STEPS) -> Stop:
        """From where the last penalty ended."""
        count = len(self._weights)
        shrink = penalty * self._form
        stop = Stop(self._weights.copy(), np.zeros(count, bool), np.zeros(count, bool))
        sets, rows = np.arange(count), self._likelihood.rows
        last_step = _LAST_STEP
        if penalty and rows.min() >= _LARGE_ROWS:
            last_step = min(_LAST_STEP_FOR_ROW * rows.min(), _LONGEST_LAST_STEP)
        factors = {each: self._factor(each, shrink) for each in range(count)}
        before, streak = np.full(count, np.inf), np.zeros(count, int)
        for taken in range(most_steps):
            steps, decrements = self._steps(sets, factors, shrink)
            moves = self._moves(steps, sets)
            slow = (decrements > self._slow * before[sets]) & (moves > last_step)
            streak[sets] = np.where(slow, streak[sets] + 1, 0)
            if slow.any():
                if taken > _SHARED_STEPS or ((streak[sets] > 1) & (decrements < 0.01)).any():
                    self._sharing = False
                renewed = sets if self._sharing else sets[slow]
                self._refresh(renewed)
                factors |= {each: self._factor(each, shrink) for each in renewed.tolist()}
                steps, decrements = self._steps(sets, factors, shrink)
                moves = self._moves(steps, sets)

            stalled = (streak[sets] > 2) & (decrements > 0.1 * before[sets])
            stalled &= decrements < _NOTHING_LEFT
            moving = self._moving(moves, sets)
            settled = (moves <= last_step) | (decrements < _ROUNDING) | (stalled & ~moving)
            receding = stalled & moving & (penalty == 0)
            stop.weights[sets] = self._weights[sets] + steps * settled[:, None, None]
            stop.settled[sets], stop.receding[sets] = settled & ~receding, receding
            before[sets] = decrements
            going = ~(settled | receding)
            sets = sets[going]
            if not len(sets):
                break
            self._advance(sets, steps[going], decrements[going], shrink)
        if not penalty:
            flat = self._on_flat_ground(np.flatnonzero(stop.settled))
            stop.settled[flat], stop.receding[flat] = False, True
        return stop

    def _on_flat_ground(self, sets: Integers) -> Integers:
        """Those that only seem settled, since one long step took separated rows beyond rounding."""
        if len(sets):
            odds = self._likelihood.widest_odds(self._mapped(self._weights[sets], sets))
            sets = sets[odds > _SAFE_ODDS]
        if not len(sets):
            return sets
        self._sharing, unpenalised = False, 0 * self._form
        self._refresh(sets)
        factors = {each: self._factor(each, unpenalised) for each in sets.tolist()}
        steps, _ = self._steps(sets, factors, unpenalised)
        pivots = np.array([factor.diagonal() ** 2 for factor in factors.values()])
        diagonals = np.diagonal(self._hessians[sets], axis1=1, axis2=2) + self._unused[sets]
        singular = ((pivots < _LEAST_PIVOT * diagonals) | (diagonals == 0)).any(axis=1)
        return sets[singular | self._moving(self._moves(steps, sets), sets)]

    def _moving(self, moves: Floats, sets: Integers) -> Flags:
        return moves**2 * self._likelihood.rows[sets] > 0.1

    def _steps(
        self, sets: Integers, factors: dict[int, Floats], shrink: Floats
    ) -> tuple[Floats, Floats]:
        gradients = _flat(self._gradient[sets]) + _flat(self._weights[sets]) @ shrink
        steps = -np.array([dpotrs(factors[each], g)[0] for each, g in zip(sets, gradients)])
        return steps.reshape(-1, *self._weights.shape[1:]), -(steps * gradients).sum(axis=1)

    def _advance(self, sets: Integers, steps: Floats, decrements: Floats, shrink: Floats) -> None:
        """Take each step, halved until the objective falls."""

        def objective(loss: Floats, weights: Floats) -> Floats:
            return loss + (_flat(weights) @ shrink * _flat(weights)).sum(axis=1) / 2

        # Where the loss is all but straight, a Newton step has no bound of its own.
        reach = _GROWTH * (1 + self._moves(self._weights[sets], sets))
        shares = np.minimum(reach / self._moves(steps, sets), 1)
        steps, decrements = steps * shares[:, None, None], decrements * shares
        for _ in range(_HALVINGS):
            start = self._weights[sets]
            loss, gradient = self._evaluate(start + steps, sets)
            rounding = 1e-12 * self._likelihood.rows[sets] * (1 + np.abs(_flat(start)).max(axis=1))
            enough = objective(self._loss[sets], start) - 1e-4 * decrements + rounding
            fell = objective(loss, start + steps) <= enough
            self._weights[sets[fell]] += steps[fell]
            self._loss[sets[fell]], self._gradient[sets[fell]] = loss[fell], gradient[fell]
            if fell.all():
                return
            sets, steps, decrements = sets[~fell], steps[~fell] / 2, decrements[~fell] / 2

    def _factor(self, each: int, shrink: Floats) -> Floats:
        system = self._hessians[each] + shrink + np.diag(self._unused[each])
        for exponent in range(-15, 1):
            factor, failure = dpotrf(system)
            if not failure:
                return factor
            system += np.diag(10.0**exponent * np.maximum(system.diagonal(), 1e-6))
        raise np.linalg.LinAlgError("the features are too large or too small to fit")

    def _refresh(self, sets: Integers) -> None:
        weights = self._mapped(self._weights[sets], sets)
        if self._sharing:
            hessians = self._likelihood.hessians(weights.mean(axis=0), sets)
        else:
            own = [self._likelihood.hessians(w, each) for w, each in zip(weights, sets[:, None])]
            hessians = np.concatenate(own)
        if self._maps is not None:
            maps = self._maps[sets]
            for _ in "rows", "columns":
                lines = hessians.shape[1]
                hessians = hessians.reshape(len(sets), -1, maps.shape[1]) @ maps
                hessians = hessians.reshape(len(sets), lines, -1).transpose(0, 2, 1)
        self._hessians[sets] = hessians

    def _evaluate(self, weights: Floats, sets: Integers) -> tuple[Floats, Floats]:
        loss, gradient = self._likelihood.evaluate(self._mapped(weights, sets), sets)
        return loss, gradient if self._maps is None else gradient @ self._maps[sets]

    def _mapped(self, weights: Floats, sets: Integers) -> Floats:
        return weights if self._maps is None else weights @ self._maps[sets].transpose(0, 2, 1)

    def _moves(self, steps: Floats, sets: Integers) -> Floats:
        return np.sqrt(np.abs((steps @ self._metric[sets] * steps).sum(axis=(1, 2))))


def _flat(weights: Floats) -> Floats:
    return weights.reshape(len(weights), -1)
