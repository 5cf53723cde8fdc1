"""Predictions to test on."""

import numpy as np

from evalspec.stats.predictions import Predictions, Sampling
from evalspec.vocabulary import METRICS

NUMBER_METRICS = [name for name, metric in METRICS.items() if metric.needs == "number"]
CLASS_METRICS = [name for name in METRICS if name not in (*NUMBER_METRICS, "grade")]


def numbers(rows=60, seed=0, repeats=1):
    """Two models of one numeric target, the second worse."""
    random = np.random.default_rng(seed)
    target = 3 * random.normal(size=rows)
    return [
        Predictions(target, predicted=target + noise * random.normal(size=(repeats, rows)))
        for noise in (1, 1.4)
    ]


def classes(count=2, rows=60, seed=0, repeats=1, tied=True):
    """Two models of one class target, the second worse, with many tied probabilities."""
    random = np.random.default_rng(seed)
    target = random.permutation(rows) % count
    models = []
    for lift in (1.5, 0.7):
        logits = lift * np.eye(count)[target] + random.normal(size=(repeats, rows, count))
        weights = np.exp(np.round(logits) if tied else logits)
        probability = (weights / weights.sum(axis=-1, keepdims=True)).round(12)
        models.append(Predictions(target, count, probability=probability))
    return models


def grades(values):
    return Predictions(grade=np.array([values], dtype=float))


def called(matrix):
    """Predictions with this confusion matrix, actual × predicted."""
    matrix = np.array(matrix)
    actual, predicted = np.divmod(np.repeat(np.arange(matrix.size), matrix.ravel()), len(matrix))
    return Predictions(actual, len(matrix), predicted=predicted[None])


def scored(target, score):
    return Predictions(np.array(target), 2, score=np.array([score], dtype=float))


def discordant(b, c, rows):
    """0/1 grades: the first alone is right on b rows, and the second alone on c."""
    both = [1] * (rows - b - c)
    return grades([1] * b + [0] * c + both), grades([0] * b + [1] * c + both)


def samplings(rows, repeats=1):
    place = np.arange(rows)
    folds = np.array([(place // (repeat + 1)) % 3 for repeat in range(repeats)])
    return {
        "independent": Sampling(),
        "groups": Sampling(groups=np.sqrt(4 * place).astype(int) * 7),
        "time": Sampling(times=place // 2),
        "folds": Sampling(k=3, folds=folds),
        "one-row folds": Sampling(k=max(rows, 2), folds=np.tile(place, (repeats, 1))),
        "groups and folds": Sampling(groups=place % 12, k=3, folds=folds),
        "time, groups and folds": Sampling(place % 12, place, 3, folds),
    }


def ends(found):
    return found.low, found.high
