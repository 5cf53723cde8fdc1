"""`report bias-variance`: every candidate, fitted to many training sets and read at common rows."""

from dataclasses import dataclass, replace
from functools import partial
from math import nan
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalspec.arrays import Flags, Floats, Integers, blocks, threaded
from evalspec.data.dataset import Dataset
from evalspec.diagnostics import mistake
from evalspec.interpreter.assessment.behaviour import shown_rows
from evalspec.interpreter.binding.used import DUPLICATE
from evalspec.interpreter.problem import Problem
from evalspec.interpreter.sections import darts
from evalspec.interpreter.sections.exhibits import exhibits
from evalspec.interpreter.sections.population import Population, require_every_class
from evalspec.interpreter.sections.run import Extras, Run
from evalspec.interpreter.sections.training_sets import Resampled, Simulated, holds_gil, members
from evalspec.interpreter.sections.truth import Truth, variables_in
from evalspec.interpreter.selection.forecast import Forecast
from evalspec.interpreter.selection.memo import Memo
from evalspec.interpreter.selection.tuning import Tuned
from evalspec.models import fitting
from evalspec.models.joined import narrowed
from evalspec.plan import Learner
from evalspec.results.sections import BiasVariance
from evalspec.runtime import Arrays
from evalspec.stats import decomposition
from evalspec.stats.decomposition import Parts
from evalspec.stats.scoring import classify

FITS = 200
_FEWEST_FITS = 25
_FITTED_ROWS = 20_000_000  # beyond this many in all, there are fewer fits
_FITTED_MEMBERS, _FEWEST_ENSEMBLES = 10_000, 50  # and likewise for the trees of an ensemble
_POINTS = 2000
_BATCH_ROWS = 20_000
_MOST_A_BATCH = 5
_CELLS_AT_ONCE = 1 << 25


@dataclass(frozen=True, eq=False)
class _Job:
    sets: Simulated | Resampled
    learner: Learner
    thresholds: Floats
    points: Dataset
    board: darts.Board
    exhibited: list[int]


def check(problem: Problem) -> None:
    if problem.spec.simulation is None:
        return
    if DUPLICATE in problem.summary.dropped:
        raise mistake(
            "fresh training sets would not be like one without its repeated rows",
            help="remove `drop duplicates`: simulated rows repeat only by chance",
        )
    require_every_class(problem)


def explain(run: Run) -> BiasVariance:
    problem, training = run.problem, run.problem.training
    truth, unused = None, set[int]()
    if problem.spec.simulation:
        population = Population.of(problem)
        points, table, _ = population.spread_points(_POINTS)
        truth = population.truth(table)
        if truth:
            for tuned in run.tuned:
                features = (term.expression for term in problem.terms[tuned.model.name])
                unused |= truth.given - variables_in(table, features)
    else:
        rows = shown_rows(len(training), _POINTS)
        points = training.take(rows)

    assert run.selection is not None
    shown, parts, fits, thrown = exhibits(problem.plan, run.tuned), {}, {}, {}
    for name in dict.fromkeys([*(tuned.model.name for tuned in run.tuned), "baseline"]):
        tuned, data = run.selection.tuned[name], points.datasets[name]
        fits[name] = _fits(tuned.model.learner, len(training))
        sets = (
            Simulated(population, name, len(training))
            if problem.spec.simulation
            else Resampled.of(problem, name, rows)
        )
        board = darts.board(problem, name, data, truth)
        own = [exhibit for exhibit in shown if exhibit.model == name]
        exhibited = [exhibit.candidate for exhibit in own]
        thresholds = np.array([tuned.threshold(c) for c in range(len(tuned.health))])
        job = _Job(sets, tuned.model.learner, thresholds, data, board, exhibited)
        what = ("bias-variance", job.learner, thresholds.tolist(), exhibited, fits[name], sets.key)
        found = Memo(run.runtime.cache, [tuned.refit.data], *what).fetch(
            partial(_decompose, run, tuned, job, fits[name], truth)
        )
        parts[name] = [Parts(b, v, n if truth else None) for b, v, n in found["parts"].tolist()]
        for exhibit, values in zip(own, found["darts"]):
            thrown[exhibit.model, exhibit.candidate] = board.darts(exhibit, values)
    return BiasVariance(
        parts,
        tuple(thrown[exhibit.model, exhibit.candidate] for exhibit in shown),
        fits,
        len(points),
        "simulation" if problem.spec.simulation else "rows" if points.groups is None else "groups",
        truth is not None,
        tuple(problem.summary.columns[position].name for position in sorted(unused)),
    )


