from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from evalspec.models import fitting
from tests.models.plain_learners import refit, train_and_new
from tests.models.plain_linear import dataset, sweep

COUNTS = [5, 1, 40, 2]


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_each_k_is_a_plain_refit(classes):
    train, new = train_and_new(300, classes)
    kind = KNeighborsClassifier if classes else KNeighborsRegressor
    found = fitting.fit(train, sweep("knn", "k", COUNTS)).predict(new)
    assert_allclose(found, [refit(kind(k), train, new, True) for k in COUNTS], rtol=1e-12)


@pytest.mark.parametrize(("numbers", "categories"), [(1, 0), (2, 1), (0, 6), (5, 2), (0, 0)])
def test_equal_distances_go_in_the_order_of_the_keys(numbers, categories):
    """The expected distances are exact fractions, and the rows are a bootstrap sample."""
    random = np.random.default_rng(numbers)
    tenths, codes = random.integers(0, 5, (330, numbers)), random.integers(0, 3, (330, categories))
    features = {f"x{i}": 7 + x / 10 for i, x in enumerate(tenths.T)}
    features |= {f"c{i}": column for i, column in enumerate(codes.T)}
    data = dataset(random.normal(size=330), **features)
    data = replace(data, keys=random.integers(0, 2**64, 330, dtype=np.uint64))
    drawn = random.integers(0, 300, 300)
    found = fitting.fit(data.take(drawn), sweep("knn", "k", COUNTS)).predict(
        data.take(slice(290, None))
    )

    variances = [Fraction(int(300 * x @ x - x.sum() ** 2), 300**2) for x in tenths[drawn].T]

    def place(query, row):
        square = sum(int(d) ** 2 / v for d, v in zip(tenths[query] - tenths[row], variances))
        return square + 2 * int(np.sum(codes[query] != codes[row])), data.keys[row]

    for query, ours in enumerate(found.T, 290):
        nearest = sorted(drawn, key=lambda row: place(query, row))
        assert_allclose(ours, [data.target[nearest[:k]].mean() for k in COUNTS], atol=1e-12)


def test_a_k_above_the_training_rows_fails_alone():
    data = dataset([0, 1, 1], 3, x=[1.0, 2.0, 4.0])
    path = fitting.fit(data, sweep("knn", "k", [3, 4]))
    assert [health.status for health in path.health()] == ["ok", "failed"]
    assert_allclose(path.predict(data)[:, 0], [[1 / 3, 2 / 3, 0], [np.nan] * 3])
