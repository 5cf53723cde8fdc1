"""Selection scores of all candidates at once, from sums that add up across blocks of rows.

Outputs are candidates × rows for numbers, and candidates × rows × classes of probabilities.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalspec.arrays import Floats, Integers
from evalspec.stats import macro
from evalspec.stats.jackknife import ROUNDING
from evalspec.stats.ranking import Ranking
from evalspec.vocabulary import EVEN_ODDS

RANKED = {"auc", "average-precision"}
SMALLEST_PROBABILITY = 1e-15
_ROW_MEANS = {"mse", "rmse", "mae", "error", "accuracy", "log-loss", "brier"}


def classify(probability: Floats, threshold: float | Floats = EVEN_ODDS) -> Integers:
    """The class that each row is given, or -1 where a probability is NaN.

    Of two classes it is the positive one from the threshold up, and otherwise the likeliest.
    An array of thresholds is broadcast against the rows.
    """
    if probability.shape[-1] == 2:
        telling = probability[..., 1]
        called = (telling >= threshold).astype(np.intp)
    else:
        called = probability.argmax(axis=-1)  # which stops at a NaN
        telling = np.take_along_axis(probability, called[..., None], axis=-1)[..., 0]
    called[np.isnan(telling)] = -1
    return called


def _called(outputs: Floats, threshold: float | Floats) -> Integers:
    """Candidates × rows, with one threshold for all or one for each candidate."""
    return classify(outputs, np.reshape(threshold, (-1, 1)))


@np.errstate(all="ignore")
def row_losses(
    metric: str, target: NDArray[Any], outputs: Floats, threshold: float | Floats = EVEN_ODDS
) -> Floats | None:
    """Candidates × rows, whose mean is the metric (for RMSE, its square), if it is a row mean."""
    if metric not in _ROW_MEANS:
        return None
    if metric in ("mse", "rmse", "mae"):
        errors = np.subtract(outputs, target, dtype=float)
        return (np.abs if metric == "mae" else np.square)(errors, out=errors)
    if metric in ("error", "accuracy"):
        called = _called(outputs, threshold)
        losses = (called != target if metric == "error" else called == target).astype(float)
        losses[called < 0] = np.nan
        return losses
    if metric == "brier" and outputs.shape[-1] == 2:
        return row_losses("mse", target, outputs[..., 1])
    rows, classes = outputs.shape[-2:]
    if metric == "brier":
        # Half the squared distance lies within 0..1, and for two classes is the usual score.
        errors = outputs - (target[:, None] == np.arange(classes))
        return np.einsum("...k,...k->...", errors, errors) / 2
    cells = np.arange(0, rows * classes, classes) + target
    given = outputs.reshape(len(outputs), rows * classes).take(cells, axis=1)
    np.log(np.clip(given, SMALLEST_PROBABILITY, 1, out=given), out=given)
    return np.subtract(0, given, out=given)


@np.errstate(all="ignore")
def tally(
    metric: str,
    target: NDArray[Any],
    outputs: Floats,
    threshold: float | Floats = EVEN_ODDS,
    centre: float = 0.0,
) -> Floats:
    """Candidates × sums of a block of rows. `centre`, near the target's mean, keeps R² accurate."""
    if metric in ("mse", "rmse", "r2"):
        errors = outputs - target
        total = np.einsum("ij,ij->i", errors, errors)
    elif (losses := row_losses(metric, target, outputs, threshold)) is not None:
        total = losses.sum(axis=1)
    else:
        return _class_tally(target, _called(outputs, threshold), outputs.shape[-1])
    sums = np.empty((len(outputs), 4 if metric == "r2" else 2))
    sums[:, 0], sums[:, 1] = total, len(target)
    if metric == "r2":
        centred = target - centre
        sums[:, 2:] = centred.sum(), centred @ centred
    return sums


def _class_tally(target: Integers, called: Integers, classes: int) -> Floats:
    """For each class in turn, its true and false positives and negatives."""
    candidates = len(called)
    failed = called.min(axis=1, initial=0) < 0
    called[failed] = 0
    codes = (called + classes * np.arange(candidates)[:, None]) * 2 + (called == target)
    flat = np.bincount(codes.ravel(), minlength=2 * classes * candidates)
    counts = flat.reshape(candidates, classes, 2)
    actual = np.bincount(target, minlength=classes)
    table = macro.outcomes(counts[..., 1], actual, counts.sum(axis=-1), len(target))
    return np.where(failed[:, None], np.nan, table.reshape(candidates, 4 * classes))


@np.errstate(all="ignore")
def score(metric: str, tallies: Floats) -> Floats:
    """The metric from sums of any leading shape; NaN where it is undefined."""
    if metric == "r2":
        residual, rows, total, squares = np.moveaxis(tallies, -1, 0)
        spread = squares - total * (total / rows)
        scores = np.where(spread > ROUNDING * squares, 1 - residual / spread, np.nan)
    elif metric in _ROW_MEANS:
        scores = tallies[..., 0] / tallies[..., 1]
        scores = np.sqrt(scores) if metric == "rmse" else scores
    else:
        table = tallies.reshape(*tallies.shape[:-1], tallies.shape[-1] // 4, 4)
        if table.shape[-2] == 2 and metric != "balanced-accuracy":
            scores = macro.ratios(metric, table[..., 1, :])
        else:
            scores = np.where(np.isnan(tallies[..., 0]), np.nan, macro.average(metric, table))
    return np.where(np.isfinite(scores), scores, np.nan)


def ranked_classes(target: Integers, classes: int) -> list[int]:
    """The classes that are ranked against the rest: the positive one, or all that occur."""
    present = np.flatnonzero(np.bincount(target)).tolist()
    return [] if len(present) < 2 else [1] if classes == 2 else present


def ranked_score(metric: str, target: Integers, outputs: Floats) -> Floats:
    """Each candidate's AUC or average precision; NaN unless the rows have two classes."""
    scores = np.full(len(outputs), np.nan)
    positives = {label: target == label for label in ranked_classes(target, outputs.shape[-1])}
    for candidate, probability in enumerate(outputs):
        if positives and not np.isnan(probability).any():
            rankings = (Ranking(own, probability[:, label]) for label, own in positives.items())
            areas = [one.auc if metric == "auc" else one.average_precision for one in rankings]
            scores[candidate] = sum(areas) / len(areas)
    return scores
