"""Each section's numbers, against closed forms."""

from math import sqrt

import numpy as np
import pytest

from evalspec.interpreter.sections import bias_variance
from tests.sections.running import SINE, column, stored


def test_bias_and_variance_of_least_squares():
    spec = "simulate 30 rows x ~ normal(0, 1), y ~ normal(2 * x, 1); predict y; split none"
    results = stored(f"{spec}; model poly degree 0..1; report bias-variance")
    # A mean of 30 has variance 5/30. A line's is (1 + 1/n)(n − 2)/(n − 3) − 1.
    assert column(results, "poly", "variance") == pytest.approx([5 / 30, 0.0716], rel=0.25)
    assert column(results, "poly", "bias2") == pytest.approx([4, 0], rel=0.1, abs=0.005)
    assert column(results, "poly", "noise") == [1, 1]


def test_one_neighbour_loses_twice_p_times_q():
    # Cover and Hart's limit, 2p(1 − p), which is exact when p is constant.
    spec = "simulate 100 rows x ~ uniform(0, 1), y ~ bernoulli(0.2); predict y"
    results = stored(f"{spec}; model knn k [1, 51]; report bias-variance")
    assert column(results, "knn", "noise") == pytest.approx([0.2, 0.2])
    assert column(results, "knn", "bias2") == pytest.approx([0, 0], abs=1e-9)
    assert column(results, "knn", "variance") == pytest.approx([0.12, 0], abs=0.01)


def test_the_bootstrap_keeps_groups_whole():
    # The mean of 40 groups of equal rows has a variance of σ²/40, and not σ²/400.
    y = np.random.default_rng(0).normal(size=40).repeat(10)
    data = {"g": np.arange(40).repeat(10), "x": np.sin(np.arange(400)), "y": y}
    spec = "predict y; keep together g; split none; model poly degree 0; report bias-variance"
    results = stored(spec, data)
    assert column(results, "poly", "variance") == pytest.approx([y.var() / 40], rel=0.25)
    assert column(results, "poly", "noise") == [None]


def test_passes_over_many_candidates_change_nothing(monkeypatch):
    spec = f"{SINE}; model ridge lambda 0.1..100 log 20; report bias-variance"
    whole = column(stored(spec), "ridge", "variance")
    monkeypatch.setattr(bias_variance, "_CELLS_AT_ONCE", 1)
    assert column(stored(spec), "ridge", "variance") == pytest.approx(whole, rel=1e-9)


def test_the_learning_curve_of_least_squares():
    # With p coefficients, training error is 1 − p/n, and held-out error about 1 + p/(n − p − 1).
    x = np.random.default_rng(1).normal(size=(41, 1000))
    data = {f"x{i}": values for i, values in enumerate(x)}
    model = stored("predict x0; split none; report learning-curve", data)["models"]["linear"]
    curve, noise = model["learning_curve"], x[0].var()
    assert [point["rows"] for point in curve] == pytest.approx(range(90, 901, 90), abs=5)
    for point in curve:
        assert point["train"] == pytest.approx(noise * (1 - 41 / point["rows"]), rel=0.15)
        assert point["score"] == pytest.approx(noise * (1 + 41 / (point["rows"] - 42)), rel=0.15)
    assert curve[-1]["score"] == pytest.approx(model["candidates"][0]["score"], rel=1e-9)


def test_a_simulated_learning_curve_reaches_all_the_training_rows():
    # On a normal x, a line's expected loss is (1 + 1/n)(n − 2)/(n − 3), and 1 − 2/n in training.
    spec = "simulate 100 rows x ~ normal(0, 1), y ~ normal(2 * x, 1); predict y; split none"
    curve = stored(f"{spec}; report learning-curve")["models"]["linear"]["learning_curve"]
    assert [point["rows"] for point in curve] == list(range(10, 101, 10))
    for point in curve:
        n = point["rows"]
        assert point["score"] == pytest.approx((1 + 1 / n) * (n - 2) / (n - 3), abs=4 * point["se"])
        assert point["train"] == pytest.approx(1 - 2 / n, abs=4 * sqrt(2 / n / 40))


