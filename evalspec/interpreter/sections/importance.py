"""`report importance`: how much worse held-out predictions get when one feature is shuffled."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from evalspec.arrays import Floats, Integers, blocks
from evalspec.data.dataset import Dataset
from evalspec.diagnostics import mistake
from evalspec.interpreter.assessment.assess import to_predictions
from evalspec.interpreter.assessment.behaviour import shown_rows
from evalspec.interpreter.problem import Problem
from evalspec.interpreter.sections.resampling import few_folds, held_out_sampling
from evalspec.interpreter.sections.run import Run
from evalspec.interpreter.sections.training_sets import holds_gil
from evalspec.interpreter.selection.forecast import Forecast, blank_outputs
from evalspec.interpreter.selection.memo import Memo
from evalspec.interpreter.selection.select import Said
from evalspec.interpreter.selection.tuning import Tuned
from evalspec.interpreter.splits.folds import Folds
from evalspec.models import fitting
from evalspec.models.joined import narrowed
from evalspec.models.path import Path
from evalspec.plan import Learner
from evalspec.randomness import generator
from evalspec.results.sections import Importance
from evalspec.runtime import Arrays
from evalspec.stats import comparisons
from evalspec.stats.estimates import Difference
from evalspec.vocabulary import METRICS

# Each row also lends its values to others, which ties the rows' losses together. With more
# shuffles than this, that outgrows the intervals' allowance for the folds.
_SHUFFLES = 2
_FEWEST_ROWS, _MOST_ROWS = 2000, 20_000
_SHUFFLED_CELLS = 500_000_000
_CELLS_AT_ONCE = 1 << 21


@dataclass(frozen=True, eq=False)
class _Job:
    data: Dataset
    learner: Learner
    folds: Folds
    rows: Integers  # the held-out rows that are scored
    donors: Integers  # shuffles × those rows: whose value each gets


def check(problem: Problem) -> None:
    if not any(problem.terms.values()):
        raise mistake("no model has a feature to shuffle", help="add a model other than `baseline`")


def explain(run: Run) -> Importance:
    problem, folds = run.problem, few_folds(run.problem)
    widest = max(map(len, problem.terms.values()))
    rows = np.flatnonzero(folds.fold >= 0)
    most = int(np.clip(_SHUFFLED_CELLS // widest**2, _FEWEST_ROWS, _MOST_ROWS))
    rows = rows[shown_rows(len(rows), most)]
    # Each row takes from the next in a random ring, and so never from itself.
    random, donors = generator(problem.plan.seed, "importance"), []
    for _ in range(_SHUFFLES):
        ring = random.permutation(len(problem.training))
        following = np.empty_like(ring)
        following[ring] = np.roll(ring, -1)
        donors.append(following[rows])
    losses = {}
    for tuned in run.tuned:
        if tuned.refit.data.features:
            learner = narrowed(tuned.model.learner, tuned.ranking[:1])
            job = _Job(tuned.refit.data, learner, folds, rows, np.array(donors))
            losses[tuned.model.name] = _losses(run, tuned, job)
    return Importance(losses, len(rows))


def _losses(run: Run, tuned: Tuned, job: _Job) -> dict[str, Difference]:
    plan, data = run.problem.plan, job.data
    what = ("importance", job.learner, job.folds.digest, len(job.rows), plan.seed)
    outputs = Memo(run.runtime.cache, [data], *what).fetch(
        partial(_shuffled_outputs, run, f"{tuned.model.name}, importance", job)
    )["outputs"]
    target, threshold = data.target[job.rows], tuned.threshold(tuned.ranking[0])
    sampling = held_out_sampling(run.problem, job.folds, job.rows)
    sampling = replace(sampling, folds=np.tile(job.folds.fold[job.rows], (_SHUFFLES, 1)))
    intact = to_predictions(target, data.classes, Said(outputs[-1], threshold))
    losses = {}
    for feature, own in zip(data.features, outputs):
        pair = [to_predictions(target, data.classes, Said(own, threshold)), intact]
        a, b = pair[::-1] if METRICS[plan.metric].higher_is_better else pair
        losses[feature.name] = comparisons.difference(plan.metric, a, b, sampling, plan.level)
    return dict(sorted(losses.items(), key=lambda item: -(item[1].value or 0)))


def _shuffled_outputs(run: Run, name: str, job: _Job) -> Arrays:
    """Features × shuffles × rows [× classes], and last the outputs with nothing shuffled."""
    data, folds = job.data, job.folds
    scored = np.unique(folds.fold[job.rows]).tolist()
    unions = folds.unions(range(folds.count), whole=False)
    if paths := unions and fitting.fit_unions(data, unions, job.learner):
        outcomes = {i: _read(job, fold, paths[fold]) for i, fold in enumerate(scored)}
    else:
        outcomes = dict(run.map(name, _fit, job, scored, holds_gil(job.learner, len(data))))
    outputs = blank_outputs((len(data.features) + 1) * _SHUFFLES, len(job.rows), data.classes)
    for position, own in outcomes.items():
        outputs[:, folds.fold[job.rows] == scored[position]] = own
    return {"outputs": outputs.reshape(-1, _SHUFFLES, *outputs.shape[1:])}


@np.errstate(all="ignore")
def _fit(job: _Job, fold: int) -> Floats:
    return _read(job, fold, fitting.fit(job.data.take(job.folds.training(fold)), job.learner))


def _read(job: _Job, fold: int, path: Path) -> Floats:
    """Many features go in one call, since a call to a forest costs more than its rows."""
    data, own = job.data, job.folds.fold[job.rows] == fold
    rows, donors = np.tile(job.rows[own], _SHUFFLES), data.take(job.donors[:, own].ravel())
    features, outputs = [*data.features, None], []
    for block in blocks(len(features), len(rows) * len(features), _CELLS_AT_ONCE):
        copies = data.take(np.tile(rows, block.stop - block.start))
        for place, feature in enumerate(features[block]):
            if feature is not None:
                kind = "numbers" if feature.levels is None else "codes"
                column = getattr(copies, kind)[place * len(rows) :, feature.position]
                column[: len(rows)] = getattr(donors, kind)[:, feature.position]
        outputs.append(Forecast.of(path, 1, copies).outputs()[0])
    return np.concatenate(outputs).reshape(-1, int(own.sum()), *outputs[0].shape[1:])
