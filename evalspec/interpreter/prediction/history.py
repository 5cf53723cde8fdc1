"""`lag` for new rows, which reaches back into the rows that the model was trained on."""

from dataclasses import replace

import numpy as np

from evalspec.data.evaluate import evaluate
from evalspec.data.labels import UNKNOWN, as_labels, recode
from evalspec.data.lookup import find
from evalspec.data.table import Column, Table
from evalspec.diagnostics import mistake
from evalspec.expressions import Expression, columns_of, label
from evalspec.interpreter.binding.used import at_rows, time_order
from evalspec.interpreter.problem import Problem
from evalspec.phrases import count


def lagged(problem: Problem, expression: Expression, new: Table) -> Column:
    """The expression over the new rows, with the known rows that come before them as their past."""
    spec, known = problem.spec, problem.series
    assert spec.order is not None
    first = np.nanmin(evaluate(spec.order, new).values)
    past = known.take(np.flatnonzero(evaluate(spec.order, known).values < first))
    names = {find(known, column): column for column in (spec.order, *columns_of(expression))}
    columns = []
    for position, name in names.items():
        before = past.columns[position]
        columns.append(_continued(before, new.columns[find(new, name)]))
    series = Table(new.name, tuple(columns), np.concatenate([past.lines, new.lines]))
    column = evaluate(expression, series, time_order(spec, series)).take(slice(len(past), None))
    if len(past) and len(unknown := np.flatnonzero(column.missing)):
        raise at_rows(
            f"`{label(expression)}` is not known for {count(len(unknown), 'new row')}",
            new,
            unknown,
            expression.span,
            "predict only as far ahead as the lag, or fill in the earlier rows",
        )
    return column


def _continued(before: Column, after: Column) -> Column:
    if before.kind == "text":
        known = recode(after, before.labels)
        after = as_labels(after)
        values = np.where(known == UNKNOWN, len(before.labels) + after.values, known)
        before = replace(before, labels=(*before.labels, *after.labels))
    elif after.kind == before.kind or after.missing.all():
        values = np.where(after.missing, np.nan, after.values)
    else:
        raise mistake(f"`{before.name}` was a {before.kind} in training, and here is not")
    fault = None if after.missing.all() else after.fault  # new rows need not have the target
    return replace(before, values=np.concatenate([before.values, values]), fault=fault)
