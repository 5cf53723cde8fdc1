"""Small tables, and a run's results with its rows, as the tests of the interpreter read them."""

import numpy as np
import pandas as pd
import pytest

import evalspec
from evalspec.interpreter.binding.bind import bind
from evalspec.interpreter.evaluation import evaluate
from evalspec.results.stored import to_dict


def numbers(rows=200, seed=0):
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=(2, rows))
    return pd.DataFrame({"a": a, "b": b, "y": a + 0.5 * a**2 - b + 0.5 * rng.normal(size=rows)})


def classes(rows=300, seed=0, shift=0.0):
    table = numbers(rows, seed)
    noise = np.random.default_rng(seed + 1).logistic(size=rows)
    return table.assign(y=np.where(table.a - table.b + noise > shift, "yes", "no"))


def run(text, table=None, **options):
    """results.json, and the rows as a frame in file order."""
    results = evaluate(bind(evalspec.parse(text), table), **options)
    columns = {
        name: np.array([*column.labels, None], object)[column.values]
        if column.labels
        else column.values
        for name, column in results.rows.columns.items()
    }
    return to_dict(results), pd.DataFrame(columns).sort_values("row", ignore_index=True)


def scores(results, model, key="score"):
    return [candidate[key] for candidate in results["models"][model]["candidates"]]


def codes(text, table=None):
    return {finding["code"] for finding in run(text, table)[0]["findings"]}


def refusal(text, table=None):
    with pytest.raises(evalspec.EvalspecError) as raised:
        bind(evalspec.parse(text), table)
    return str(raised.value)
