"""Any scikit-learn-compatible class, with its own parameters: one fit for each candidate."""

import inspect
import re
import sys
import threading
from annotationlib import Format
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import is_classifier, is_regressor
from sklearn.exceptions import ConvergenceWarning

from evalspec.arrays import Floats
from evalspec.data.dataset import Dataset
from evalspec.diagnostics import Mistakes, mistake, suggest
from evalspec.models.adapter import MatrixPath
from evalspec.models.estimator_class import load, require_allowed
from evalspec.models.path import Health, Path
from evalspec.models.quiet import quiet
from evalspec.plan import Learner, Params

_REFUSED = {
    "memory": "it writes files",
    "callbacks": "it runs code",
    "verbose": "it prints over the results",
    "n_jobs": "`--jobs` sets the number of cores",
}
# libsvm and liblinear draw from one generator for the whole process, and other libraries may too.
_one_at_a_time = threading.Lock()


def check(learner: Learner, classes: int, allowed_modules: Collection[str]) -> None:
    models = _checked_models(learner, allowed_modules)
    if _task(models[0]) == ("numbers" if classes else "classes"):
        target, other = ("has classes", "classifier") if classes else ("is a number", "regressor")
        raise mistake(
            f"`{learner.estimator}` predicts {_task(models[0])}, and the target {target}",
            help=f"name a {other}, or write `as {'number' if classes else 'class'}` in `predict`",
        )


def classifies_only(learner: Learner, allowed_modules: Collection[str]) -> bool:
    return _task(_checked_models(learner, allowed_modules)[0]) == "classes"


def gives_probabilities(learner: Learner) -> bool:
    kind = _kind(learner)
    return all(hasattr(kind(**params), "predict_proba") for params in learner.grid)


def independent_parts(learner: Learner) -> list[list[int]]:
    return [[candidate] for candidate in range(len(learner.grid))]


def holds_gil(learner: Learner, rows: int) -> bool:
    """Unless a worker process could not import the class, as one written in a notebook."""
    module = sys.modules[_kind(learner).__module__]
    return module.__name__ != "__main__" and module.__spec__ is not None


def fit(data: Dataset, learner: Learner) -> Path:
    return _EstimatorPath(data, learner)


class _EstimatorPath(MatrixPath):
    standardises = True
    _refusal: Health | None = None

    def learn(self, matrix: Floats, target: NDArray[Any]) -> None:
        self._model = _kind(self.learner)(**self.learner.grid[0])
        if self._model.get_params().get("random_state", 0) is None:
            self._model.set_params(random_state=self.seed)
        with _one_at_a_time, quiet() as heard:
            self._model.fit(np.array(matrix, order="C"), target)
        if any(issubclass(category, ConvergenceWarning) for category in heard):
            self.healths[0] = Health("not-converged", "it stopped early; try a larger `max_iter`")
        # A class that can predict no row says why here.
        self._outputs(matrix[:1])

    def health(self) -> Sequence[Health]:
        return [self._refusal] if self._refusal else self.healths

    def read(self, matrix: Floats, candidates: list[int]) -> Floats:
        """Some classes fail only now, as when a row has no neighbour within their radius."""
        outputs = np.full((len(matrix), self.classes) if self.classes else len(matrix), np.nan)
        with suppress(Exception):
            outputs[:] = self._outputs(np.ascontiguousarray(matrix))
        if not np.isfinite(outputs).all():
            self._refusal = Health("failed", "it has no prediction for some rows")
        return np.array([outputs] * len(candidates))

    def _outputs(self, matrix: Floats) -> NDArray[Any]:
        if not self.classes:
            return np.ravel(self._model.predict(matrix))
        if hasattr(self._model, "predict_proba"):
            return self._model.predict_proba(matrix)
        return np.reshape(self._model.predict(matrix), (-1, 1)) == np.arange(self.classes)


def _kind(learner: Learner) -> Any:
    assert learner.estimator is not None
    return load(learner.estimator)


def _checked_models(learner: Learner, allowed_modules: Collection[str]) -> list[Any]:
    name = learner.estimator
    assert name is not None
    require_allowed(name, allowed_modules)
    kind = load(name)
    _check_names(name, kind, learner.grid[0])
    models = []
    for params in learner.grid:
        try:
            models.append(kind(**params))
            # scikit-learn's classes state what each parameter takes, and check it when they fit.
            if hasattr(kind, "_parameter_constraints"):
                models[-1]._validate_params()
        except Exception as error:
            raise mistake(f"`{name}` refuses its parameters: {_in_fixed_order(error)}") from None
    if _task(models[0]) is None and hasattr(kind, "__sklearn_tags__"):
        raise mistake(
            f"`{name}` is neither a classifier nor a regressor",
            help="name a class that inherits from `ClassifierMixin` or `RegressorMixin`",
        )
    return models


def _check_names(name: str, kind: Any, written: Params) -> None:
    parameters = inspect.signature(kind, annotation_format=Format.FORWARDREF).parameters.values()
    named = {p.name: p for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}
    takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters)
    offered = [parameter for parameter in named if parameter not in _REFUSED]
    mistakes = Mistakes()
    for parameter in written:
        if parameter not in named and not takes_any:
            mistakes.add(
                f"`{name}` has no parameter named `{parameter}`",
                help=suggest(parameter, offered)
                or f"it takes {', '.join(f'`{each}`' for each in offered) or 'none'}",
            )
        elif parameter in _REFUSED:
            mistakes.add(
                f"a spec cannot set `{parameter}`, because {_REFUSED[parameter]}",
                help="leave it out",
            )
    for parameter, stated in named.items():
        if stated.default is stated.empty and parameter not in written:
            mistakes.add(
                f"`{name}` needs a value for `{parameter}`",
                help="if that is another estimator, wrap the two in a class of your own",
            )
    mistakes.raise_any()


def _task(model: Any) -> str | None:
    """None for a class that does not say."""
    if not hasattr(model, "__sklearn_tags__"):
        return "classes" if hasattr(model, "predict_proba") else None
    return "classes" if is_classifier(model) else "numbers" if is_regressor(model) else None


def _in_fixed_order(error: Exception) -> str:
    """scikit-learn lists the choices in the order of a set, which changes from run to run."""
    return re.sub(
        r"\{(.*?)\}", lambda choices: ", ".join(sorted(choices[1].split(", "))), str(error)
    )
