"""Intervals against scipy.stats and their formulas written out, and the signs of weak ones."""

import numpy as np
import pytest
from scipy import optimize, stats

from evalspec.stats.claims import rows_needed
from evalspec.stats.intervals import estimate, estimates
from evalspec.stats.predictions import Counts, Predictions, Sampling
from evalspec.stats.textbook import worked
from tests.stats.samples import (
    CLASS_METRICS,
    NUMBER_METRICS,
    called,
    classes,
    ends,
    grades,
    numbers,
    samplings,
    scored,
)


def exact(hits, trials, alpha=0.05):
    misses = trials - hits
    return stats.beta.ppf(alpha / 2, hits, misses + 1), stats.beta.isf(alpha / 2, hits + 1, misses)


def skew_t(values, alpha=0.05):
    """The definition, with Hall's cubic inverted numerically."""
    n, a = len(values), stats.skew(values) / (3 * len(values) ** 0.5)
    df = min(n - 1, 2 * n / (stats.kurtosis(values, fisher=False) - (n - 3) / (n - 1)))
    q = stats.t.isf(alpha / 2, df)
    low, high = (
        optimize.brentq(lambda t, u=u: t + a * t**2 + a**2 * t**3 / 3 + a / 2 - u, -99, 99)
        for u in (q, -q)
    )
    return values.mean() - stats.sem(values) * np.array([max(q, low), min(-q, high)])


def residuals(values):
    return Predictions(
        np.linspace(0, 9, len(values)), 0, (np.linspace(0, 9, len(values)) + values)[None]
    )


@pytest.mark.parametrize("level", [0.5, 0.95, 0.999])
@pytest.mark.parametrize(("method", "theirs"), [(None, "exact"), ("wilson", "wilson")])
@pytest.mark.parametrize("hits", [0, 12, 40])
def test_a_rate_however_it_is_given(hits, method, theirs, level):
    wanted = pytest.approx(tuple(stats.binomtest(hits, 40).proportion_ci(level, theirs)))
    for metric, given in [
        ("error", Counts(hits, 40)),
        ("accuracy", Counts(40 - hits, 40)),
        ("grade", grades([1] * hits + [0] * (40 - hits))),
        ("recall", called([[5, 3], [40 - hits, hits]])),
        ("precision", called([[5, 40 - hits], [3, hits]])),
        ("specificity", called([[hits, 40 - hits], [3, 5]])),
    ]:
        assert ends(estimate(metric, given, level=level, method=method)) == wanted


def test_mean_losses():
    model, _ = numbers()
    losses = (model.predicted[0] - model.target) ** 2
    assert ends(estimate("mse", model, level=0.9)) == pytest.approx(skew_t(losses, 0.1))
    assert ends(estimate("rmse", model)) == pytest.approx(np.sqrt(skew_t(losses)))
    student = stats.ttest_1samp(losses, 0).confidence_interval()
    assert ends(estimate("mse", model, method="t")) == pytest.approx(tuple(student))


def test_r2():
    model, _ = numbers()
    a = (model.predicted[0] - model.target) ** 2
    b = (model.target - model.target.mean()) ** 2 * 60 / 59
    low, high = a.mean() / b.mean() * np.exp(skew_t(a / a.mean() - b / b.mean()))
    assert ends(estimate("r2", model)) == pytest.approx((1 - high * 60 / 59, 1 - low))


@pytest.mark.parametrize("rows", [80, 3000])
def test_the_bootstrap_is_studentised_and_seeded(rows):
    values = np.random.default_rng(0).exponential(size=rows)
    drawn = np.random.default_rng(1).choice(values, (3000, rows))
    pivots = (drawn.mean(axis=1) - values.mean()) / stats.sem(drawn, axis=1)
    wanted = values.mean() - stats.sem(values) * np.quantile(pivots, [0.975, 0.025])
    found, again, other = (
        ends(estimate("grade", grades(values), method="bootstrap", seed=seed)) for seed in (0, 0, 1)
    )
    assert found == pytest.approx(wanted, abs=0.2 * stats.sem(values))
    assert found == again != other


def test_macro_f1():
    matrix = np.array([[20, 4, 1], [6, 15, 3], [0, 5, 9]])
    hits, total = matrix.diagonal(), matrix.sum(axis=0) + matrix.sum(axis=1)
    f1 = 2 * hits / total
    covariance = (matrix + matrix.T) * np.outer(f1 / total, f1 / total)
    np.fill_diagonal(covariance, (hits * (2 - 2 * f1) ** 2 + (total - 2 * hits) * f1**2) / total**2)
    correlation = covariance / np.sqrt(np.outer(covariance.diagonal(), covariance.diagonal()))
    below, above = (2 * j / (1 + j) - f1 for j in exact(hits, total - hits))
    assert ends(estimate("f1", called(matrix))) == pytest.approx(
        f1.mean() + np.sqrt([below @ correlation @ below, above @ correlation @ above]) / [-3, 3]
    )


def test_a_rate_in_groups_and_folds():
    groups = np.repeat(np.arange(8), [3, 9, 4, 8, 5, 7, 6, 6])
    right = ((groups % 3 > 0) ^ (np.arange(48) % 11 == 0)).astype(float)
    changes = np.array([right.mean() - right[groups != group].mean() for group in range(8)])
    worth = 48**2 / (np.bincount(groups) ** 2).sum()
    divisor = 7 / 8 * (changes @ changes) / stats.sem(right) ** 2 * (1 + 4 / 3)
    divisor *= (stats.t.isf(0.025, worth - 1) / stats.norm.isf(0.025)) ** 2
    found = estimate("grade", grades(right), Sampling(groups, k=4))
    assert ends(found) == pytest.approx(exact(right.sum() / divisor, 48 / divisor))
    assert found.allows_for == ("cross-validation", "groups")


