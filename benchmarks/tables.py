"""Fresh tables with a known shape. Each is a dict of arrays whose target is `y`."""

import numpy as np


def curve(rng, rows):
    x = rng.uniform(-1, 1, rows)
    return {"x": x, "y": np.sin(4 * x) + rng.normal(0, 0.3, rows)}


def plane(rng, rows, width, classes=0):
    """Correlated features, of which the later ones matter less and less."""
    columns = rng.normal(size=(width, rows)) + 0.5 * rng.normal(size=rows)
    return _table(rng, columns, rng.normal(size=width) / np.arange(1, width + 1) @ columns, classes)


def hills(rng, rows, width, classes=0):
    """Friedman's first function, of the first five features."""
    columns = rng.random((width, rows))
    a, b, c, d, e = columns[:5]
    signal = 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e
    return _table(rng, columns, signal, classes)


def _table(rng, columns, signal, classes):
    y = signal / signal.std() + rng.normal(0, 0.5, len(signal))
    if classes:
        y = np.searchsorted(np.quantile(y, np.arange(1, classes) / classes), y)
    return {f"x{i}": column for i, column in enumerate(columns)} | {"y": y}


def labels(rng, rows, levels):
    return np.array([f"level {i}" for i in range(levels)])[rng.integers(levels, size=rows)]


def with_gaps(rng, table, share=0.05):
    return {
        name: column if name == "y" else np.where(rng.random(len(column)) < share, np.nan, column)
        for name, column in table.items()
    }


def with_category(rng, table, levels, name="kind"):
    """A category that moves a numeric target, so that its weights are worth fitting."""
    y = table["y"]
    kinds = labels(rng, len(y), levels)
    if y.dtype.kind == "f":
        y = y + rng.normal(0, 0.3, levels)[np.unique(kinds, return_inverse=True)[1]]
    return {name: kinds} | table | {"y": y}


def saved_predictions(rng, rows):
    y = rng.integers(2, size=rows)
    logits = {"a": 2 * y - 1 + rng.normal(0, 1.4, rows), "b": 2 * y - 1 + rng.normal(0, 1.5, rows)}
    return {name: 1 / (1 + np.exp(-logit)) for name, logit in logits.items()} | {"y": y}


def matrix(table):
    return np.column_stack([column for name, column in table.items() if name != "y"])
