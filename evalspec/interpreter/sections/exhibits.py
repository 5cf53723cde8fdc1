"""The candidates that get a picture, and the grid that they are drawn over."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evalspec.arrays import Floats
from evalspec.data.dataset import Dataset
from evalspec.interpreter.assessment.behaviour import shown_rows
from evalspec.interpreter.problem import Problem
from evalspec.interpreter.sections.population import Population
from evalspec.interpreter.selection.tuning import Tuned
from evalspec.results.sections import Canvas, Exhibit, Role
from evalspec.vocabulary import METRICS

_MOST_EXHIBITS = 6
_SHOWN_ROWS = 300
_STEPS = {1: 160, 2: 64}  # along each axis, by the number of features


def exhibits(metric: str, models: Sequence[Tuned]) -> list[Exhibit]:
    """The first swept model's selected candidate between its extremes, then the others' own."""
    swept = next((tuned for tuned in models if len(tuned.ranking) > 1), None)
    found = _spread(metric, swept) if swept else []
    for tuned in models:
        if tuned is not swept:
            selected = tuned.ranking[0]
            found.append(
                Exhibit(tuned.model.name, selected, tuned.model.params(selected), "selected")
            )
    return found[:_MOST_EXHIBITS]


def _spread(metric: str, tuned: Tuned) -> list[Exhibit]:
    model, selected, usable = tuned.model, tuned.ranking[0], set(tuned.ranking)
    sign = -1 if METRICS[metric].higher_is_better else 1
    train, held = sign * tuned.train, sign * tuned.held_out_scores
    order = [
        c for c in model.simplicity if c in usable and (c == selected or np.isfinite(train[c]))
    ]
    if model.learner.estimator or len(model.swept) > 1:  # only the fits show which is flexible
        order.sort(key=lambda candidate: -train[candidate])
    worse = held > held[selected] + np.nan_to_num(tuned.se[selected])
    stiff, supple = order[0], order[-1]
    roles: dict[int, Role] = {
        stiff: "underfit" if worse[stiff] else "simpler",
        selected: "selected",
    }
    roles.setdefault(supple, "overfit" if worse[supple] else "more flexible")
    return [Exhibit(model.name, c, model.params(c), role) for c, role in roles.items()]


def can_be_drawn(data: Dataset) -> bool:
    if len(data.features) not in _STEPS or data.codes.shape[1]:
        return False
    return bool((np.fmin.reduce(data.numbers) < np.fmax.reduce(data.numbers)).all())


def canvas(problem: Problem, model: str) -> tuple[Canvas, Dataset]:
    """The canvas, and its grid as rows to predict, with the first feature changing fastest."""
    data = problem.training.datasets[model]
    ends = zip(np.fmin.reduce(data.numbers), np.fmax.reduce(data.numbers))
    axes = tuple(np.linspace(low, high, _STEPS[len(data.features)]) for low, high in ends)
    numbers = np.array([values.ravel() for values in np.meshgrid(*axes)]).T
    grid = replace(
        data,
        numbers=numbers,
        codes=np.empty((len(numbers), 0), np.int32),
        target=np.zeros(len(numbers), data.target.dtype),
        keys=np.arange(len(numbers), dtype=np.uint64),
    )
    whole = np.flatnonzero(~np.isnan(data.numbers).any(axis=1))
    shown = data.take(whole[shown_rows(len(whole), _SHOWN_ROWS)])
    truth = _true_curve(problem, model, axes[0]) if len(axes) == 1 else None
    names = tuple(feature.name for feature in data.features)
    return Canvas(names, axes, shown.numbers, shown.target, truth), grid


def _true_curve(problem: Problem, model: str, axis: Floats) -> Floats | None:
    """None unless the model's one feature is all that the truth depends on."""
    position = problem.terms[model][0].position
    if problem.spec.simulation is None or position is None:
        return None
    population = Population.of(problem)
    table = population.points().table
    truth = population.truth(table)
    if truth is None or not truth.given <= {position}:
        return None
    x, first = np.unique(table.columns[position].values, return_index=True)
    return np.interp(axis, x, truth.mean[first])
