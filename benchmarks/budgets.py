"""Parts of a run that may take only so much of some other time."""

import shutil
from functools import partial
from unittest.mock import patch

import pandas as pd
import polars as pl

from benchmarks import page, tables, timing
from evalspec.data.reading import read_table
from evalspec.interpreter import evaluation
from evalspec.interpreter.binding import bind as binding

HEADER = ("Work", "Time", "Compared with", "Its time", "Ratio", "At most")


def cells(seconds, other, others_seconds, most):
    ratio = seconds / others_seconds
    return (
        page.duration(seconds),
        other,
        page.duration(others_seconds),
        page.marked(f"{ratio:.3f}", ratio <= most),
        str(most),
    )


def reading(rng, folder, most, separator=",", decimal="."):
    path = folder / "table.csv"
    pl.DataFrame(tables.plane(rng, 1_000_000, 9)).write_csv(
        path, separator=separator, decimal_comma=decimal == ",", float_precision=6
    )
    ours = timing.best(lambda: read_table(path))
    theirs = timing.best(lambda: pd.read_csv(path, sep=separator, decimal=decimal))
    return cells(ours.seconds, "`pandas.read_csv`", theirs.seconds, most)


def findings(rng, _):
    spec, table = f"predict y; {timing.ONE_LINE}", tables.curve(rng, 1_000_000)
    checked = timing.run(spec, table)
    with (
        patch.object(binding, "preparation_findings", return_value=()),
        patch.object(evaluation, "review", return_value=()),
    ):
        unchecked = timing.run(spec, table)
    return cells(checked.seconds, "The same without them", unchecked.seconds, 1.15)


def cached_run(folder):
    return timing.command(folder, *timing.EVALSPEC, "run", "job.eval")


def rerun(rng, folder):
    spec, table = "predict y; model bagging trees [100, 200]", tables.hills(rng, 18_000, 10)
    timing.project(folder, spec, table)
    first = timing.best(partial(cached_run, folder), repeats=1)
    timing.project(folder, f'title "Other words"; {spec}', table)
    again = timing.best(partial(cached_run, folder), repeats=1)
    return cells(again.seconds, "The first run", first.seconds, 0.05)


def first_run(rng, folder):
    def with_empty_cache():
        shutil.rmtree(folder / "cache", ignore_errors=True)
        cached_run(folder)

    spec = "predict y; model forest trees 10..50; model knn; model ridge"
    timing.project(folder, spec, tables.hills(rng, 5_000, 10))
    uncached = timing.whole_run(folder, repeats=3, patience=15)
    cached = timing.best(with_empty_cache, repeats=3, patience=15)
    return cells(cached.seconds, "`--no-cache`", uncached.seconds, 1.1)


ROWS = {
    "Reading and typing a CSV, 1,000,000 × 10": partial(reading, most=1.5),
    "The same with semicolons and decimal commas": partial(
        reading, most=3, separator=";", decimal=","
    ),
    "The one-line spec with its findings, 1,000,000 rows in memory": findings,
    "A rerun of `bagging` after the title changed": rerun,
    "A first run, which fills the cache": first_run,
}
