"""Expressions computed for every row, in float64 and with three-valued logic."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from evalspec.arrays import Flags, Floats, Integers
from evalspec.data.labels import GAP, as_labels, cell_text
from evalspec.data.lookup import check_columns, find
from evalspec.data.operands import COMPARISONS, Operand, compare
from evalspec.data.table import LONG_INTEGER, Column, Kind, Table
from evalspec.diagnostics import EvalspecError, mistake
from evalspec.expressions import (
    Binary,
    Call,
    ColumnRef,
    Expression,
    Literal,
    Membership,
    Pi,
    Unary,
    Value,
    label,
    to_text,
)

_DAY = 86_400

_ARITHMETIC: dict[str, Callable[..., Floats]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "log": np.log,
    "log10": np.log10,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "sin": np.sin,
    "cos": np.cos,
    "logistic": lambda x: 1 / (1 + np.exp(-x)),
    "min": lambda *values: reduce(np.minimum, values),
    "max": lambda *values: reduce(np.maximum, values),
}

_DATE_PARTS: dict[str, Callable[[Integers], Integers]] = {
    "year": lambda seconds: _months(seconds) // 12 + 1970,
    "month": lambda seconds: _months(seconds) % 12 + 1,
    "weekday": lambda seconds: (seconds // _DAY + 3) % 7 + 1,  # 1970 began on a Thursday
    "hour": lambda seconds: seconds // 3600 % 24,
}


def evaluate(expression: Expression, table: Table, time_order: Integers | None = None) -> Column:
    """The expression's value at each row. `lag` needs the rows listed from earliest to latest."""
    check_columns(table, expression)
    with np.errstate(all="ignore"):
        column = _Rows(table, time_order).column(expression)
    if isinstance(expression, ColumnRef):
        return column
    return replace(column, name=label(expression), values=np.ascontiguousarray(column.values))


