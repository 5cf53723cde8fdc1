"""Carry out a plan: select, assess, answer the spec's questions, and look for trouble."""

from dataclasses import replace

import numpy as np

from evalspec.interpreter.assessment import answers
from evalspec.interpreter.assessment.assess import Scored, assess, held_out
from evalspec.interpreter.assessment.behaviour import behaviour
from evalspec.interpreter.assessment.judge import Judge
from evalspec.interpreter.assessment.record import row_record
from evalspec.interpreter.assessment.requirements import verdict
from evalspec.interpreter.findings.phrases import candidate_text
from evalspec.interpreter.findings.review import review
from evalspec.interpreter.problem import Problem
from evalspec.interpreter.sections import dispatch as sections
from evalspec.interpreter.sections.run import Run
from evalspec.interpreter.selection.select import Selection, select
from evalspec.interpreter.selection.tuning import Tuned
from evalspec.plan import ModelPlan, Plan
from evalspec.results.evaluation import (
    Behaviour,
    Candidate,
    DataSummary,
    Estimates,
    Finding,
    HypothesisResult,
    ModelResult,
    Results,
)
from evalspec.runtime import Runtime
from evalspec.spec import Word
from evalspec.stats import textbook
from evalspec.stats.predictions import Counts, Predictions

_HERE = Runtime()


@np.errstate(all="ignore")
def evaluate(problem: Problem, runtime: Runtime = _HERE, draft: bool = False) -> Results:
    plan = problem.plan
    selection = select(plan, problem.training, problem.folds, runtime) if problem.folds else None
    shut = draft and plan.has_test_set
    judge = None if shut else Judge(problem, assess(problem, selection, runtime))
    results = _estimated(problem, selection, judge, draft)
    if judge:
        results = _answered(results, judge)
    results = sections.explain(Run(problem, selection, judge, runtime), results)
    # A requirement on a finding passes for now. It is judged again once there are findings.
    verdicts = tuple(verdict(requirement, judge, ()) for requirement in problem.spec.requirements)
    results = replace(results, requirements=verdicts)
    return _with_findings(results, review(problem, selection, judge, results))


def with_looks(results: Results, looks: int) -> Results:
    """The results, once the ledger has said how many plans the test set has been shown."""
    findings = results.findings
    if looks > 1:
        reused = Finding(
            "test-reused",
            f"{looks:,} different plans have been scored on this test set. If what you saw there "
            "guided a change, these estimates are too hopeful.",
            "Explore with `--draft`, which keeps the test set shut, and confirm on new rows.",
        )
        findings += (reused,)
    return _with_findings(replace(results, looks=looks), findings)


def _estimated(
    problem: Problem, selection: Selection | None, judge: Judge | None, draft: bool
) -> Results:
    """What was selected, and how well each name did. Without a judge the test set is shut."""
    plan, shut = problem.plan, judge is None
    judged = [held_out(problem, selection)] if selection and plan.has_test_set else []
    if judge:
        judged.append(judge.scored)

    def estimates(name: str) -> Estimates:
        return judge.estimates(name) if judge and name in judge.scored.said else {}

    winner = selection.winner.model.name if selection else None
    if selection is None and "winner" in plan.aliases:
        winner = plan.hypotheses[0]
    return Results(
        spec=problem.spec,
        plan=plan,
        data=_without_test_classes(problem) if shut else problem.summary,
        winner=winner,
        estimates=estimates("winner"),
        models={m.name: _model(plan, m, selection, estimates(m.name)) for m in plan.models},
        hypotheses={name: _hypothesis(problem, name, estimates(name)) for name in plan.hypotheses},
        rows=row_record(problem, judged, shut),
        aliases=_aliases(plan, selection, winner),
        behaviours=_behaviours(problem, selection, judged[-1], shut),
        draft=draft,
    )


def _answered(results: Results, judge: Judge) -> Results:
    compared = answers.compare(judge)
    return replace(
        results,
        comparisons=compared,
        against_baseline=answers.against(judge, "baseline"),
        possibly_best=answers.possibly_best(judge, compared),
        slices=answers.slices(judge),
    )


def _with_findings(results: Results, findings: tuple[Finding, ...]) -> Results:
    verdicts = tuple(
        verdict(requirement, None, findings) if isinstance(requirement.claim, Word) else judged
        for requirement, judged in zip(results.spec.requirements, results.requirements)
    )
    return replace(results, findings=findings, requirements=verdicts)


def _defined(number: float) -> float | None:
    return float(number) if np.isfinite(number) else None


def _without_test_classes(problem: Problem) -> DataSummary:
    classes = problem.plan.classes
    rows = np.bincount(problem.training.target, minlength=len(classes)).tolist() if classes else []
    return replace(problem.summary, class_counts=dict(zip(classes, rows)))


def _model(
    plan: Plan, model: ModelPlan, selection: Selection | None, estimates: Estimates
) -> ModelResult:
    if selection is None:
        return ModelResult(model, (Candidate({}, None, None, None),), 0, (), estimates)
    tuned = selection.tuned[model.name]
    selected = tuned.selected
    by_fold = tuned.by_fold[:, selected].tolist() if selected is not None else []
    return ModelResult(
        model,
        _candidates(plan, tuned),
        selected,
        tuple(map(_defined, by_fold)) if len(by_fold) > 1 else (),
        estimates,
        tuned.threshold(selected)
        if plan.positive and model.probabilities and selected is not None
        else None,
        tuned.description.coefficients,
        tuned.description.losses,
    )


def _hypothesis(problem: Problem, name: str, estimates: Estimates) -> HypothesisResult:
    brought = problem.hypotheses[name]
    said = brought.said
    worked = textbook.worked([said], problem.plan.level) if isinstance(said, Counts) else None
    return HypothesisResult(name, brought.form, estimates, worked)


def _candidates(plan: Plan, tuned: Tuned) -> tuple[Candidate, ...]:
    extras = dict(tuned.criteria) if "criteria" in plan.sections else {}
    if plan.criterion or extras:
        extras["cv"] = tuned.held_out_scores
    return tuple(
        Candidate(
            tuned.model.params(c),
            _defined(tuned.train[c]),
            _defined(tuned.scores[c]),
            None if plan.criterion or np.isnan(tuned.scores[c]) else _defined(tuned.se[c]),
            *health,
            {name: _defined(values[c]) for name, values in extras.items()},
        )
        for c, health in enumerate(tuned.health)
    )


def _aliases(plan: Plan, selection: Selection | None, winner: str | None) -> dict[str, str]:
    if selection is None:
        return {"winner": winner} if winner else {}
    return {
        alias: candidate_text(selection.tuned[entry.model].model, entry.candidate)
        for alias, entry in selection.entries(plan).items()
        if alias in plan.aliases and entry
    }


def _behaviours(
    problem: Problem, selection: Selection | None, scored: Scored, shut: bool
) -> tuple[Behaviour, ...]:
    on = "held-out training" if shut else problem.plan.estimated_on
    if selection is not None:
        said, winner = scored.said["winner"], selection.winner
        assert isinstance(said, Predictions)
        return (behaviour(problem, winner.model.name, on, said, winner),)
    return tuple(
        behaviour(problem, name, on, said)
        for name in problem.plan.hypotheses
        if isinstance(said := scored.said[name], Predictions) and said.target is not None
    )