def test_repeats_that_agree_add_no_certainty():
    model, _ = classes(3)
    thrice = Predictions(model.target, 3, probability=np.repeat(model.probability, 3, axis=0))
    for sampling in (Sampling(k=5), Sampling(np.arange(60) % 12, k=5)):
        for metric, once in estimates(CLASS_METRICS, model, sampling).items():
            assert ends(estimate(metric, thrice, sampling)) == pytest.approx(ends(once)), metric


@pytest.mark.parametrize("method", [None, "wald", "wilson", "t", "bootstrap", "delong"])
@pytest.mark.parametrize("count", [0, 2, 3])
def test_every_method_allows_for_copies_time_and_folds(count, method):
    model, _ = classes(count, 90, tied=False) if count else numbers(90)
    copies = np.repeat(np.arange(90), 9)
    copied = model.take(copies)
    for metric in CLASS_METRICS if count else NUMBER_METRICS:
        naive, grouped, ordered, folded = (
            np.ptp(ends(estimate(metric, copied, sampling, method=method)))
            for sampling in (Sampling(), Sampling(copies), Sampling(times=copies), Sampling(k=5))
        )
        assert grouped / naive == pytest.approx(3.2, rel=0.25), metric
        assert ordered / naive > 1.5, metric
        assert folded / naive == pytest.approx(1.5, rel=0.05), metric


def test_a_method_that_does_not_fit_leaves_the_default():
    found = estimates(["error", "f1", "auc", "log-loss"], classes()[0], method="wilson")
    assert [one.method for one in found.values()] == [
        "wilson",
        "clopper-pearson",
        "envelope",
        "skew-t",
    ]
    assert estimate("mse", numbers()[0], method="corrected-t").method == "skew-t"


@pytest.mark.parametrize("metric", ["error", "f1", "balanced-accuracy", "auc", "average-precision"])
def test_a_perfect_sample_is_not_certainty(metric):
    target = np.arange(60) % 2
    perfect = Predictions(target, 2, probability=np.eye(2)[None, target])
    for sampling in samplings(60).values():
        assert np.ptp(ends(estimate(metric, perfect, sampling))) > 0.03


def test_no_interval_says_why():
    assert estimate("grade", grades([0.1] * 30)).undefined.startswith("every row has the same")
    assert estimate("grade", grades([0.3])).undefined == "there is only one row"
    lopsided = Sampling(np.minimum(np.arange(60), 5))
    assert estimate("error", classes()[0], lopsided).undefined.startswith("one group holds")
    assert estimate("precision", called([[5, 0], [3, 0]])).undefined == "no row is called positive"
    assert "one class" in estimate("auc", scored([1, 1], [1, 2])).undefined


def test_sound_samples_are_seldom_called_weak():
    random = np.random.default_rng(0)
    for rows, sampling in [
        (20, Sampling()),
        (600, Sampling()),
        (200, Sampling(times=np.arange(200))),
    ]:
        found = [estimate("mse", residuals(random.normal(size=rows)), sampling) for _ in range(300)]
        assert sum(one.weak is not None for one in found) <= 3


def test_each_shortfall_that_shows_is_called_weak():
    noise = np.random.default_rng(0).normal(size=100)
    one_row_folds = samplings(60)["one-row folds"]
    reasons = {
        "10 rows": estimate("mse", residuals(noise[:10])),
        "one row's error": estimate("mse", residuals(np.append(noise, 12))),
        "long spells": estimate("mse", residuals(noise.cumsum()), Sampling(times=np.arange(100))),
        "groups are too few": estimate("mse", residuals(noise), Sampling(np.arange(100) % 5)),
        "only 5 scored rows": estimate("f1", classes(3, 15)[0]),
        "at least 30 rows": estimate("error", Counts(2, 40), method="wald"),
        "different fits": estimate("auc", classes()[0], one_row_folds),
    }
    for reason, found in reasons.items():
        assert reason in found.weak


def test_the_textbook():
    # Mitchell, Machine Learning, sections 5.2.2 and 5.5.
    one = worked([Counts(12, 40)], 0.95)
    assert (one.low, one.high, one.z) == pytest.approx((0.158, 0.442, 1.96), abs=5e-4)
    assert one.conditions_hold and one.exact.method == "clopper-pearson"
    two = worked([Counts(30, 100), Counts(20, 100)], 0.95)
    assert (two.value, two.se) == pytest.approx((0.1, 0.061), abs=5e-4)
    assert not worked([Counts(30, 100), Counts(2, 100)], 0.95).conditions_hold


@pytest.mark.parametrize(("errors", "rows", "bound"), [(0, 50, 0.01), (8, 50, 0.2), (8, 50, 0.1)])
def test_the_rows_needed_just_decide_a_rate(errors, rows, bound):
    needed = rows_needed(estimate("error", Counts(errors, rows)), bound)
    for size, still_open in ((needed, False), (needed - 1, True)):
        low, high = np.nan_to_num(exact(errors / rows * size, size))
        assert (low <= bound <= high) == still_open


def test_the_rows_needed_for_a_mean():
    found = estimate("mse", numbers()[0])
    assert rows_needed(found, (found.value + found.high) / 2) == pytest.approx(4 * 60, abs=1)
    assert rows_needed(found, found.value) is None
    assert rows_needed(found, 2 * found.high) is None
