import numpy as np
import pytest
from numpy.testing import assert_allclose

from evalspec.models import fitting
from tests.models import plain_linear as plain
from tests.models.plain_linear import awkward, dataset, learner, sweep


def classified(classes):
    random = np.random.default_rng(0)
    x, shop = random.normal(size=120), random.integers(0, 3, 120)
    target = np.digitize(x + shop / 2 + random.logistic(size=120), [0, 1.5][: classes - 1])
    return dataset(target, classes, x=3 * x + 50, shop=shop)


@pytest.mark.parametrize("penalty", [None, 20])
def test_steps_follow_the_delta_rule(penalty):
    data = awkward(80)
    x = plain.matrices(data, data, degree=2, drop_reference=not penalty)[0]
    model = sweep("poly", "steps", [7, 1], degree=2, rate=0.05, **{"lambda": penalty})
    path = fitting.fit(data, model)
    weights, shrink = [np.zeros(x.shape[1])], (penalty or 0) * (np.arange(x.shape[1]) > 0)
    for _ in range(7):
        w = weights[-1]
        weights.append(w + 0.05 * ((data.target - x @ w) @ x - shrink * w) / 80)
    assert_allclose(path.predict(data), [x @ weights[7], x @ weights[1]], rtol=1e-9)
    losses = [(np.sum((data.target - x @ w) ** 2) + shrink @ w**2) / 80 for w in weights]
    assert_allclose(path.describe(0).losses, losses)
    assert len(path.describe(1).losses) == 2


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("penalty", [None, 5])
def test_many_steps_reach_the_exact_logistic_fit(classes, penalty):
    data = classified(classes)
    path = fitting.fit(
        data, sweep("logistic", "steps", [1500, None], rate=1, **{"lambda": penalty})
    )
    assert_allclose(*path.predict(data), atol=1e-6)
    descended, exact = path.describe(0), path.describe(1)
    assert descended.coefficients == pytest.approx(exact.coefficients, abs=1e-3)
    assert descended.losses[0] == pytest.approx(np.log(classes))
    assert np.diff(descended.losses).max() < 1e-12


@pytest.mark.parametrize("seen", [[2], [0, 2], [0, 1, 3]])
def test_a_class_that_training_lacks_has_no_chance(seen):
    data = dataset(np.resize(seen, 12), 4, x=np.sin(np.arange(12)))
    found = fitting.fit(data, learner("logistic", {"steps": 5})).predict(data)[0]
    assert np.flatnonzero(found.sum(axis=0)).tolist() == seen
    assert_allclose(found.sum(axis=1), 1)


@pytest.mark.parametrize("steps", [3, 5000])
def test_divergence_fails_its_own_candidate(steps):
    data = awkward(50)
    path = fitting.fit(data, sweep("linear", "rate", [30, 0.1], steps=steps))
    assert [health.status for health in path.health()] == ["failed", "ok"]
    assert "`rate`" in path.health()[0].message
    assert np.isnan(path.predict(data)).all(axis=1).tolist() == [True, False]
    assert np.isfinite(path.describe(0).losses).all()
