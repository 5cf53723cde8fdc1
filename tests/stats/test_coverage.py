"""A seeded slice of the coverage study. Its limits leave room for the Monte Carlo error."""

import pytest

from benchmarks.coverage.cases import TABLES
from benchmarks.coverage.record import table


@pytest.mark.parametrize(
    ("name", "case", "replications"),
    [
        ("counts", "5% against 20%, n=30", 1000),
        ("numbers", "t5, n=200", 400),
        ("two-classes", "easy, n=50", 200),
        ("groups", "3 classes, 20 groups", 150),
        ("time", "normal, ρ=0.7, n=200", 200),
        ("cross-validation", "linear, 30 groups", 40),
    ],
)
def test_defaults_hold_where_the_usual_methods_do_not(name, case, replications):
    cells = next(one for one in TABLES[name] if one.name == case).run(replications, seed=0)
    slack = 2 * (93 * 7 / replications) ** 0.5
    for cell in cells:
        assert cell.estimate.ours.coverage >= 93 - slack, table(cells)
        if cell.equal.flagged:
            assert cell.unequal.ours.coverage >= 93 - slack, table(cells)
            assert cell.equal.ours.rejections <= 7 + slack, table(cells)
    assert any(cell.estimate.usual.coverage < cell.estimate.ours.coverage for cell in cells)
