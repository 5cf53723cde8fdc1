from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import linprog
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from evalspec.models import fitting, newton
from tests.models import plain_linear as tables
from tests.models.plain_learners import columns, refit, train_and_new, with_classes
from tests.models.plain_linear import dataset, learner, sweep

PENALTIES = [1.0, 1e-3, 100.0, 0.1]


def plain(penalty):
    return LogisticRegression(alpha=penalty, solver="newton-cholesky", tol=1e-12, max_iter=200)


def status(matrix, target, classes=2):
    return newton.solve(matrix, np.asarray(target, int), classes, [None])[0].health.status


def is_separated(matrix, target, classes):
    """Konis's linear programme: can some margin be raised while none is lowered?"""
    design, marks = np.column_stack([np.ones(len(matrix)), matrix]), np.eye(classes)
    leads = marks[target][:, None] - marks
    margins = np.einsum("rok,rc->rokc", leads, design).reshape(len(matrix) * classes, -1)
    best = linprog(-margins.sum(axis=0), -margins, np.zeros(len(margins)), bounds=(-1, 1))
    return -best.fun > 1e-7


@pytest.mark.parametrize("classes", [2, 4])
def test_penalised_fits_are_scikit_learns(classes):
    train, new = train_and_new(200, classes)
    path = fitting.fit(train, sweep("logistic", "lambda", PENALTIES))
    assert_allclose(
        path.predict(new), [refit(plain(p), train, new, True) for p in PENALTIES], atol=1e-7
    )
    assert {health.status for health in path.health()} == {"ok"}


@pytest.mark.parametrize(("rows", "width", "most"), [(30, 80, 1200), (200, 20, 10)])
def test_wide_fits_are_scikit_learns(rows, width, most, monkeypatch):
    monkeypatch.setattr(newton, "HESSIAN_WEIGHTS", most)
    random = np.random.default_rng(0)
    x, y = random.normal(2, 1, (rows + 9, width)), random.integers(0, 3, rows)
    solutions = newton.solve(x[:rows], y, 3, [0.5, 5])
    expected = [plain(p).fit(x[:rows], y).predict_proba(x[rows:]) for p in (0.5, 5)]
    assert_allclose(newton.probabilities(x[rows:], solutions), expected, atol=1e-5)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    ("rows", "unions"),
    [
        (150, tables.folds(150, 5)),
        (150, tables.folds(150, 3, scattered=True)),
        (200, tables.prefixes(200, 4)),
        (60, tables.single_rows(60, 6)),
        (6000, tables.folds(6000, 3)),
    ],
)
def test_shared_fits_are_plain_refits(rows, unions, classes):
    data = with_classes(tables.awkward(rows), classes)
    paths = fitting.fit_unions(data, unions, sweep("logistic", "lambda", PENALTIES))
    for path, train in zip(paths, tables.training_sets(data, unions), strict=True):
        expected = [refit(plain(penalty), train, data, True) for penalty in PENALTIES]
        assert_allclose(path.predict(data), expected, atol=3e-6)


@pytest.mark.parametrize("classes", [2, 3])
def test_shared_maximum_likelihood_is_the_plain_fit(classes):
    random = np.random.default_rng(1)
    a, shop = random.normal(size=400), random.integers(0, 3, 400)
    target = a + shop + random.logistic(size=400)
    a[::7] = np.nan
    data = with_classes(dataset(target, a=a + 1e6, shop=shop, same=np.ones(400)), classes)
    unions, both = tables.folds(400, 4), sweep("logistic", "lambda", [None, 2.0])
    paths = fitting.fit_unions(data, unions, both)
    for path, train in zip(paths, tables.training_sets(data, unions), strict=True):
        x, z = (m[:, 1:] for m in tables.matrices(train, data))
        expected = plain(1e-10).fit(x, train.target).predict_proba(z)
        assert_allclose(path.predict(data, [0])[0], expected, atol=1e-7)
        alone = fitting.fit(train, both)
        for candidate in 0, 1:
            ours, theirs = path.describe(candidate), alone.describe(candidate)
            assert ours.coefficients == pytest.approx(theirs.coefficients, rel=1e-5)
            assert ours.parameters == pytest.approx(theirs.parameters)
        assert path.describe(0).parameters == 4 * (classes - 1)


