"""Every family, way to select, report section and command, and how its time grows."""

from functools import partial
from typing import NamedTuple

import numpy as np

from benchmarks import page, tables, timing

HEADER = ("Work", "Usual size", "Small", "Usual", "10× rows", "10× columns", "Command")
SMALL = 100
EFFORT = {"repeats": 2, "patience": 0.5}


class Job(NamedTuple):
    spec: str
    rows: int
    width: int = 10
    classes: int = 0
    widens: bool = True

    def table(self, rng, rows, width):
        table = tables.plane(rng, rows, width, self.classes)
        return table | ({"g": np.arange(rows) % 10} if " g" in self.spec else {})

    def seconds(self, rng, rows, width):
        if "simulate" in self.spec:
            return timing.run(self.spec.format(rows), None, **EFFORT).seconds
        return timing.run(f"predict y; {self.spec}", self.table(rng, rows, width), **EFFORT).seconds

    def write(self, rng, folder):
        spec = self.spec.format(self.rows) if "simulate" in self.spec else f"predict y; {self.spec}"
        timing.project(folder, spec, self.table(rng, self.rows, self.width))


def growth(seconds, rows, width, widens=True):
    """`seconds(rows, width)` at each size. The larger ones are also shown over the usual one."""
    seconds(SMALL, width)  # loads the libraries
    small, usual = seconds(SMALL, width), seconds(rows, width)
    larger = [seconds(10 * rows, width), *([seconds(rows, 10 * width)] if widens else [])]
    shown = [f"{page.duration(each)} ({page.times(each / usual)})" for each in larger]
    return f"{rows:,} × {width}", page.duration(small), page.duration(usual), *[*shown, ""][:2]


def job_cells(job, rng, folder):
    job.write(rng, folder)
    whole = timing.whole_run(folder, repeats=1)
    sizes = growth(partial(job.seconds, rng), job.rows, job.width, job.widens)
    return *sizes, page.duration(whole.seconds)


def command_cells(words, rng, folder, needs_report=False):
    def seconds(rows, width):
        timing.project(folder, "predict y; model ridge", tables.plane(rng, rows, width))
        if needs_report:
            timing.whole_run(folder, repeats=1)
        if words[0] == "init":
            (folder / "job.eval").unlink()
        return timing.best(lambda: timing.command(folder, *timing.EVALSPEC, *words), 1).seconds

    return *growth(seconds, 20_000, 10), ""


def instant_cells(words, rng, folder):
    timing.project(folder, timing.ONE_LINE, tables.curve(rng, SMALL))
    timed = timing.best(lambda: timing.command(folder, *timing.EVALSPEC, *words))
    return *[""] * 5, page.duration(timed.seconds)


def _families():
    for model in "baseline", "linear", "ridge", "lasso", "stepwise", "linear steps 1..100":
        yield f"`{model}`", Job(f"model {model}", 20_000)
    yield "`poly degree 1..5`", Job("model poly degree 1..5", 20_000, 5)
    yield "`poly degree 1..3`, classes", Job("model poly degree 1..3", 5_000, 5, 2)
    yield "`logistic`", Job("model logistic", 20_000, classes=2)
    yield "`logistic`, 5 classes", Job("model logistic lambda [1, 10]", 5_000, classes=5)
    for model in "knn", "tree", "boosting rounds 1..30":
        yield f"`{model}`", Job(f"model {model}", 2_000)
    for model in "bagging trees 1..10", "forest trees 1..20", "mlp width 8":
        yield f"`{model}`", Job(f"model {model}", 500)
    yield "`estimator` (Huber)", Job('model estimator "sklearn.linear_model.HuberRegressor"', 2_000)


def _selections():
    ways = "10-fold cv repeated 5", "loocv", "folds in g", "validation", "aic", "aicc", "bic", "mdl"
    for way in *ways, "vc", "10-fold cv with one-se rule":
        yield f"`select by {way}`", Job(f"model poly degree 1..3; select by {way}", 20_000, 3)
    yield "`split none`", Job("model poly degree 1..3; split none", 20_000, 3)


def _sections():
    sections = "bias-variance", "learning-curve", "criteria", "coefficients", "importance"
    for section in *sections, "sampling", "by g":
        yield f"`report {section}`", Job(f"model ridge; report {section}", 5_000)
    yield "`report calibration`", Job("model logistic; report calibration", 5_000, classes=2)
    yield "`report fits`", Job("model poly; report fits", 5_000, 1, widens=False)
    truth = "simulate {} rows x ~ uniform(0, 1), y ~ normal(sin(6 * x), 0.3)"
    yield "`report optimism`", Job(f"{truth}; model poly; report optimism", 200, 1, widens=False)


ROWS = {
    label: partial(job_cells, job) for label, job in (*_families(), *_selections(), *_sections())
} | {
    "`evalspec run`": partial(command_cells, ["run", "job.eval", "--no-cache"]),
    "`evalspec check`": partial(command_cells, ["check", "job.eval"]),
    "`evalspec verify`": partial(command_cells, ["verify", "job.eval"], needs_report=True),
    "`evalspec diff`": partial(command_cells, ["diff", *["job.report"] * 2], needs_report=True),
    "`evalspec predict`": partial(command_cells, ["predict", "job.eval", "job.csv"]),
    "`evalspec init`": partial(command_cells, ["init", "job.csv"]),
    "`evalspec fmt`": partial(instant_cells, ["fmt", "job.eval"]),
    "`evalspec --help`": partial(instant_cells, ["--help"]),
}
