"""From the dotted name in a spec to a class, importing nothing that was not allowed."""

import inspect
from collections.abc import Collection
from importlib import import_module
from typing import Any

import sklearn
from sklearn.base import BaseEstimator

from evalspec.diagnostics import mistake, suggest

# scikit-learn's public modules that hold classifiers or regressors. Its other modules include
# tests, build scripts and copies of other packages, and some of them act when they are imported.
OWN_MODULES = tuple(
    f"sklearn.{name}"
    for name in (
        "calibration", "compose", "cross_decomposition", "discriminant_analysis", "dummy",
        "ensemble", "gaussian_process", "isotonic", "kernel_ridge", "linear_model", "multiclass",
        "naive_bayes", "neighbors", "neural_network", "semi_supervised", "svm", "tree",
    )
)  # fmt: skip

_EXAMPLE = 'write the module and the class, as in `estimator "sklearn.svm.SVC"`'


def require_allowed(name: str, allowed_modules: Collection[str]) -> None:
    """To allow a package is to allow its modules."""
    module = name.rpartition(".")[0]
    if not module or not all(part.isidentifier() for part in name.split(".")):
        raise mistake(f"`{name}` is not the full name of a class", help=_home(name) or _EXAMPLE)
    if module in OWN_MODULES or any(f"{module}.".startswith(f"{ok}.") for ok in allowed_modules):
        return
    allow = f"if you trust it, run with `--allow-import {module}`"
    if module.partition(".")[0] == sklearn.__name__:
        guess = _home(name) or suggest(module, OWN_MODULES)
        raise mistake(
            f"`{module}` is not one of scikit-learn's public modules of classifiers and regressors",
            help=f"{guess} Or, {allow}" if guess else allow,
        )
    raise mistake(
        f"`{module}` is outside scikit-learn, and a spec cannot import it on its own", help=allow
    )


def load(name: str) -> Any:
    """The class of a name that has passed `require_allowed`."""
    module_name, _, class_name = name.rpartition(".")
    try:
        module = import_module(module_name)
        found = getattr(module, class_name, None)
    except Exception as error:
        raise mistake(
            f"`{name}` cannot be imported: {error}",
            help="install it, or add its folder to PYTHONPATH, wherever the fits run",
        ) from None
    if found is None:
        known = [each for each, value in vars(module).items() if _is_estimator(value)]
        raise mistake(
            f"`{module_name}` has no class named `{class_name}`",
            help=_home(name) or suggest(class_name, known),
        )
    foreign = module_name in OWN_MODULES and not _is_own(found)
    if foreign or not _is_estimator(found):
        raise mistake(
            f"`{name}` is not a class of estimators",
            help="name a class that has the methods `fit`, `predict` and `get_params`",
        )
    return found


def _is_estimator(value: object) -> bool:
    methods = ("fit", "predict", "get_params")
    return (
        isinstance(value, type)
        and not inspect.isabstract(value)
        and all(hasattr(value, method) for method in methods)
    )


def _is_own(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, BaseEstimator)


def _home(name: str) -> str | None:
    """Where scikit-learn keeps a class of this very name."""
    class_name = name.rpartition(".")[2]
    for module in OWN_MODULES:
        if _is_estimator(vars(import_module(module)).get(class_name)):
            return f"did you mean `{module}.{class_name}`?"
    return None
