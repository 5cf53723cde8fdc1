"""Each metric as a measure of some predictions, which knows its value and its interval."""

from math import isfinite, nan

import numpy as np

from evalspec.arrays import Flags, Floats, Integers
from evalspec.stats.areas import Area
from evalspec.stats.class_areas import Auc, AveragePrecision
from evalspec.stats.estimates import Undefined
from evalspec.stats.jackknife import largest, mean_of
from evalspec.stats.macro import Confusion, Macro
from evalspec.stats.means import Mean, RSquared
from evalspec.stats.predictions import Counts, Predictions
from evalspec.stats.ranking import Ranking
from evalspec.stats.rates import Rate
from evalspec.stats.scoring import classify, ranked_classes, row_losses
from evalspec.vocabulary import METRICS

Measure = Rate | Mean | RSquared | Macro | Area

_NOT_FINITE = "some predictions are missing, infinite or too large to score"
_ONE_CLASS = "the scored rows are all of one class"
_NO_TRIALS = {
    "precision": "no row is called positive",
    "recall": "no scored row is positive",
    "specificity": "no scored row is negative",
    "f1": "no row is positive or called positive",
}


@np.errstate(all="ignore")
def value(metric: str, predictions: Predictions | Counts, folds: Integers | None = None) -> float:
    """NaN if it is undefined. AUC is averaged over `folds`, when they are given."""
    try:
        return measure(metric, predictions, folds).value
    except Undefined:
        return nan


def measure(metric: str, said: Predictions | Counts, folds: Integers | None = None) -> Measure:
    """Raises `Undefined` where the metric has no value."""
    if said.rows == 0:
        raise Undefined("there are no rows to score")
    if isinstance(said, Counts):
        if metric not in ("error", "accuracy", "grade"):
            raise Undefined("counts give only the error rate and the accuracy")
        return Rate(said.errors if metric == "error" else said.rows - said.errors, said.rows)
    found: Measure
    needs = METRICS[metric].needs
    if said.grade is not None and (needs == "grade" or said.target is None):
        found = _of_grades(metric, said.grade)
    elif needs == "class":
        found = _of_classes(metric, said)
    elif needs == "score":
        found = _of_scores(metric, said, folds)
    else:
        found = _of_losses(metric, said)
    if not isfinite(found.value):
        raise Undefined(_ONE_CLASS if isinstance(found, Macro) else _NOT_FINITE)
    return found


def is_rate(metric: str, said: Predictions | Counts) -> bool:
    """Whether the metric counts hits among rows that do not depend on the predictions."""
    if isinstance(said, Counts) or metric in ("error", "accuracy"):
        return True
    if metric == "grade":
        return said.grade is not None and _is_zero_one(said.grade)
    return metric in ("recall", "specificity") and said.classes == 2


def _is_zero_one(grades: Floats) -> bool:
    return bool(((grades == 0) | (grades == 1)).all())


def _of_grades(metric: str, grades: Floats) -> Rate | Mean:
    if metric in ("grade", "accuracy", "error") and _is_zero_one(grades):
        return Rate.of(grades == (metric != "error"))
    if metric != "grade":
        raise Undefined("grades give only their mean")
    return Mean(mean_of(grades), "grade")


def _of_losses(metric: str, said: Predictions) -> Mean | RSquared:
    needs = METRICS[metric].needs
    outputs = {"number": said.predicted, "probability": said.probability}.get(needs)
    if outputs is None or said.target is None:
        raise Undefined(f"it needs a {needs} for each row")
    if metric != "r2":
        losses = row_losses(metric, said.target, outputs)
        assert losses is not None
        return Mean(mean_of(losses), "error" if needs == "number" else "loss", metric == "rmse")
    if said.target.min() == said.target.max():
        raise Undefined("the target is the same in every scored row")
    centred = said.target - said.target.mean()
    centred -= centred.mean()  # the first mean is rounded at the size of the target's offset
    size = largest(centred)
    spread = size * np.sqrt(np.mean((centred / size) ** 2))
    return RSquared(mean_of(((outputs - said.target) / spread) ** 2), centred / spread)


