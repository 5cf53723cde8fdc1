"""The way in to the optional sections. A section's module is loaded only when it is asked for.

Each name in `vocabulary.SECTIONS` has a module here, which may define:

`check(problem) -> None`
    Raises `EvalspecError` if the section cannot apply. The diagnostics need no span.
`explain(run) -> value`
    What it found, as one of the values in `results.sections`.
`extras(value) -> Extras`
    The numbers that it adds to each candidate.
"""

from dataclasses import replace
from importlib import import_module
from math import isfinite
from typing import Any

from evalspec.diagnostics import Mistakes, placed_at
from evalspec.interpreter.problem import Problem
from evalspec.interpreter.sections.run import Extras, Run
from evalspec.results.evaluation import Results


def check(problem: Problem) -> None:
    if _has_truth(problem):
        _hook("true-error", "check")(problem)
    mistakes = Mistakes()
    for word in problem.spec.sections:
        if hook := _hook(word.text, "check"):
            with mistakes.gathered(), placed_at(word.span):
                hook(problem)
    mistakes.raise_any()


def explain(run: Run, results: Results) -> Results:
    """The results with the sections asked for and, on simulated data, the true errors."""
    if _has_truth(run.problem):
        true, noise = _hook("true-error", "explain")(run)
        results = replace(_with_extras(results, true), noise=noise)
    sections = {}
    for name in run.problem.plan.sections:
        if hook := _hook(name, "explain"):
            sections[name] = hook(run)
            if extras := _hook(name, "extras"):
                results = _with_extras(results, extras(sections[name]))
    return replace(results, sections=sections)


def _has_truth(problem: Problem) -> bool:
    return bool(problem.spec.simulation and problem.folds)


def _hook(section: str, name: str) -> Any:
    return getattr(import_module(f"{__package__}.{section.replace('-', '_')}"), name, None)


def _with_extras(results: Results, extras: Extras) -> Results:
    models = dict(results.models)
    for name, added in extras.items():
        candidates = tuple(
            replace(c, extras=c.extras | {k: v if isfinite(v) else None for k, v in own.items()})
            for c, own in zip(models[name].candidates, added)
        )
        models[name] = replace(models[name], candidates=candidates)
    return replace(results, models=models)
