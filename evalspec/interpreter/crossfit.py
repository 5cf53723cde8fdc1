"""Fit a learner to every fold's training rows, and to all the rows, by the quickest route."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from time import perf_counter
from typing import NamedTuple, get_args

import numpy as np

from evalspec.arrays import Floats
from evalspec.data.dataset import Dataset
from evalspec.interpreter.folds import Folds
from evalspec.interpreter.forecast import Forecast, blank_outputs, pooled
from evalspec.interpreter.memo import Memo
from evalspec.models import fitting
from evalspec.models.joined import narrowed
from evalspec.models.path import Description, Health, Path, Status
from evalspec.plan import Learner
from evalspec.runtime import Arrays, Runtime

# Sharing work costs blocks × training sets, so many folds go a batch at a time.
_BATCH = 32
_SEVERITY = {status: rank for rank, status in enumerate(get_args(Status))}


class Refit:
    """A learner's fit to all the training rows. It is made when first needed."""

    def __init__(self, learner: Learner, data: Dataset, folds: Folds, runtime: Runtime) -> None:
        self.learner, self.data, self._folds, self._runtime = learner, data, folds, runtime
        self.paths: dict[int, Path] = {}  # by independent part

    def predict(self, data: Dataset, candidates: Sequence[int]) -> Floats:
        def compute() -> Arrays:
            outputs = blank_outputs(len(candidates), len(data), data.classes)
            for path, places, own in self._locate(candidates):
                outputs[places] = Forecast.of(path, len(own), data).outputs(own)
            return {"outputs": outputs}

        what = ("refit", self.learner, self._folds.digest, list(candidates))
        return Memo(self._runtime.cache, [self.data, data], *what).fetch(compute)["outputs"]

    def describe(self, candidates: Sequence[int]) -> list[Description]:
        described = {
            place: path.describe(candidate)
            for path, places, own in self._locate(candidates)
            for place, candidate in zip(places, own)
        }
        return [described[place] for place in range(len(candidates))]

    def _locate(self, candidates: Sequence[int]) -> Iterable[tuple[Path, list[int], list[int]]]:
        for number, part in enumerate(fitting.independent_parts(self.learner)):
            within = {candidate: own for own, candidate in enumerate(part)}
            if places := [i for i, candidate in enumerate(candidates) if candidate in within]:
                if number not in self.paths:
                    self.paths[number] = self._fit(part)
                yield self.paths[number], places, [within[candidates[i]] for i in places]

    def _fit(self, part: list[int]) -> Path:
        # By the same route as during selection, so that the cache changes no digit.
        shared = _fit_batch(self.learner, self.data, self._folds, 0, whole=True)
        return shared[-1] if shared else fitting.fit(self.data, narrowed(self.learner, part))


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
    if done.whole is None and 0 in refit.paths:
        done.whole = Forecast.of(refit.paths[0], len(learner.grid), data)
    return done


def _fit_batch(
    learner: Learner, data: Dataset, folds: Folds, first: int, whole: bool
) -> list[Path] | None:
    unions = folds.unions(range(first, min(first + _BATCH, folds.count)), whole)
    return fitting.fit_unions(data, unions, learner) if unions else None


def _shared(refit: Refit, folds: Folds, done: CrossFit, whole: bool) -> list[Forecast] | None:
    learner, data, count = refit.learner, refit.data, len(refit.learner.grid)
    if folds.one_row_each and (outputs := fitting.leave_one_out(data, learner)) is not None:
        refit.describe([0])
        done.note(refit.paths[0].health())
        return [Forecast.of(outputs, count, data)]
    forecasts = []
    for first in range(0, folds.count, _BATCH):
        paths = _fit_batch(learner, data, folds, first, whole and not first)
        if paths is None:
            return None
        for path in paths:
            done.note(path.health())
        if whole and not first:
            refit.paths[0] = paths.pop()
        batch = [Forecast(path, count, data, folds.held(first + i)) for i, path in enumerate(paths)]
        if folds.count > _BATCH:  # their outputs take less room than so many paths
            batch = [replace(forecast, source=forecast.outputs()) for forecast in batch]
        forecasts += batch
    return _joined(forecasts, folds)


def _joined(forecasts: list[Forecast], folds: Folds) -> list[Forecast]:
    """One-row folds as a single forecast."""
    if not folds.one_row_each:
        return forecasts
    return [Forecast.of(pooled(forecasts), forecasts[0].candidates, forecasts[0].data)]


class _Unit(NamedTuple):
    learner: Learner
    part: int
    folds: Folds | None  # None for the fit to all the rows
    repeat: int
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
    units = [_Unit(own, part, *rows) for rows in sets for part, own in enumerate(learners)]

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

    in_grid_order = np.concatenate(parts).argsort()
    forecasts: list[list[Forecast]] = [[] for _ in repeats]
    for number, (folds, repeat, fold) in enumerate(sets):
        pieces = [arrays for arrays in finished[number * len(parts) :][: len(parts)] if arrays]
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
