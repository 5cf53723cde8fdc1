"""Expressions over one row, as trees. `data.evaluate` computes them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from evalspec.diagnostics import Span

Value = bool | int | float | str | None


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


def column_text(name: str) -> str:
    """A column's name as a spec must write it: bare, or in backticks."""
    raise NotImplementedError


def to_text(expression: Expression) -> str:
    """The canonical spelling, which parses back to the same tree."""
    raise NotImplementedError


def label(expression: Expression) -> str:
    """What reports call it: a plain column keeps its name, without backticks."""
    return expression.name if isinstance(expression, ColumnRef) else to_text(expression)
