"""Jobs other than a sweep in memory, and their peers."""

import json
import sys
from pathlib import Path

import numpy as np
import polars as pl
from mlxtend.evaluate import bias_variance_decomp
from sklearn import metrics
from sklearn.linear_model import LinearRegression

from benchmarks import tables, timing
from benchmarks.race import LONG_SEARCH, Race
from benchmarks.sweeps import polynomial

SCRIPT = Path(__file__).with_name("peer_script.py")


def whole_command(rows, rng, folder):
    timing.project(folder, timing.ONE_LINE, tables.curve(rng, rows))
    ours = timing.whole_run(folder, patience=8)
    report = folder / "job.report"
    error = json.loads((report / "results.json").read_bytes())["estimates"]["mse"]["value"]
    parts = pl.read_csv(report / "rows.csv", columns=["part"], infer_schema=False)["part"]
    marked = pl.read_csv(folder / "job.csv").with_columns(test=(parts == "test").cast(int))
    marked.write_csv(folder / "peer.csv")

    def script(jobs):
        words = sys.executable, SCRIPT, "peer.csv", str(jobs)
        return timing.best(lambda: float(timing.command(folder, *words)), patience=8), jobs

    runs = [script(2)]
    if runs[0][0].seconds <= LONG_SEARCH:
        runs.append(script(1))
    theirs, jobs = min(runs)
    return Race(f"A script, `n_jobs={jobs}`", ours.seconds, theirs.seconds, error / theirs.outcome)


def saved_predictions(rng, _):
    table = tables.saved_predictions(rng, 1_000_000)
    spec = "predict y; hypothesis a = probability a; hypothesis b = probability b; compare a b"
    ours = timing.run(spec, table)
    theirs = timing.best(lambda: [point_estimates(table["y"], table[name]) for name in "ab"])
    error = ours.outcome.to_dict()["hypotheses"]["a"]["estimates"]["error"]["value"]
    errors = error / theirs.outcome[0]["error"]
    return Race("scikit-learn, point estimates only", ours.seconds, theirs.seconds, errors)


def point_estimates(y, probability):
    """One confusion matrix serves every rate, which is far quicker than a call for each."""
    (tn, fp), (fn, tp) = metrics.confusion_matrix(y, (probability >= 0.5).astype(int))
    recall, specificity = tp / (tp + fn), tn / (tn + fp)
    return {
        "error": (fp + fn) / len(y),
        "balanced-accuracy": (recall + specificity) / 2,
        "precision": tp / (tp + fp),
        "f1": 2 * tp / (2 * tp + fp + fn),
        "auc": metrics.roc_auc_score(y, probability),
        "average-precision": metrics.average_precision_score(y, probability),
        "log-loss": metrics.log_loss(y, probability),
        "brier": metrics.brier_score_loss(y, probability),
    }


def bias_variance(shortcut, rng, _):
    table = tables.curve(rng, 400)
    ours = timing.run("predict y; model poly degree 1..20; report bias-variance", table)
    training = (ours.outcome.rows["part"] == "train").to_numpy()
    powers, y = np.vander(table["x"], 21, increasing=True), table["y"]

    def expected_loss(degree):
        x = powers[:, 1 : degree + 1 if shortcut else 2]
        model = LinearRegression() if shortcut else polynomial(degree)
        parts = x[training], y[training], x[~training], y[~training]
        return bias_variance_decomp(model, *parts, "mse", 200, random_seed=0)[0]

    theirs = timing.best(lambda: [expected_loss(degree) for degree in range(1, 21)], repeats=3)
    errors = ours.outcome.estimates["mse"].value / min(theirs.outcome)
    peer = "mlxtend, on powers made beforehand" if shortcut else "mlxtend, with a pipeline"
    return Race(peer, ours.seconds, theirs.seconds, errors)
