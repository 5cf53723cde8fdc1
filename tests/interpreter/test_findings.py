import numpy as np
import pandas as pd
import pytest

from benchmarks import findings as study
from tests.interpreter.runs import classes, codes, numbers, run


def test_sound_evaluations_raise_few_alarms():
    assert sum(map(bool, study.false_alarms(24, seed=1))) <= 1


@pytest.mark.parametrize("code", study.PLANTED)
def test_a_planted_fault_is_found(code):
    assert study.caught(code, 5, seed=1) >= 0.8


def test_a_setting_is_spelt_as_the_spec_wrote_it():
    spec = "predict y; model ridge lambda [0.12345, 10000]; compare h1 h2"
    names = run(spec, numbers())[0]["names"]
    assert (names["h1"], names["h2"]) == ("ridge lambda 0.12345", "ridge lambda 10000")


def changed(table, row, **cells):
    table.loc[row, list(cells)] = list(cells.values())
    return table


@pytest.mark.parametrize(
    ("code", "spec", "table"),
    [
        ("target-guessed", "model poly", numbers()),
        ("rows-dropped", "predict y", changed(numbers(), 3, y=np.nan)),
        ("values-imputed", "predict y", changed(numbers(), 3, a=np.nan)),
        ("columns-left-out", "predict y", numbers().assign(same=1)),
        ("rare-class", "predict y", changed(classes(), 3, y="maybe")),
        ("unseen-category", "predict y", changed(numbers().assign(c=["p", "q"] * 100), 3, c="r")),
        ("tie", "predict y; model a = linear; model b = poly degree 1", numbers()),
        (
            "degree-unsupported",
            "predict y from c; model poly",
            numbers().assign(c=[1, 2, 3, 4] * 50),
        ),
        (
            "extrapolation",
            "predict y from a, b; test on rows where b > 0",
            changed(numbers(), 3, b=90),
        ),
        ("separation", "predict a + b > 0 from a + 0, b + 0", numbers()),
        ("undefined-metric", "predict y; threshold 0.999999", classes()),
        ("no-better-than-baseline", "predict b from a", numbers()),
        ("small-test-set", "predict y", numbers(60)),
        ("weak-interval", "predict y; split none; model poly", numbers(30)),
    ],
)
def test_each_finding_is_raised_where_it_applies_and_not_on_a_sound_run(code, spec, table):
    assert code in codes(spec, table)
    assert codes("predict y; model poly", numbers(600)) == set()


def test_forbidding_a_finding_fails_only_when_it_is_made():
    spec = "predict y; forbid target-leak"
    assert run(spec, numbers())[0]["requirements"][0]["outcome"] == "pass"
    leaky = numbers().assign(z=lambda t: 2 * t.y)
    assert run(spec, leaky)[0]["requirements"][0]["outcome"] == "fail"


def test_a_leak_in_the_test_rows_alone_is_not_seen():
    table = numbers(1000).assign(n=np.arange(1000))
    table["z"] = table.y.where(table.n >= 40, table.b * table.a)
    assert "target-leak" not in codes("predict y; test on rows where n >= 40", table)


def test_a_file_sorted_by_its_target_does_not_look_ordered():
    assert "looks-ordered" not in codes("predict y from b", numbers(500).sort_values("y"))


def test_a_gap_that_gives_the_class_away_is_a_leak():
    table = classes()
    table["left_on"] = pd.Series(np.arange(300.0)).where(table.y == "yes")
    assert "target-leak" in codes("predict y; model tree", table)
