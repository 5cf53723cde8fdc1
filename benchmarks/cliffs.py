"""What untidy data and a second swept parameter cost, over the clean case."""

from functools import partial

import numpy as np

from benchmarks import page, tables, timing

HEADER = ("Model", "Clean", "Gaps", "Categories", "Groups", "Copies", "Time order", "Second sweep")
MOST = 3
WIDTH = 10
LEVELS = 10


def awkward_cases(rng, table):
    """Each has the statement it needs, its table, and its design columns over the clean ones."""
    rows = len(table["y"])
    categories = tables.with_category(rng, tables.with_category(rng, table, LEVELS), LEVELS, "sort")
    return [
        ("", tables.with_gaps(rng, table), 1),
        ("", categories, 1 + 2 * LEVELS / WIDTH),
        ("keep together g", {"g": rng.integers(rows // 3, size=rows)} | table, 1),
        ("", {name: np.repeat(column[::2], 2) for name, column in table.items()}, 1),
        ("order by t", {"t": np.arange(rows)} | table, 1),
    ]


def cells(model, second, rows, classes, rng, _):
    def timed(more, table):
        spec = f"predict y; model {model} {more}"
        seconds, result = timing.run(spec, table, repeats=3, patience=0.7)
        return seconds, len(result.to_dict()["models"][result.winner]["candidates"])

    table = tables.hills(rng, rows, WIDTH, classes)
    timed("", {name: column[:200] for name, column in table.items()})  # loads the libraries
    clean, candidates = timed("", table)
    ratios = [
        timed(f"; {statement}", awkward)[0] / clean / columns
        for statement, awkward, columns in awkward_cases(rng, table)
    ]
    if second:
        seconds, swept = timed(second, table)
        ratios.append(seconds / clean * candidates / swept)
    shown = [page.marked(page.times(ratio), ratio <= MOST) for ratio in ratios]
    return page.duration(clean), *shown, *[""] * (not second)


_CASES = [  # the model, its second sweep, rows, classes
    ("linear", "", 200_000, 0),
    ("poly degree 1..5", "lambda [0.1, 1, 10]", 100_000, 0),
    ("ridge", "", 200_000, 0),
    ("lasso", "", 200_000, 0),
    ("stepwise", "", 100_000, 0),
    ("logistic lambda 1..100 log 10", "", 50_000, 2),
    ("knn", "", 5_000, 0),
    ("tree depth 1..12", "min-leaf [1, 5, 20]", 5_000, 0),
    ("forest trees [10, 20]", "depth [4, 8, 16]", 2_000, 0),
    ("boosting rounds 10..50 step 10", "depth [2, 3, 4]", 5_000, 0),
    ("mlp width 8", "lambda [0.1, 1]", 1_000, 0),
]
ROWS = {f"`{case[0]}`, {case[2]:,} rows": partial(cells, *case) for case in _CASES}
