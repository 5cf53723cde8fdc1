"""From the cells of one or more sheets to typed columns."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evalspec.arrays import threaded
from evalspec.data.cells.context import Context
from evalspec.data.formats.sheet import Cells
from evalspec.data.labels import as_labels, cell_text
from evalspec.data.table import Column


def typed_columns(
    names: Sequence[str], parts: Sequence[Sequence[Cells]], context: Context
) -> list[Column]:
    """Each column from its `parts`, one for each sheet. Known types need no polars."""
    cells = [_joined(column, context) for column in parts]
    known = {i: replace(c, name=names[i]) for i, c in enumerate(cells) if isinstance(c, Column)}
    work = sum(len(column.values) for column in known.values())
    columns = dict(zip(known, threaded(lambda c: _finite(c, context), known.values(), work)))
    if texts := {i: (names[i], c) for i, c in enumerate(cells) if not isinstance(c, Column)}:
        from evalspec.data.cells.inference import infer_columns

        columns.update(zip(texts, infer_columns(list(texts.values()), context)))
    return [_without_coded_gaps(columns[i], context) for i in range(len(names))]


def _joined(parts: Sequence[Cells], context: Context) -> Cells:
    options = context.options
    known = [part for part in parts if isinstance(part, Column)]
    kinds = {part.kind for part in known}
    if len(known) == len(parts) and len(kinds) == 1 and not _needs_text(known[0], context):
        if len(known) == 1:
            return known[0]
        if kinds != {"text"}:
            return replace(known[0], values=np.concatenate([part.values for part in known]))
    import polars as pl

    from evalspec.data.cells.text import as_text

    return pl.concat([as_text(p, options.decimal) if isinstance(p, Column) else p for p in parts])


def _needs_text(column: Column, context: Context) -> bool:
    """Whether `missing ["1900-01-01"]` or `dates "%Y%m%d"` may be meant for a typed column."""
    if column.kind == "date":
        return any(re.match(r"\d{4}-\d\d-\d\d", word) for word in context.gaps.words)
    form = context.options.dates
    if form is None or column.kind != "number" or not form.replace("%", "").isalpha():
        return False
    return not np.any(np.modf(column.values)[0] > 0)


def _finite(column: Column, context: Context) -> Column:
    if column.kind != "number" or not (infinite := np.isinf(column.values)).any():
        return column
    cell = cell_text(column, row := int(infinite.argmax()))
    values = np.where(infinite, np.nan, column.values)
    if all(value in context.gaps.words for value in map(str, np.unique(column.values[infinite]))):
        return replace(column, values=values)
    fault = context.fault(
        row,
        f"has `{cell}` in `{column.name}`, a column of numbers",
        f'correct the cell, or mark it as a gap by adding `missing ["{cell}"]` to `data`',
    )
    return replace(column, values=values, fault=fault, text=as_labels(column))


def _without_coded_gaps(column: Column, context: Context) -> Column:
    """`missing ["-200"]` matches by value."""
    if column.kind != "number" or not context.gaps.numbers:
        return column
    coded = np.isin(column.values, context.gaps.numbers)
    return replace(column, values=np.where(coded, np.nan, column.values)) if coded.any() else column
