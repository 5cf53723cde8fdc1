"""A declared model's candidates: its grid, with default sweeps, and their order of simplicity."""

from collections.abc import Collection, Sequence
from itertools import product
from math import inf, prod

from evalspec import limits
from evalspec.diagnostics import mistake, placed_at
from evalspec.expressions import Value
from evalspec.families import FAMILIES, Parameter, Size
from evalspec.interpreter.binding.target import Target
from evalspec.models import fitting
from evalspec.plan import Learner, ModelPlan, Params
from evalspec.randomness import derive
from evalspec.spec import Model


def plan_model(
    model: Model,
    features: tuple[str, ...],
    size: Size,
    target: Target,
    seed: int,
    allowed_modules: Collection[str],
) -> ModelPlan:
    family = FAMILIES[model.family]
    _check_task(model, target)
    if not features and model.family != "baseline":
        raise mistake(
            f"`{model.name}` has no features",
            model.span,
            "name some with `from`; `all` leaves out dates, constants, ids and free text",
        )
    shown: dict[str, Sequence[Value]] = {s.parameter: s.values for s in model.settings}
    shown |= {p.name: p.sweep(size) for p in family.parameters if p.sweep and p.name not in shown}
    candidates = prod(map(len, shown.values()))
    if candidates > limits.CANDIDATES:
        raise mistake(
            f"`{model.name}` has {candidates:,} candidates, and the limit is {limits.CANDIDATES:,}",
            model.span,
            "try fewer values",
        )
    defaults = {parameter.name: parameter.default for parameter in family.parameters}
    grid = tuple(defaults | dict(zip(shown, values)) for values in product(*shown.values()))
    estimator = model.estimator.text if model.estimator else None
    # The name is wording, so it has no part in the seed.
    learner = Learner(model.family, grid, estimator, model.log_scale, derive(seed, model.family))
    with placed_at(model.span):
        fitting.check(learner, len(target.classes), allowed_modules)
    swept = tuple(name for name, values in shown.items() if len(values) > 1)
    ordered = [parameter for name in swept if (parameter := family.parameter(name))]
    return ModelPlan(
        model.name,
        learner,
        features,
        tuple(shown),
        swept,
        tuple(sorted(range(len(grid)), key=lambda c: _complexity(grid[c], ordered))),
        counted=(family.counted or model.family == "baseline")
        and not model.log_scale
        and "steps" not in shown,
        probabilities=bool(target.classes) and fitting.gives_probabilities(learner),
        span=model.span,
    )


def _complexity(params: Params, parameters: list[Parameter]) -> list[float]:
    """`none` lifts a limit or a penalty, so it is the most complex value of either."""
    complexity = []
    for parameter in parameters:
        value, sign = params[parameter.name], -1 if parameter.simpler == "more" else 1
        complexity.append(inf if value is None else sign * float(value))
    return complexity


def _check_task(model: Model, target: Target) -> None:
    family = FAMILIES[model.family]
    if target.classes and not family.classes:
        way_out = "use `logistic`" + (" with `lambda`" if model.family != "linear" else "")
        raise mistake(
            f"`{model.family}` predicts numbers, and `{target.name}` is taken as classes",
            model.span,
            f"{way_out}, or add `as number` to `predict` if the values are amounts",
        )
    if not target.classes and not family.numbers:
        raise mistake(
            f"`{model.family}` predicts classes, and `{target.name}` is taken as a number",
            model.span,
            "use `linear`, or predict it `as class`",
        )
    if model.log_scale and target.classes:
        raise mistake(
            f"`on log scale` needs a numeric target, and `{target.name}` has classes",
            model.span,
            "remove `on log scale`",
        )
