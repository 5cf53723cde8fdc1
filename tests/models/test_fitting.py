import pickle
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Barrier

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import evalspec
from evalspec.models import fitting, knn
from evalspec.models.quiet import quiet
from evalspec.plan import Learner
from tests.models import plain_linear as tables
from tests.models.plain_learners import train_and_new
from tests.models.plain_linear import dataset, learner, sweep

LEARNERS = [
    sweep("logistic", "lambda", [None, 1.0]),
    sweep("knn", "k", [6, 1]),
    learner("tree", {"depth": 2}, {"leaves": 3}),
    sweep("bagging", "trees", [2, 3]),
    sweep("forest", "depth", [2, None], trees=3),
    sweep("boosting", "rounds", [3, 2]),
    sweep("mlp", "width", [2, 3], **{"lambda": 1}),
    Learner("estimator", ({"alpha": 1}, {"alpha": 2}), "sklearn.linear_model.LogisticRegression"),
]
EACH = pytest.mark.parametrize("family", LEARNERS, ids=lambda each: each.family)


@EACH
def test_row_order_pickling_and_the_choice_of_candidates_change_nothing(family):
    train, new = train_and_new(80, 3)
    path = fitting.fit(train, family)
    found = path.predict(new)
    assert_allclose(found.sum(axis=-1), 1)
    reversed_rows = fitting.fit(train.take(np.arange(80)[::-1]), family)
    assert_allclose(reversed_rows.predict(new), found, atol=1e-6)
    assert_array_equal(pickle.loads(pickle.dumps(path)).predict(new), found)
    assert_allclose(path.predict(new, [1, 0, 1]), found[[1, 0, 1]])
    assert path.predict(new.take(slice(0))).shape == (2, 0, 3)


@EACH
@pytest.mark.parametrize(
    "features", [{}, {"x": np.ones(6)}, {"x": np.full(6, np.nan)}, {"c": [0] * 6}]
)
def test_without_a_varying_feature_the_classes_keep_their_shares(family, features):
    data = dataset([0, 2, 2, 0, 2, 2], 3, **features)
    path = fitting.fit(data, family)
    assert_allclose(path.predict(data, [0])[0], [[1 / 3, 0, 2 / 3]] * 6)
    assert {health.status for health in path.health()} == {"ok"}


@EACH
@pytest.mark.parametrize("only", [0, 1])
def test_a_lone_class_is_certain(family, only):
    data = dataset([only] * 6, 2, x=np.arange(6.0))
    path = fitting.fit(data, family)
    assert_array_equal(path.predict(data), np.tile(np.eye(2)[only], (2, 6, 1)))
    assert np.isfinite(list((path.describe(0).coefficients or {}).values())).all()


def test_a_fit_that_raises_costs_only_its_own_candidate(monkeypatch):
    sound = knn.fit

    def fragile(data, learner):
        if {"k": 3} in learner.grid:
            raise ValueError("three is\n unlucky")
        return sound(data, learner)

    train, new = train_and_new(30)
    family = sweep("knn", "k", range(1, 6))
    expected = fitting.fit(train, family).predict(new)
    expected[2] = np.nan
    monkeypatch.setattr(knn, "fit", fragile)
    path = fitting.fit(train, family)
    assert_array_equal(path.predict(new), expected)
    assert path.health() == [("ok", "")] * 2 + [("failed", "three is unlucky")] + [("ok", "")] * 2


def test_threads_hear_only_their_own_warnings_and_leave_the_filters_as_they_were(recwarn):
    together, filters = Barrier(2), list(warnings.filters)

    def warn(category):
        with quiet() as heard:
            together.wait()
            warnings.warn("noise", category, stacklevel=1)
            together.wait()
        return heard

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(warn, [UserWarning, FutureWarning])) == [
            {UserWarning},
            {FutureWarning},
        ]
    assert not recwarn and warnings.filters == filters


def test_the_log_scale_is_smeared_for_each_candidate_and_training_set():
    """Duan (1983), on numpy's own polynomial fits."""
    random = np.random.default_rng(0)
    x = random.uniform(-1, 1, 90)
    data, unions = dataset(np.exp(x + x**2 + random.normal(size=90)), x=x), tables.folds(90, 3)
    family = replace(sweep("poly", "degree", [1, 2]), log_scale=True)
    shared = fitting.fit_unions(data, unions, family)
    for path, train in zip(shared, tables.training_sets(data, unions), strict=True):
        own, logs = train.numbers[:, 0], np.log(train.target)
        curves = [np.polynomial.Polynomial.fit(own, logs, degree) for degree in (1, 2)]
        expected = [np.exp(curve(x)) * np.exp(logs - curve(own)).mean() for curve in curves]
        assert_allclose(path.predict(data), expected)
        assert_allclose(fitting.fit(train, family).predict(data, [1]), expected[1:])
    assert fitting.leave_one_out(data, family) is None


@pytest.mark.parametrize(
    ("case", "model", "key", "expected", "tolerance"),
    [
        ("3-knn", "knn", "score", [0.31656495246, 0.18058580128, 0.26806618215], 1e-9),
        ("3-multinomial", "logistic", "score", [0.02525939265, 0.0528596902, 0.15135235304], 1e-5),
        ("3-default", "logistic", "aic", [1600.4516835], 1e-9),
    ],
)
def test_real_data_gives_what_scikit_learn_and_statsmodels_give(
    shared, case, model, key, expected, tolerance
):
    results = evalspec.run(shared / "cases" / f"{case}.eval", draft=True, cache=False).to_dict()
    found = [candidate[key] for candidate in results["models"][model]["candidates"]]
    assert found == pytest.approx(expected, rel=tolerance)
