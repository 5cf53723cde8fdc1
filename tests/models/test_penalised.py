import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Lasso

from evalspec.models import fitting, lasso, poly, ridge
from evalspec.models.homotopy import lasso_path
from tests.models import plain_linear as plain
from tests.models.plain_linear import awkward, dataset, learner, sweep


def problem(kind, random):
    rows, width = random.integers(4, 30), random.integers(2, 40)
    x = random.normal(size=(rows, width))
    if kind == "collinear":
        x = x * 1e-3 + random.normal(size=(rows, 2)) @ random.normal(size=(2, width))
    if kind == "copies":
        x = x[:, random.integers(0, width, width)] * random.choice([-1, 1], width)
    if kind == "ties":
        x, y = 1.0 * (x > 0), random.integers(0, 2, rows)
        return x - x.mean(axis=0), y - y.mean()
    return x, x[:, 0] + random.normal(size=rows)


@pytest.mark.parametrize("kind", ["plain", "collinear", "copies", "ties"])
def test_the_lasso_path_meets_the_conditions_for_a_minimum(kind):
    random = np.random.default_rng(0)
    penalties = np.geomspace(1e-4, 30, 12)
    for _ in range(150):
        x, y = problem(kind, random)
        weights = lasso_path((x.T @ x).__getitem__, y @ x, penalties, len(x))
        pulls = (y - weights @ x.T) @ x / penalties[:, None]
        assert np.abs(pulls).max() < 1 + 1e-4
        assert_allclose(pulls[weights != 0], np.sign(weights[weights != 0]), atol=1e-4)


@pytest.mark.parametrize("rows", [200, 6])
def test_lasso_agrees_with_scikit_learn(rows):
    data, model = awkward(rows), sweep("lasso", "lambda", [0.01, 0.3, 100])
    x = plain.matrices(data, data, drop_reference=False)[0][:, 1:]
    expected = [
        Lasso(params["lambda"], tol=1e-13, max_iter=100_000).fit(x, data.target).predict(x)
        for params in model.grid
    ]
    path = lasso.fit(data, model)
    assert_allclose(path.predict(data), expected, rtol=0, atol=1e-7)
    assert path.describe(2).parameters == 1


def test_lasso_soft_thresholds_orthogonal_columns():
    a, b = np.array([1.0, 1, -1, -1]), np.array([1.0, -1, 1, -1])
    data = dataset(5 + 3 * a + b, a=10 * a + 20, b=b)
    found = lasso.fit(data, learner("lasso", {"lambda": 2})).describe(0)
    assert found.coefficients == pytest.approx({"intercept": 3, "a": 0.1, "b": 0})
    assert found.parameters == 2


@pytest.mark.parametrize("module", [ridge, poly])
def test_degrees_of_freedom_are_the_trace_of_the_hat_matrix(module):
    data = awkward(60)
    x = plain.matrices(data, data, drop_reference=False)[0]
    hat = x @ np.linalg.solve(x.T @ x + 7 * np.diag(np.arange(x.shape[1]) > 0), x.T)
    path = module.fit(data, learner("poly", {"degree": 1, "lambda": 7}))
    assert path.describe(0).parameters == pytest.approx(hat.trace())


@pytest.mark.parametrize("family", ["ridge", "lasso"])
def test_coefficients_reproduce_the_predictions(family):
    data = awkward(90, gaps=False)
    path = fitting.fit(data, learner(family, {"lambda": 0.05}))
    found = path.describe(0).coefficients
    total = found["intercept"]
    for name, at, levels in data.features:
        if levels:
            total = total + np.array([found[f"{name}=v{code}"] for code in data.codes[:, at]])
        else:
            total = total + found[name] * data.numbers[:, at]
    assert_allclose(path.predict(data)[0], total, rtol=1e-11)


@pytest.mark.parametrize("family", ["ridge", "lasso"])
@pytest.mark.parametrize(("scale", "offset"), [(1e200, 0), (1e-200, 0), (1, 2.0**40)])
def test_the_units_of_a_feature_do_not_matter(family, scale, offset):
    random = np.random.default_rng(1)
    x, y = random.integers(0, 64, 50) / 8, random.normal(size=50)
    model = learner(family, {"lambda": 0.01})
    usual, other = dataset(y + x, x=x), dataset(y + x, x=x * scale + offset)
    expected = fitting.fit(usual, model).predict(usual)
    assert_allclose(fitting.fit(other, model).predict(other), expected, atol=1e-12)


def test_a_slight_penalty_on_nearly_equal_columns():
    random = np.random.default_rng(2)
    a, noise = random.normal(size=(2, 100))
    data, params = dataset(a + noise, a=a, b=a + 1e-7 * noise), {"lambda": 1e-13}
    found = ridge.fit(data, learner("ridge", params)).predict(data)[0]
    assert_allclose(found, plain.least_squares(data, data, params), atol=1e-6)
