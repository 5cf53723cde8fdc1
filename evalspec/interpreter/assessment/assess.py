"""The predictions on which everything is judged: of the test set, or else cross-validated."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalspec.arrays import Integers
from evalspec.interpreter.problem import Problem
from evalspec.interpreter.selection.forecast import blank_outputs
from evalspec.interpreter.selection.select import Said, Selection, select
from evalspec.interpreter.splits import splitting
from evalspec.interpreter.splits.folds import Folds
from evalspec.interpreter.splits.sample import Sample
from evalspec.models import fitting
from evalspec.plan import Plan
from evalspec.runtime import Runtime
from evalspec.stats.predictions import Counts, Predictions, Sampling
from evalspec.stats.scoring import classify
from evalspec.vocabulary import EVEN_ODDS


@dataclass(frozen=True, eq=False)
class Scored:
    """What every name, aliases included, said of the same rows."""

    sample: Sample
    sampling: Sampling
    said: dict[str, Predictions | Counts]

    def take(self, rows: Integers) -> Scored:
        taken = {s: s if isinstance(s, Counts) else s.take(rows) for s in set(self.said.values())}
        said = {name: taken[predictions] for name, predictions in self.said.items()}
        return Scored(self.sample.take(rows), self.sampling.take(rows), said)


def assess(problem: Problem, selection: Selection | None, runtime: Runtime) -> Scored:
    plan = problem.plan
    if selection is None:
        scored = Scored(problem.test, problem.test.sampling, _best_constant(plan, problem.test))
    elif plan.has_test_set:
        said = _as_predictions(problem, problem.test, selection.predict(plan, problem.test))
        scored = Scored(problem.test, problem.test.sampling, said)
    elif problem.outer is not None:
        scored = _nested(problem, runtime)
    else:
        scored = held_out(problem, selection)
    scored = replace(scored, sample=scored.sample.without_features())
    for name, brought in problem.hypotheses.items():
        whole = brought.said
        scored.said[name] = whole if isinstance(whole, Counts) else whole.take(scored.sample.rows)
    if selection is None and "winner" in plan.aliases:
        scored.said["winner"] = scored.said[plan.hypotheses[0]]
    return scored


def held_out(problem: Problem, selection: Selection) -> Scored:
    """The selected candidates' out-of-fold predictions. They flatter whatever they selected."""
    said = {
        name: Said(tuned.held_out, tuned.threshold(tuned.selected or 0))
        for name, tuned in selection.tuned.items()
    }
    aliases = {a: selection.ranked[0].model for a, rank in problem.plan.aliases.items() if not rank}
    said |= {alias: said[model] for alias, model in aliases.items()}
    return _cross_validated(
        problem, problem.folds, _as_predictions(problem, problem.training, said)
    )


def _cross_validated(
    problem: Problem, repeats: Sequence[Folds], said: dict[str, Predictions | Counts]
) -> Scored:
    training, first = problem.training.without_features(), repeats[0]
    folds = np.array([folds.fold for folds in repeats])
    scored = Scored(training, replace(training.sampling, k=first.count, folds=folds), said)
    return scored if isinstance(first.scored, slice) else scored.take(first.scored)


def _nested(problem: Problem, runtime: Runtime) -> Scored:
    """Repeat the whole selection inside each outer fold, and score it on the rows held out."""
    plan, training, outer = problem.plan, problem.training, problem.outer
    assert outer is not None
    names = [*(model.name for model in plan.models), *plan.aliases]
    outputs = {name: blank_outputs(1, len(training), training.classes) for name in names}
    thresholds = {name: np.full(len(training), np.nan) for name in names}
    protocol = plan.protocol
    for fold in range(outer.count):
        rows, held = outer.training(fold), outer.held(fold)
        order, folds = splitting.arrange(
            training.without_features().take(rows), protocol, plan.seed
        )
        within = f"outer fold {fold + 1} of {outer.count}"
        selection = select(plan, training.take(rows[order]), folds, runtime, within)
        for name, spoken in selection.predict(plan, training.take(held)).items():
            outputs[name][:, held], thresholds[name][held] = spoken
    said = {name: Said(outputs[name], thresholds[name]) for name in names}
    declared = plan.declared
    if len(declared) == 1:
        said |= {alias: said[declared[0].name] for alias, rank in plan.aliases.items() if not rank}
    return _cross_validated(problem, [outer], _as_predictions(problem, training, said))


def _as_predictions(
    problem: Problem, sample: Sample, said: dict[str, Said]
) -> dict[str, Predictions | Counts]:
    """Names that stand for one fit share one record, so that its estimates are made once."""
    made: dict[int, Predictions] = {}
    for name, spoken in said.items():
        if id(spoken) not in made:
            probabilities = "brier" in problem.questions.contenders[name].metrics
            made[id(spoken)] = to_predictions(sample.target, sample.classes, spoken, probabilities)
    return {name: made[id(spoken)] for name, spoken in said.items()}


def to_predictions(
    target: NDArray[Any], classes: int, said: Said, probabilities: bool = True
) -> Predictions:
    """A row that a failed fit left blank has the class -1."""
    if not classes:
        return Predictions(target, predicted=said.outputs)
    predicted = classify(said.outputs, said.threshold)
    return Predictions(target, classes, predicted, said.outputs if probabilities else None)


def _best_constant(plan: Plan, sample: Sample) -> dict[str, Predictions | Counts]:
    """With hypotheses alone there are no training rows, so the baseline sees the scored ones."""
    said: dict[str, Predictions | Counts] = {}
    for model in plan.models:
        data = sample.datasets[model.name]
        outputs = fitting.fit(data, model.learner).predict(data)
        said[model.name] = to_predictions(sample.target, sample.classes, Said(outputs, EVEN_ODDS))
    return said
