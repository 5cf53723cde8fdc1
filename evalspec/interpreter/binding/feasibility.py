"""Refuse a plan that cannot be carried out: past a limit, or with a score that cannot exist."""

import numpy as np

from evalspec import limits
from evalspec.diagnostics import Mistakes, Span, mistake
from evalspec.interpreter.problem import Problem
from evalspec.interpreter.selection.refit import BATCH
from evalspec.interpreter.splits.folds import Folds
from evalspec.models import fitting
from evalspec.plan import ModelPlan
from evalspec.vocabulary import METRICS

# Python objects and scores kept for each candidate in each fold.
_BYTES_A_FIT = 100
_MANY_CATEGORIES = 100


def check_feasible(problem: Problem) -> None:
    plan, mistakes = problem.plan, Mistakes()
    declared, candidates = plan.declared, plan.candidates
    if candidates > limits.CANDIDATES:
        mistakes.add(
            f"the models have {candidates:,} candidates, and the limit is {limits.CANDIDATES:,}",
            declared[-1].span,
            "try fewer values",
        )
    for model in declared:
        with mistakes.gathered():
            _check_size(problem, model)
    if problem.spec.threshold:
        _check_threshold(problem, problem.spec.threshold.span, mistakes)
    if declared and plan.metric == "auc":
        for folds in (*problem.folds, *filter(None, [problem.outer])):
            with mistakes.gathered():
                _require_every_class(problem, folds)
            if mistakes.found:
                break
    mistakes.raise_any()


def _check_threshold(problem: Problem, span: Span | None, mistakes: Mistakes) -> None:
    plan = problem.plan
    if not plan.positive:
        has = f"{len(plan.classes)} classes" if plan.classes else "no classes"
        mistakes.add(
            f"`threshold` needs two classes, and `{plan.target or 'the spec'}` has {has}",
            span,
            "remove `threshold`",
        )
        return
    for model in plan.declared:
        if not model.probabilities:
            mistakes.add(
                f"`{model.name}` has no probabilities to put a threshold on",
                model.span,
                "remove `threshold`, or use an estimator that has `predict_proba`",
            )
    if not plan.declared and all(h.threshold is None for h in problem.hypotheses.values()):
        mistakes.add(
            "no hypothesis takes its classes from a probability",
            span,
            "remove `threshold`, or give `probability` without `predictions`",
        )


def _check_size(problem: Problem, model: ModelPlan) -> None:
    data, protocol = problem.training.datasets[model.name], problem.plan.protocol
    footprint = fitting.footprint(data, model.learner)
    widest = max(data.features, key=lambda feature: len(feature.levels or ()), default=None)
    help = "use fewer features, rows or candidates"
    if widest and len(widest.levels or ()) > _MANY_CATEGORIES:
        help = (
            f"`{widest.name}` alone has {len(widest.levels or ()) - 2:,} categories: leave it out, "
            "or use `linear`, `ridge`, or `logistic` with a `lambda`"
        )
    if footprint.design_columns > limits.DESIGN_COLUMNS:
        raise mistake(
            f"`{model.name}` needs {footprint.design_columns:,} design columns, "
            f"and the limit is {limits.DESIGN_COLUMNS:,}",
            model.span,
            help,
        )
    candidates, folds = len(model.learner.grid), protocol.folds * protocol.repeats
    outputs = 8 * len(data) * max(data.classes, 1)
    kept = not fitting.shares_folds(model.learner) or protocol.folds > BATCH
    ranked = METRICS[problem.plan.metric].needs == "score"
    copies = candidates if kept else 2 if ranked else 1
    size = footprint.memory + outputs * (protocol.repeats + 1) * copies
    size += _BYTES_A_FIT * candidates * (1 if problem.folds[0].one_row_each else folds)
    limits.require_memory(size, f"`{model.name}`", help, model.span)


def _require_every_class(problem: Problem, folds: Folds) -> None:
    training, spec = problem.training, problem.spec
    present = np.flatnonzero(np.bincount(training.target))
    held = folds.fold >= 0
    pairs = np.unique(folds.fold[held].astype(np.int64) * training.classes + training.target[held])
    reached = np.bincount(pairs % training.classes, minlength=training.classes)[present]
    if reached.min() < folds.count:
        rarest = problem.plan.classes[present[reached.argmin()]]
        raise mistake(
            f"AUC is averaged over folds, and {folds.count - reached.min():,} of the "
            f"{folds.count:,} have no row of class `{rarest}`",
            spec.metrics[0].span if spec.metrics else None,
            "use fewer folds, as in `select by 3-fold cv`, or select by `metric log-loss`",
        )
