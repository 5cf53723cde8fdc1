"""`report calibration`: rows sorted by their probability, and how often it came true."""

from dataclasses import replace

import numpy as np

from evalspec.arrays import Floats, Integers
from evalspec.diagnostics import mistake
from evalspec.interpreter.problem import Problem
from evalspec.interpreter.sections.resampling import held_out_sampling
from evalspec.interpreter.sections.run import Run
from evalspec.results.sections import Bin, Calibration, Reliability
from evalspec.stats import intervals
from evalspec.stats.predictions import Predictions, Sampling

_MOST_BINS = 10
_ROWS_A_BIN = 20


def check(problem: Problem) -> None:
    plan = problem.plan
    if not plan.classes:
        has = f"`{plan.target}` is a number" if plan.target else "this spec has no target"
        raise mistake(
            f"`calibration` is for the probabilities of classes, and {has}",
            help="remove it, or predict a class"
            + ("; for a number, every report shows the residuals" if plan.target else ""),
        )
    of_models = any(model.declared and model.probabilities for model in plan.models)
    if not of_models and not _with_probabilities(problem):
        raise mistake(
            "no model or hypothesis gives probabilities to calibrate",
            help="add `model logistic`, or give a hypothesis its `probability`",
        )


def explain(run: Run) -> Calibration:
    problem, level = run.problem, run.problem.plan.level
    models, hypotheses = {}, {}
    for tuned in run.tuned:
        rows = problem.folds[0].scored
        outputs, target = tuned.held_out[0, rows], problem.training.target[rows]
        if tuned.model.probabilities and not np.isnan(outputs).any():
            sampling = held_out_sampling(problem, problem.folds[0], rows)
            models[tuned.model.name] = _reliability(outputs, target, sampling, level)
    if run.judge:  # a hypothesis is fixed, and speaks only of the rows that it is scored on
        scored = run.judge.scored
        for name in _with_probabilities(problem):
            said = scored.said[name]
            assert isinstance(said, Predictions) and said.probability is not None
            hypotheses[name] = _reliability(
                said.probability[0], scored.sample.target, replace(scored.sampling, k=0), level
            )
    return Calibration(models, hypotheses)


def _with_probabilities(problem: Problem) -> list[str]:
    contenders = problem.questions.contenders
    return [name for name in problem.hypotheses if "brier" in contenders[name].metrics]


def _reliability(
    outputs: Floats, target: Integers, sampling: Sampling, level: float
) -> Reliability:
    """Of the positive class or, among more than two, of each row's likeliest."""
    if outputs.shape[1] == 2:
        chance, came_true = outputs[:, 1], target == 1
    else:
        chance, came_true = outputs.max(axis=1), outputs.argmax(axis=1) == target
    place = _bins(chance)
    filled = np.flatnonzero(np.bincount(place))
    bins = []
    for number in filled:
        rows = np.flatnonzero(place == number)
        said = Predictions(grade=came_true[rows][None].astype(float))
        own, predicted = replace(sampling.take(rows), folds=None), float(chance[rows].mean())
        observed = intervals.estimate("grade", said, own, level)
        wide = intervals.estimate("grade", said, own, 1 - (1 - level) / len(filled))
        low, high = wide.low, wide.high
        off = low is not None and high is not None and not low <= predicted <= high
        bins.append(Bin(predicted, observed, off))
    misses = np.abs(np.bincount(place, chance - came_true))
    return Reliability(tuple(bins), float(misses.sum() / len(chance)))


def _bins(chance: Floats) -> Integers:
    """Each row's bin. Bins are of about one size, and equal probabilities share one."""
    count = int(np.clip(len(chance) // _ROWS_A_BIN, 2, _MOST_BINS))
    _, value, rows = np.unique(chance, return_inverse=True, return_counts=True)
    return ((rows.cumsum() - rows / 2) * count / len(chance)).astype(np.intp)[value]