def test_more_rows_help_variance_and_not_bias():
    spec = "simulate 400 rows x ~ uniform(0, 1), y ~ normal(sin(60 * x), 0.05); predict y"
    models = stored(f"{spec}; model linear; model knn k 5; report learning-curve")["models"]
    assert models["linear"]["learning_outlook"] == "levelled"
    assert models["knn"]["learning_outlook"] == "improving"


def test_shuffling_a_linear_term_costs_twice_its_variance():
    spec = "simulate 4000 rows a ~ normal(0, 1), b ~ normal(0, 1), c ~ bernoulli(0.5), "
    spec += "y ~ normal(2 * b + 2 * c, 1); predict y from a, b, category(c); report importance"
    found = stored(spec)["models"]["linear"]["importance"]
    assert [item["feature"] for item in found] == ["b", "category(c)", "a"]
    assert [item["value"] for item in found] == pytest.approx([8, 2, 0], rel=0.1, abs=0.01)
    assert found[0]["low"] < 8 < found[0]["high"]


def test_calibration_tells_true_chances_from_squared_ones():
    spec = "simulate 5000 rows x ~ uniform(0, 1), y ~ bernoulli(x); predict y; report calibration"
    found = stored(f"{spec}; hypothesis fair = probability x; hypothesis low = probability x ^ 2")
    fair, low = (found["hypotheses"][name]["calibration"] for name in ("fair", "low"))
    assert not any(part["off"] for part in fair["bins"])
    assert sum(part["off"] for part in low["bins"]) >= 8
    assert low["error"] == pytest.approx(1 / 6, abs=0.015)  # the integral of x − x²


def test_sampling_of_counts_is_binomial():
    found = stored("hypothesis h = 12 errors in 40; report sampling")["sampling"]["h"]
    assert found["sd"] == pytest.approx(sqrt(0.3 * 0.7 / 40))
    assert [round(level["z"], 2) for level in found["levels"]] == [
        0.67, 0.99, 1.28, 1.64, 1.96, 2.33, 2.58
    ]  # fmt: skip
    usual = found["levels"][4]
    assert (usual["normal_low"], usual["normal_high"]) == pytest.approx((0.158, 0.442), abs=1e-3)
    # Where the binomial tails of 12 in 40 are 2.5%.
    assert (usual["low"], usual["high"]) == pytest.approx((0.1656, 0.4653), abs=1e-4)


@pytest.mark.parametrize(
    ("rest", "sd"),
    [
        # A squared standard normal has variance 2; the AUC of noise has (m + n + 1)/(12mn).
        ("predict y; hypothesis h = predictions 0 * x", sqrt(2 / 8000)),
        ("predict y > 0; hypothesis h = scores x", sqrt(8001 / 12 / 4000**2)),
    ],
)
def test_resampled_spread(rest, sd):
    spec = f"simulate 8000 rows x ~ normal(0, 1), y ~ normal(0, 1); {rest}; report sampling"
    assert stored(spec)["sampling"]["h"]["sd"] == pytest.approx(sd, rel=0.1)


def test_optimism_of_a_line():
    # Training error is 1 − 2/n, and the true error 1.0716 at n = 30.
    spec = "simulate 30 rows x ~ normal(0, 1), y ~ normal(2 * x, 1); predict y; split none"
    found = stored(f"{spec}; report optimism")["optimism"]
    assert found["true"] == pytest.approx(1.0716, abs=0.025)
    assert found["train"]["optimism"]["value"] == pytest.approx(1.0716 - 28 / 30, abs=0.075)
    assert found["test"]["optimism"]["value"] == pytest.approx(0, abs=0.17)


def test_each_criterion_picks_its_least():
    results = stored(f"{SINE}; model poly degree 0..16; model knn; report criteria, fits")
    assert set(results["criteria"]) == {"cv", "aic", "aicc", "bic", "mdl", "vc"}
    for way, pick in results["criteria"].items():
        least = int(np.argmin(column(results, "poly", way)))
        assert pick == {"model": "poly", "params": {"degree": least}}
    assert [shown["role"] for shown in results["fits"]][:3] == ["underfit", "selected", "overfit"]
