"""A model's candidates along one parameter, as an axis to draw them against."""

from dataclasses import dataclass

from evalspec.expressions import Value
from evalspec.families import FAMILIES
from evalspec.plan import ModelPlan, setting_text
from evalspec.report.charts import Axis


@dataclass(frozen=True)
class Sweep:
    parameter: str  # the swept one with the most values
    axis: Axis
    x: list[float]
    candidates: list[int]  # at each x, with the other parameters as in the selected candidate
    held: str  # those other parameters, such as "depth 3"; empty if there are none
    others: dict[str, list[int]]  # the same line at their other settings


def sweep(model: ModelPlan, selected: int | None) -> Sweep | None:
    """None for a model with one candidate."""
    if not model.swept:
        return None
    grid = model.learner.grid
    distinct = {name: list(dict.fromkeys(c[name] for c in grid)) for name in model.swept}
    parameter = max(model.swept, key=lambda name: len(distinct[name]))
    values = distinct[parameter]
    numbers = sorted(v for v in values if isinstance(v, int | float) and not isinstance(v, bool))
    if len(numbers) == len(values):
        values, x = list(numbers), [float(number) for number in numbers]
        log = len(x) > 2 and x[0] > 0 and x[-1] >= 30 * x[0] and x[len(x) // 2] < 0.3 * x[-1]
        whole = all(isinstance(number, int) for number in numbers)
        axis = Axis(_label(model, parameter), log=log, whole=whole)
    else:
        x = [float(position) for position in range(len(values))]
        axis = Axis(
            parameter, categories=[v if isinstance(v, str) else setting_text(v) for v in values]
        )

    rest = tuple(name for name in model.swept if name != parameter)
    lines: dict[tuple[Value, ...], dict[Value, int]] = {}
    for position, params in enumerate(grid):
        lines.setdefault(tuple(params[name] for name in rest), {})[params[parameter]] = position
    own = lines.pop(tuple(grid[selected or 0][name] for name in rest))
    if selected is not None:
        own[grid[selected][parameter]] = selected
    others = {
        setting(model, line[values[0]], rest): [line[value] for value in values]
        for line in lines.values()
    }
    held = setting(model, selected or 0, rest)
    return Sweep(parameter, axis, x, [own[value] for value in values], held, others)


def setting(model: ModelPlan, candidate: int, names: tuple[str, ...] | None = None) -> str:
    """`degree 2, lambda 0.1`: the parameters that the spec shows, or those in `names`."""
    params = model.learner.grid[candidate]
    shown = model.shown if names is None else names
    return ", ".join(f"{name} {setting_text(params[name])}" for name in shown)


def _label(model: ModelPlan, name: str) -> str:
    parameter = FAMILIES[model.learner.family].parameter(name)
    if parameter is None:
        return name
    return f"{name} ({'simpler' if parameter.simpler == 'more' else 'more complex'} →)"
