"""True errors and noise floors, against values worked out by hand."""

from math import pi, sqrt
from statistics import NormalDist

import pytest

from tests.sections.running import column, stored

LINE = "simulate 2000 rows x ~ normal(0, 1), z ~ normal(0, 1), y ~ normal(2 * x + z, 0.5)"
PHI = NormalDist().cdf


@pytest.mark.parametrize(
    ("metric", "floor"),
    [("mse", 0.25), ("rmse", 0.5), ("mae", 0.5 * sqrt(2 / pi)), ("r2", 5 / 5.25)],
)
def test_the_right_model_nears_the_floor(metric, floor):
    results = stored(f"{LINE}; predict y; metric {metric}")
    assert results["noise"] == pytest.approx(floor, rel=0.02)
    assert column(results, "linear", "true") == pytest.approx([floor], rel=0.025)


def test_a_variable_left_out_adds_its_variance():
    results = stored(f"{LINE}; predict y from x")
    assert results["noise"] == 0.25
    assert column(results, "linear", "true") == pytest.approx([1.25], rel=0.04)
    assert column(results, "baseline", "true") == pytest.approx([5.25], rel=0.04)


def test_filters_apply_to_fresh_rows():
    # The mean of x² on (0.9, 1) is (1 − 0.9³)/0.3.
    spec = "simulate 500 rows x ~ uniform(0, 1), y ~ normal(0, x); predict y"
    results = stored(f"{spec}; keep rows where x > 0.9")
    assert results["noise"] == pytest.approx(0.271 / 0.3, rel=0.005)


@pytest.mark.parametrize(
    ("variables", "rest", "bayes"),
    [
        ("x ~ uniform(0, 1), y ~ bernoulli(x)", "predict y", 0.25),
        ("x ~ uniform(0, 1), y ~ bernoulli(x)", "predict y; positive 0", 0.25),
        ("y ~ bernoulli(0.5), x ~ normal(2 * y, 1)", "predict y", PHI(-1)),
        # Two normals with correlation 1/√2 differ in sign with chance arccos(1/√2)/π.
        ("x ~ normal(0, 1), y ~ normal(x, 1)", "predict y > 0", 0.25),
        ("x ~ uniform(-1, 1), y ~ uniform(x - 1, x + 1)", "predict y < 0", 0.25),
    ],
)
def test_the_floor_for_classes_is_the_bayes_error(variables, rest, bayes):
    results = stored(f"simulate 2000 rows {variables}; {rest}")
    assert results["noise"] == pytest.approx(bayes, abs=0.006)
    assert results["noise"] <= column(results, "logistic", "true")[0] < bayes + 0.015


@pytest.mark.parametrize(
    ("spec", "true"),
    [
        # The variance of y given x is 1/2, below that of y's own draw.
        ("y ~ normal(0, 1), x ~ normal(y, 1); predict y", 0.5),
        ("x ~ normal(0, 1), y ~ normal(x, 1); predict 2 * y", 4),
        ("x ~ normal(0, 1), y ~ normal(0, 1); predict y; keep rows where y > 0", 1 - 2 / pi),
    ],
)
def test_no_floor_is_stated_without_a_closed_form(spec, true):
    results = stored(f"simulate 2000 rows {spec}")
    assert results["noise"] is None
    assert column(results, "linear", "true") == pytest.approx([true], rel=0.05)


def test_recall_has_no_floor():
    spec = "simulate 200 rows x ~ uniform(0, 1), y ~ bernoulli(x); predict y; metric recall"
    assert stored(spec)["noise"] is None
