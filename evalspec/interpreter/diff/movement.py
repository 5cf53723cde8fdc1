"""Whether a score moved between two saved reports by more than noise."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from evalspec.arrays import Integers
from evalspec.interpreter.diff.pairing import Pairing, in_labels
from evalspec.plan import NO_TEST_SET
from evalspec.results.changes import Move, SavedReport
from evalspec.results.stored import Stored
from evalspec.stats.comparisons import difference, holm
from evalspec.stats.estimates import Estimate
from evalspec.stats.predictions import Counts, Predictions, Sampling
from evalspec.vocabulary import METRICS


class _Subject(NamedTuple):
    report: SavedReport
    name: str
    prefix: str  # of its columns in rows.csv
    stored: Stored  # holds its estimates

    def estimate(self, metric: str) -> Estimate | None:
        own = self.stored["estimates"].get(metric)
        names = ("value", "low", "high", "level", "method", "rows")
        return Estimate(*(own[name] for name in names)) if own else None


def score_moves(old: SavedReport, new: SavedReport, pairing: Pairing) -> tuple[Move, ...]:
    """Of the winner and of each hypothesis that both have, adjusted for their number."""
    moves = [_move(before, after, pairing) for before, after in _subjects(old, new)]
    tested = {
        n: move.difference.p
        for n, move in enumerate(moves)
        if move.verdict == "unclear" and move.difference and move.difference.p is not None
    }
    for n, p in zip(tested, holm(list(tested.values()))):
        moves[n] = _judged(replace(moves[n], p_adjusted=p))
    return tuple(moves)


def _judged(move: Move) -> Move:
    assert move.difference is not None
    change, alpha = move.difference.value, 1 - move.difference.level
    if not change or move.p_adjusted is None or move.p_adjusted >= alpha:
        return move
    better = (change > 0) == METRICS[move.metric].higher_is_better
    return replace(move, verdict="better" if better else "worse")


def _subjects(old: SavedReport, new: SavedReport) -> Iterator[tuple[_Subject, _Subject]]:
    before, after = _winner(old), _winner(new)
    if before and after:
        yield before, after
    for name, hypothesis in new.stored["hypotheses"].items():
        earlier = old.stored["hypotheses"].get(name)
        if earlier and not (before and after and before.name == after.name == name):
            yield _Subject(old, name, name, earlier), _Subject(new, name, name, hypothesis)


def _winner(report: SavedReport) -> _Subject | None:
    name = report.stored["selection"]["winner"]
    if name is None:
        return None
    prefix = "winner" if "winner.prediction" in report.rows.columns else name
    return _Subject(report, name, prefix, report.stored["hypotheses"].get(name, report.stored))


def _move(old: _Subject, new: _Subject, pairing: Pairing) -> Move:
    stored = new.report.stored
    own, first = new.stored["estimates"], stored["selection"]["metric"]
    metric = first if first in own else next(iter(own), first)
    move = Move(old.name, new.name, metric, old.estimate(metric), new.estimate(metric), "unknown")
    level, seed = stored["plan"]["level"], stored["plan"]["seed"]
    before, after = _counts(old), _counts(new)
    if before and after:
        if before == after:
            return replace(move, verdict="same")
        moved = difference(metric, after, before, Sampling(), level)
        return replace(move, verdict="unclear", difference=moved)
    if reason := _obstacle(old.report.stored, stored, pairing):
        return replace(move, reason=reason)
    classes = stored["data"]["classes"]
    was, now = _predictions(old, pairing.old, classes), _predictions(new, pairing.new, classes)
    inputs = _inputs(was, metric), _inputs(now, metric)
    if inputs[0] is None or inputs[1] is None:
        return replace(move, reason=f"one of them has no predictions that give `{metric}`")
    sampling = pairing.sampling
    if "form" in old.stored and "form" in new.stored:  # hypotheses are never cross-validated
        sampling = replace(sampling, k=0, folds=None)
    moved = difference(metric, now, was, sampling, level, None, seed)
    if inputs[0].shape == inputs[1].shape and _alike(inputs[0], inputs[1]):
        return replace(move, verdict="same", difference=moved)
    if moved.p is None:
        return replace(move, difference=moved, reason=moved.undefined or "there are too few rows")
    return replace(move, verdict="unclear", difference=moved)


def _obstacle(old: Stored, new: Stored, pairing: Pairing) -> str | None:
    if any(s["draft"] and s["plan"]["split"] not in NO_TEST_SET for s in (old, new)):
        return "a draft has no test scores"
    if any(old["data"][name] != new["data"][name] for name in ("target", "task")):
        return "they predict different things"
    if set(old["data"]["classes"]) != set(new["data"]["classes"]):
        return "their classes differ"
    return None if pairing.overlap.shared else "they share no scored row"


def _counts(subject: _Subject) -> Counts | None:
    match subject.stored:
        case {"form": "counts", "textbook": {"counts": [[int(errors), int(rows)]]}}:
            return Counts(errors, rows)
    return None


def _predictions(subject: _Subject, rows: Integers, classes: list[str]) -> Predictions:
    """With the classes in the order given, which may not be the report's own."""
    columns = subject.report.rows.columns

    def column(name: str) -> np.ndarray | None:
        found = columns.get(f"{subject.prefix}.{name}")
        if found is None:
            return None
        values = in_labels(found, classes)[rows]
        return None if np.any(values < 0 if found.labels else np.isnan(values)) else values[None]

    turned = len(classes) == 2 and subject.report.stored["data"]["classes"] != classes
    positive, score = column("probability"), column("score")
    each = [p for label in classes if (p := column(f"probability.{label}")) is not None]
    if positive is not None:
        each = [positive, 1 - positive] if turned else [1 - positive, positive]
    return Predictions(
        target=in_labels(columns["target"], classes)[rows] if "target" in columns else None,
        classes=len(classes),
        predicted=column("prediction"),
        probability=np.stack(each, axis=-1) if each and len(each) == len(classes) else None,
        score=-score if turned and score is not None else score,
        grade=column("grade"),
    )


def _inputs(predictions: Predictions, metric: str) -> np.ndarray | None:
    """What the metric is computed from."""
    match METRICS[metric].needs if metric in METRICS else None:
        case "number" | "class":
            return predictions.predicted
        case "score" if predictions.probability is None:
            return predictions.score
        case "score" | "probability":
            return predictions.probability
        case "grade":
            return predictions.grade
    return None


def _alike(old: np.ndarray, new: np.ndarray) -> bool:
    """Two machines round differently, and a paired test would take even that for a change."""
    spread = float(np.median(np.abs(new - np.median(new))))
    return bool(np.allclose(old, new, rtol=1e-13, atol=1e-9 * spread))
