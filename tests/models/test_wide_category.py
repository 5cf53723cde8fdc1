"""Without its 0/1 columns, a wide category is fitted as textbook refits fit it with them."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression

from evalspec.models import absorbed, design, fitting, newton, poly
from tests.models import plain_linear as plain

LEVELS = 420
MODELS = [plain.learner("linear"), plain.sweep("ridge", "lambda", [30, 0, 1e-4, 1])]


def shops(rows=700):
    """Rare levels, gaps, an offset, a constant, and features that only the shop decides."""
    random = np.random.default_rng(0)
    shop, x = random.integers(LEVELS, size=rows), random.normal(size=rows)
    effect, floor, age = random.normal(size=(3, LEVELS))[:, shop]
    columns = {
        "floor": floor,
        "x": np.where(random.random(rows) < 0.1, np.nan, x + 2.0**20),
        "region": shop // 100,
        "shop": shop,
        "day": random.integers(3, size=rows),
        "age": age,
        "same": np.full(rows, 0.1),
    }
    return plain.dataset(1e4 + effect + x + random.normal(size=rows), **columns)


def alone():
    return plain.dataset(np.sin(np.arange(600)), shop=np.arange(600) ** 2 % 401)


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.family)
@pytest.mark.parametrize("data", [shops(), shops(150), alone()], ids=["tall", "short", "alone"])
def test_predictions(data, model):
    assert absorbed.suits(data, model)
    layout = plain.folds(len(data), 3)
    paths = fitting.fit_unions(data, layout, model)
    for path, train in zip(paths, plain.training_sets(data, layout), strict=True):
        expected = [plain.least_squares(train, data, params) for params in model.grid]
        assert_allclose(path.predict(data), expected, rtol=0, atol=1e-6)


def test_degrees_of_freedom_are_the_trace_of_the_hat_matrix():
    data, model = shops(), MODELS[1]
    x, _ = plain.matrices(data, data, drop_reference=False)
    singular = np.linalg.svd(x[:, 1:] - x[:, 1:].mean(axis=0), compute_uv=False)
    squares = singular[singular > 1e-8] ** 2
    path = fitting.fit(data, model)
    for candidate, params in enumerate(model.grid):
        expected = 1 + np.sum(squares / (squares + params["lambda"]))
        assert path.describe(candidate).parameters == pytest.approx(expected)


def test_coefficients_are_those_of_the_fit_with_columns():
    data = shops()
    data = replace(data, numbers=np.where(data.numbers > 1e6, data.numbers - 2.0**20, data.numbers))
    expected = poly.fit(data, MODELS[0]).describe(0).coefficients
    found = fitting.fit(data, MODELS[0]).describe(0).coefficients
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-7)
    assert not any(found[name] for name in found.keys() - expected.keys())


@pytest.mark.parametrize("classes", [2, 3])
def test_sparse_logistic_is_scikit_learns_on_the_columns(classes):
    data = shops()
    ranks = data.target.argsort().argsort()
    data = replace(data, target=ranks * classes // len(data), classes=classes)
    train, model = data.take(slice(500)), plain.sweep("logistic", "lambda", [0.05, 20])
    x, new = (part[:, 1:] for part in plain.matrices(train, data, drop_reference=False))
    path = fitting.fit(train, model)
    assert design.is_sparse(train)
    for candidate, params in enumerate(model.grid):
        peer = LogisticRegression(alpha=params["lambda"], solver="newton-cg", tol=1e-12)
        expected = peer.fit(x, train.target).predict_proba(new)
        assert_allclose(path.predict(data, [candidate])[0], expected, rtol=0, atol=1e-5)
        (dense,) = newton.solve(x, train.target, classes, [params["lambda"]])
        freedom = newton.parameters(x, dense)
        assert path.describe(candidate).parameters == pytest.approx(freedom, rel=1e-5)
