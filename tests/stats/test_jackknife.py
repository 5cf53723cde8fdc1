"""The closed forms against leaving each unit out and scoring the rest again."""

import numpy as np
import pytest

from evalspec.stats.metrics import measure, value
from evalspec.stats.predictions import Sampling
from tests.stats.samples import classes, numbers

COUNTED = ["error", "balanced-accuracy", "precision", "recall", "specificity", "f1"]
GROUPS = np.sqrt(np.arange(60) * 1.5).astype(int)[np.arange(60) * 7 % 60]


def left_out(metric, model, units):
    units = np.arange(model.rows) if units is None else units
    rest = [value(metric, model.take(np.flatnonzero(units != unit))) for unit in np.unique(units)]
    return value(metric, model) - np.array(rest)


def agree(metric, model, units, tolerance=1e-12):
    found = measure(metric, model).changes(units)
    np.testing.assert_allclose(found, left_out(metric, model, units), atol=tolerance, rtol=0)


@pytest.mark.parametrize("units", [None, GROUPS], ids=["rows", "groups"])
@pytest.mark.parametrize("repeats", [1, 2])
class TestExact:
    def test_r2(self, units, repeats):
        agree("r2", numbers(repeats=repeats)[0], units)

    # With 40 classes, leaving a unit out takes whole classes with it.
    @pytest.mark.parametrize("count", [2, 3, 40])
    @pytest.mark.parametrize("metric", COUNTED)
    def test_counts(self, metric, count, units, repeats):
        agree(metric, classes(count, repeats=repeats)[0], units)


@pytest.mark.parametrize("tied", [True, False])
@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("metric", ["auc", "average-precision"])
def test_ranks_by_row(metric, count, tied):
    agree(metric, classes(count, repeats=2, tied=tied)[0], None)


def test_average_precision_by_large_groups():
    agree("average-precision", classes()[0], np.arange(60) % 7)


@pytest.mark.parametrize(("metric", "groups"), [("auc", 10), ("average-precision", 100)])
def test_first_order_changes_are_close(metric, groups):
    model, units = classes(rows=600)[0], np.arange(600) % groups
    agree(metric, model, units, tolerance=0.3 * left_out(metric, model, units).std())


def test_time_is_cut_into_ten_blocks_that_keep_equal_times_together():
    times = np.random.default_rng(0).permutation(np.arange(300) // 7)
    units = Sampling(groups=np.zeros(300, int), times=times).units
    assert (np.diff(units[np.argsort(times)]) >= 0).all()
    assert len(set(zip(times, units))) == len(set(times))
    assert np.bincount(units) == pytest.approx([30] * 10, abs=7)
