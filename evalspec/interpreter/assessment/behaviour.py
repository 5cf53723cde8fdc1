"""How a model did row by row, boiled down to what a figure can show."""

import numpy as np

from evalspec.arrays import Integers
from evalspec.data.dataset import Dataset
from evalspec.interpreter.problem import Problem
from evalspec.interpreter.selection.tuning import Tuned
from evalspec.results.evaluation import Behaviour, FittedCurve, Residuals, Roc
from evalspec.stats import metrics
from evalspec.stats.predictions import Predictions

SHOWN_ROWS = 1000
_WORST_ROWS = 20
_CURVE_POINTS = 300


def shown_rows(rows: int, most: int = SHOWN_ROWS) -> Integers:
    """Evenly spaced rows, which in the order of the fits are a fair sample."""
    return np.linspace(0, rows - 1, min(rows, most)).round().astype(int)


def behaviour(
    problem: Problem, name: str, on: str, said: Predictions, tuned: Tuned | None = None
) -> Behaviour:
    assert said.target is not None
    if not said.classes:
        return Behaviour(name, on, _residuals(said), _curve(tuned) if tuned else None)
    complete = said.predicted is not None and said.predicted.min() >= 0
    ranks = said.score is not None or said.probability is not None
    curves = metrics.roc_curves(said) if ranks else {}
    return Behaviour(
        name,
        on,
        confusion=metrics.confusion(said) if complete else None,
        roc=tuple(Roc(problem.plan.classes[code], *curve) for code, curve in curves.items()),
    )


def _residuals(said: Predictions) -> Residuals | None:
    assert said.target is not None and said.predicted is not None
    actual, predicted = said.target, said.predicted[0]
    errors = np.abs(actual - predicted)
    if not np.isfinite(errors).all():
        return None
    rows = shown_rows(len(actual))
    if len(actual) > SHOWN_ROWS:
        worst = errors.argpartition(-_WORST_ROWS)[-_WORST_ROWS:]
        rows = np.union1d(shown_rows(len(actual), SHOWN_ROWS - _WORST_ROWS), worst).astype(np.intp)
    return Residuals(actual[rows], predicted[rows], len(actual))


def _curve(tuned: Tuned) -> FittedCurve | None:
    data = tuned.refit.data
    if len(data.features) != 1 or not data.numbers.shape[1] or tuned.selected is None:
        return None
    x = data.numbers[:, 0]
    low, high = np.fmin.reduce(x), np.fmax.reduce(x)
    if not low < high:
        return None
    grid = np.linspace(low, high, _CURVE_POINTS)
    points = Dataset(
        data.features,
        grid[:, None],
        np.empty((len(grid), 0), np.int32),
        np.zeros(len(grid)),
        np.arange(len(grid), dtype=np.uint64),
    )
    rows = shown_rows(len(x))
    rows = rows[~np.isnan(x[rows])]
    fitted = tuned.refit.predict(points, [tuned.selected])[0]
    return FittedCurve(data.features[0].name, x[rows], data.target[rows], grid, fitted)
