"""`poly` and `stepwise` for classes."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression

from evalspec.models import fitting
from evalspec.models.score_statistic import score_statistics
from tests.models import plain_linear as plain
from tests.models.plain_linear import dataset, learner, sweep


def table(classes, rows=400):
    random = np.random.default_rng(0)
    (weak, strong, noise), shop = random.normal(size=(3, rows)), random.integers(0, 3, rows)
    score = 0.5 * weak + 2 * strong + 2 * (shop == 1) + random.logistic(size=rows)
    noise[::9] = np.nan
    columns = {"noise": noise, "weak": weak + 2000, "shop": shop, "strong": strong}
    return dataset(np.digitize(score, [0, 2][: classes - 1]), classes, **columns)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("penalty", [None, 2])
def test_poly_agrees_with_scikit_learn(classes, penalty):
    data = table(classes)
    train = data.take(slice(300))
    model = sweep("poly", "degree", [2, 0, 1], interactions=True, **{"lambda": penalty})
    found = fitting.fit(train, model).predict(data)
    for candidate, degree in [(0, 2), (2, 1)]:
        x, new = plain.matrices(train, data, degree, True, drop_reference=not penalty)
        peer = LogisticRegression(alpha=penalty or 1e-12, solver="newton-cg", tol=1e-12)
        expected = peer.fit(x[:, 1:], train.target).predict_proba(new[:, 1:])
        assert_allclose(found[candidate], expected, atol=1e-6)
    assert_allclose(found[1, 0], np.bincount(train.target) / 300)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("layout", [plain.folds, plain.prefixes])
def test_shared_steps_give_what_refits_give(classes, layout):
    data, sets = table(classes, 900), layout(900, 3)
    grid = [{"degree": d, "lambda": penalty} for d in (3, 0, 1) for penalty in (None, 0.1, 9)]
    model = learner("poly", *grid, {"degree": 2, "interactions": True})
    paths = fitting.fit_unions(data, sets, model)
    for path, train in zip(paths, plain.training_sets(data, sets), strict=True):
        alone = fitting.fit(train, model)
        assert_allclose(path.predict(data), alone.predict(data), atol=1e-7)
        for candidate in (0, 2):
            expected = alone.describe(candidate).parameters
            assert path.describe(candidate).parameters == pytest.approx(expected)


def test_coefficients_give_the_log_odds():
    data = table(2)
    data = dataset(data.target, 2, x=data.numbers[:, 2] + 10)
    path = fitting.fit(data, learner("poly", {"degree": 2}))
    found, shares = path.describe(0), path.predict(data)[0]
    assert (list(found.coefficients), found.parameters) == (["intercept", "x", "x^2"], 3)
    odds = np.polynomial.polynomial.polyval(data.numbers[:, 0], list(found.coefficients.values()))
    assert_allclose(odds, np.log(shares[:, 1] / shares[:, 0]), atol=1e-9)


def test_separation_is_reported_for_the_degree_that_has_it():
    x = np.linspace(-2, 2, 40)
    data, model = dataset(abs(x) > 1, 2, x=x), sweep("poly", "degree", [1, 2])
    shared = fitting.fit_unions(data, plain.folds(40, 4, scattered=True), model)
    for path in [fitting.fit(data, model), *shared]:
        assert [health.status for health in path.health()] == ["ok", "separated"]


@pytest.mark.parametrize("classes", [2, 3])
def test_stepwise_takes_features_in_order_of_strength(classes):
    data = table(classes)
    path = fitting.fit(data, sweep("stepwise", "size", [1, 2, 3, 9]))
    used = [
        {name.split(": ")[-1].split("=")[0] for name in path.describe(c).coefficients}
        for c in range(3)
    ]
    assert [len(names) for names in used] == [2, 3, 4]
    assert [used[0], used[2] - used[1]] == [{"intercept", "strong"}, {"weak"}]
    everything = fitting.fit(data, learner("logistic")).predict(data)
    assert_allclose(path.predict(data, [3]), everything, atol=1e-7)


def test_stepwise_passes_over_a_copy_and_survives_one_class():
    data = table(2)
    strong, weak = data.numbers[:, 2], data.numbers[:, 1]
    data = dataset(data.target, 2, a=strong, copy=2 * strong, b=weak, one=np.zeros(400, int))
    model = sweep("stepwise", "size", [2, 4])
    assert list(fitting.fit(data, model).describe(0).coefficients) == ["intercept", "a", "b"]
    lone = replace(data, target=np.ones(400, int))
    assert_allclose(fitting.fit(lone, model).predict(data)[..., 1], 1)


def test_the_score_statistic_of_a_category_is_pearsons_chi_squared():
    data = table(3)
    shop = data.codes[:, 0]
    counts = np.bincount(3 * shop + data.target).reshape(3, 3)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / 400
    columns = 1.0 * np.array([shop >= 0, shop == 1, shop == 2])
    shares = np.tile(counts.sum(axis=0) / 400, (400, 1))
    found = score_statistics(columns, np.array([-1, 0, 0]), np.array([0]), shares, data.target)
    assert found == pytest.approx([((counts - expected) ** 2 / expected).sum()])
