"""The peak resident memory of the whole command, on a Parquet file."""

import sys
from functools import partial

import polars as pl

from benchmarks import page, tables, timing

HEADER = ("Work", "Time", "Peak memory", "Table as float64", "Ratio", "At most")
# A child's peak starts from its parent's size, so the command gets a small parent.
WATCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
unit = 1 if sys.platform == "darwin" else 1024
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * unit)
"""


def cells(models, rows, rng, folder, levels=0, classes=0, most=None):
    table = tables.plane(rng, rows, 9, classes)
    pl.DataFrame(tables.with_category(rng, table, levels) if levels else table).write_parquet(
        folder / "job.parquet"
    )
    size = 8 * rows * (len(table) + bool(levels))
    del table
    (folder / "job.eval").write_text(f"predict y; {models}\n", encoding="utf-8")
    words = sys.executable, "-c", WATCHER, *timing.EVALSPEC, "run", "job.eval", "--no-cache"
    seconds, peak = timing.best(lambda: int(timing.command(folder, *words)), repeats=1)
    return (
        page.duration(seconds),
        f"{peak / 1e6:,.0f} MB",
        f"{size / 1e6:,.0f} MB",
        page.marked(page.times(peak / size), most is None or peak <= most * size),
        f"{most}×" if most else "",
    )


_LINEAR = "model poly degree 1..5; model ridge"
ROWS = {
    "`poly degree 1..5` and `ridge`, 1,000,000 × 10": partial(cells, _LINEAR, 10**6),
    "`poly degree 1..5` and `ridge`, 10,000,000 × 10": partial(cells, _LINEAR, 10**7, most=3),
    "`ridge`, 100,000 rows, a category of 5,000 levels": partial(
        cells, "model ridge", 100_000, levels=5_000
    ),
    "`logistic lambda [1, 10]`, the same": partial(
        cells, "model logistic lambda [1, 10]", 100_000, levels=5_000, classes=2
    ),
}
