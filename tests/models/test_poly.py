import json

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose

from evalspec.models import fitting, linear, poly
from tests.models import plain_linear as plain
from tests.models.plain_linear import dataset, learner, sweep

SHAPES = {
    "even": lambda u: u,
    "years": lambda u: 1900 + 120 * u,
    "timestamps": lambda u: 1.7e9 + 3600 * u,
    "tiny": lambda u: 1e-40 * u,
    "huge": lambda u: -1e200 * u,
    "long tail": lambda u: u**-1.5,
    "two clusters": lambda u: u + 1e3 * (u > 0.7),
    "outlier": lambda u: np.append(u[1:], 1e6),
}
NIST = {"Norris": 1, "Pontius": 2, "Filip": 10, "Longley": 1} | {
    f"Wampler{number}": 5 for number in range(1, 6)
}


def exact_predictions(x, y, new, degree):
    """The normal equations, in 400-digit arithmetic."""
    with mpmath.workdps(400):
        low, width = mpmath.mpf(x.min()), mpmath.mpf(x.max() - x.min())
        u = [(mpmath.mpf(value) - low) / width for value in x]
        sums = [mpmath.fsum(value**k for value in u) for k in range(2 * degree + 1)]
        moments = [mpmath.fdot([value**k for value in u], y) for k in range(degree + 1)]
        square = [sums[k : k + degree + 1] for k in range(degree + 1)]
        weights = mpmath.lu_solve(mpmath.matrix(square), moments)
        points = [(mpmath.mpf(value) - low) / width for value in new]
        return [float(mpmath.fsum(w * p**k for k, w in enumerate(weights))) for p in points]


@pytest.mark.parametrize("shape", SHAPES)
def test_agrees_with_high_precision_to_degree_20(shape):
    random = np.random.default_rng(0)
    x, y = SHAPES[shape](random.random(900)), random.normal(size=900)
    data, model = dataset(y, x=x), sweep("poly", "degree", [4, 20])
    shared = fitting.fit_unions(data, plain.folds(900, 2), model)[0]
    alone = fitting.fit(data.take(slice(450, None)), model)
    # Each half is in two of the three training sets, so many copies of a set make it a sketch.
    sets = plain.folds(900, 6)
    sets = type(sets)(sets.blocks, np.tile(np.arange(6) >= 3, (20, 1)))
    sketched = fitting.fit_unions(data, sets, model)[0]
    for candidate, degree in enumerate([4, 20]):
        expected = exact_predictions(x[450:], y[450:], x, degree)
        for path in (shared, alone, sketched):
            assert_allclose(path.predict(data, [candidate])[0], expected, rtol=1e-9, atol=1e-10)


@pytest.mark.parametrize("name", NIST)
@pytest.mark.parametrize("copies", [1, 150])
def test_seven_digits_of_nists_certified_coefficients(shared, name, copies):
    folder = shared / "data" / "nist"
    table = np.tile(np.genfromtxt(folder / f"{name}.csv", delimiter=",", names=True), copies)
    data = dataset(table["y"], **{x: table[x] for x in table.dtype.names if x != "y"})
    found = poly.fit(data, learner("poly", {"degree": NIST[name]})).describe(0).coefficients
    certified = json.loads((folder / "certified.json").read_text())[name]["coefficients"]
    assert_allclose(list(found.values()), certified, rtol=1e-7)


@pytest.mark.parametrize("penalty", [None, 1e-12])
def test_coefficients_are_named_and_in_the_datas_units(penalty):
    random = np.random.default_rng(1)
    a, b, shop = 50 + 9 * random.random(60), random.random(60), np.arange(60) % 3 // 2
    data = dataset(3 - 2 * a + 5 * a * b**2 + 7 * shop, a=a, shop=shop, **{"p / q": b})
    model = learner("poly", {"degree": 3, "interactions": True, "lambda": penalty})
    found = poly.fit(data, model).describe(0).coefficients
    base = found.get("shop=v0", 0)
    assert found["intercept"] + base == pytest.approx(3, abs=1e-2)
    assert found["shop=v1"] - base == pytest.approx(7)
    assert found["a"] == pytest.approx(-2, abs=1e-3)
    assert found["a*(p / q)^2"] == pytest.approx(5)
    assert found["a^3"] == pytest.approx(0, abs=1e-6)
    assert len(found) == (12 if penalty else 11)


def test_powers_stop_at_the_distinct_values():
    x = np.tile([0.3, 0.1 + 0.2, 1.0, 2.0], 10)
    data = dataset(np.arange(40.0), x=x, z=np.sin(np.arange(40)))
    path = poly.fit(data, sweep("poly", "degree", [2, 5]))
    assert [path.describe(c).unsupported for c in (0, 1)] == [(), ("x",)]
    assert [path.describe(c).parameters for c in (0, 1)] == [5, 8]
    assert "x^3" not in path.describe(1).coefficients


def test_a_mean_that_equals_a_value_is_no_further_value():
    data = dataset(np.arange(12.0), x=np.tile([0.1, 0.2, 0.3, np.nan], 3))
    assert poly.fit(data, learner("poly", {"degree": 3})).describe(0).parameters == 3


def test_a_dependent_or_constant_column_has_no_weight():
    x = np.arange(9.0)
    data = dataset(1 + 2 * x, x=x, same=np.full(9, 7.0), intercept=1.8 * x + 32)
    found = linear.fit(data, learner("linear")).describe(0)
    assert found.coefficients == pytest.approx(
        {"intercept": 1, "x": 2, "same": 0, "`intercept`": 0}
    )
    assert (found.parameters, found.unsupported) == (2, ())


def test_a_power_that_overflows_leaves_the_lower_degrees_alone():
    x = np.linspace(0, 1, 50)
    path = fitting.fit(dataset(2 * x, x=x), sweep("poly", "degree", [1, 20]))
    assert path.predict(dataset([0], x=[1e30]))[0, 0] == pytest.approx(2e30)


@pytest.mark.parametrize("family", ["baseline", "linear", "ridge", "lasso", "stepwise"])
@pytest.mark.parametrize("rows", [1, 7])
def test_a_constant_target_is_fitted_exactly(family, rows):
    data = dataset(np.full(rows, 0.1), x=np.arange(rows) / 3, shop=np.arange(rows) % 2)
    path = fitting.fit(data, learner(family, {"lambda": 0.1, "size": 2}))
    assert path.predict(data).tolist() == [[0.1] * rows]


def test_the_footprint_counts_terms_without_building_them():
    data = dataset([0, 1], shop=[0, 2], **{f"x{i}": [0.0, 1.0] for i in range(3)})
    assert poly.footprint(data, sweep("poly", "degree", [1, 100])).design_columns == 304
    model = learner("poly", {"degree": 100, "interactions": True})
    assert poly.footprint(data, model).design_columns == 4 + 103 * 102 * 101 // 6 - 1
