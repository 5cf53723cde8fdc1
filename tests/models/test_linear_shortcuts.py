"""Shared work gives what textbook refits give."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from evalspec.models import baseline, gram, lasso, linear, poly, ridge, stepwise, unions
from tests.models import plain_linear as plain
from tests.models.plain_linear import awkward, dataset, learner, sweep

MODULES = {"linear": linear, "poly": poly, "ridge": ridge, "lasso": lasso, "stepwise": stepwise}
GRID = [{"degree": d, "lambda": penalty} for d in (3, 0, 1) for penalty in (None, 0, 0.5, 40)]
LEARNERS = {
    "linear": learner("linear"),
    "poly": sweep("poly", "degree", range(5)),
    "poly grid": learner("poly", *GRID),
    "ridge": sweep("ridge", "lambda", [100, 0, 1e-3, 1]),
    "stepwise": sweep("stepwise", "size", [3, 1, 20]),
}
LAYOUTS = {
    "folds": lambda rows: plain.folds(rows, 4),
    "scattered folds": lambda rows: plain.folds(rows, 3, scattered=True),
    "time": lambda rows: plain.prefixes(rows, 4),
    "single rows": lambda rows: plain.single_rows(rows, 3),
}


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    """A few hundred rows are then summarised in several pieces, as a million would be."""
    monkeypatch.setattr(unions, "_FEW_ROWS", 0)
    monkeypatch.setattr(unions, "PIECE_CELLS", 0)
    monkeypatch.setattr(unions, "PIECE_HEIGHT", 5)


def assert_like_refits(data, layout, model, tolerance=1e-7):
    refit = plain.forward if model.family == "stepwise" else plain.least_squares
    module = MODULES[model.family]
    paths = module.fit_unions(data, layout, model)
    for path, train in zip(paths, plain.training_sets(data, layout), strict=True):
        expected = [refit(train, data, params) for params in model.grid]
        assert_allclose(path.predict(data), expected, rtol=0, atol=tolerance)
        assert_allclose(module.fit(train, model).predict(data), expected, rtol=0, atol=tolerance)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", LEARNERS)
def test_awkward_data(name, layout):
    assert_like_refits(awkward(600), LAYOUTS[layout](600), LEARNERS[name])


@pytest.mark.parametrize("name", LEARNERS)
def test_more_columns_than_rows(name):
    random = np.random.default_rng(1)
    data = dataset(random.normal(size=12), **{f"x{i}": random.normal(size=12) for i in range(30)})
    assert_like_refits(data, plain.folds(12, 3), LEARNERS[name])


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize("features", [{}, {"shop": np.arange(90) % 4}])
def test_no_numeric_feature(name, features):
    data = dataset(np.sin(np.arange(90)), **features)
    assert_like_refits(data, plain.folds(90, 3), LEARNERS[name])


@pytest.mark.parametrize("gaps", [False, True])
def test_interactions(gaps):
    grid = [params | {"interactions": flag} for params in GRID for flag in (True, False)]
    data = awkward(900, gaps=gaps, dependent=False)
    assert_like_refits(data, plain.folds(900, 3), learner("poly", *grid))


def test_interactions_with_gaps_everywhere_are_fitted_one_by_one():
    random = np.random.default_rng(2)
    x = np.where(random.random((3, 400)) < 0.1, np.nan, random.normal(size=(3, 400)))
    data = dataset(random.normal(size=400), a=x[0], b=x[1], c=x[2])
    model = learner("poly", {"degree": 3, "interactions": True})
    assert poly.fit_unions(data, plain.folds(400, 3), model) is None
    expected = plain.least_squares(data, data, model.grid[0])
    assert_allclose(poly.fit(data, model).predict(data)[0], expected, atol=1e-10)


def test_products_that_are_zero_in_every_row_are_skipped():
    kind = np.arange(600) // 7 % 3
    data = dataset(np.sin(np.arange(600)), a=1.0 * (kind == 0), b=1.0 * (kind == 1))
    model = learner("poly", {"degree": 2, "interactions": True})
    paths = poly.fit_unions(data, plain.folds(600, 3), model)
    assert [path.describe(0).parameters for path in paths] == [3] * 4


def test_many_columns_that_depend_on_earlier_ones():
    town = np.random.default_rng(4).integers(0, 120, 900)
    data = dataset(np.sin(np.arange(900)) + town % 5, county=town // 40, town=town)
    assert_like_refits(data, plain.folds(900, 2), learner("linear"))


def test_a_skipped_square_below_a_kept_cube_is_left_to_plain_fits():
    x = np.sin(np.arange(200))
    data, model = dataset(x**3, x=x, square=x**2), learner("poly", {"degree": 3})
    assert poly.fit_unions(data, plain.folds(200, 2), model) is None
    assert_allclose(poly.fit(data, model).predict(data)[0], x**3, atol=1e-12)


@pytest.mark.parametrize("levels", [40, gram.DENSE_LEVELS + 1])
def test_ridge_with_a_wide_category(levels):
    random = np.random.default_rng(3)
    zone = np.append(random.integers(0, 50, 399) % levels, levels)
    data = dataset(zone % 3 + random.normal(size=400), zone=zone, x=random.normal(size=400))
    assert_like_refits(data, plain.folds(400, 2), sweep("ridge", "lambda", [0.1, 10]))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_lasso(layout):
    data, sets = awkward(600), LAYOUTS[layout](600)
    model = sweep("lasso", "lambda", [0.3, 1e-4, 0, 0.01, 50])
    paths = lasso.fit_unions(data, sets, model)
    for path, train in zip(paths, plain.training_sets(data, sets), strict=True):
        assert_allclose(path.predict(data), lasso.fit(train, model).predict(data), rtol=1e-11)


def test_descent():
    data, sets = awkward(600), plain.folds(600, 3)
    model = learner("poly", *(params | {"steps": 30} for params in GRID))
    for path, train in zip(poly.fit_unions(data, sets, model), plain.training_sets(data, sets)):
        assert_allclose(path.predict(data), poly.fit(train, model).predict(data), rtol=1e-9)


@pytest.mark.parametrize("model", [*LEARNERS.values(), sweep("lasso", "lambda", [0.01])])
def test_held_out_rows_change_no_digit(model):
    data, sets = awkward(600, dependent=False), plain.folds(600, 4)
    numbers, codes, target = data.numbers.copy("F"), data.codes.copy("F"), data.target.copy()
    numbers[:150:9] *= 1e6
    codes[:150], target[:150] = 5, -1e12
    changed = replace(data, numbers=numbers, codes=codes, target=target)
    before, after = (MODULES[model.family].fit_unions(d, sets, model)[0] for d in (data, changed))
    assert np.array_equal(before.predict(data), after.predict(data))


def test_a_narrow_early_range_keeps_its_digits():
    time = np.linspace(0, 1, 1000)
    data, sets = dataset(np.sin(90 * time), time=time), plain.prefixes(1000, 10)
    first = poly.fit_unions(data, sets, learner("poly", {"degree": 20}))[0]
    expected = np.polynomial.Chebyshev.fit(time[:100], data.target[:100], 20)(time[:101])
    assert_allclose(first.predict(data.take(slice(101)))[0], expected, atol=1e-11)


@pytest.mark.parametrize("rows", [80, 5])
@pytest.mark.parametrize("interactions", [False, True])
def test_leave_one_out(interactions, rows):
    data = awkward(rows, gaps=False, dependent=not interactions)
    model = sweep("poly", "degree", [2, 0, 1], interactions=interactions)
    trains = list(plain.training_sets(data, plain.folds(rows, rows)))
    expected = [
        [plain.least_squares(trains[row], data, params)[row] for row in range(rows)]
        for params in model.grid
    ]
    assert_allclose(poly.leave_one_out(data, model), expected, rtol=0, atol=1e-8)


def test_leverages_are_not_used_where_they_would_be_wrong():
    clean = awkward(80, gaps=False)
    assert poly.leave_one_out(awkward(80), learner("linear")) is None
    assert poly.leave_one_out(clean, learner("linear", {"steps": 5})) is None
    assert poly.leave_one_out(clean, learner("poly", {"degree": 2, "lambda": 1})) is None


@pytest.mark.parametrize("classes", [0, 4])
def test_baseline(classes):
    data, model = dataset([0, 2, 2, 1, 0, 2, 2], classes), learner("baseline")
    values = np.eye(4)[data.target] if classes else data.target
    expected = [np.delete(values, row, axis=0).mean(axis=0) for row in range(7)]
    paths = baseline.fit_unions(data, plain.folds(7, 7), model)
    assert_allclose([path.predict(data)[0, 0] for path in paths[:7]], expected)
    assert_allclose(baseline.leave_one_out(data, model)[0], expected)
    uneven = baseline.fit_unions(data, plain.folds(7, 2), model)[-1]
    assert_allclose(uneven.predict(data)[0, 0], values.mean(axis=0))
    assert uneven.describe(0).parameters == (2 if classes else 1)


@pytest.mark.parametrize("rows", [12, 150])
def test_leave_one_out_for_ridge_standardises_without_the_row(rows):
    data, model = awkward(rows, gaps=False), sweep("ridge", "lambda", [1e-3, 3, 500])
    data.numbers[0, 1], data.numbers[1, 3] = 40, 7  # an outlier, and all that varies in a feature
    everyone = np.arange(rows)
    expected = [
        [
            plain.least_squares(data.take(np.delete(everyone, row)), data.take([row]), params)[0]
            for row in everyone
        ]
        for params in model.grid
    ]
    assert_allclose(ridge.leave_one_out(data, model), expected, rtol=0, atol=1e-7)
