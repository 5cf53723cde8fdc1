"""A sweep through `evalspec.run`, beside scikit-learn on the same training rows and folds."""

import warnings
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed
from sklearn.base import is_classifier
from sklearn.dummy import DummyRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import log_loss, mean_squared_error
from sklearn.model_selection import PredefinedSplit

from benchmarks import tables, timing

# A search that keeps two workers busy for this long cannot be quicker with one.
LONG_SEARCH = 10.0


class Race(NamedTuple):
    peer: str
    ours: float  # seconds
    theirs: float
    errors: float  # our error on the test rows, over the peer's


def race(spec, table, peer, settings):
    """`settings(folds, jobs)` names each way to set up the peer. The quickest counts."""
    start_workers()
    ours = timing.run(f"predict y; {spec}", table)
    rows = ours.outcome.rows
    training = (rows["part"] == "train").to_numpy()
    folds = PredefinedSplit(rows["fold"].to_numpy()[training])
    x, y = tables.matrix(table), table["y"]
    name, theirs = quickest(settings, folds, x[training], y[training])
    model, x, y = theirs.outcome, x[~training], y[~training]
    if is_classifier(model):
        errors = ours.outcome.estimates["log-loss"].value / log_loss(y, model.predict_proba(x))
    else:
        errors = ours.outcome.estimates["mse"].value / mean_squared_error(y, model.predict(x))
    return Race(", ".join(filter(None, [peer, name])), ours.seconds, theirs.seconds, errors)


def start_workers():
    """Neither side is charged for starting its workers, nor for their import of scikit-learn."""
    Parallel(2)(delayed(DummyRegressor)() for _ in range(64))
    table = tables.hills(np.random.default_rng(0), 2_500, 10)
    timing.run("predict y; model mlp width [8, 32]", table, repeats=2)


def quickest(settings, folds, x, y):
    timed = {}
    for jobs in 2, 1:
        for name, model in settings(folds, jobs).items():
            if "n_jobs" in repr(model):
                name = ", ".join(filter(None, [name, f"`n_jobs={jobs}`"]))
            if name not in timed:
                timed[name] = _fitted(model, x, y)
        if min(each.seconds for each in timed.values()) > LONG_SEARCH:
            break
    return min(timed.items(), key=lambda item: item[1].seconds)


def _fitted(model, x, y):
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore", ConvergenceWarning)
        return timing.best(lambda: model.fit(x, y), repeats=3)
