"""Differences against scipy.stats and their definitions, and the adjustments for many."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from evalspec.stats.comparisons import difference, fits, holm, possibly_best
from evalspec.stats.estimates import Difference
from evalspec.stats.metrics import is_rate, value
from evalspec.stats.predictions import Counts, Predictions, Sampling
from evalspec.vocabulary import COMPARISON_METHODS
from tests.stats.samples import (
    CLASS_METRICS,
    NUMBER_METRICS,
    called,
    classes,
    discordant,
    ends,
    grades,
    numbers,
    samplings,
    scored,
)


def agrees_with_its_p(metric, a, b, sampling, method):
    """The interval leaves out 0 at a level just below 1 − p, and holds it just above."""
    found = difference(metric, a, b, sampling, method=method)
    assert (found.p < 0.05) == (not found.low <= 0 <= found.high)
    if 1e-3 < found.p < 0.95:
        for factor in (0.999, 1.001):
            near = difference(metric, a, b, sampling, 1 - found.p * factor, method)
            assert (near.low <= 0 <= near.high) == (factor < 1), (metric, method)
    return found


@pytest.mark.parametrize("how", samplings(60))
@pytest.mark.parametrize("count", [0, 2, 3])
def test_every_test_agrees_with_its_interval_and_turns_with_the_order(count, how):
    a, b = classes(count, repeats=2) if count else numbers(repeats=2)
    sampling = samplings(60, repeats=2)[how]
    for metric in CLASS_METRICS if count else NUMBER_METRICS:
        fitting = [
            method
            for method in COMPARISON_METHODS
            if fits(method, metric, True, sampling.k > 0, is_rate(metric, a))
        ]
        for method in (None, *fitting):
            found = agrees_with_its_p(metric, a, b, sampling, method)
            turned = difference(metric, b, a, sampling, method=method)
            assert (-turned.high, -turned.low, turned.p) == pytest.approx((*ends(found), found.p))


@pytest.mark.parametrize("method", [None, "newcombe", "wald"])
def test_separate_samples(method):
    found = agrees_with_its_p("error", Counts(30, 100), Counts(20, 100), Sampling(), method)
    assert (found.paired, found.rows, found.method) == (False, 200, method or "square-and-add")
    rows = called([[35, 15], [15, 35]])
    assert difference("error", rows, Counts(20, 100), method=method) == found
    grouped = Sampling(np.arange(100) // 5)
    assert agrees_with_its_p("error", rows, Counts(20, 100), grouped, method).low < found.low


def test_the_paired_t_test():
    a, b = numbers()
    theirs = stats.ttest_rel(*(abs(one.predicted[0] - one.target) for one in (a, b)))
    found = difference("mae", a, b, method="t")
    assert (*ends(found), found.p) == pytest.approx((*theirs.confidence_interval(), theirs.pvalue))


def test_rmse_rescales_the_interval_of_mse():
    a, b = numbers()
    total = value("rmse", a) + value("rmse", b)
    wanted = np.divide(ends(difference("mse", a, b)), total)
    assert ends(difference("rmse", a, b)) == pytest.approx(wanted)


@pytest.mark.parametrize(("metric", "count"), [("r2", 0), ("f1", 2), ("precision", 3)])
def test_other_metrics_take_skew_t_on_pseudo_values(metric, count):
    a, b = classes(count) if count else numbers()

    def gap(rows):
        return value(metric, a.take(rows)) - value(metric, b.take(rows))

    rest = np.array([gap(np.delete(np.arange(60), row)) for row in range(60)])
    pseudo = gap(slice(None)) + 59 * (rest.mean() - rest)
    wanted = difference("grade", grades(pseudo), grades([0] * 60))
    found = difference(metric, a, b)
    assert (*ends(found), found.p) == pytest.approx((*ends(wanted), wanted.p), rel=5e-3)


def test_delong_with_welchs_degrees_of_freedom():
    a, b = classes()
    wins = []
    for score in (a.probability[0, :, 1], b.probability[0, :, 1]):
        wins.append(np.sign(score[a.target == 1, None] - score[a.target == 0]) / 2)
    by_positive, by_negative = ((wins[0] - wins[1]).mean(axis=axis) for axis in (1, 0))
    theirs = stats.ttest_ind(by_positive, by_negative - by_negative.mean(), equal_var=False)
    found = difference("auc", a, b)
    assert (found.low, found.p) == pytest.approx((theirs.confidence_interval().low, theirs.pvalue))
    assert found.high >= theirs.confidence_interval().high


@pytest.mark.parametrize(("b", "c", "rows"), [(12, 2, 50), (3, 5, 20), (6, 0, 40), (4, 9, 13)])
def test_the_exact_mcnemar_test_and_its_melded_interval(b, c, rows):
    found = agrees_with_its_p("grade", *discordant(b, c, rows), Sampling(), "mcnemar-exact")
    assert found.p == pytest.approx(stats.binomtest(b, b + c).pvalue)
    random, differing = np.random.default_rng(0), b + c
    shape = (
        (differing, rows - differing + 1) if found.low > 0 else (differing + 1, rows - differing)
    )
    share = random.beta(*shape, 400_000) if shape[1] else 1
    drawn = share * (2 * random.beta(b, c + 1, 400_000) - 1)
    assert found.low == pytest.approx(np.quantile(drawn, 0.025), abs=3e-3)


@pytest.mark.parametrize("count", [0, 2, 3])
def test_identical_predictions_do_not_differ(count):
    model, _ = classes(count) if count else numbers()
    for sampling in samplings(60).values():
        for metric in CLASS_METRICS if count else NUMBER_METRICS:
            for method in (None, *COMPARISON_METHODS):
                found = difference(metric, model, replace(model), sampling, method=method)
                assert (found.value, found.p) == (0, 1)
                assert found.low <= 0 <= found.high


def test_classes_that_agree_on_a_sample_may_still_differ():
    model = called([[20, 3], [4, 13]])
    for metric in ("error", "f1", "balanced-accuracy"):
        assert 0.08 < difference(metric, model, model).high < 0.25


def test_rounding_is_not_a_difference():
    model, _ = numbers(5000)
    nudged = replace(model, predicted=model.target + (model.predicted - model.target) * (1 + 1e-12))
    assert [difference(metric, model, nudged).p for metric in NUMBER_METRICS] == [1] * 4


def test_two_exact_fits_do_not_differ():
    target = np.linspace(1, 2, 500)
    a, b = (Predictions(target, 0, (target + slip)[None]) for slip in (0, 1e-15 * target))
    assert [difference(metric, a, b).p for metric in NUMBER_METRICS] == [1] * 4


def test_a_shared_wild_row_hides_no_difference():
    a, b = numbers(500)
    a.target[0], b.predicted[0, 0] = 999_999, a.predicted[0, 0]
    assert difference("mse", a, b).p < 1e-6


def test_scores_in_the_same_order_do_not_differ():
    target, score = np.arange(30) % 2, np.sin(np.arange(30))
    found = difference("auc", scored(target, score), scored(target, np.exp(score)))
    assert (found.value, found.low, found.high, found.p) == (0, 0, 0, 1)


def test_a_constant_difference_has_no_interval():
    values = np.linspace(0, 3, 40)
    found = difference("grade", grades(values + 0.1), grades(values))
    assert (found.value, found.low, found.p) == (pytest.approx(0.1), None, None)
    assert "same difference" in found.undefined


@pytest.mark.parametrize("metric", ["f1", "balanced-accuracy", "auc", "average-precision"])
def test_a_perfect_model_beats_a_constant_one_but_not_with_certainty(metric):
    target = np.arange(60) % 2
    perfect, constant = (
        Predictions(target, 2, probability=np.eye(2)[None, guess]) for guess in (target, 0 * target)
    )
    found = difference(metric, perfect, constant)
    assert 0 < found.low < found.value - 0.02
    assert 0 < found.p < 0.01


def test_zero_one_grades_against_finer_ones_are_means():
    found = difference("grade", grades([0, 1, 1, 1] * 9), grades([0, 1, 0.5, 0.2] * 9))
    assert (found.method, found.value) == ("skew-t", pytest.approx(1.3 / 4))


def test_which_methods_fit():
    assert fits("wald", "error", paired=False, cross_validated=False, rate=True)
    assert not fits("mcnemar", "error", paired=False, cross_validated=False, rate=True)
    assert not fits("newcombe", "error", paired=True, cross_validated=False, rate=True)
    assert not fits("mcnemar", "mse", paired=True, cross_validated=False, rate=False)
    assert not fits("delong", "mse", paired=True, cross_validated=False, rate=False)
    assert not fits("corrected-t", "mse", paired=True, cross_validated=False, rate=False)


def test_holm():
    # R: p.adjust(c(0.01, 0.04, NA, 0.03, 0.6), "holm")
    assert holm([0.01, 0.04, None, 0.03, 0.6]) == pytest.approx([0.04, 0.09, None, 0.09, 0.6])


def test_possibly_best_tests_one_side_at_a_shared_level():
    def found(gap, p):
        return Difference(gap, None, None, 0.95, "skew-t", 50, p=p)

    differences = {
        ("a", "b"): found(-1, 0.051),
        ("a", "c"): found(-2, 0.049),
        ("b", "c"): found(-1, None),
    }
    assert possibly_best(differences, higher_is_better=False, level=0.95) == ["a", "b"]
    assert possibly_best(differences, higher_is_better=True, level=0.95) == ["b", "c"]
