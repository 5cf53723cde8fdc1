"""A learning curve on simulated data: fresh training sets of each size, scored on new rows."""

from dataclasses import dataclass

import numpy as np

from evalspec.arrays import Floats
from evalspec.interpreter.assessment.behaviour import shown_rows
from evalspec.interpreter.binding.used import DUPLICATE
from evalspec.interpreter.problem import Problem
from evalspec.interpreter.sections.outlook import Gain, as_loss, curve_of, halfway_of
from evalspec.interpreter.sections.population import Population
from evalspec.interpreter.sections.run import Run
from evalspec.interpreter.sections.training_sets import Simulated, holds_gil, members
from evalspec.interpreter.sections.true_error import scores, true_scores
from evalspec.interpreter.selection.forecast import Forecast
from evalspec.interpreter.selection.memo import Memo
from evalspec.interpreter.selection.tuning import Tuned
from evalspec.models import fitting
from evalspec.models.joined import narrowed
from evalspec.plan import Learner
from evalspec.results.sections import Curve
from evalspec.runtime import Arrays
from evalspec.stats import intervals
from evalspec.stats.predictions import Predictions

_SIZES = 10
_SETS, _FEWEST_SETS = 40, 8
# Beyond this many rows, or members of an ensemble, at one size there are fewer sets.
_FITTED_ROWS, _FITTED_MEMBERS = 200_000, 800
_POINTS = 2000


@dataclass(frozen=True, eq=False)
class _Job:
    sets: Simulated
    learner: Learner
    sizes: list[int]
    metric: str
    threshold: Floats


def applies(problem: Problem) -> bool:
    """Whether the first rows of a fresh draw are like a smaller training set."""
    spec = problem.spec
    if not spec.simulation or spec.order or spec.group or spec.test:
        return False
    return DUPLICATE not in problem.summary.dropped and Population.of(problem).points().complete


def curve(run: Run, tuned: Tuned) -> Curve:
    plan, name, selected = run.problem.plan, tuned.model.name, tuned.ranking[0]
    rows, learner = len(run.problem.training), narrowed(tuned.model.learner, [selected])
    sizes = sorted({max(round(rows * step / _SIZES), 2) for step in range(1, _SIZES + 1)})
    affordable = min(_FITTED_ROWS // rows, _FITTED_MEMBERS // members(learner))
    sets, threshold = int(np.clip(affordable, _FEWEST_SETS, _SETS)), tuned.threshold(selected)
    source = Simulated(Population.of(run.problem), name, rows)
    job = _Job(source, learner, sizes, plan.metric, np.array([threshold]))

    def measure() -> Arrays:
        step, slow = f"{name}, learning curve", holds_gil(learner, rows)
        found = dict(run.map(step, _score, job, range(sets), slow))
        return {"scores": np.array([found[number] for number in range(sets)])}

    what = ("fresh curve", learner, plan.metric, threshold, sets, source.key)
    found = Memo(run.runtime.cache, [tuned.refit.data], *what).fetch(measure)["scores"]
    train, true = np.ma.masked_invalid(found).T  # sizes × sets
    true[true.count(axis=1) <= sets // 2] = np.ma.masked
    se = true.std(axis=1, ddof=1) / np.sqrt(true.count(axis=1))
    columns = [own.filled(np.nan) for own in (train.mean(axis=1), true.mean(axis=1), se)]
    halfway = halfway_of(sizes, columns[1])
    half, whole = as_loss(plan.metric, true[[halfway, -1]].filled(np.nan))
    return curve_of(plan.metric, sizes, columns, halfway, _gain(half, whole, plan.level), sets)


@np.errstate(all="ignore")
def _gain(half: Floats, whole: Floats, level: float) -> Gain:
    """Each set's gain is a share of its own losses, so that a ruinous fit counts only once."""
    shares = np.where(half == whole, 0, 2 * (half - whole) / (half + whole))
    shares = shares[np.isfinite(shares)]
    if len(shares) < 2:
        return Gain()
    mean = intervals.estimate("grade", Predictions(grade=shares[None]), level=level)
    return Gain(mean.value, mean.low, mean.high)


@np.errstate(all="ignore")
def _score(job: _Job, number: int) -> list[tuple[float, float]]:
    """The training and true scores at each size."""
    ((training, _),) = job.sets.draw(range(number, number + 1), 0)
    # Points of its own keep their sampling error out of the mean over the sets.
    points = job.sets.population.points(_POINTS, number)
    new, truth = points.sample.datasets[job.sets.model], job.sets.population.truth(points.table)
    found = []
    for size in job.sizes:
        path = fitting.fit(training.take(slice(size)), job.learner)
        seen = training.take(shown_rows(size, _POINTS))
        on_seen, on_new = (Forecast.of(path, 1, data).outputs() for data in (seen, new))
        (train,) = scores(job.metric, seen, on_seen, job.threshold)
        (true,) = true_scores(job.metric, new, truth, on_new, job.threshold)
        found.append((train, true))
    return found
