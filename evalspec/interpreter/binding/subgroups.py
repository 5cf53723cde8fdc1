"""The subgroups of `report by` and `for each`."""

from collections.abc import Iterator

import numpy as np

from evalspec.arrays import Integers
from evalspec.data.labels import as_labels
from evalspec.data.table import Column
from evalspec.diagnostics import Mistakes
from evalspec.expressions import Expression
from evalspec.interpreter.binding.features import GAP
from evalspec.interpreter.binding.used import UsedRows
from evalspec.spec import Spec

MOST_SUBGROUPS = 200


def bind_subgroups(spec: Spec, used: UsedRows, mistakes: Mistakes) -> dict[Expression, Column]:
    subgroups = {}
    for expression in (*spec.slices, *(r.each for r in spec.requirements if r.each)):
        with mistakes.gathered():
            column = subgroups[expression] = as_labels(used.column(expression))
            if (number := len(np.unique(column.values))) > MOST_SUBGROUPS:
                mistakes.add(
                    f"`{column.name}` makes {number:,} subgroups; the limit is {MOST_SUBGROUPS}",
                    expression.span,
                    "use a column with fewer values, or a condition such as `age >= 65`",
                )
    return subgroups


def members(column: Column, rows: Integers) -> Iterator[tuple[str, Integers]]:
    """Each subgroup of the used rows, with its positions among `rows`, which may be none."""
    codes = column.values[rows]
    order = codes.argsort(kind="stable")
    present = np.flatnonzero(np.bincount(column.values + 1)) - 1
    pieces = dict(zip(present.tolist(), np.split(order, codes[order].searchsorted(present[1:]))))
    for code in sorted(pieces, key=lambda code: (code < 0, code)):
        yield GAP if code < 0 else column.labels[code], pieces[code]
