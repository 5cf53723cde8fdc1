"""On simulated data: every candidate's score on new rows, and the best that any model can do."""

from functools import partial

import numpy as np

from evalspec.arrays import Floats, blocks
from evalspec.data.dataset import Dataset
from evalspec.interpreter.problem import Problem
from evalspec.interpreter.sections.population import Population
from evalspec.interpreter.sections.run import Extras, Run
from evalspec.interpreter.sections.truth import Truth
from evalspec.interpreter.selection.forecast import Forecast
from evalspec.interpreter.selection.memo import Memo
from evalspec.interpreter.selection.scores import score_folds
from evalspec.interpreter.selection.tuning import Tuned
from evalspec.runtime import Arrays
from evalspec.stats.scoring import row_losses
from evalspec.vocabulary import EVEN_ODDS

_CELLS_AT_ONCE = 1 << 22
_SQUARED = ("mse", "rmse", "r2")
_BY_CHANCE = ("error", "accuracy", "log-loss", "brier")
# On the other metrics, such as recall, a model can beat the truth by moving its threshold.
_TRUTH_IS_BEST = (*_SQUARED, *_BY_CHANCE, "auc", "average-precision")


def check(problem: Problem) -> None:
    """A distribution that is impossible for rare values shows itself in many rows."""
    Population.of(problem).points()


def explain(run: Run) -> tuple[Extras, float | None]:
    """The true scores, and the noise floor."""
    assert run.selection is not None
    population, metric = Population.of(run.problem), run.problem.plan.metric
    points = population.points()
    if not points.complete:
        return {}, None
    truth, extras = population.truth(points.table), {}
    for name, data in points.sample.datasets.items():
        tuned = run.selection.tuned[name]
        what = ("true", tuned.model.learner, metric, tuned.thresholds.tolist(), population.key)
        found = Memo(run.runtime.cache, [tuned.refit.data, data], *what).fetch(
            partial(_of_candidates, metric, tuned, data, truth)
        )
        extras[name] = [{"true": score} for score in found["true"].tolist()]
    return extras, _floor(metric, points.sample.datasets["baseline"], truth) if truth else None


def scores(metric: str, data: Dataset, outputs: Floats, thresholds: Floats) -> Floats:
    return score_folds(metric, [Forecast.of(outputs, len(outputs), data)], thresholds)[0]


def true_scores(
    metric: str, data: Dataset, truth: Truth | None, outputs: Floats, thresholds: Floats
) -> Floats:
    """Averaged over the target's noise where that can be done exactly, and else on its draws."""
    if truth and metric in _SQUARED:
        noise = truth.variance.mean()
        mse = noise + np.mean((outputs - truth.mean) ** 2, axis=1)
        if metric == "r2":
            return 1 - mse / (noise + truth.mean.var())
        return np.sqrt(mse) if metric == "rmse" else mse
    if truth and metric in _BY_CHANCE:
        total = np.zeros(len(outputs))
        for label, chance in enumerate((1 - truth.mean, truth.mean)):
            losses = row_losses(metric, np.full(len(data), label), outputs, thresholds)
            assert losses is not None
            total += losses @ chance
        return total / len(data)
    return scores(metric, data, outputs, thresholds)


def _of_candidates(metric: str, tuned: Tuned, data: Dataset, truth: Truth | None) -> Arrays:
    found = np.full(len(tuned.health), np.nan)
    fitted = sorted(tuned.ranking)
    for block in blocks(len(fitted), len(data) * max(data.classes, 1), _CELLS_AT_ONCE):
        thresholds = np.array([tuned.threshold(candidate) for candidate in fitted[block]])
        outputs = tuned.refit.predict(data, fitted[block])
        found[fitted[block]] = true_scores(metric, data, truth, outputs, thresholds)
    return {"true": found}


def _floor(metric: str, data: Dataset, truth: Truth) -> float | None:
    if metric not in _TRUTH_IS_BEST and not (metric == "mae" and truth.symmetric):
        return None
    outputs = np.column_stack([1 - truth.mean, truth.mean]) if data.classes else truth.mean
    (floor,) = true_scores(metric, data, truth, outputs[None], np.array([EVEN_ODDS]))
    return float(floor) if np.isfinite(floor) else None