def test_sharing_declines_what_only_a_plain_fit_can_settle():
    x, unions = np.arange(40.0), tables.folds(40, 4, scattered=True)
    mixed, penalised = np.arange(40) % 3 % 2, learner("logistic", {"lambda": 1})
    assert fitting.fit_unions(dataset(mixed, 2, x=x), unions, learner("logistic"))
    assert not fitting.fit_unions(dataset(x > 20, 2, x=x), unions, learner("logistic"))
    assert not fitting.fit_unions(dataset(mixed, 2, x=x, z=2 * x), unions, learner("logistic"))
    assert not fitting.fit_unions(dataset(x == 3, 2, x=x), unions, penalised)
    assert not fitting.fit_unions(dataset(mixed, 2, x=np.where(x, x, 1e12)), unions, penalised)


def test_maximum_likelihood_of_a_two_by_two_table_is_its_log_odds():
    dose = np.repeat([10.0, 12.0], [40, 60])
    cured = np.repeat([1, 0, 1, 0], [10, 30, 45, 15])
    described = fitting.fit(
        dataset(cured, 2, dose=dose, copy=3 * dose), learner("logistic")
    ).describe(0)
    slope = np.log(9) / 2
    expected = {"intercept": -np.log(3) - 10 * slope, "dose": slope, "copy": 0}
    assert described.coefficients == pytest.approx(expected, rel=1e-8)
    assert described.parameters == 2


def test_multinomial_coefficients_are_named_by_class_and_in_the_datas_units():
    x = np.random.default_rng(0).normal(50, 10, 90)
    data = replace(dataset(np.arange(90) % 3, 4, x=x), labels=("a", "b", "c", "absent"))
    found = fitting.fit(data, learner("logistic", {"lambda": 2})).describe(0).coefficients
    slopes = plain(2).fit(columns(data, data, True)[0], data.target).coef_[:, 0] / x.std()
    assert list(found) == [f"{label}: {term}" for label in "abc" for term in ("intercept", "x")]
    assert [found[f"{label}: x"] for label in "abc"] == pytest.approx(slopes)


@pytest.mark.parametrize("rows", [12, 200])
def test_degrees_of_freedom_are_the_trace_of_the_hat_matrix(rows):
    random = np.random.default_rng(0)
    data = dataset(np.arange(rows) % 2, 2, **{f"x{i}": random.normal(size=rows) for i in range(20)})
    x = columns(data, data, True)[0]
    spread = plain(3).fit(x, data.target).predict_proba(x).prod(axis=1)
    x = np.column_stack([np.ones(rows), x]) * np.sqrt(spread)[:, None]
    hat = x @ np.linalg.solve(x.T @ x + np.diag([0] + [3] * 20), x.T)
    found = fitting.fit(data, learner("logistic", {"lambda": 3})).describe(0).parameters
    assert found == pytest.approx(hat.trace())


def test_degrees_of_freedom_run_from_the_rank_to_the_intercepts():
    data = with_classes(dataset(np.arange(90) % 7, a=np.arange(90.0), b=np.arange(90.0) % 4), 3)
    path = fitting.fit(data, sweep("logistic", "lambda", [1e-9, 1e12]))
    assert [path.describe(each).parameters for each in (0, 1)] == pytest.approx([6, 2])


