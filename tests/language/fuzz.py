"""Fuzz the parser, the formatter and the expression evaluator.

Usage: python -m tests.language.fuzz [SECONDS [SEED]]
"""

import random
import sys
import time
import traceback
import warnings

import numpy as np

from evalspec.data.evaluate import evaluate
from evalspec.data.table import Column, Table
from evalspec.diagnostics import EvalspecError
from evalspec.language.parser import analyse
from tests.language import writing
from tests.language.properties import PROPERTIES

TABLE = Table(
    "fuzz.csv",
    (
        Column("x", "number", np.array([1.0, 2.0, 3.0, np.nan])),
        Column("y", "number", np.array([0.0, -1e308, 1e-320, 5.0])),
        Column("label", "text", np.array([0, 1, -1, 0], np.int32), ("1", "a")),
        Column("day", "date", np.array([0.0, -1e9, np.nan, 1.7e9])),
        Column("empty", "number", np.full(4, np.nan)),
    ),
    np.arange(2, 6),
)


def evaluates_or_explains(text):
    for expression in analyse(text).spec.slices:
        try:
            column = evaluate(expression, TABLE, np.arange(4))
        except EvalspecError:
            continue
        assert column.values.shape == (4,)
        assert not np.isinf(column.values).any()


def trials(rng):
    text = rng.choice([writing.sound_spec, writing.broken_spec, writing.broken_spec])(rng)
    yield from ((check, text) for check in PROPERTIES)
    columns = [column.name for column in TABLE.columns]
    columns += [f"lag({rng.choice(columns)}, {rng.choice([1, 9])})"]
    for depth in (1, 2, 3):
        expression = writing.expression(rng, depth, columns)
        yield evaluates_or_explains, f"order by x; report by {expression}"


def main(seconds=600, seed=0):
    warnings.simplefilter("error")
    rng, deadline = random.Random(seed), time.monotonic() + seconds
    failures, count = set(), 0
    while time.monotonic() < deadline:
        for check, text in trials(rng):
            count += 1
            try:
                check(text)
            except Exception as error:
                frame = traceback.extract_tb(error.__traceback__)[-1]
                if (place := f"{frame.filename}:{frame.lineno}") not in failures:
                    failures.add(place)
                    print(f"{place}: {error!r}\n  {check.__name__}({text!r})", flush=True)
    print(f"{count} checks, {len(failures)} distinct failures")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