@dataclass(frozen=True)
class _Rows:
    table: Table
    time_order: Integers | None
    # The rows whose value matters. In `x > 0 and log(x) < 2`, the logarithm of 0 does not.
    needed: Flags | bool = True

    def operand(self, node: Expression) -> Operand:
        return Operand(node, self.column(node))

    def column(self, node: Expression) -> Column:
        match node:
            case Literal():
                return self.constant(node.value)
            case Pi():
                return self.constant(np.pi)
            case ColumnRef():
                column = self.table.columns[find(self.table, node)]
                if column.fault:
                    raise EvalspecError(column.fault)
                return column
            case Unary():
                return self.unary(node)
            case Binary(operator="and" | "or"):
                return self.logic(node)
            case Binary():
                left, right = self.operand(node.left), self.operand(node.right)
                if node.operator in COMPARISONS:
                    return Column("", "truth", compare(node.operator, left, right))
                return self.arithmetic(node, node.operator, [left, right])
            case Membership():
                return self.membership(node)
            case Call():
                return self.call(node)

    def constant(self, value: Value) -> Column:
        rows = len(self.table)
        if isinstance(value, str):
            return Column("", "text", np.broadcast_to(np.int32(0), rows), (value,))
        values = np.broadcast_to(np.nan if value is None else float(value), rows)
        long = isinstance(value, int) and abs(value) >= LONG_INTEGER
        text = self.constant(str(value)) if long else None
        return Column("", "truth" if isinstance(value, bool) else "number", values, text=text)

    def unary(self, node: Unary) -> Column:
        operand = self.operand(node.operand)
        if node.operator == "-":
            return Column("", "number", -operand.numbers("-"))
        if node.operator == "not":
            return Column("", "truth", 1 - operand.truths("`not`"))
        holds = operand.column.missing == (node.operator == "is missing")
        return Column("", "truth", holds.astype(np.float64))

    def logic(self, node: Binary) -> Column:
        user, decisive = f"`{node.operator}`", float(node.operator == "or")
        left = self.operand(node.left).truths(user)
        open_rows = replace(self, needed=self.needed & (left != decisive))
        right = open_rows.operand(node.right).truths(user)
        decided = (left == decisive) | (right == decisive)
        return Column("", "truth", np.where(decided, decisive, (left + right) / 2))

    def membership(self, node: Membership) -> Column:
        operand = self.operand(node.operand)
        found = np.where(operand.column.missing, np.nan, 0.0)
        for value in node.values:
            np.maximum(found, compare("==", operand, self.operand(value)), out=found)
        return Column("", "truth", 1 - found if node.negated else found)

    def call(self, node: Call) -> Column:
        function, first = node.function, node.arguments[0]
        if function == "lag":
            return self.lag(node)
        if function == "category":
            if isinstance(first, ColumnRef):
                column = self.table.columns[find(self.table, first)]
                if written := column.text or column.codes:
                    return written
            return as_labels(self.column(first))
        if function in _DATE_PARTS:
            dates = self.operand(first).dates(function)
            parts = _DATE_PARTS[function](np.floor(np.nan_to_num(dates)).astype(np.int64))
            return Column("", "number", np.where(np.isnan(dates), np.nan, parts))
        return self.arithmetic(node, function, [self.operand(item) for item in node.arguments])

    def arithmetic(self, node: Expression, name: str, operands: Sequence[Operand]) -> Column:
        kinds = [operand.column.kind for operand in operands]
        kind: Kind = "number"
        if name == "-" and kinds[0] == "date" and kinds[1] != "number":
            values = [operand.dates(name) for operand in operands]
            return Column("", "number", (values[0] - values[1]) / _DAY)
        if name in ("min", "max") and "date" in kinds:
            kind, values = "date", [operand.dates(name) for operand in operands]
        else:
            values = [operand.numbers(name) for operand in operands]
        result = _ARITHMETIC[name](*values)
        if name == "^" or not np.isfinite(result).all():  # NaN^0 is 1, and must be a gap
            missing = reduce(np.logical_or, map(np.isnan, values))
            undefined = ~np.isfinite(result) & ~missing
            if (wrong := np.flatnonzero(undefined & self.needed)).size:
                raise self.undefined(node, operands, result, wrong)
            result = np.where(missing | undefined, np.nan, result)
        return Column("", kind, result)

    def undefined(
        self, node: Expression, operands: Sequence[Operand], result: Floats, rows: Integers
    ) -> EvalspecError:
        row = int(rows[0])
        outcome = "infinite" if np.isinf(result[row]) else "undefined"
        message = f"`{to_text(node)}` is {outcome} on {self.table.where(row)}"
        causes = [
            f"`{label(operand.node)}` is {cell_text(operand.column, row)}"
            for operand in operands
            if not isinstance(operand.node, Literal)
        ]
        if causes:
            message += f", where {' and '.join(causes)}"
        if len(rows) > 1:
            message += f", and on {len(rows) - 1:,} more"
        help = "change the expression, or leave those rows out with `drop rows where …`"
        return mistake(message, node.span, None if self.table.simulated else help)

    def lag(self, node: Call) -> Column:
        if self.time_order is None:
            help = "add `order by` with a column in which no time repeats"
            raise mistake("`lag` needs the rows' order in time", node.span, help)
        match node.arguments[1:]:
            case (Literal(value=int() | float() as count),) if count >= 1 and count % 1 == 0:
                steps = int(count)
            case _:
                message = "`lag` needs a whole number of rows, from 1"
                raise mistake(message, node.span, "write it as in `lag(x, 7)`")
        column = replace(self, needed=True).column(node.arguments[0])
        values = np.full_like(column.values, GAP if column.kind == "text" else np.nan)
        values[self.time_order[steps:]] = column.values[self.time_order[:-steps]]
        return Column("", column.kind, values, column.labels)


def _months(seconds: Integers) -> Integers:
    return seconds.astype("datetime64[s]").astype("datetime64[M]").astype(np.int64)
