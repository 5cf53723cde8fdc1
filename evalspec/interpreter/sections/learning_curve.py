"""`report learning-curve`: each selected candidate, refitted to a growing share of the rows."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from evalspec.arrays import Flags, Floats, Integers, Rows
from evalspec.data.dataset import Dataset
from evalspec.diagnostics import mistake
from evalspec.interpreter.assessment.assess import to_predictions
from evalspec.interpreter.assessment.behaviour import shown_rows
from evalspec.interpreter.problem import Problem
from evalspec.interpreter.sections import fresh_curve
from evalspec.interpreter.sections.outlook import Gain, as_loss, curve_of, halfway_of
from evalspec.interpreter.sections.resampling import few_folds, held_out_sampling
from evalspec.interpreter.sections.run import Run
from evalspec.interpreter.sections.training_sets import holds_gil
from evalspec.interpreter.selection.forecast import Forecast, pooled
from evalspec.interpreter.selection.memo import Memo
from evalspec.interpreter.selection.scores import held_out_scores, score_folds
from evalspec.interpreter.selection.select import Said
from evalspec.interpreter.selection.tuning import Tuned
from evalspec.interpreter.splits import splitting
from evalspec.interpreter.splits.folds import Folds
from evalspec.models import fitting
from evalspec.models.joined import narrowed
from evalspec.models.path import Path, Unions
from evalspec.plan import Learner
from evalspec.randomness import derive
from evalspec.results.sections import Curve, LearningCurves
from evalspec.runtime import Arrays
from evalspec.stats import comparisons
from evalspec.vocabulary import METRICS

_TIERS = 10
_FEWEST_ROWS = 2
_TRAINING_SCORED = 20_000  # rows of a fit on which its training score is measured


@dataclass(frozen=True, eq=False)
class _Steps:
    """Nested training sets: for each fold, its training rows in so many tiers.

    Each fold starts at a tier of its own, so that the small sets are not all the same few rows.
    """

    folds: Folds
    tier: Integers  # of each row; `_TIERS` if it never trains
    counts: Integers  # folds × tiers: the rows in each set

    @staticmethod
    def of(problem: Problem) -> _Steps:
        training, plan, folds = (
            problem.training.without_features(),
            problem.plan,
            few_folds(problem),
        )
        if folds.ordered:  # folds in time have pasts of every length
            protocol = replace(plan.protocol, method="validation")
            (folds,) = splitting.selection_folds(training, protocol, plan.seed)
        rows = folds.training(0) if folds.count == 1 else np.arange(len(training))
        tier = np.full(len(training), _TIERS, np.int8)
        if len(rows):
            seed = derive(plan.seed, "learning curve")
            cut = splitting.cut(training.take(rows), [1 / _TIERS] * _TIERS, seed)
            tier[rows] = _TIERS - 1 - cut if folds.ordered else cut
        counts = [
            np.roll(np.bincount(tier[folds.training(f)], minlength=_TIERS), -f)
            for f in range(folds.count)
        ]
        return _Steps(folds, tier, np.cumsum(counts, axis=1))

    @property
    def sizes(self) -> dict[int, int]:
        """How many further tiers give each mean number of rows."""
        usable = np.flatnonzero(self.counts.min(axis=0) >= _FEWEST_ROWS).tolist()
        return {round(float(self.counts[:, tier].mean())): tier for tier in usable}

    def trains(self, fold: int, last: int, rows: Rows = slice(None)) -> Flags:
        taken = np.append((np.arange(_TIERS) - fold) % _TIERS <= last, False)
        return taken[self.tier[rows]] & (self.folds.fold[rows] != fold)

    def unions(self, sets: list[tuple[int, int]]) -> Unions:
        cell = (self.folds.fold.astype(np.int16) + 1) * (_TIERS + 1) + self.tier
        order = cell.argsort(kind="stable")
        pieces = np.split(order, np.flatnonzero(np.diff(cell[order])) + 1)
        pieces = [piece for piece in pieces if self.tier[piece[0]] < _TIERS]
        firsts = np.array([piece[0] for piece in pieces])
        return Unions(tuple(pieces), np.array([self.trains(*step, firsts) for step in sets]))


@dataclass(frozen=True, eq=False)
class _Job:
    data: Dataset
    learner: Learner
    steps: _Steps
    metric: str
    threshold: Floats


def check(problem: Problem) -> None:
    if len(_Steps.of(problem).sizes) < 2:
        raise mistake(
            "the training rows cannot be cut into sets of several sizes for a learning curve",
            help="use more rows, groups or times, or remove `learning-curve`",
        )


def explain(run: Run) -> LearningCurves:
    if fresh_curve.applies(run.problem):
        curves = {tuned.model.name: fresh_curve.curve(run, tuned) for tuned in run.tuned}
        return LearningCurves(curves, fresh=True)
    steps = _Steps.of(run.problem)
    curves = {tuned.model.name: _curve(run, tuned, steps) for tuned in run.tuned}
    return LearningCurves(curves, fresh=False)


def _curve(run: Run, tuned: Tuned, steps: _Steps) -> Curve:
    plan, data, selected = run.problem.plan, tuned.refit.data, tuned.ranking[0]
    rows, threshold = list(steps.sizes), tuned.threshold(selected)
    learner = narrowed(tuned.model.learner, [selected])
    job = _Job(data, learner, steps, plan.metric, np.array([threshold]))
    tiers = Folds(steps.tier, _TIERS).digest
    what = ("learning curve", learner, plan.metric, threshold, steps.folds.digest, tiers)
    found = Memo(run.runtime.cache, [data], *what).fetch(
        partial(_measure, run, f"{tuned.model.name}, learning curve", job)
    )
    scored = steps.folds.scored
    half, whole = (
        to_predictions(data.target[scored], data.classes, Said(found[name][:, scored], threshold))
        for name in ("half", "whole")
    )
    sampling = held_out_sampling(run.problem, steps.folds, scored)
    pair = (whole, half) if METRICS[plan.metric].higher_is_better else (half, whole)
    fall = comparisons.difference(plan.metric, *pair, sampling, plan.level)
    loss, ends = float(as_loss(plan.metric, found["score"])[-1]), (fall.value, fall.low, fall.high)
    gain = Gain(*(end and end / loss for end in ends)) if loss > 0 else Gain()
    columns = [found[name] for name in ("train", "score", "se")]
    halfway = halfway_of(rows, found["score"])
    return curve_of(plan.metric, rows, columns, halfway, gain, steps.folds.count)


def _measure(run: Run, name: str, job: _Job) -> Arrays:
    data, folds, tiers = job.data, job.steps.folds, list(job.steps.sizes.values())
    sets = [(fold, tier) for tier in tiers for fold in range(folds.count)]
    paths = None
    if fitting.shares_folds(job.learner):
        paths = fitting.fit_unions(data, job.steps.unions(sets), job.learner)
    if paths:
        outcomes = {i: _read(job, sets[i], path) for i, path in enumerate(paths)}
    else:
        outcomes = dict(run.map(name, _fit, job, sets, holds_gil(job.learner, len(data))))
    points, forecasts = [], []
    for step in range(len(tiers)):
        own = [outcomes[step * folds.count + fold] for fold in range(folds.count)]
        forecasts.append([Forecast(out, 1, data, folds.held(f)) for f, (_, out) in enumerate(own)])
        score, _, se = held_out_scores(job.metric, forecasts[-1:], job.threshold)
        points.append((np.mean([train for train, _ in own]), score[0], se[0]))
    found = dict(zip(("train", "score", "se"), np.array(points).T))
    halfway = halfway_of(list(job.steps.sizes), found["score"])
    return found | {"half": pooled(forecasts[halfway]), "whole": pooled(forecasts[-1])}


@np.errstate(all="ignore")
def _fit(job: _Job, step: tuple[int, int]) -> tuple[float, Floats]:
    training = job.data.take(np.flatnonzero(job.steps.trains(*step)))
    return _read(job, step, fitting.fit(training, job.learner))


def _read(job: _Job, step: tuple[int, int], path: Path) -> tuple[float, Floats]:
    """A fit's training score, and its outputs on its fold."""
    rows = np.flatnonzero(job.steps.trains(*step))
    seen = job.data.take(rows[shown_rows(len(rows), _TRAINING_SCORED)])
    train, _ = score_folds(job.metric, [Forecast.of(path, 1, seen)], job.threshold)
    return float(train[0]), Forecast(path, 1, job.data, job.steps.folds.held(step[0])).outputs()
