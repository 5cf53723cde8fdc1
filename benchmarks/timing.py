"""Wall-clock time of a call or of a command."""

import subprocess
import sys
from time import perf_counter
from typing import Any, NamedTuple

import polars as pl

import evalspec

EVALSPEC = (sys.executable, "-m", "evalspec")
ONE_LINE = "model poly degree 1..20; select by 10-fold cv; report ci 95%; compare h1 h2"


class Timed(NamedTuple):
    seconds: float
    outcome: Any


def best(call, repeats=5, patience=10.0):
    """The quickest of a few calls. None is started once `patience` seconds are spent."""
    taken = []
    while len(taken) < repeats and sum(taken) <= patience:
        start = perf_counter()
        outcome = call()
        taken.append(perf_counter() - start)
    return Timed(min(taken), outcome)


def run(spec, table, **effort):
    """Through the API, up to the numbers of results.json. The outcome is the result."""

    def call():
        result = evalspec.run(spec, table, cache=False)
        result.to_dict()
        return result

    return best(call, **effort)


def command(folder, *words):
    done = subprocess.run(words, cwd=folder, capture_output=True, encoding="utf-8")
    if done.returncode:
        raise RuntimeError(f"{' '.join(map(str, words))} failed:\n{done.stderr}")
    return done.stdout


def project(folder, spec, table):
    """Writes job.eval and job.csv."""
    (folder / "job.eval").write_text(spec + "\n", encoding="utf-8")
    pl.DataFrame(table).write_csv(folder / "job.csv", float_precision=6)


def whole_run(folder, **effort):
    return best(lambda: command(folder, *EVALSPEC, "run", "job.eval", "--no-cache"), **effort)
