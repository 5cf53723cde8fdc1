"""The columns that `all` leaves out."""

import numpy as np

from evalspec.data.identity import is_id
from evalspec.data.table import Column

_MANY_LABELS = 20
_GLANCE = 64


def left_out(column: Column) -> str | None:
    """Why a column is of no use as a feature, or None if it is of use."""
    if column.kind == "date":
        return "a date"
    if column.fault is None and _is_constant(column):
        return "empty" if column.missing.all() else "constant"
    if is_id(column):
        return "an id"
    if column.kind == "text" and len(column.labels) > _MANY_LABELS:
        counts = np.bincount(column.values + 1)[1:]
        if np.count_nonzero(counts) > max(_MANY_LABELS, counts.sum() / 2):
            return "free text"
    return None


def _is_constant(column: Column) -> bool:
    """A gap among labels is one more label. Among numbers it is filled with their mean."""
    return not len(column.values) or not any(
        np.fmin.reduce(values) < np.fmax.reduce(values)
        for values in (column.values[:_GLANCE], column.values)
    )
