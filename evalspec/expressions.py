"""Expressions over one row, as trees. `data.evaluate` computes them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

from evalspec.diagnostics import Span

Value = bool | int | float | str | None

RESERVED = frozenset({"all", "pi", "not", "true", "false", "none"})


class Function(NamedTuple):
    example: str
    meaning: str
    fewest: int = 1  # arguments
    most: float = 1


FUNCTIONS = {
    "log": Function("log(x)", "the natural logarithm"),
    "log10": Function("log10(x)", "the logarithm to base 10"),
    "exp": Function("exp(x)", "e to the power x"),
    "sqrt": Function("sqrt(x)", "the square root"),
    "abs": Function("abs(x)", "the absolute value"),
    "sin": Function("sin(x)", "the sine of an angle in radians"),
    "cos": Function("cos(x)", "the cosine of an angle in radians"),
    "logistic": Function("logistic(x)", "1 / (1 + exp(-x))"),
    "min": Function("min(x, y)", "the least of two or more values in one row", 2, inf),
    "max": Function("max(x, y)", "the greatest of two or more values in one row", 2, inf),
    "year": Function("year(date)", "the year of a date"),
    "month": Function("month(date)", "the month of a date, from 1 to 12"),
    "weekday": Function("weekday(date)", "the day of the week, from 1 (Monday) to 7"),
    "hour": Function("hour(date)", "the hour of a date, from 0 to 23"),
    "category": Function("category(x)", "x as labels, even if it holds numbers"),
    "lag": Function("lag(x, 7)", "x that many rows earlier, under `order by`", 2, 2),
}

DISTRIBUTIONS = {
    "uniform": Function("uniform(low, high)", "any number between two bounds", 2, 2),
    "normal": Function("normal(mean, sd)", "a normal with that mean and standard deviation", 2, 2),
    "bernoulli": Function("bernoulli(p)", "1 with probability p, and otherwise 0"),
}


@dataclass(frozen=True)
class Node:
    """Something written in a spec. Where it was written is no part of its meaning."""

    span: Span | None = field(default=None, kw_only=True, compare=False, repr=False)


@dataclass(frozen=True)
class Literal(Node):
    value: Value


@dataclass(frozen=True)
class Pi(Node):
    pass


@dataclass(frozen=True)
class ColumnRef(Node):
    name: str


@dataclass(frozen=True)
class Unary(Node):
    operator: str  # "-", "not", "is missing", "is not missing"
    operand: Expression


@dataclass(frozen=True)
class Binary(Node):
    operator: str  # + - * / ^ == != < <= > >= and or
    left: Expression
    right: Expression


@dataclass(frozen=True)
class Membership(Node):
    operand: Expression
    values: tuple[Literal, ...]
    negated: bool = False


@dataclass(frozen=True)
class Call(Node):
    function: str  # in lower case
    arguments: tuple[Expression, ...]


Expression = Literal | Pi | ColumnRef | Unary | Binary | Membership | Call


def children(expression: Expression) -> tuple[Expression, ...]:
    match expression:
        case Unary(operand=operand) | Membership(operand=operand):
            return (operand,)
        case Binary(left=left, right=right):
            return (left, right)
        case Call(arguments=arguments):
            return arguments
    return ()


def walk(expression: Expression) -> Iterator[Expression]:
    """Every node, parents first and left to right."""
    pending = [expression]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(children(node))


def columns_of(expression: Expression) -> list[ColumnRef]:
    return [node for node in walk(expression) if isinstance(node, ColumnRef)]


def lags(expression: Expression) -> list[Call]:
    return [node for node in walk(expression) if isinstance(node, Call) and node.function == "lag"]


def has_lag(expression: Expression) -> bool:
    return bool(lags(expression))


def column_text(name: str) -> str:
    """A column's name as a spec must write it: bare, or in backticks."""
    if name.isidentifier() and name.lower() not in RESERVED:
        return name
    return "`" + name.replace("`", "``") + "`"


def value_text(value: Value) -> str:
    """A number, string, `true`, `false` or `none` as a spec must write it."""
    if isinstance(value, str):
        # Strings have no escapes, so each takes the first quotes that it does not hold.
        pairs = ('""', "''", "“”", "‘’")
        quotes = next((pair for pair in pairs if not set(pair) & set(value)), "«»")
        return quotes[0] + value + quotes[1]
    return repr(value).lower().replace("e-0", "e-").replace("e+", "e")


def to_text(expression: Expression) -> str:
    """The canonical spelling, which parses back to the same tree."""
    rank = _rank(expression)
    match expression:
        case Literal(value=value):
            return value_text(value)
        case Pi():
            return "pi"
        case ColumnRef(name=name):
            return column_text(name)
        case Call(function=function, arguments=arguments):
            return f"{function}({', '.join(map(to_text, arguments))})"
        case Membership(operand=operand, values=values, negated=negated):
            listed = ", ".join(map(to_text, values))
            return f"{_operand(operand, rank + 1)} {'not in' if negated else 'in'} [{listed}]"
        case Unary(operator="-", operand=operand):
            return f"-{_operand(operand, rank)}"
        case Unary(operator="not", operand=operand):
            return f"not {_operand(operand, rank)}"
        case Unary(operator=operator, operand=operand):
            return f"{_operand(operand, rank + 1)} {operator}"
        case Binary(operator="^", left=left, right=right):
            return f"{_operand(left, _ATOM)}^{_operand(right, _SIGN)}"
        case Binary(operator=operator, left=left, right=right):
            least = rank + 1 if rank == _COMPARISON else rank
            return f"{_operand(left, least)} {operator} {_operand(right, rank + 1)}"


def label(expression: Expression) -> str:
    """What reports call it: a plain column keeps its name, without backticks."""
    return expression.name if isinstance(expression, ColumnRef) else to_text(expression)


# How tightly each operator binds, as in the grammar.
_COMPARISON, _SIGN, _ATOM = 4, 7, 9
_RANKS = {"or": 1, "and": 2, "not": 3, "+": 5, "-": 5, "*": 6, "/": 6, "^": 8}


def _rank(expression: Expression) -> int:
    match expression:
        case Unary(operator="-"):
            return _SIGN
        case Literal(value=int() | float() as number) if repr(number).startswith("-"):
            return _SIGN
        case Unary(operator=operator) | Binary(operator=operator):
            return _RANKS.get(operator, _COMPARISON)
        case Membership():
            return _COMPARISON
    return _ATOM


def _operand(expression: Expression, least_rank: int) -> str:
    text = to_text(expression)
    return text if _rank(expression) >= least_rank else f"({text})"
