"""Every candidate's score from its pooled held-out predictions, with a standard error."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from evalspec.arrays import Flags, Floats, threaded
from evalspec.interpreter.selection.forecast import Forecast, pooled
from evalspec.spec import Threshold
from evalspec.stats import scoring
from evalspec.stats.metrics import choose_threshold

_CELLS_AT_ONCE = 1 << 24
_RANKED_PIECES, _JACKKNIFE_PIECES = 10, 100


class Scores(NamedTuple):
    pooled: Floats  # candidates; NaN where undefined
    by_fold: Floats  # folds of all repeats × candidates
    se: Floats


def held_out_scores(
    metric: str, repeats: Sequence[Sequence[Forecast]], thresholds: Floats
) -> Scores:
    rounds = [score_folds(metric, forecasts, thresholds) for forecasts in repeats]
    by_fold = np.concatenate([by_fold for _, by_fold in rounds])
    if len(repeats[0]) == 1:
        se = _se_within(metric, repeats[0][0], thresholds)
    else:
        se = np.sqrt(np.mean([_squared_se(by_fold) for _, by_fold in rounds], axis=0))
    return Scores(np.mean([score for score, _ in rounds], axis=0), by_fold, se)


def score_folds(
    metric: str, forecasts: Sequence[Forecast], thresholds: Floats
) -> tuple[Floats, Floats]:
    """The score over all these forecasts, and that of each."""
    score, by_fold = (
        _ranked(metric, forecasts)
        if metric in scoring.RANKED
        else _tallied(metric, forecasts, thresholds)
    )
    return np.where(np.isfinite(score), score, np.nan), by_fold


def _tallied(
    metric: str, forecasts: Sequence[Forecast], thresholds: Floats
) -> tuple[Floats, Floats]:
    first = forecasts[0]
    centre = float(first.target.mean())
    parts = [forecast.blocks(first.candidates) for forecast in forecasts]
    tallies = threaded(
        lambda part: scoring.tally(metric, part.target, part.at_once(), thresholds, centre=centre),
        [part for blocks in parts for part in blocks],
        len(first.data) * first.width(first.candidates),
    )
    starts = np.cumsum([0, *map(len, parts[:-1])])
    by_fold = np.add.reduceat(np.array(tallies, dtype=float), starts)
    return scoring.score(metric, by_fold.sum(axis=0)), scoring.score(metric, by_fold)


def _ranked(metric: str, forecasts: Sequence[Forecast]) -> tuple[Floats, Floats]:
    def of_fold(outputs: Floats, forecast: Forecast) -> Floats:
        return scoring.ranked_score(metric, forecast.target, outputs[:, forecast.rows])

    scores, folds = [], []
    for candidates in _batches(forecasts[0]):
        outputs = pooled(forecasts, candidates)
        by_fold = threaded(partial(of_fold, outputs), forecasts, outputs.size)
        folds.append(np.array(by_fold))
        # Pooling would rank rows by their fold's intercept, which lowers AUC.
        if metric == "auc" or len(forecasts) == 1:
            scores.append(np.mean(by_fold, axis=0))
        else:
            held = _held_rows(forecasts)
            target = forecasts[0].data.target[held]
            scores.append(scoring.ranked_score(metric, target, outputs[:, held]))
    return np.concatenate(scores), np.concatenate(folds, axis=1)


def _batches(forecast: Forecast, candidates: Sequence[int] | None = None) -> Iterator[list[int]]:
    wanted = list(range(forecast.candidates) if candidates is None else candidates)
    step = max(_CELLS_AT_ONCE // (len(forecast.data) * max(forecast.data.classes, 1)), 1)
    return (wanted[start : start + step] for start in range(0, len(wanted), step))


def _held_rows(forecasts: Sequence[Forecast]) -> Flags:
    held = np.zeros(len(forecasts[0].data), bool)
    for forecast in forecasts:
        held[forecast.rows] = True
    return held


def _squared_se(by_fold: Floats) -> Floats:
    defined = np.isfinite(by_fold)
    count = defined.sum(axis=0)
    mean = np.where(defined, by_fold, 0).sum(axis=0) / count
    return (np.where(defined, by_fold - mean, 0) ** 2).sum(axis=0) / (count - 1) / count


def _se_within(metric: str, forecast: Forecast, thresholds: Floats) -> Floats:
    """The standard error where there are no folds to compare, from the rows themselves."""
    rows = len(forecast)
    if metric in scoring.RANKED:
        # Dealt in turn from rows sorted by class, every piece has its share of each class.
        piece = forecast.target.argsort(kind="stable").argsort() % min(_RANKED_PIECES, rows)
        scores = [
            [
                scoring.ranked_score(metric, forecast.target[piece == p], outputs[:, piece == p])
                for p in range(piece.max() + 1)
            ]
            for outputs in map(forecast.outputs, _batches(forecast))
        ]
        return np.sqrt(_squared_se(np.hstack(scores)))
    total, squares = np.zeros((2, forecast.candidates))
    for part in forecast.blocks(forecast.candidates):
        losses = scoring.row_losses(metric, part.target, part.at_once(), thresholds)
        if losses is None:
            return _jackknife_se(metric, forecast, thresholds)
        total += losses.sum(axis=1)
        squares += (losses**2).sum(axis=1)
    se = np.sqrt(np.maximum(squares - total**2 / rows, 0) / (rows - 1) / rows)
    return np.where(se > 0, se / (2 * np.sqrt(total / rows)), 0) if metric == "rmse" else se


def _jackknife_se(metric: str, forecast: Forecast, thresholds: Floats) -> Floats:
    """Each piece of the rows is left out in turn. Few rows are a piece each."""
    pieces, centre = min(len(forecast), _JACKKNIFE_PIECES), float(forecast.target.mean())
    seen, tallies = 0, dict[int, Floats]()
    for part in forecast.blocks(forecast.candidates):
        target, outputs = part.target, part.at_once()
        for first in range(min(pieces, len(target))):
            own, piece = slice(first, None, pieces), (seen + first) % pieces
            tally = scoring.tally(metric, target[own], outputs[:, own], thresholds, centre=centre)
            tallies[piece] = tallies.get(piece, 0) + tally
        seen += len(target)
    by_piece = np.array(list(tallies.values()), dtype=float)
    left_out = scoring.score(metric, by_piece.sum(axis=0) - by_piece)
    return np.sqrt(_squared_se(left_out)) * (pieces - 1)


def chosen_thresholds(
    goal: Threshold, repeats: Sequence[Sequence[Forecast]], candidates: Sequence[int]
) -> list[float]:
    """For each candidate, the threshold that reaches the goal on its held-out rows, or NaN."""
    assert goal.metric is not None
    first, held = repeats[0][0], _held_rows(repeats[0])
    positive = np.tile(first.data.target[held] == 1, len(repeats))
    thresholds = []
    for batch in _batches(first, candidates):
        rounds = [pooled(forecasts, batch)[:, held, 1] for forecasts in repeats]
        for probability in np.concatenate(rounds, axis=1):
            failed = np.isnan(probability).any()
            found = (
                None if failed else choose_threshold(positive, probability, goal.metric, goal.value)
            )
            thresholds.append(np.nan if found is None else found)
    return thresholds
