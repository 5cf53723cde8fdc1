"""`evalspec.run` and its result."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.figure import Figure

import evalspec

SPEC = "predict y\nmodel curve = poly degree 1..3\nmodel near = knn k [3, 9]\ncompare curve near\n"
X = np.linspace(-1, 1, 60).round(4)
DATA = {"x": X, "y": (1 + 2 * X**2 + np.random.default_rng(0).normal(0, 0.01, 60)).round(4)}


@pytest.fixture(scope="module")
def result():
    return evalspec.run(SPEC + "report coefficients, learning-curve", DATA, cache=False)


def test_every_way_to_give_a_spec_and_data_gives_the_same_numbers(result, tmp_path):
    path, table = tmp_path / "a.eval", tmp_path / "a.csv"
    path.write_text(SPEC)
    pl.DataFrame(DATA).write_csv(table)
    for spec, data in [
        (path, None),
        (str(path), pd.DataFrame(DATA)),
        (evalspec.parse(SPEC), pl.DataFrame(DATA)),
        (SPEC, str(table)),
    ]:
        assert evalspec.run(spec, data).estimates == result.estimates


def test_to_dict_is_the_saved_file(result, tmp_path):
    folder = result.save(tmp_path / "out")
    assert json.loads((folder / "results.json").read_bytes()) == result.to_dict()
    assert pl.read_csv(folder / "rows.csv", schema=result.rows.schema).equals(result.rows)


def test_what_sections_add_lands_beside_each_model(result):
    curve = result.to_dict()["models"]["curve"]
    assert curve["coefficients"]["x^2"] == pytest.approx(2, abs=0.05)
    assert curve["learning_curve"][0].keys() >= {"rows", "train", "score"}
    assert "coefficients" not in evalspec.run(SPEC, DATA).to_dict()["models"]["curve"]


def test_floats_have_twelve_digits_and_undefined_ones_are_null(result):
    value = result.estimates["mse"].value
    assert result.to_dict()["estimates"]["mse"]["value"] == float(f"{value:.11e}") != value
    constant = evalspec.run("predict y as number", {"x": X, "y": np.ones(60)})
    assert constant.to_dict()["estimates"]["r2"]["value"] is None


def test_candidates_and_comparisons_are_frames_and_figures_are_figures(result):
    candidates = result.candidates.filter(pl.col("model") != "baseline")
    assert candidates.select("degree", "k").rows() == [
        *((degree, None) for degree in (1, 2, 3)),
        *((None, k) for k in (3, 9)),
    ]
    best = candidates.sort("score").row(0, named=True)
    assert (best["model"], best["selected"]) == (result.winner, True)
    assert result.comparisons.select("a", "b").rows() == [("curve", "near")]
    assert {isinstance(figure, Figure) for figure in result.figures.values()} == {True}


def test_counts_alone_give_empty_frames():
    result = evalspec.run("hypothesis h = 12 errors in 40")
    assert [len(f) for f in (result.candidates, result.comparisons, result.rows)] == [0, 0, 0]


def test_mistakes_of_language_and_of_columns_come_together():
    with pytest.raises(evalspec.EvalspecError) as raised:
        evalspec.run("predict y from xx\nselect by 1-fold cv", DATA)
    assert [found.span.line for found in raised.value.diagnostics] == [1, 2]


@pytest.mark.parametrize(
    ("spec", "cause"), [("nowhere.eval", "nowhere.eval"), (DATA, "not a dict")]
)
def test_what_is_no_spec_is_explained(spec, cause):
    with pytest.raises(evalspec.EvalspecError, match=cause):
        evalspec.run(spec)


def test_nothing_is_loaded_before_it_is_needed():
    script = """
import sys, evalspec
evalspec.parse("model linear")
assert "numpy" not in sys.modules
evalspec.run("predict y", {"x": list(range(30)), "y": [n * n % 7 for n in range(30)]}).to_dict()
loaded = {"matplotlib", "jinja2", "sklearn", "scipy.stats", "click"} & set(sys.modules)
assert not loaded, loaded
"""
    subprocess.run([sys.executable, "-c", script], check=True)
