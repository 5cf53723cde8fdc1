import numpy as np
import pytest

from evalspec.models import fitting, mlp
from tests.models.plain_linear import dataset, learner, sweep


@pytest.fixture
def plane():
    return np.random.default_rng(0).uniform(-1, 1, (2, 600))


@pytest.mark.parametrize(("offset", "unit"), [(0, 1e-6), (1e9, 1e4)])
def test_it_learns_a_curve_in_any_units(plane, offset, unit):
    a, b = plane
    data = dataset(offset + unit * (a**2 + np.sin(3 * b)), a=1e5 * a, b=b + 1e3)
    path = fitting.fit(data.take(slice(400)), learner("mlp", {"width": 32, "lambda": 0.1}))
    new = data.take(slice(400, None))
    assert np.var(path.predict(new)[0] - new.target) < 0.01 * np.var(new.target)
    assert path.health()[0].status == "ok"


def test_it_learns_classes_that_no_line_splits(plane):
    a, b = plane
    data = dataset(2 * (a * b > 0), 3, a=a, b=b)
    path = fitting.fit(data, learner("mlp", {"width": 16, "layers": 2}))
    assert np.mean(path.predict(data)[0].argmax(axis=1) == data.target) > 0.97


def test_lambda_weighs_against_the_sum_of_the_losses(plane):
    """Two layers of small weights act as a lasso, whose slope is 1 − λ/n for a target of x."""
    data = dataset(plane[0], a=plane[0])
    found = fitting.fit(data, sweep("mlp", "lambda", [0, 60, 1200], width=16)).predict(data)
    slopes = np.polyfit(plane[0], found.T, 1)[0]
    assert slopes == pytest.approx([1, 0.9, 0], abs=0.04)


def test_it_says_when_it_stopped_early(plane, monkeypatch):
    monkeypatch.setattr(mlp, "MOST_PASSES", 3)
    path = fitting.fit(dataset(plane[0], a=plane[0]), learner("mlp", {"width": 8}))
    assert path.health()[0].status == "not-converged"
