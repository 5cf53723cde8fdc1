"""`report optimism`: the whole selection on many fresh draws, each set against its true error."""

from dataclasses import dataclass, replace
from math import nan

import numpy as np

from evalspec.arrays import Floats
from evalspec.diagnostics import mistake
from evalspec.interpreter.binding.used import DUPLICATE
from evalspec.interpreter.problem import Problem
from evalspec.interpreter.sections.population import Population, require_every_class
from evalspec.interpreter.sections.run import Run
from evalspec.interpreter.sections.true_error import scores, true_scores
from evalspec.interpreter.selection.memo import Memo
from evalspec.interpreter.selection.select import select
from evalspec.interpreter.splits import splitting
from evalspec.models import fitting
from evalspec.plan import Plan
from evalspec.randomness import generator
from evalspec.results.sections import Flattery, Optimism
from evalspec.runtime import Arrays, Runtime
from evalspec.stats import intervals
from evalspec.stats.predictions import Predictions
from evalspec.vocabulary import METRICS

_DRAWS, _FEWEST_DRAWS = 100, 30
_FITTED_ROWS = 5_000_000  # beyond this many in all, there are fewer draws
_POINTS = 2000
_BARS = 24
_KINDS = ("train", "selection", "test")


@dataclass(frozen=True, eq=False)
class _Job:
    population: Population
    plan: Plan
    training: int
    test: int


def check(problem: Problem) -> None:
    spec = problem.spec
    rules = {
        "test on": spec.test,
        "validate on": spec.validation,
        "folds in": spec.select and spec.select.column,
        "order by": spec.order,
        "keep together": spec.group,
        "drop duplicates": DUPLICATE in problem.summary.dropped,
    }
    if written := [name for name, rule in rules.items() if rule]:
        raise mistake(
            f"`optimism` splits independent draws at random, and so cannot follow `{written[0]}`",
            help="remove one of them",
        )
    require_every_class(problem)


def explain(run: Run) -> Optimism:
    problem, plan, rows = run.problem, run.problem.plan, len(run.problem.training)
    models = tuple(plan.declared)
    quick = all(fitting.shares_folds(model.learner) for model in models)
    draws = int(np.clip(_FITTED_ROWS // rows * quick, _FEWEST_DRAWS, _DRAWS))
    population = Population.of(problem)
    job = _Job(population, replace(plan, models=models), rows, plan.test or max(rows // 4, 2))

    def measure() -> Arrays:
        found = dict(run.map("optimism", _draw, job, range(draws), holds_gil=True))
        return {"scores": np.array([found[draw] for draw in range(draws)])}

    rules = (plan.protocol, plan.metric, plan.threshold, rows, job.test, draws)
    what = ("optimism", [model.learner for model in models], rules, plan.classes, population.key)
    found = Memo(run.runtime.cache, [], *what).fetch(measure)["scores"]
    found = found[np.isfinite(found).all(axis=1)]
    if len(found) < 2:
        return Optimism(len(found), job.test, nan, {})
    true, *measured = found.T
    gaps = (true - measured) * (-1 if METRICS[plan.metric].higher_is_better else 1)
    # One ruinous draw must not squeeze the others into a single bar.
    low, high = np.quantile(gaps, [0.02, 0.98])
    edges = np.histogram_bin_edges([min(low, 0), max(high, 0)], _BARS)
    kinds = {
        name: _flattery(own, gap, edges, plan.level)
        for name, own, gap in zip(_KINDS, measured, gaps)
    }
    return Optimism(len(found), job.test, float(true.mean()), kinds)


def _flattery(measured: Floats, gaps: Floats, edges: Floats, level: float) -> Flattery:
    mean, share = (
        intervals.estimate("grade", Predictions(grade=values[None]), level=level)
        for values in (gaps, (gaps > 0).astype(float))
    )
    return Flattery(
        float(measured.mean()),
        mean,
        float(np.median(gaps)),
        float(np.mean(gaps > 0)),
        # One ruinous draw widens the mean's interval past zero, and leaves the share as it is.
        (mean.low or 0) > 0 or (float(gaps.mean()) > 0 and (share.low or 0) > 0.5),
        edges,
        np.histogram(gaps, edges)[0] / len(gaps),
    )


@np.errstate(all="ignore")
def _draw(job: _Job, draw: int) -> list[float]:
    """The winner's true, training, selection and test scores."""
    plan, population = job.plan, job.population
    rows = population.draw(job.training + job.test, generator(plan.seed, "optimism", draw)).sample
    training, test = rows.take(slice(job.training)), rows.take(slice(job.training, None))
    order, folds = splitting.arrange(training, plan.protocol, plan.seed)
    training = training.take(order)
    selection = select(plan, training, folds, Runtime(), within=f"draw {draw}")
    if not selection.ranked:
        return [nan] * 4
    tuned, (name, candidate) = selection.winner, selection.ranked[0]
    threshold = np.array([tuned.threshold(candidate)])
    # Points of its own keep their sampling error out of the mean over the draws.
    points = population.points(_POINTS, draw)
    new, seen, held = (sample.datasets[name] for sample in (points.sample, training, test))
    said = {data: tuned.refit.predict(data, [candidate]) for data in (new, seen, held)}
    return [
        true_scores(plan.metric, new, population.truth(points.table), said[new], threshold)[0],
        scores(plan.metric, seen, said[seen], threshold)[0],
        tuned.held_out_scores[candidate],
        scores(plan.metric, held, said[held], threshold)[0],
    ]
