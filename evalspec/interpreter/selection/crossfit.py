"""Fit a learner to every fold's training rows, and to all the rows, by the quickest route."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from time import perf_counter
from typing import NamedTuple, get_args

import numpy as np

from evalspec.data.dataset import Dataset
from evalspec.interpreter.selection.forecast import Forecast, pooled
from evalspec.interpreter.selection.memo import Memo
from evalspec.interpreter.selection.refit import BATCH, Refit, fit_batch
from evalspec.interpreter.splits.folds import Folds
from evalspec.models import fitting
from evalspec.models.joined import narrowed
from evalspec.models.path import Health, Path, Status
from evalspec.plan import Learner
from evalspec.runtime import Arrays, Runtime

_SEVERITY = {status: rank for rank, status in enumerate(get_args(Status))}


@dataclass(eq=False)
class CrossFit:
    repeats: list[list[Forecast]] = field(default_factory=list)
    whole: Forecast | None = None  # the fit to all the rows, on those rows
    health: list[Health] = field(default_factory=list)  # each candidate's worst

    def note(self, health: Sequence[Health], candidates: Iterable[int] | None = None) -> None:
        for candidate, state in zip(candidates or range(len(health)), health):
            if _SEVERITY[state.status] > _SEVERITY[self.health[candidate].status]:
                self.health[candidate] = state


def cross_fit(
    refit: Refit, repeats: Sequence[Folds], runtime: Runtime, step: str, training_error: bool
) -> CrossFit:
    """Held-out forecasts for each repeat. The fit to all the rows is left in `refit`."""
    learner, data = refit.learner, refit.data
    started = perf_counter()
    done = CrossFit(health=[Health()] * len(learner.grid))
    for repeat, folds in enumerate(repeats):
        runtime.progress(step, repeat, len(repeats))
        forecasts = _shared(refit, folds, done, whole=repeat == 0)
        if forecasts is None:
            _one_by_one(refit, repeats[repeat:], runtime, step, done, training_error and not repeat)
            break
        done.repeats.append(forecasts)
    else:
        runtime.progress(step, len(repeats), len(repeats))
    refit.seconds += perf_counter() - started
    if done.whole is None and len(refit.parts) == 1 and refit.paths:
        done.whole = Forecast.of(refit.paths[0], len(learner.grid), data)
    return done


def _shared(refit: Refit, folds: Folds, done: CrossFit, whole: bool) -> list[Forecast] | None:
    """One round of folds by the family's shortcuts; None if it has none for them."""
    learner, data, count = refit.learner, refit.data, len(refit.learner.grid)
    if not folds.one_row_each:
        return _in_batches(refit, folds, done, whole)
    outputs = fitting.leave_one_out(data, learner)
    if outputs is None:
        forecasts = _in_batches(refit, folds, done, whole=False)
    else:
        forecasts = [Forecast.of(outputs, count, data)]
    if forecasts is None:
        return None
    refit.share(fitting.fit(data, learner))
    done.note(refit.paths[0].health())
    return _joined(forecasts, folds)


def _in_batches(refit: Refit, folds: Folds, done: CrossFit, whole: bool) -> list[Forecast] | None:
    learner, data, count = refit.learner, refit.data, len(refit.learner.grid)
    forecasts = []
    for first in range(0, folds.count, BATCH):
        with_whole = whole and first == 0
        paths = fit_batch(learner, data, folds, first, with_whole)
        if paths is None:
            return None
        for path in paths:
            done.note(path.health())
        if with_whole:
            refit.share(paths.pop())
        batch = [Forecast(path, count, data, folds.held(first + i)) for i, path in enumerate(paths)]
        if folds.count > BATCH:  # their outputs take less room than so many paths
            batch = [replace(forecast, source=forecast.outputs()) for forecast in batch]
        forecasts += batch
    return forecasts


def _joined(forecasts: list[Forecast], folds: Folds) -> list[Forecast]:
    """One-row folds as a single forecast."""
    if not folds.one_row_each or len(forecasts) == 1:
        return forecasts
    return [Forecast.of(pooled(forecasts), forecasts[0].candidates, forecasts[0].data)]


class _Unit(NamedTuple):
    learner: Learner
    part: int
    folds: Folds | None  # None for the fit to all the rows
    fold: int

    @property
    def key(self) -> object:
        return self.part, self.folds and self.folds.digest, self.fold


def _fit_unit(data: Dataset, unit: _Unit) -> tuple[Arrays, float, Path | None]:
    started = perf_counter()
    training, held = data, data
    if unit.folds is not None:
        training = data.take(unit.folds.training(unit.fold))
        held = data.take(unit.folds.held(unit.fold))
    with np.errstate(all="ignore"):
        path = fitting.fit(training, unit.learner)
        outputs = Forecast.of(path, len(unit.learner.grid), held).outputs()
    arrays = {"outputs": outputs, "health": np.array(path.health())}
    return arrays, perf_counter() - started, path if unit.folds is None else None


def _fit_units(refit: Refit, units: list[_Unit], runtime: Runtime, step: str) -> list[Arrays]:
    """Each unit's outputs and health, from the cache or else from the executor."""
    learner, data = refit.learner, refit.data
    memo = Memo(runtime.cache, [data], "fold", learner)
    finished = [memo.get(unit.key) if unit.folds else None for unit in units]
    todo = [number for number, arrays in enumerate(finished) if arrays is None]
    outcomes = runtime.executor.map(
        _fit_unit, data, [units[number] for number in todo], fitting.holds_gil(learner, len(data))
    )
    for progress, (position, (arrays, seconds, path)) in enumerate(outcomes, 1):
        unit = units[todo[position]]
        finished[todo[position]] = arrays
        if path is None:
            memo.put(arrays, seconds, unit.key)
        else:
            refit.paths[unit.part] = path
        runtime.progress(step, len(units) - len(todo) + progress, len(units))
    return [arrays for arrays in finished if arrays is not None]


def _one_by_one(
    refit: Refit,
    repeats: Sequence[Folds],
    runtime: Runtime,
    step: str,
    done: CrossFit,
    whole: bool,
) -> None:
    learner, data, count = refit.learner, refit.data, len(refit.learner.grid)
    parts = fitting.independent_parts(learner)
    learners = [narrowed(learner, part) for part in parts]
    sets: list[tuple[Folds | None, int, int]] = [
        (folds, r, f) for r, folds in enumerate(repeats) for f in range(folds.count)
    ]
    if whole:  # last, where it can use the cores that fall idle
        sets.append((None, 0, 0))
    units = [
        _Unit(own, part, folds, fold)
        for folds, _, fold in sets
        for part, own in enumerate(learners)
    ]

    finished = _fit_units(refit, units, runtime, step)

    in_grid_order = np.concatenate(parts).argsort()
    forecasts: list[list[Forecast]] = [[] for _ in repeats]
    for number, (folds, repeat, fold) in enumerate(sets):
        pieces = finished[number * len(parts) : (number + 1) * len(parts)]
        for part, arrays in zip(parts, pieces):
            done.note([Health(*state) for state in arrays["health"].tolist()], part)
        outputs = pieces[0]["outputs"]
        if len(parts) > 1:
            outputs = np.concatenate([arrays["outputs"] for arrays in pieces])[in_grid_order]
        if folds is None:
            done.whole = Forecast.of(outputs, count, data)
        else:
            forecasts[repeat].append(Forecast(outputs, count, data, folds.held(fold)))
    done.repeats += map(_joined, forecasts, repeats)
