"""The candidates that get a picture, and the grid that they are drawn over."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evalspec.arrays import Floats
from evalspec.data.dataset import Dataset
from evalspec.data.evaluate import evaluate
from evalspec.data.table import Column, Table
from evalspec.diagnostics import EvalspecError
from evalspec.expressions import has_lag
from evalspec.interpreter.assessment.behaviour import shown_rows
from evalspec.interpreter.problem import Problem
from evalspec.interpreter.sections.population import Population
from evalspec.interpreter.selection.tuning import Tuned
from evalspec.plan import Plan
from evalspec.results.sections import Canvas, Exhibit, Role
from evalspec.vocabulary import METRICS

_MOST_EXHIBITS = 6
_SHOWN_ROWS = 300
_STEPS = {1: 160, 2: 64}  # along each axis, by the number of features


def exhibits(plan: Plan, models: Sequence[Tuned]) -> list[Exhibit]:
    """The first swept model's selected candidate between its extremes, then the others' own."""
    swept = next((tuned for tuned in models if len(tuned.ranking) > 1), None)
    found = _spread(plan.metric, swept) if swept else []
    others = [tuned for tuned in models if tuned is not swept][: _MOST_EXHIBITS - len(found)]
    declared = [model.name for model in plan.models]
    for tuned in sorted(others, key=lambda tuned: declared.index(tuned.model.name)):
        selected = tuned.ranking[0]
        found.append(Exhibit(tuned.model.name, selected, tuned.model.params(selected), "selected"))
    return found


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


def drawn_over(problem: Problem, model: str) -> list[int]:
    """The one or two features that span a model's picture; none if it cannot be drawn."""
    data = problem.training.datasets[model]
    if not data.features or data.codes.shape[1]:
        return []
    spanning = list(range(len(data.features)))
    plain = next((i for i in spanning if problem.terms[model][i].position is not None), None)
    if plain is not None and _derived(problem, model, plain) is not None:
        spanning = [plain]
    if len(spanning) not in _STEPS:
        return []
    return spanning if all(np.ptp(_axis(data, feature, 2)) > 0 for feature in spanning) else []


def _axis(data: Dataset, feature: int, steps: int) -> Floats:
    values = data.numbers[:, feature]
    return np.linspace(np.fmin.reduce(values), np.fmax.reduce(values), steps)


def _derived(problem: Problem, model: str, feature: int) -> Floats | None:
    """All the features along one of them, if they follow from it as `x ^ 2` does from `x`."""
    data, terms = problem.training.datasets[model], problem.terms[model]
    if len(terms) == 1 or any(has_lag(term.expression) for term in terms):
        return None
    column = Column(data.features[feature].name, "number", _axis(data, feature, _STEPS[1]))
    table = Table("the chart", (column,), np.arange(_STEPS[1]))
    try:
        return np.array([evaluate(term.expression, table).values for term in terms]).T
    except EvalspecError:  # one reads another column, or is undefined between the rows
        return None


def canvas(problem: Problem, model: str) -> tuple[Canvas, Dataset]:
    """The canvas, and its grid as rows to predict, with the first feature changing fastest."""
    data, spanning = problem.training.datasets[model], drawn_over(problem, model)
    axes = tuple(_axis(data, feature, _STEPS[len(spanning)]) for feature in spanning)
    numbers = _derived(problem, model, spanning[0]) if len(axes) == 1 else None
    if numbers is None:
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
    truth = _true_curve(problem, model, spanning[0], axes[0]) if len(axes) == 1 else None
    names = tuple(data.features[feature].name for feature in spanning)
    return Canvas(names, axes, shown.numbers[:, spanning], shown.target, truth), grid


def _true_curve(problem: Problem, model: str, feature: int, axis: Floats) -> Floats | None:
    """None unless the model's one feature is all that the truth depends on."""
    position = problem.terms[model][feature].position
    if problem.spec.simulation is None or position is None:
        return None
    population = Population.of(problem)
    table = population.points().table
    truth = population.truth(table)
    if truth is None or not truth.given <= {position}:
        return None
    x, first = np.unique(table.columns[position].values, return_index=True)
    return np.interp(axis, x, truth.mean[first])