def _called(said: Predictions) -> Integers:
    if "called" not in said.memo:
        if said.predicted is not None:
            called = said.predicted
        elif said.probability is not None:
            called = classify(said.probability)
        else:
            raise Undefined("it needs a class for each row")
        if called.size and not called.min() >= 0:
            raise Undefined(_NOT_FINITE)
        said.memo["called"] = called.astype(np.intp, copy=False)
    return said.memo["called"]


def _confusion(said: Predictions) -> Confusion:
    assert said.target is not None
    if "confusion" not in said.memo:
        said.memo["confusion"] = Confusion(said.target, _called(said), said.classes)
    return said.memo["confusion"]


def _of_classes(metric: str, said: Predictions) -> Rate | Macro:
    if metric in ("error", "accuracy"):
        right = _called(said) == said.target
        return Rate.of(~right if metric == "error" else right)
    if said.classes != 2 or metric == "balanced-accuracy":
        return Macro(metric, _confusion(said))
    actual, called = np.asarray(said.target) == 1, _called(said) == 1
    if metric == "specificity":
        rate = Rate.of(~(actual | called), ~actual)
    else:
        tried = {"recall": actual, "precision": called, "f1": actual | called}[metric]
        rate = Rate.of(actual & called, tried, as_f1=metric == "f1")
    if rate.trials == 0:
        raise Undefined(_NO_TRIALS[metric])
    return rate


def _rankings(said: Predictions) -> dict[int, list[Ranking]]:
    """By class, one for each repeat."""
    if "rankings" not in said.memo:
        scores = said.probability if said.score is None else said.score
        if scores is None or said.target is None:
            raise Undefined("it needs a score or a probability for each row")
        if np.isnan(scores).any():
            raise Undefined(_NOT_FINITE)
        said.memo["rankings"] = {
            label: [
                Ranking(said.target == label, score)
                for score in (scores[..., label] if said.score is None else scores)
            ]
            for label in ranked_classes(said.target, said.classes)
        }
    return said.memo["rankings"]


def _of_scores(metric: str, said: Predictions, folds: Integers | None) -> Area:
    rankings = _rankings(said).values()
    if not rankings:
        raise Undefined(_ONE_CLASS)
    assert said.target is not None
    if metric != "auc":
        return Area([AveragePrecision(own) for own in rankings], said.target)
    if "auc" not in said.memo or said.memo["auc"][0] is not folds:
        said.memo["auc"] = folds, Area([Auc(own, folds) for own in rankings], said.target)
    return said.memo["auc"][1]


def confusion(predictions: Predictions) -> Integers:
    """Actual × predicted, of the first repeat. All zeros if the predictions failed."""
    classes = predictions.classes
    try:
        cells = _confusion(predictions)
    except Undefined:
        return np.zeros((classes, classes), dtype=np.intp)
    matrix = np.zeros((classes, classes), dtype=np.intp)
    first = cells.cell[: predictions.rows]
    matrix[cells.actual, cells.called] = np.bincount(first, minlength=len(cells.counts))
    return matrix


def roc_curves(predictions: Predictions, points: int = 200) -> dict[int, tuple[Floats, Floats]]:
    """False- and true-positive rates of the first repeat, for each class that has a curve."""
    try:
        return {label: own[0].curve(points) for label, own in _rankings(predictions).items()}
    except Undefined:
        return {}


def choose_threshold(
    positive: Flags, probability: Floats, metric: str, goal: float
) -> float | None:
    """The highest threshold that reaches a recall, or the lowest that reaches a precision."""
    if not positive.any() or np.isnan(probability).any():
        return None
    ranking = Ranking(positive, probability)
    reached = ranking.true / (ranking.positives if metric == "recall" else ranking.called)
    levels = np.flatnonzero((reached >= goal - 1e-12) & (ranking.gained > 0))
    if len(levels) == 0:
        return None
    return float(ranking.thresholds[levels[0 if metric == "recall" else -1]])
