"""Data with a known truth, drawn one variable after another."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from evalspec.arrays import Flags, Floats
from evalspec.data.evaluate import evaluate
from evalspec.data.labels import value_text
from evalspec.data.operands import Operand
from evalspec.data.table import Column, Table
from evalspec.diagnostics import mistake
from evalspec.limits import require_memory
from evalspec.spec import Simulation, Variable


class _Distribution(NamedTuple):
    draw: Callable[..., Floats]
    moments: Callable[..., tuple[Floats, Floats]]
    possible: Callable[..., Flags]
    rule: str


def _uniform(generator: Generator, low: Floats, high: Floats) -> Floats:
    return low + (high - low) * generator.random(len(low))


def _normal(generator: Generator, mean: Floats, spread: Floats) -> Floats:
    return mean + spread * generator.standard_normal(len(mean))


def _bernoulli(generator: Generator, p: Floats) -> Floats:
    return (generator.random(len(p)) < p).astype(np.float64)


_DISTRIBUTIONS = {
    "uniform": _Distribution(
        _uniform,
        lambda low, high: ((low + high) / 2, (high - low) ** 2 / 12),
        lambda low, high: low <= high,
        "the lower limit comes first, and cannot exceed the upper one",
    ),
    "normal": _Distribution(
        _normal,
        lambda mean, spread: (mean, spread**2),
        lambda mean, spread: spread >= 0,
        "the standard deviation cannot be negative; `abs(…)` or `exp(…)` never is",
    ),
    "bernoulli": _Distribution(
        _bernoulli,
        lambda p: (p, p * (1 - p)),
        lambda p: (p >= 0) & (p <= 1),
        "a probability lies between 0 and 1; `logistic(…)` always does",
    ),
}


def draw(simulation: Simulation, rows: int, generator: Generator) -> Table:
    size = 8.0 * rows * (len(simulation.variables) + 4)
    require_memory(size, f"simulating {rows:,} rows", "simulate fewer rows", simulation.span)
    table = Table("the simulated data", (), np.arange(1, rows + 1), unit="row", simulated=True)
    for variable in simulation.variables:
        arguments = _arguments(variable, table)
        with np.errstate(all="ignore"):
            values = _DISTRIBUTIONS[variable.distribution].draw(generator, *arguments)
        if not np.isfinite(values).all():
            message = f"`{variable.name}` has values too large to compute with"
            raise mistake(message, variable.span, "use smaller numbers")
        table = replace(table, columns=(*table.columns, Column(variable.name, "number", values)))
    return table


def truth(simulation: Simulation, variable: str, table: Table) -> tuple[Floats, Floats]:
    """A variable's mean and variance at each row, given the variables before it."""
    (found,) = (item for item in simulation.variables if item.name == variable)
    return _DISTRIBUTIONS[found.distribution].moments(*_arguments(found, table))


def _arguments(variable: Variable, table: Table) -> list[Floats]:
    name, distribution = variable.distribution, _DISTRIBUTIONS[variable.distribution]
    arguments = [Operand(node, evaluate(node, table)).numbers(name) for node in variable.arguments]
    if not (possible := distribution.possible(*arguments)).all():
        values = ", ".join(value_text(float(f"{a[possible.argmin()]:.4g}")) for a in arguments)
        message = f"`{variable.name}` cannot be drawn from `{name}({values})`"
        raise mistake(message, variable.span, distribution.rule)
    return arguments
