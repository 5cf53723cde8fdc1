import numpy as np
import pytest
from numpy.testing import assert_allclose

from evalspec.models.design import Design
from tests.models.plain_linear import dataset

NAN = np.nan
TRAIN = dataset([0] * 4, shop=[2, 0, 2, 0], x=[1, NAN, 3, 5], same=[0.1] * 4, empty=[NAN] * 4)
NEW = dataset([0] * 2, shop=[1, 2], x=[NAN, 5], same=[9.0, 0.1], empty=[1, NAN])


def test_new_rows_get_what_the_training_rows_taught():
    design = Design.learn(TRAIN, standardise=True, drop_reference=False)
    assert design.names == ("shop=v0", "shop=v2", "x", "same", "empty")
    # Filled, x is 1, 3, 3, 5: its mean is 3 and its variance 2.
    assert_allclose(design.matrix(NEW), [[0, 0, 0, 0, 0], [0, 1, 2 / 2**0.5, 0, 0]])


def test_the_reference_is_the_first_of_the_most_frequent_levels():
    design = Design.learn(TRAIN, standardise=False, drop_reference=True)
    assert design.matrix(NEW)[:, :2].tolist() == [[0, 3], [1, 5]]


def test_coefficients_are_in_the_datas_units():
    design = Design.learn(TRAIN, standardise=True, drop_reference=True)
    found = design.coefficients(10, np.array([4, 2**0.5, 1, 1]))
    assert found == pytest.approx({"intercept": 7, "shop=v2": 4, "x": 1, "same": 0, "empty": 0})
