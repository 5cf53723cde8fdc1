"""The table of model families: their parameters, and what each can do.

A family is one row here and one file in `models/`, named by `Family.module`.
"""

from collections.abc import Callable, Sequence
from math import ceil, inf, log10
from typing import Literal, NamedTuple

from evalspec import limits
from evalspec.expressions import Value


class Size(NamedTuple):
    """What a default sweep may depend on. None of it comes from test rows."""

    rows: int  # of the smallest training set
    features: int
    spread: float  # the target's standard deviation


class Parameter(NamedTuple):
    name: str
    meaning: str
    kind: Literal["integer", "number", "flag"]
    low: float = 0
    high: float = inf
    default: Value = None  # None is no limit, no penalty or not in use
    optional: bool = False  # whether `none` may be written
    simpler: Literal["less", "more"] = "less"
    sweep: Callable[[Size], Sequence[Value]] | None = None  # tried when it is left out
    above_low: bool = False  # whether `low` itself is ruled out


class Family(NamedTuple):
    meaning: str
    module: str
    parameters: tuple[Parameter, ...] = ()
    numbers: bool = True
    classes: bool = True
    counted: bool = False  # has coefficients, and so an honest parameter count

    def parameter(self, name: str) -> Parameter | None:
        return next((p for p in self.parameters if p.name == name), None)


def _decades(low: int, high: int, steps: int) -> list[float]:
    return [10 ** (i / steps) for i in range(low * steps, high * steps + 1)]


def _lasso_sweep(size: Size) -> list[float]:
    # No coefficient survives a penalty above the target's standard deviation.
    top = ceil(log10(size.spread)) if 0 < size.spread < inf else 0
    return _decades(top - 5, top, 6)


def _count(
    name: str,
    meaning: str,
    sweep: Callable[[Size], Sequence[Value]] | None = None,
    default: int | None = None,
) -> Parameter:
    return Parameter(name, meaning, "integer", 1, 1_000_000, default, sweep=sweep)


_PENALTY = Parameter("lambda", "the strength of the penalty", "number", simpler="more")
_OPTIONAL_PENALTY = _PENALTY._replace(optional=True)
_DEPTH = _count("depth", "the most splits from root to leaf")._replace(optional=True)
_RATE = Parameter("rate", "the learning rate", "number", default=0.1, above_low=True)
_DESCENT = (_count("steps", "steps of gradient descent; left out, the fit is exact"), _RATE)
_TREES = _count("trees", "the number of trees", lambda _: [25, 50, 100, 200])

FAMILIES = {
    "baseline": Family("the training mean, or the most frequent class", "baseline"),
    "linear": Family("least squares", "linear", _DESCENT, classes=False, counted=True),
    "poly": Family(
        "powers of each numeric feature; logistic for classes",
        "poly",
        (
            Parameter(
                "degree", "the highest power", "integer", 0, limits.DEGREE,
                sweep=lambda _: range(1, 11),
            ),
            _OPTIONAL_PENALTY,
            Parameter("interactions", "whether to add products of features", "flag", default=False),
            *_DESCENT,
        ),
        counted=True,
    ),
    "ridge": Family(
        "least squares with a penalty on squared coefficients",
        "ridge",
        (_PENALTY._replace(sweep=lambda _: _decades(-3, 5, 3)),),
        classes=False,
        counted=True,
    ),
    "lasso": Family(
        "least squares with a penalty on absolute coefficients",
        "lasso",
        (_PENALTY._replace(sweep=_lasso_sweep),),
        classes=False,
        counted=True,
    ),
    "stepwise": Family(
        "features added one at a time, afresh in each fold",
        "stepwise",
        (_count("size", "the number of features", lambda s: range(1, min(s.features, 30) + 1)),),
    ),
    "logistic": Family(
        "logistic regression, multinomial for more than two classes",
        "logistic",
        (_OPTIONAL_PENALTY, *_DESCENT),
        numbers=False,
        counted=True,
    ),
    "knn": Family(
        "the mean or the vote of the nearest training rows",
        "knn",
        (
            _count(
                "k", "the number of neighbours", lambda s: range(1, min(s.rows, 30) + 1)
            )._replace(simpler="more"),
        ),
    ),
    "tree": Family(
        "a CART decision tree",
        "tree",
        (
            _DEPTH._replace(sweep=lambda _: range(1, 13)),
            _count("leaves", "the most leaves")._replace(low=2, optional=True),
            _count("min-leaf", "the fewest rows in a leaf", default=1)._replace(simpler="more"),
        ),
    ),
    "bagging": Family("the mean of trees grown on bootstrap samples", "bagging", (_TREES, _DEPTH)),
    "forest": Family("bagged trees that try a few features a split", "forest", (_TREES, _DEPTH)),
    "boosting": Family(
        "gradient-boosted trees",
        "boosting",
        (
            _count("rounds", "the number of trees added", lambda _: range(10, 301, 10)),
            _DEPTH._replace(default=3),
            _RATE,
        ),
    ),
    "mlp": Family(
        "a network of rectified linear units",
        "mlp",
        (
            _count("width", "the units in each hidden layer", lambda _: [8, 32, 128]),
            _count("layers", "the number of hidden layers", default=1)._replace(high=100),
            _PENALTY._replace(default=1),
        ),
    ),
    "estimator": Family("any scikit-learn-compatible class, with its own parameters", "estimator"),
}  # fmt: skip

# Reported beside the declared models. `last-value` comes with `order by`, and cannot be declared.
ADDED = {
    "baseline": FAMILIES["baseline"],
    "last-value": Family("the target at the time before", "last_value"),
}
