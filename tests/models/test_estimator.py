import sys
from importlib import import_module

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC, SVR
from sklearn.utils import all_estimators

from evalspec.diagnostics import EvalspecError
from evalspec.models import fitting
from evalspec.models.estimator_class import OWN_MODULES
from evalspec.plan import Learner
from tests.models.plain_learners import columns, refit, train_and_new

OWN_CLASS = """
import numpy as np

class Shifted:
    def __init__(self, by: KnownOnlyToTypeCheckers = 0):
        self.by = by
    def get_params(self, deep=True):
        return {"by": self.by}
    def fit(self, x, y):
        self.median = np.median(y)
    def predict(self, x):
        return np.full(len(x), self.median + self.by)
"""


def estimator(name, *grid, seed=0):
    return Learner("estimator", grid or ({},), name, seed=seed)


@pytest.fixture
def own_module(tmp_path, monkeypatch):
    (tmp_path / "own_models.py").write_text(OWN_CLASS)
    monkeypatch.syspath_prepend(tmp_path)
    yield "own_models"
    sys.modules.pop("own_models", None)


def test_each_candidate_is_a_plain_refit_on_standardised_features():
    train, new = train_and_new(100)
    grid = [{"C": 1, "kernel": "rbf"}, {"C": 0.1, "kernel": "linear"}]
    found = fitting.fit(train, estimator("sklearn.svm.SVR", *grid)).predict(new)
    assert_allclose(found, [refit(SVR(**params), train, new, True) for params in grid])


def test_a_classifier_gives_its_probabilities_or_else_its_classes():
    train, new = train_and_new(100, 3)
    bayes, machine = estimator("sklearn.naive_bayes.GaussianNB"), estimator("sklearn.svm.SVC")
    assert fitting.gives_probabilities(bayes) and not fitting.gives_probabilities(machine)
    assert fitting.classifies_only(machine)
    assert not fitting.classifies_only(estimator("sklearn.svm.SVR"))
    expected = refit(GaussianNB(), train, new, True)
    assert_allclose(fitting.fit(train, bayes).predict(new)[0], expected, atol=1e-8)
    x, z = columns(train, new, True)
    expected = np.eye(3)[SVC().fit(x, train.target).predict(z)]
    assert_array_equal(fitting.fit(train, machine).predict(new)[0], expected)


def test_the_seed_is_the_specs_unless_one_is_written():
    train, new = train_and_new(60)

    def predictions(seed, **params):
        learner = estimator("sklearn.tree.ExtraTreeRegressor", params, seed=seed)
        return fitting.fit(train, learner).predict(new).tolist()

    assert predictions(1) == predictions(1) != predictions(2)
    assert predictions(1, random_state=5) == predictions(2, random_state=5)


def test_trouble_is_told_for_the_candidate_that_has_it():
    train, new = train_and_new(60, 2)
    near = estimator("sklearn.neighbors.KNeighborsClassifier", {"n_neighbors": 99}, {})
    path = fitting.fit(train, near)
    assert [health.status for health in path.health()] == ["failed", "ok"]
    assert np.isnan(path.predict(new)).any(axis=(1, 2)).tolist() == [True, False]
    path = fitting.fit(train, estimator("sklearn.neighbors.RadiusNeighborsClassifier"))
    assert np.isnan(path.predict(new)).all() and path.health()[0].status == "failed"
    short = estimator("sklearn.linear_model.LogisticRegression", {"max_iter": 1}, {})
    assert [health.status for health in fitting.fit(train, short).health()] == [
        "not-converged",
        "ok",
    ]


@pytest.mark.parametrize(
    ("name", "params", "words"),
    [
        ("this.Model", {}, "`--allow-import this`"),
        ("sklearn_extra.Model", {}, "`--allow-import sklearn_extra`"),
        ("sklearn.__main__.Model", {}, "`--allow-import sklearn.__main__`"),
        ("sklearn.svm.tests.test_svm.Model", {}, "not one of scikit-learn's public modules"),
        ("sklearn.conftest.Model", {}, "not one of scikit-learn's public modules"),
        ("sklearn.smv.SVC", {}, "did you mean `sklearn.svm.SVC`?"),
        ("SVC", {}, "did you mean `sklearn.svm.SVC`?"),
        (".svm.Model", {}, "not the full name"),
        ("sklearn.svm.SVCC", {}, "did you mean `SVC`?"),
        ("sklearn.svm.l1_min_c", {}, "not a class of estimators"),
        ("sklearn.tree.BaseDecisionTree", {}, "not a class of estimators"),
        ("sklearn.svm.OneClassSVM", {}, "neither a classifier nor a regressor"),
        ("sklearn.svm.SVR", {}, "predicts numbers, and the target has classes"),
        ("sklearn.svm.SVC", {"kernal": "rbf"}, "did you mean `kernel`?"),
        ("sklearn.svm.SVC", {"kernel": "rfb"}, "'linear', 'poly', 'precomputed', 'rbf'"),
        ("sklearn.svm.SVC", {"verbose": True}, "cannot set `verbose`"),
        ("sklearn.ensemble.VotingClassifier", {}, "needs a value for `estimators`"),
    ],
)
def test_mistakes_are_refused_before_any_fit(name, params, words):
    with pytest.raises(EvalspecError) as refusal:
        fitting.check(estimator(name, params), 2)
    assert words in str(refusal.value)
    assert not {"this", "sklearn.conftest", "sklearn.svm.tests"} & set(sys.modules)


def test_another_module_is_imported_only_when_allowed(own_module):
    own = estimator("own_models.Shifted", {"by": 2})
    with pytest.raises(EvalspecError, match="--allow-import own_models"):
        fitting.classifies_only(own, ["own"])
    assert own_module not in sys.modules
    fitting.check(own, 0, [own_module])
    train, new = train_and_new(9)
    assert_allclose(fitting.fit(train, own).predict(new), np.median(train.target) + 2)
    with pytest.raises(EvalspecError, match="cannot be imported"):
        fitting.check(estimator("own_models.absent.Model"), 0, [own_module])


def test_every_classifier_and_regressor_of_scikit_learn_is_within_reach():
    reached = {name for module in OWN_MODULES for name in vars(import_module(module))}
    missed = {name for name, _ in all_estimators(["classifier", "regressor"])} - reached
    # These wrap another estimator, which a spec cannot give.
    assert not [
        n
        for n, kind in all_estimators()
        if n in missed and "estimator" not in kind._get_param_names()
    ]
