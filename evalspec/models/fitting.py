"""The one way in to the families.

A family's module is imported when it is first needed. Its `fit` is handed one independent part
of the grid at a time. What is added here holds for every family: `on log scale`, no warning on
the terminal, and a fit that raises costs only its own candidate.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

import numpy as np

from evalspec.arrays import Floats
from evalspec.data.dataset import Dataset
from evalspec.diagnostics import EvalspecError
from evalspec.families import ADDED, FAMILIES
from evalspec.models import design
from evalspec.models.joined import Failed, Joined, narrowed
from evalspec.models.log_scale import Smeared, logged
from evalspec.models.path import Description, Footprint, Health, Path, Unions
from evalspec.models.quiet import quiet
from evalspec.plan import Learner

_CAUSE_LENGTH = 300


def fit(data: Dataset, learner: Learner) -> Path:
    with quiet():
        if learner.log_scale:
            data = logged(data)
            return _Quiet(Smeared.learn(fit(data, replace(learner, log_scale=False)), [data]))
        return _Quiet(_fit_parts(data, learner, independent_parts(learner)))


def fit_unions(data: Dataset, unions: Unions, learner: Learner) -> list[Path] | None:
    """The fits to overlapping training sets, or None if a loop over `fit` must do them."""
    if _hook(learner, "fit_unions") is None:
        return None
    with quiet():
        if not learner.log_scale:
            paths = _shortcut("fit_unions", data, unions, learner)
        elif paths := _shortcut(
            "fit_unions", data := logged(data), unions, replace(learner, log_scale=False)
        ):
            pieces = [data.take(rows) for rows in unions.blocks]
            paths = [
                Smeared.learn(path, [pieces[block] for block in np.flatnonzero(member)])
                for path, member in zip(paths, unions.members)
            ]
    return None if paths is None else [_Quiet(path) for path in paths]


def shares_folds(learner: Learner) -> bool:
    return _hook(learner, "fit_unions") is not None


def leave_one_out(data: Dataset, learner: Learner) -> Floats | None:
    """Each row's prediction by a fit to the others, or None if that takes a refit a row."""
    # Each fit's smearing factor needs all of its residuals.
    if learner.log_scale or _hook(learner, "leave_one_out") is None:
        return None
    with quiet():
        return _shortcut("leave_one_out", data, learner)


def independent_parts(learner: Learner) -> list[list[int]]:
    hook = _hook(learner, "independent_parts")
    return hook(learner) if hook else [list(range(len(learner.grid)))]


def holds_gil(learner: Learner, rows: int = 0) -> bool:
    """Whether fits to about this many rows are better run in processes than in threads."""
    hook = _hook(learner, "holds_gil")
    return bool(hook and hook(learner, rows))


def check(learner: Learner, classes: int, allowed_modules: Collection[str] = ()) -> None:
    """Refuse what can be refused before any fit. The diagnostics have no span.

    An `estimator` must pass this before it is fitted, or asked about in any other way.
    """
    if hook := _hook(learner, "check"):
        with quiet():
            hook(learner, classes, allowed_modules)


def classifies_only(learner: Learner, allowed_modules: Collection[str] = ()) -> bool:
    """Raises as `check` does for a class that cannot be loaded."""
    if learner.estimator is None:
        return not (FAMILIES | ADDED)[learner.family].numbers
    with quiet():
        return _hook(learner, "classifies_only")(learner, allowed_modules)


def gives_probabilities(learner: Learner) -> bool:
    """False if some candidate's predictions are only a 1 for its class and a 0 for the others."""
    if learner.estimator is None:
        return True
    with quiet():
        return _hook(learner, "gives_probabilities")(learner)


def footprint(data: Dataset, learner: Learner) -> Footprint:
    hook = _hook(learner, "footprint")
    return hook(data, learner) if hook else design.footprint(data)


def _hook(learner: Learner, name: str) -> Any:
    family = (FAMILIES | ADDED)[learner.family]
    return getattr(import_module(f"evalspec.models.{family.module}"), name, None)


def _shortcut(name: str, *arguments: Any) -> Any:
    """A shortcut that breaks down numerically declines, and the plain fits sort out why."""
    try:
        return _hook(arguments[-1], name)(*arguments)
    except ArithmeticError, np.linalg.LinAlgError:
        return None


def _fit_parts(data: Dataset, learner: Learner, parts: Sequence[Sequence[int]]) -> Path:
    if len(parts) == 1:
        return _fit_part(data, learner)
    return Joined(parts, [_fit_part(data, narrowed(learner, part)) for part in parts])


def _fit_part(data: Dataset, learner: Learner) -> Path:
    family_fit = _hook(learner, "fit")
    try:
        return family_fit(data, learner)
    except EvalspecError, MemoryError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:_CAUSE_LENGTH] or type(error).__name__
    count = len(learner.grid)
    if count == 1:
        return Failed(cause)
    return _fit_parts(data, learner, [range(count // 2), range(count // 2, count)])


@dataclass(frozen=True)
class _Quiet:
    path: Path

    def predict(self, data: Dataset, candidates: Sequence[int] | None = None) -> Floats:
        with quiet():
            return self.path.predict(data, candidates)

    def health(self) -> Sequence[Health]:
        with quiet():
            return self.path.health()

    def describe(self, candidate: int) -> Description:
        with quiet():
            return self.path.describe(candidate)
