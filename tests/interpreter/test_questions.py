"""Hypotheses, comparisons, subgroups and requirements. Expected values are scipy's."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from tests.interpreter.runs import classes, refusal, run


def graded():
    """`new` is right 10 more times than `old` in topic a, and 30 fewer in topic b."""
    place = np.tile(np.arange(200), 2)
    topic = np.repeat(["a", "b"], 200)
    new = place < np.where(topic == "a", 160, 120)
    return pd.DataFrame({"q": np.arange(400), "topic": topic, "old": place < 150, "new": new})


GRADES = "id q; hypothesis old = grades old; hypothesis new = grades new; "


@pytest.mark.parametrize(
    ("requirement", "outcome"),
    [
        ("require grade of old > 70%", "pass"),  # 300 of 400 is 0.705 to 0.792
        ("require grade of old > 72%", "undecided"),
        ("require grade of old >= 80%", "fail"),
        ("require grade of old < 80%", "pass"),
        ("forbid grade of old > 72%", "pass"),
        ("forbid grade of old > 70%", "fail"),
        ("require old beats new", "pass"),  # by 0.05, from 0.017 to 0.085
        ("require old beats new by 4%", "undecided"),
        ("require new beats old", "fail"),
        ("require new trails old by under 10%", "pass"),
        ("require new trails old by under 1%", "fail"),
        ("require old beats new for each topic", "fail"),
        ("require grade of new > 50% for each topic", "pass"),
        ("forbid new beats old", "pass"),
        ("forbid new beats old for each topic", "fail"),
    ],
)
def test_a_claim_is_judged_on_its_whole_interval(requirement, outcome):
    assert run(GRADES + requirement, graded())[0]["requirements"][0]["outcome"] == outcome


def test_a_lower_loss_beats_a_higher_one():
    spec = "hypothesis a = 10 errors in 200; hypothesis b = 60 errors in 200; compare a b; "
    results, _ = run(spec + "require a beats b by 10%; require b trails a by under 5%")
    assert [r["outcome"] for r in results["requirements"]] == ["pass", "fail"]
    assert results["comparisons"][0]["better"] == "a"


def test_subgroups_get_the_exact_interval_of_their_own_rows():
    spec = "hypothesis new = grades new; report by topic"
    for found, right in zip(run(spec, graded())[0]["slices"], (160, 120), strict=True):
        estimate = found["estimates"]["grade"]
        exact = binomtest(right, 200).proportion_ci()
        assert (estimate["low"], estimate["high"]) == pytest.approx(tuple(exact))


def test_a_subgroup_without_test_rows_leaves_a_requirement_undecided():
    table = classes().assign(site=lambda t: np.where(t.index < 50, "old", "new"), n=np.arange(300))
    spec = "predict y from a, b; test on rows where n > 150; require accuracy > 20% for each site"
    assert run(spec, table)[0]["requirements"][0]["outcome"] == "undecided"


def test_comparisons_are_adjusted_for_their_number():
    counts = "; ".join(f"hypothesis m{e} = {e} errors in 100" for e in (10, 22, 23))
    compared = run(f"{counts}; compare all")[0]["comparisons"]
    smallest = min(compared, key=lambda c: c["p"])
    assert len(compared) == 3
    assert smallest["p_adjusted"] == pytest.approx(3 * smallest["p"])
    assert any(c["p"] < 0.05 and c["better"] is None for c in compared)


def test_a_hypothesis_is_scored_on_the_test_rows_and_is_no_feature():
    table = classes().assign(p=lambda t: 1 / (1 + np.exp(t.b - t.a)))
    results, rows = run("predict y; model logistic; hypothesis h = probability p", table)
    wrong = ((table.p >= 0.5) != (table.y == "yes"))[rows.part == "test"]
    assert results["hypotheses"]["h"]["estimates"]["error"]["value"] == pytest.approx(wrong.mean())
    assert results["data"]["features"] == ["a", "b"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda t: t[1:], "lacks 1 id"),
        (lambda t: t.assign(q=t.q + 1), "`400`"),
        (lambda t: t.assign(q=t.q // 2), "repeats"),
        (lambda t: t.assign(new=t.new.astype(float).where(t.q != 7)), "new.csv:9"),
    ],
)
def test_a_joined_file_must_have_each_row_once(tmp_path, change, cause):
    change(graded()).to_csv(tmp_path / "new.csv", index=False)
    assert cause in refusal(f'id q; hypothesis h = grades new in "{tmp_path}/new.csv"', graded())


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("hypothesis h = probability a", "outside 0 to 1"),
        ("hypothesis h = predictions guess", "`maybe`"),
        ("hypothesis h = scores a; metric log-loss", "has no probabilities"),
        (
            "hypothesis h = scores a; hypothesis g = scores b; require auc > 0.5",
            "none is the winner",
        ),
        ("hypothesis h = scores a; hypothesis g = scores b; compare g h by wald", "does not fit"),
    ],
)
def test_a_question_without_an_answer_is_refused(spec, cause):
    assert cause in refusal(f"predict y; {spec}", classes().assign(guess="maybe"))


def test_models_can_be_compared_by_the_exact_mcnemar_test():
    spec = "predict y; model logistic; model knn k 1; compare logistic knn by mcnemar-exact"
    results, rows = run(spec, classes())
    test = rows[rows.part == "test"]
    first, second = (test[f"{name}.prediction"] != test.target for name in ("logistic", "knn"))
    exact = binomtest((first & ~second).sum(), (first != second).sum())
    assert results["comparisons"][0]["p"] == pytest.approx(exact.pvalue)


def test_a_percentage_is_refused_for_grades_with_units():
    assert "has units" in refusal("hypothesis h = grades q; require grade > 40%", graded())


def test_the_naive_forecast_can_be_a_hypothesis():
    spec = "predict q; order by t; hypothesis h = predictions lag(q, 1); drop missing"
    results, _ = run(spec, graded().assign(t=range(400)))
    assert results["estimates"]["mse"]["value"] == 1


@pytest.mark.parametrize(
    ("hypothesis", "features"),
    [("predictions p > 0.5", ["a", "b"]), ("probability logistic(2 * a)", ["a", "b", "p"])],
)
def test_a_stored_output_is_no_feature_but_a_formula_keeps_its_own(hypothesis, features):
    table = classes().assign(p=lambda t: 1 / (1 + np.exp(t.b - t.a)))
    results, _ = run(f"predict y; model logistic; hypothesis h = {hypothesis}", table)
    assert results["data"]["features"] == features


def test_a_class_that_is_filtered_out_is_still_a_wrong_answer():
    table = {"y": list("aabbcc"), "said": list("acbbcc")}
    results, _ = run('predict y; hypothesis h = predictions said; keep rows where y != "c"', table)
    assert results["estimates"]["error"]["value"] == 0.25


def test_the_order_of_filters_does_not_matter():
    filters = ["drop rows where log(a) > 0", "keep rows where a > 0"]
    table = classes()
    for order in (filters, filters[::-1]):
        results, _ = run("; ".join(["predict y", *order]), table)
        assert results["data"]["rows_used"] == table.a.between(0, 1).sum()
