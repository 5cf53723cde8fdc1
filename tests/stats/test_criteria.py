"""Selection criteria, and the parts of an error."""

import numpy as np
import pytest
from scipy import stats

from evalspec.stats import criteria, decomposition

pytestmark = pytest.mark.filterwarnings("error")


def test_least_squares_follows_r():
    # R: AIC and BIC of lm(dist ~ poly(speed, d), cars), for d of 1 and 2.
    found = criteria.least_squares([11353.5210511, 10824.7159077], 32538.98, 50, [2, 3])
    assert found["aic"] == pytest.approx([419.156863, 418.772068])
    assert found["bic"] == pytest.approx([424.892932, 426.420160])
    assert found["aicc"] - found["aic"] == pytest.approx([24 / 46, 40 / 45])


def test_logistic_follows_r():
    # R: AIC and BIC of glm(am ~ wt, binomial, mtcars).
    found = criteria.logistic([9.5880424], [0.1], 32, [2])
    assert (found["aic"][0], found["bic"][0]) == pytest.approx((23.176085, 26.107557))
    assert found["mdl"] == found["bic"] / 2
    assert found["vc"][0] == pytest.approx(0.1 + np.sqrt((2 * np.log(32 * np.e) + np.log(80)) / 32))


def test_too_many_coefficients_and_failed_fits_have_no_criterion():
    found = criteria.least_squares([5, 1, 0, np.nan], 20, 10, [2, 8, 10, 2])
    undefined = {name: np.isnan(values).tolist() for name, values in found.items()}
    assert undefined["aic"] == undefined["bic"] == undefined["mdl"] == [False, False, True, True]
    assert undefined["aicc"] == undefined["vc"] == [False, True, True, True]


def test_the_simplest_exact_fit_wins():
    for values in criteria.least_squares([9, 1e-29, 0], 20, 50, [1, 2, 3]).values():
        assert values.argmin() == 1


def test_bias_and_variance_of_shifted_noisy_fits():
    random = np.random.default_rng(0)
    truth = random.normal(size=4000)
    predictions = truth + 0.5 + 2 * random.normal(size=(10, 4000))
    assert decomposition.squared(predictions, truth, 1.0) == pytest.approx((0.25, 4, 1), abs=0.06)
    unseen = random.random(predictions.shape) < 0.37
    parts = decomposition.squared(np.where(unseen, predictions, np.nan), truth, scored=unseen)
    assert (parts.bias, parts.variance) == pytest.approx((0.25, 4), abs=0.15)


def test_zero_one_parts_add_up_for_many_classes():
    random = np.random.default_rng(0)
    predictions, chances = random.integers(4, size=(201, 50)), random.dirichlet([1] * 4, 50)
    predictions[:60] = 1
    parts = decomposition.zero_one(predictions, chances, 4)
    main = stats.mode(predictions).mode
    assert parts.loss == pytest.approx(1 - chances[np.arange(50), predictions].mean())
    assert parts.noise == pytest.approx(1 - chances.max(axis=1).mean())
    assert parts.bias + parts.noise == pytest.approx(1 - chances[np.arange(50), main].mean())


def test_a_failed_fit_has_no_parts():
    assert np.isnan(decomposition.squared(np.full((3, 2), np.nan), np.zeros(2)).bias)
    assert np.isnan(decomposition.zero_one(np.full((3, 2), -1), np.zeros(2, int), 2).bias)
