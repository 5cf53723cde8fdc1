import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.interpreter.runs import classes, numbers, refusal, run


def placed(rows):
    return rows.set_index("key")[["part", "fold"]].sort_index()


@pytest.mark.parametrize("table", [numbers(), classes()], ids=["numbers", "classes"])
def test_shuffling_the_file_changes_no_row_and_no_number(table):
    spec = "predict y; model knn k 1..5; model forest trees 5"
    results, rows = run(spec, table)
    again, shuffled = run(spec, table.sample(frac=1, random_state=1))
    assert placed(rows).equals(placed(shuffled))
    assert results["models"] == again["models"]


def test_features_move_no_row_and_the_seed_does():
    rows = placed(run("predict y", numbers())[1])
    assert rows.equals(placed(run("predict y from a", numbers())[1]))
    assert not rows.equals(placed(run("predict y; seed 1", numbers())[1]))


def test_appending_a_tenth_moves_under_two_percent_across_the_test_line():
    table = numbers(1100)
    before, after = (run("predict y", table[:rows])[1] for rows in (1000, 1100))
    assert (before.part != after.part[:1000]).mean() < 0.02


def test_an_id_keeps_the_split_when_a_column_is_added():
    table = numbers().assign(code=lambda t: "c" + t.index.astype(str))
    wider = table.assign(extra=np.arange(200) % 7)
    assert run("predict y; id code", table)[1].part.equals(run("predict y; id code", wider)[1].part)


def test_classes_are_in_proportion_in_every_part_and_fold():
    _, rows = run("predict y", classes(1000, shift=2.5))
    positive = rows.target == "yes"
    assert abs(positive[rows.part == "test"].sum() - 0.2 * positive.sum()) <= 1
    assert np.ptp(positive.groupby(rows.fold).sum()) <= 1


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    rows=st.integers(20, 90),
    size=st.integers(1, 4),
    split=st.sampled_from(["80/20", "60/20/20", "50/50", "none"]),
)
def test_parts_and_folds_partition_the_rows_and_cut_no_group(rows, size, split):
    table = numbers(rows).assign(g=np.arange(rows) // size)
    results, record = run(f"predict y; keep together g; split {split}", table)
    assert record.row.tolist() == list(range(1, rows + 1))
    for part in ("train", "validation", "test"):
        assert (record.part == part).sum() == results["split"][part]
    assert record.groupby(table.g)[["part", "fold"]].nunique(dropna=False).max().max() == 1


def test_copies_stay_together_and_chance_repeats_do_not():
    results, rows = run("predict y", pd.concat([numbers(60)] * 3))
    assert rows.groupby(rows.index % 60)[["part", "fold"]].nunique(dropna=False).max().max() == 1
    assert "duplicate-rows" in {finding["code"] for finding in results["findings"]}
    dice = pd.DataFrame(np.random.default_rng(0).integers(0, 4, (300, 3)), columns=["a", "b", "y"])
    assert "group" not in run("predict y", dice)[1]


def test_time_puts_the_last_rows_in_the_test_set_and_keeps_equal_times_together():
    table = numbers().assign(day=np.random.default_rng(0).integers(0, 70, 200))
    _, rows = run("predict y; order by day; select by 4-fold cv", table)
    test = rows.part == "test"
    assert table.day[test].min() > table.day[~test].max()
    spans = table.day[~test].groupby(rows.fold.fillna("0")).agg(["min", "max"])
    assert len(spans) == 5
    assert (spans["min"].to_numpy()[1:] > spans["max"].to_numpy()[:-1]).all()


def test_a_group_that_reaches_the_test_set_loses_its_training_rows():
    table = numbers().assign(day=np.arange(200), g=(np.arange(200) + 3) // 10)
    results, rows = run("predict y; order by day; keep together g", table)
    assert results["data"]["rows_used"] == 197
    assert not {158, 159, 160} & set(rows.row)
    lasting = table.assign(g=np.arange(200) % 10)
    assert "over half" in refusal("predict y; order by day; keep together g", lasting)


def test_a_given_test_file_is_the_test_set(tmp_path):
    numbers(30, seed=5)[["y", "b", "a"]].to_csv(tmp_path / "test.csv", index=False)
    results, rows = run(f'predict y; test on "{tmp_path}/test.csv"', numbers())
    assert (results["split"]["train"], results["split"]["test"]) == (200, 30)
    assert rows.target[rows.part == "test"].to_numpy() == pytest.approx(numbers(30, seed=5).y)


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("select by 500-fold cv", "too few to make 500 folds"),
        ("id g", "keep together g"),
        ("keep together g; test on rows where a > 1", "cut through groups"),
        ("keep together g; select by folds in f", "cut through groups"),
        ("order by g; test on rows where a > 1", "no later than"),
        ("test on rows where a > 99", "test set has no rows"),
        ("keep rows where a > 99", "no rows are left"),
        ("test on rows where a > 0; validate on rows where a > 1", "both validate and test"),
    ],
)
def test_an_invalid_protocol_is_refused(spec, cause):
    table = numbers().assign(g=np.arange(200) // 5, f=np.arange(200) % 3)
    assert cause in refusal(f"predict y from a; {spec}", table)


def test_shuffling_moves_no_row_that_differs_only_in_a_hypothesis():
    table = classes().assign(a=lambda t: t.a > 0, b=lambda t: t.b.rank(pct=True))
    spec = "predict y; model logistic; hypothesis h = probability b"
    first, second = (run(spec, table.sample(frac=1, random_state=seed))[0] for seed in (0, 1))
    assert first["hypotheses"] == second["hypotheses"]