def extras(found: BiasVariance) -> Extras:
    return {
        model: [{"bias2": b, "variance": v, "noise": nan if n is None else n} for b, v, n in parts]
        for model, parts in found.parts.items()
    }


def _fits(learner: Learner, rows: int) -> int:
    by_members = max(_FITTED_MEMBERS // members(learner), _FEWEST_ENSEMBLES)
    return int(np.clip(min(_FITTED_ROWS // rows, by_members), _FEWEST_FITS, FITS))


def _decompose(run: Run, tuned: Tuned, job: _Job, fits: int, truth: Truth | None) -> Arrays:
    """So many candidates that their predictions would fill the memory go in several passes."""
    points, rows, candidates = job.points, len(tuned.refit.data), range(len(job.learner.grid))
    step = int(np.clip(_BATCH_ROWS // rows, 1, _MOST_A_BATCH))
    batches = [range(first, min(first + step, fits)) for first in range(0, fits, step)]
    parts: list[Parts] = []
    thrown = np.full((len(job.exhibited), fits, len(job.board.grid)), np.nan)
    for block in blocks(len(candidates), fits * len(points), _CELLS_AT_ONCE):
        own = candidates[block]
        places = [place for place, candidate in enumerate(job.exhibited) if candidate in own]
        part = replace(
            job,
            learner=narrowed(job.learner, own),
            thresholds=job.thresholds[block],
            exhibited=[job.exhibited[place] - own.start for place in places],
        )
        said = np.empty((len(own), fits, len(points)), np.int32 if points.classes else float)
        unseen = np.empty((fits, len(points)), bool)
        name, slow = f"{tuned.model.name}, bias and variance", holds_gil(job.learner, rows)
        for position, outcomes in run.map(name, _fit_batch, part, batches, slow):
            for fit, outcome in zip(batches[position], outcomes):
                said[:, fit], unseen[fit], thrown[places, fit] = outcome
        split = partial(_parts, points, truth, None if unseen.all() else unseen)
        parts += threaded(split, said, said.size)
    return {"parts": np.array(parts, dtype=float), "darts": thrown}


@np.errstate(all="ignore")
def _fit_batch(job: _Job, batch: range) -> list[tuple[NDArray[Any], Flags, Floats]]:
    outcomes = []
    for data, unseen in job.sets.draw(batch, len(job.points)):
        path = fitting.fit(data, job.learner)
        outputs = Forecast.of(path, len(job.learner.grid), job.points).outputs()
        said = classify(outputs, job.thresholds[:, None]) if data.classes else outputs
        outcomes.append((said, unseen, job.board.read(path, outputs, job.exhibited, unseen)))
    return outcomes


def _parts(
    points: Dataset, truth: Truth | None, unseen: Flags | None, said: Floats | Integers
) -> Parts:
    if points.classes:
        aim = np.column_stack([1 - truth.mean, truth.mean]) if truth else points.target
        return decomposition.zero_one(np.asarray(said, np.intp), aim, points.classes, unseen)
    noise = float(truth.variance.mean()) if truth else None
    aim = truth.mean if truth else points.target
    bias, variance, _ = decomposition.squared(np.asarray(said, float), aim, noise, unseen)
    # A square is never negative. The variance takes the difference, and so the sum stays exact.
    return Parts(0.0, variance + bias, noise) if bias < 0 else Parts(bias, variance, noise)
