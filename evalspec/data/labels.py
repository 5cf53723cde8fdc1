"""Cells as labels, which are compared by value: 1, 1.0 and " 1" are one label."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evalspec.arrays import Integers
from evalspec.data.lookup import folded
from evalspec.data.table import Column, Kind

GAP, UNKNOWN = -1, -2

_WHOLE = re.compile(r"([-+]?[0-9]{1,100})(?:\.0*)?")
_DECIMAL = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?")
_TRUTHS = {"false": 0, "true": 1}
_ANSWERS = _TRUTHS | {"f": 0, "t": 1, "no": 0, "yes": 1, "n": 0, "y": 1}


def as_labels(column: Column) -> Column:
    """Any column as text, with its labels in the order of their values."""
    if column.kind == "text":
        return column
    if column.text is not None:
        return replace(column.text, name=column.name)
    missing = column.missing
    distinct = np.unique(column.values[~missing])
    codes = np.searchsorted(distinct, column.values).astype(np.int32)
    codes[missing] = GAP
    labels = tuple(value_text(value, column.kind) for value in distinct.tolist())
    return Column(column.name, "text", codes, labels, column.fault)


def as_truth(column: Column) -> Column | None:
    """A column of true and false, yes and no, or 1 and 0 as a truth; None for any other."""
    if column.kind == "text":
        if len(column.labels) > 2 or not all(folded(label) in _ANSWERS for label in column.labels):
            return None
        answers = np.array([*(_ANSWERS[folded(label)] for label in column.labels), np.nan])
        return Column(column.name, "truth", answers[column.values])
    if column.kind == "number" and np.isin(column.values[~column.missing], (0, 1)).all():
        return replace(column, kind="truth")
    return column if column.kind == "truth" else None


def recode(column: Column, labels: Sequence[str]) -> Integers:
    """Each cell's position among `labels`, or else `GAP` or `UNKNOWN`."""
    column = as_labels(column)
    spelled = {folded(label): position for position, label in enumerate(labels)}
    valued = {label_value(label): position for label, position in spelled.items()}
    positions = [
        spelled[label] if label in spelled else valued.get(label_value(label), UNKNOWN)
        for label in map(folded, column.labels)
    ]
    return np.array([*positions, GAP], dtype=np.int32)[column.values]


def label_value(label: str) -> str | float:
    """What a label is compared by. Whole numbers stay exact, however long."""
    label = folded(label)
    if whole := _WHOLE.fullmatch(label):
        return int(whole[1])
    return float(label) if _DECIMAL.fullmatch(label) else _TRUTHS.get(label, label)


def cell_text(column: Column, row: int) -> str:
    """One cell as a message shows it; empty for a gap."""
    column = column.text or column
    value = column.values[row]
    if column.kind == "text":
        return column.labels[int(value)] if value >= 0 else ""
    return "" if np.isnan(value) else value_text(float(value), column.kind)


def value_text(value: float, kind: Kind = "number") -> str:
    if kind == "truth":
        return "true" if value else "false"
    if kind == "date":
        moment = str(np.datetime64(round(value * 1e6), "us")).rstrip("0").removesuffix(".")
        return moment.removesuffix("T00:00:00").replace("T", " ")
    return str(int(value)) if value.is_integer() and abs(value) < 1e16 else repr(value)
