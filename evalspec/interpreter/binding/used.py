"""The rows of a table that a spec uses, their identity, and a count of those it drops."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evalspec.arrays import Flags, Integers, Keys
from evalspec.data import identity
from evalspec.data.evaluate import evaluate
from evalspec.data.labels import cell_text
from evalspec.data.lookup import find
from evalspec.data.operands import Operand
from evalspec.data.table import Column, Table
from evalspec.diagnostics import Diagnostic, EvalspecError, Mistakes, Span, mistake
from evalspec.expressions import ColumnRef, Expression, has_lag
from evalspec.phrases import count
from evalspec.spec import Filter, Spec

_EXAMPLES = 3

# Why rows are dropped, each to follow "12 rows".
FILTERED = "filtered out"
DUPLICATE = "that repeat another"
NO_TARGET = "without a target"
INCOMPLETE = "with a missing value"
GROUP_APART = "whose group goes on into the test set"


def examples(column: Column, rows: Sequence[int] | Integers) -> str:
    """A few distinct values from these rows, for a message."""
    shown = list(dict.fromkeys(cell_text(column, int(row)) for row in rows[:100]))
    return ", ".join(f"`{text[:40]}`" for text in shown[:_EXAMPLES]) + (
        ", …" if len(shown) > _EXAMPLES else ""
    )


def at_rows(
    message: str, table: Table, rows: Sequence[int] | Integers, span: Span | None, help: str
) -> EvalspecError:
    """A mistake that shows the first data line with it, and the statement that met it."""
    statement = (span,) if span else ()
    return EvalspecError(Diagnostic(message, table.place(int(rows[0])), help, statement))


def labelling(table: Table, column: ColumnRef) -> Column:
    """A column that only tells rows apart, so that `C1003` among numbers is no bad cell."""
    found = table.columns[find(table, column)]
    return replace(found.text, name=found.name) if found.text else found


def require_unique(table: Table, column: ColumnRef) -> Keys:
    """The keys of an id column, which must be filled and never repeat."""
    ids = labelling(table, column)
    require_filled(table, ids, column.span)
    keys = identity.exact_keys(ids)
    order = keys.argsort(kind="stable")
    repeats = np.sort(order[1:][np.diff(keys[order]) == 0])
    if len(repeats):
        raise at_rows(
            f"`{ids.name}` repeats in {count(len(repeats), 'row')} ({examples(ids, repeats)}), "
            "so it does not identify a row",
            table,
            repeats,
            column.span,
            f"for rows that belong together, write `keep together {ids.name}`",
        )
    return keys


def require_filled(table: Table, column: Column, span: Span | None) -> Column:
    if len(gaps := np.flatnonzero(column.missing)):
        raise at_rows(
            f"`{column.name}` is missing in {count(len(gaps), 'row')}",
            table,
            gaps,
            span,
            "fill them in, or write `drop missing`",
        )
    return column


class UsedRows:
    """A table that narrows as rows are dropped."""

    def __init__(self, spec: Spec, table: Table, roles: dict[int, str]) -> None:
        self._spec = spec
        self.table = table
        self.numbers: Integers = np.arange(1, len(table) + 1)  # among the file's data rows
        self.dropped: dict[str, int] = {}
        row_numbers = {i for i, c in enumerate(table.columns) if identity.is_row_number(c)}
        self._content = [i for i in range(len(table.columns)) if i not in row_numbers]
        self.identity = [i for i in self._content if roles.get(i) != "hypothesis"]
        self._value_keys = self._hash(self.identity)
        others = sorted({*range(len(table.columns))} - {*self.identity})
        self.fingerprint = identity.fingerprint(table, self._value_keys ^ self._hash(others))

        self._filter(spec.filters)
        if spec.drop_duplicates:
            self._drop_duplicates()
        # `lag` counts rows before any is dropped for a gap, so that a gap shifts no other row.
        self.series, self._series_numbers = self.table, self.numbers
        if not spec.lags:
            self.series = self.table.take(np.arange(0))

    def keep(self, kept: Flags, reason: str, span: Span | None = None) -> None:
        if kept.all():
            return
        if not kept.any():
            raise mistake(
                f"no rows are left after dropping {count(len(kept), 'row')} {reason}",
                span or Span(self.table.name),
                "check the filters, and which cells are empty",
            )
        self.dropped[reason] = self.dropped.get(reason, 0) + int((~kept).sum())
        rows = np.flatnonzero(kept)
        self.table, self.numbers = self.table.take(rows), self.numbers[rows]
        self._value_keys = self._value_keys[rows]

    def column(self, expression: Expression) -> Column:
        if not has_lag(expression):
            return evaluate(expression, self.table)
        lagged = evaluate(expression, self.series, time_order(self._spec, self.series))
        return lagged.take(self._series_numbers.searchsorted(self.numbers))

    def condition(self, expression: Expression) -> Flags:
        """The rows for which it is known to be true."""
        return Operand(expression, self.column(expression)).truths("`where`") == 1

    def keys(self) -> Keys:
        if self._spec.id:
            return require_unique(self.table, self._spec.id)
        said = sorted({*self._content} - {*self.identity})
        if not (said and self._spec.models):
            return identity.numbered(self._value_keys)
        # Rows that differ only in what a hypothesis said must not be split by the file's order.
        order, keys = self._hash(said).argsort(kind="stable"), np.empty_like(self._value_keys)
        keys[order] = identity.numbered(self._value_keys[order])
        return keys

    def copies(self, keys: Keys) -> Keys | None:
        """A key for each set of identical rows, if they are too many to be chance."""
        if self._spec.id or np.array_equal(keys, self._value_keys):
            return None
        columns = [self.table.columns[position] for position in self.identity]
        return self._value_keys if identity.are_copies(columns, self._value_keys) else None

    def _hash(self, positions: list[int]) -> Keys:
        columns = [self.table.columns[position] for position in positions]
        return identity.value_keys(columns) if columns else np.zeros(len(self.table), np.uint64)

    def _filter(self, statements: Sequence[Filter]) -> None:
        """In any order: one that is undefined on some rows waits for the others to drop them."""
        mistakes, waiting = Mistakes(), list(statements)
        for statement in statements:
            with mistakes.gathered():
                matches = self.condition(statement.condition)
                self.keep(matches == statement.keep, FILTERED, statement.span)
                waiting.remove(statement)
        if len(waiting) < len(statements):
            self._filter(waiting)
        else:
            mistakes.raise_any()

    def _drop_duplicates(self) -> None:
        keys = self._hash(self._content)
        if self._spec.id:
            keys ^= identity.exact_keys(labelling(self.table, self._spec.id))
        first = np.zeros(len(keys), bool)
        first[np.unique(keys, return_index=True)[1]] = True
        self.keep(first, DUPLICATE)


def time_order(spec: Spec, table: Table) -> Integers:
    """The rows from earliest to latest, for `lag`, which needs each time once."""
    assert spec.order is not None
    times = require_filled(table, evaluate(spec.order, table), spec.order.span)
    order = times.values.argsort(kind="stable")
    if len(repeats := order[1:][np.diff(times.values[order]) == 0]):
        raise at_rows(
            f"`lag` needs one row for each time, and `{times.name}` repeats "
            f"({examples(times, repeats)})",
            table,
            repeats,
            spec.order.span,
            "order by a finer time, or keep one series with `keep rows where …`",
        )
    return order