@pytest.mark.parametrize("classes", [2, 3])
def test_separation_is_found_exactly_where_linear_programming_finds_it(classes):
    random, outcomes = np.random.default_rng(classes), []
    for _ in range(150):
        rows = random.integers(8, 60)
        x = np.column_stack(
            [random.normal(size=rows), random.integers(0, 4, rows), random.random(rows) < 0.15]
        )
        noisy = x @ random.normal(0, 2, 3) + random.logistic(size=rows)
        y = with_classes(dataset(noisy), classes).target
        outcomes.append(status(x, y, classes))
        if is_separated(x, y, classes):
            assert outcomes[-1] == "separated"
        elif outcomes[-1] != "ok":
            # A best fit exists, but so far out that float64 cannot tell it from none.
            assert np.abs(plain(1e-10).fit(x, y).decision_function(x)).max() > 100
    assert 20 < outcomes.count("ok") < 130


@pytest.mark.parametrize("outlier", [1e3, 1e6, 1e8])
def test_a_far_row_and_a_steep_slope_are_not_separation(outlier):
    random = np.random.default_rng(0)
    x = random.normal(size=2000)
    y = random.random(2000) < expit(60 * x)
    usual = newton.solve(x[1:, None], y[1:] * 1, 2, [None])[0]
    x[0], y[0] = outlier, True
    (found,) = newton.solve(x[:, None], y * 1, 2, [None])
    assert found.health.status == usual.health.status == "ok"
    assert found.weights == pytest.approx(usual.weights, rel=1e-4)


def test_quasi_complete_separation_leaves_the_other_rows_their_fit():
    flag, y = np.repeat([1.0, 0.0], [3, 8]), np.array([1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0])
    solutions = newton.solve(flag[:, None], y, 2, [None, 1])
    assert [each.health.status for each in solutions] == ["separated", "ok"]
    shares = newton.probabilities(np.array([[1.0], [0.0]]), solutions)[0, :, 1]
    assert shares == pytest.approx([1, 2 / 8])


def test_badly_conditioned_columns_give_the_fit_of_well_conditioned_ones():
    random = np.random.default_rng(0)
    x = random.uniform(0, 1, 500)
    y = (random.random(500) < expit(np.sin(9 * x))) * 1
    powers = np.vander(x, 11, increasing=True)[:, 1:]
    chebyshev = np.polynomial.chebyshev.chebvander(2 * x - 1, 10)[:, 1:]
    ours = newton.probabilities(powers, newton.solve(powers, y, 2, [None]))[0]
    assert_allclose(ours, plain(1e-10).fit(chebyshev, y).predict_proba(chebyshev), atol=1e-7)


@pytest.mark.parametrize("positive", [0, 1])
@pytest.mark.parametrize("order", [[0, 1], [1, 0]])
def test_separation_is_found_when_the_first_step_goes_past_all_rounding(positive, order):
    """If one row in 200 is positive, a level that is all positive scores 200 at once."""
    rare = (np.arange(2000) % 250 == 9) | (np.arange(2000) < 2)
    x = np.column_stack([np.arange(2000) < 2, np.sin(np.arange(2000))])[:, order]
    data = dataset(rare == positive, 2, a=x[:, 0], b=x[:, 1])
    assert status(x, data.target) == "separated"
    assert not fitting.fit_unions(data, tables.folds(2000, 4, scattered=True), learner("logistic"))


@pytest.mark.parametrize("penalty", [None, 1e-9])
@pytest.mark.parametrize("positive", [0, 1])
def test_it_comes_back_from_a_first_step_that_went_far_too_far(positive, penalty):
    place = np.arange(50_000)
    rare = np.where(place < 30, place < 29, place % 200 == 0) | (place >= 48_000) & (
        place % 30 == 0
    )
    x = np.column_stack([place < 30, place >= 48_000]) * 1.0
    solutions = newton.solve(x, (rare == positive) * 1, 2, [penalty])
    assert solutions[0].health.status == "ok"
    assert newton.probabilities(x[:1], solutions)[0, 0, positive] == pytest.approx(29 / 30)
