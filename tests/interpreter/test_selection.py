"""Expected values come from plain scikit-learn refits on the folds that a run reports."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import LeaveOneOut, PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests.interpreter.runs import classes, numbers, refusal, run, scores

X = ["a", "b"]


def scaled(model):
    return make_pipeline(StandardScaler(), model)


def out_of_fold(model, table, rows, method="predict"):
    training = rows.part != "test"
    folds = PredefinedSplit(rows.fold[training].astype(int))
    return cross_val_predict(model, table[training][X], table.y[training], cv=folds, method=method)


@pytest.mark.parametrize(
    "protocol",
    ["", "select by loocv", "select by validation", "select by 4-fold cv repeated 2", "order by n"],
)
def test_selection_is_blind_to_the_test_rows(protocol):
    table = numbers(120).assign(n=np.arange(120))
    table.loc[::9, "b"] = np.nan
    spec = f"""predict y from a, b; id n; {protocol}
        model poly degree 1..4; model lasso; model knn k 1..9; model tree depth 1..3"""
    before, rows = run(spec, table)
    test = rows.part == "test"
    table.loc[test, ["a", "b", "y"]] = 1e3 * np.random.default_rng(0).normal(size=(test.sum(), 3))
    after, changed = run(spec, table)
    assert after["estimates"] != before["estimates"]
    assert after["selection"] == before["selection"]
    for name, model in before["models"].items():
        assert after["models"][name]["candidates"] == model["candidates"]
    assert changed[~test].equals(rows[~test])


def test_scores_training_errors_and_test_predictions_match_refits():
    table = numbers()
    results, rows = run("predict y; model ridge lambda [1, 300]; model knn k [2, 7]", table)
    training, test = table[rows.part == "train"], table[rows.part == "test"]
    peers = {
        "ridge": {1: Ridge(1), 300: Ridge(300)},
        "knn": {2: KNeighborsRegressor(2), 7: KNeighborsRegressor(7)},
    }
    for name, models in peers.items():
        losses = [(out_of_fold(scaled(m), table, rows) - training.y) ** 2 for m in models.values()]
        assert scores(results, name) == pytest.approx([loss.mean() for loss in losses])
        errors = [loss.groupby(rows.fold).mean().sem() for loss in losses]
        assert scores(results, name, "se") == pytest.approx(errors)
        fits = {value: scaled(m).fit(training[X], training.y) for value, m in models.items()}
        own = [
            metrics.mean_squared_error(training.y, f.predict(training[X])) for f in fits.values()
        ]
        assert scores(results, name, "train") == pytest.approx(own)
        (selected,) = results["models"][name]["selected"].values()
        predicted = rows[f"{name}.prediction"][test.index].to_numpy()
        assert predicted == pytest.approx(fits[selected].predict(test[X]))


@pytest.mark.parametrize(
    ("model", "peer"), [("ridge lambda 5", Ridge(5)), ("knn k 3", KNeighborsRegressor(3))]
)
def test_leave_one_out_matches_refits(model, peer):
    table = numbers(70)
    results, _ = run(f"predict y; split none; model m = {model}; select by loocv", table)
    losses = (cross_val_predict(scaled(peer), table[X], table.y, cv=LeaveOneOut()) - table.y) ** 2
    assert scores(results, "m") == pytest.approx([losses.mean()])
    assert scores(results, "m", "se") == pytest.approx([losses.sem()])
    assert results["estimates"]["mse"]["on"] == "cv"


def test_auc_is_averaged_over_folds_and_f1_is_pooled():
    table = classes()
    spec = "predict y; split none; model logistic lambda 1; metric "
    results, rows = run(spec + "auc", table)
    chance = out_of_fold(scaled(LogisticRegression(tol=1e-10)), table, rows, "predict_proba")[:, 1]
    folds = [metrics.roc_auc_score(f.target, chance[f.index]) for _, f in rows.groupby("fold")]
    assert scores(results, "logistic") == pytest.approx([np.mean(folds)])
    f1 = metrics.f1_score(table.y == "yes", chance >= 0.3)
    assert scores(run(spec + "f1; threshold 0.3", table)[0], "logistic") == pytest.approx([f1])


def test_ordered_folds_train_on_the_past_and_last_value_repeats_it():
    table = numbers().assign(t=np.arange(200)[::-1])
    _, rows = run("predict y; order by t; model linear; select by 3-fold cv", table)
    for _, fold in rows.groupby("fold"):
        past = table[table.t < table.t[fold.index].min()]
        expected = LinearRegression().fit(past[X], past.y).predict(table.loc[fold.index, X])
        assert fold["linear.prediction"].to_numpy() == pytest.approx(expected)
    test = rows.index[rows.part == "test"]
    assert rows["last-value.prediction"][test].tolist() == table.y[test + 1].tolist()


def test_nesting_repeats_the_selection_without_the_outer_fold():
    table = numbers(100).assign(f=np.arange(100) % 5)
    spec = "predict y; split none; model knn k 1..8; select by folds in f"
    results, rows = run(spec, table)
    for fold, held in table.groupby("f"):
        rest, models = table[table.f != fold], [scaled(KNeighborsRegressor(k)) for k in range(1, 9)]
        inner = [cross_val_predict(m, rest[X], rest.y, cv=PredefinedSplit(rest.f)) for m in models]
        best = models[np.argmin([((said - rest.y) ** 2).mean() for said in inner])]
        expected = best.fit(rest[X], rest.y).predict(held[X])
        assert rows["knn.prediction"][held.index].to_numpy() == pytest.approx(expected)
    assert results["estimates"]["mse"]["on"] == "nested cv"
    assert results["estimates"]["mse"]["value"] == pytest.approx(
        metrics.mean_squared_error(table.y, rows["knn.prediction"])
    )


@pytest.mark.parametrize(
    "way", ["validation", "loocv", "aic", "aicc", "bic", "mdl", "vc", "5-fold cv with one-se rule"]
)
def test_every_way_to_select_nests_and_finds_the_curve(way):
    results, _ = run(f"predict y; split none; model poly degree 1..3; select by {way}", numbers())
    assert results["models"]["poly"]["selected"]["degree"] > 1
    estimate = results["estimates"]["mse"]
    assert estimate["on"] == "nested cv"
    assert estimate["low"] < 0.25 < estimate["high"]  # the variance of the table's noise


def test_the_one_se_rule_takes_the_simplest_candidate_within_reach():
    results, _ = run("predict y; model knn k 1..40; select by cv with one-se rule", numbers())
    score, se = np.array(scores(results, "knn")), scores(results, "knn", "se")
    within = np.flatnonzero(score <= score.min() + se[score.argmin()]) + 1
    assert results["models"]["knn"]["selected"]["k"] == within.max() > score.argmin() + 1


def test_ties_go_to_the_simpler_candidate_then_to_the_first_model():
    table = pd.DataFrame({"x": np.r_[0:30, 100:130], "y": ["low"] * 30 + ["high"] * 30})
    results, _ = run("predict y; model b = knn k [1, 5, 3]; model a = tree depth [9, 2]", table)
    assert results["selection"]["winner"] == "b"
    assert [results["models"][name]["selected"] for name in "ba"] == [{"k": 5}, {"depth": 2}]


def test_a_failed_candidate_has_no_score_and_the_others_go_on():
    results, _ = run("predict y; model knn k [5000, 3]", numbers())
    assert scores(results, "knn")[0] is None
    assert results["models"]["knn"]["selected"] == {"k": 3}
    assert "not-converged" in {finding["code"] for finding in results["findings"]}


def test_a_threshold_for_recall_is_the_highest_that_reaches_it_on_held_out_training_rows():
    results, rows = run("predict y; threshold for recall 90%", classes(600))
    threshold = results["models"]["logistic"]["threshold"]
    positives = rows["logistic.probability"][(rows.part == "train") & (rows.target == "yes")]
    assert (positives >= threshold - 1e-9).mean() >= 0.9 > (positives > threshold + 1e-9).mean()
    test = rows[rows.part == "test"]
    called = test["logistic.probability"] >= threshold
    assert (test["logistic.prediction"] == "yes").equals(called)


def test_h2_is_the_runner_up_refitted():
    table = numbers()
    results, rows = run("predict y; model ridge lambda [900, 1, 200]; compare h1 h2", table)
    training, test = table[rows.part == "train"], table[rows.part == "test"]
    fits = [scaled(Ridge(penalty)).fit(training[X], training.y) for penalty in (1, 200)]
    first, second = (metrics.mean_squared_error(test.y, fit.predict(test[X])) for fit in fits)
    assert results["comparisons"][0]["difference"] == pytest.approx(first - second)


@pytest.mark.parametrize(("table", "other"), [(numbers(), 100.0), (classes(), "yes")])
def test_a_draft_is_the_same_whatever_the_test_rows_hold(table, other):
    table = table.assign(n=table.index)
    spec = "predict y; id n; test on rows where n > 140; model poly; compare h1 h2"
    before, rows = run(spec, table, draft=True)
    table.loc[rows.part == "test", "y"] = other
    after, changed = run(spec, table, draft=True)
    assert changed.equals(rows)
    assert after["data"].pop("fingerprint") != before["data"].pop("fingerprint")
    assert after == before


@pytest.mark.parametrize(
    ("spec", "table", "cause"),
    [
        ("predict y; metric auc", numbers(), "as class"),
        ("predict y; metric mse", classes(), "is for numbers"),
        ("predict y; model ridge", classes(), "`logistic`"),
        ("predict y; model logistic", numbers(), "too many to be classes"),
        ("predict y; model linear on log scale", numbers(), "above zero"),
        ("predict y; metric auc; select by loocv", classes(), "have no row of class"),
        ("predict y; threshold 0.3", numbers(), "needs two classes"),
        ("predict y; positive maybe", classes(), "`no`, `yes`"),
        ("predict y; model linear; compare h1 h2", numbers(), "no `h2`"),
        ("predict y from a, log(abs(y))", numbers(), "from the target itself"),
        ("predict y from all except a, b", numbers(), "all except [a, b]"),
        ("model linear; require mse < 1", numbers(), "guessed target"),
    ],
)
def test_a_combination_that_is_not_valid_is_refused_before_any_fit(spec, table, cause):
    assert cause in refusal(spec, table)


def test_without_folds_the_standard_error_is_in_the_metrics_own_units():
    """Expected: the delta method for RMSE, and the binomial error for recall."""
    spec = "predict 100 * y from a, b; select by loocv; model linear; metric "
    mse, rmse = (run(spec + metric, numbers())[0] for metric in ("mse", "rmse"))
    expected = scores(mse, "linear", "se")[0] / 2 / scores(rmse, "linear")[0]
    assert scores(rmse, "linear", "se") == pytest.approx([expected])
    results, rows = run("predict y; select by loocv; metric recall", classes(120))
    (recall,), positives = (
        scores(results, "logistic"),
        (rows.target[rows.part == "train"] == "yes").sum(),
    )
    binomial = np.sqrt(recall * (1 - recall) / positives)
    assert scores(results, "logistic", "se") == pytest.approx([binomial], rel=0.05)
