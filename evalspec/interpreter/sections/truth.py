"""A simulated target's distribution at each row, where it has a closed form."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from evalspec.arrays import Floats
from evalspec.data import simulate
from evalspec.data.evaluate import evaluate
from evalspec.data.lookup import find
from evalspec.data.table import Table
from evalspec.diagnostics import EvalspecError
from evalspec.expressions import Binary, ColumnRef, Expression, columns_of
from evalspec.spec import Simulation
from evalspec.stats.distributions import special

_BELOW = {"<": True, "<=": True, ">": False, ">=": False}


@dataclass(frozen=True, eq=False)
class Truth:
    mean: Floats  # for classes, the chance of the positive one
    variance: Floats
    given: frozenset[int]  # the variables that it depends on
    symmetric: bool  # so that the mean is also the median


def variables_in(table: Table, expressions: Iterable[Expression]) -> frozenset[int]:
    return frozenset(find(table, ref) for written in expressions for ref in columns_of(written))


def truth_of(
    simulation: Simulation,
    target: Expression,
    classes: tuple[str, ...],
    seen: frozenset[int],
    table: Table,
) -> Truth | None:
    """`seen` are the variables in features and filters. Nothing in them improves on the result."""
    match target:
        case ColumnRef():
            drawn, bound = target, None
        case Binary(operator, ColumnRef() as drawn, bound) if operator in _BELOW:
            pass
        case _:
            return None
    own = find(table, drawn)
    variable = simulation.variables[own]
    parents = [variables_in(table, other.arguments) for other in simulation.variables]
    downstream = {own}
    for position, direct in enumerate(parents):
        if direct & downstream:
            downstream.add(position)
    in_bound = variables_in(table, [bound] if bound else [])
    coin, telling = variable.distribution == "bernoulli", downstream & (seen | in_bound)
    if own in telling or (telling and not coin) or (bound and coin):
        return None

    mean, variance = simulate.truth(simulation, variable.name, table)
    given = parents[own] | in_bound
    if telling:
        children = [position for position, direct in enumerate(parents) if own in direct]
        given = given.union(children, *(parents[child] for child in children)) - {own}
        mean = _posterior(simulation, own, children, mean, table)
    elif isinstance(target, Binary):
        distance = evaluate(target.right, table).values - mean
        below = _below(variable.distribution, distance / np.sqrt(variance))
        mean = below if _BELOW[target.operator] else 1 - below
    elif not coin:
        return None if classes else Truth(mean, variance, given, symmetric=True)
    if np.isnan(mean).any():
        return None
    if classes and classes[1] in ("0", "false"):
        mean = 1 - mean
    return Truth(mean, mean * (1 - mean), given, symmetric=False)


def _below(distribution: str, z: Floats) -> Floats:
    """The chance of a value less than `z` standard deviations above the mean."""
    return special().ndtr(z) if distribution == "normal" else np.clip(0.5 + z / 12**0.5, 0, 1)


def _posterior(
    simulation: Simulation, own: int, children: list[int], prior: Floats, table: Table
) -> Floats:
    """By Bayes' rule, the chance of a 1 given the variables drawn from it; NaN if it has none."""
    weights = [np.log1p(-prior), np.log(prior)]
    for value in (0, 1):
        columns = list(table.columns)
        columns[own] = replace(columns[own], values=np.full(len(table), float(value)))
        supposed = replace(table, columns=tuple(columns))
        for child in children:
            variable = simulation.variables[child]
            try:
                moments = simulate.truth(simulation, variable.name, supposed)
            except EvalspecError:  # the other value cannot go with this row
                return np.full(len(table), np.nan)
            weights[value] += _log_density(variable.distribution, columns[child].values, *moments)
    return 1 / (1 + np.exp(weights[0] - weights[1]))


def _log_density(distribution: str, x: Floats, mean: Floats, variance: Floats) -> Floats:
    """Up to a constant. NaN where a continuous variable has no spread."""
    if distribution == "bernoulli":
        return np.log(np.where(x == 1, mean, 1 - mean))
    variance = np.where(variance > 0, variance, np.nan)
    squared = (x - mean) ** 2 / variance
    shape = -squared / 2 if distribution == "normal" else np.log(squared <= 3, dtype=float)
    return shape - np.log(variance) / 2
