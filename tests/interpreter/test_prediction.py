"""Expected values come from scikit-learn fits to all the rows."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

import evalspec
from evalspec.interpreter.binding.bind import bind
from evalspec.interpreter.prediction.predict import predict
from evalspec.runtime import Runtime
from tests.interpreter.runs import numbers


def predicted(text, table, new, notify=print):
    return predict(bind(evalspec.parse(text), table), new, Runtime(), notify)["prediction"].values


def test_the_winner_is_refitted_on_all_rows_and_reads_columns_by_name():
    table = numbers().assign(shop=["east", "east", "east", "west"] * 50)
    new = pd.DataFrame({"shop": ["WEST", "north"], "b": [1.0, np.nan], "a": [0.5, 2.0]})
    known = np.column_stack([table.a, table.b, table.shop == "west"])
    expected = LinearRegression().fit(known, table.y).predict([[0.5, 1, 1], [2, table.b.mean(), 0]])
    notes = []
    said = predicted("predict y; model linear; model knn k 150", table, new, notes.append)
    assert [note.split("`")[1] for note in notes] == ["b", "shop"]
    assert said == pytest.approx(expected)


def test_a_lag_reaches_back_into_the_known_rows():
    table = numbers().assign(t=np.arange(200))
    spec = "predict y from lag(y, 2); order by t; drop missing"
    fit = LinearRegression().fit(table[["y"]].to_numpy()[:-2], table.y[2:])
    expected = fit.predict(table[["y"]].to_numpy()[[199, 198]])
    assert predicted(spec, table, {"t": [201, 200]}) == pytest.approx(expected)
    with pytest.raises(evalspec.EvalspecError, match="only as far ahead as the lag"):
        predicted(spec, table, {"t": [200, 201, 202]})


@pytest.mark.parametrize(
    ("new", "cause"),
    [
        ({"a": [1.0]}, "no column named `b`"),
        ({"a": [1], "b": ["two"]}, "`two`"),
        ({"a": [1], "b": ["2020-01-01"]}, "2020-01-01"),
    ],
)
def test_new_rows_must_have_the_features(new, cause):
    with pytest.raises(evalspec.EvalspecError, match=cause):
        predicted("predict y", numbers(), new)


def test_new_cells_mean_what_they_meant_in_training(tmp_path):
    table = pd.DataFrame({"k": ["None", "low", "1", "2"] * 20, "y": [1, 5, 9, 12] * 20})
    (tmp_path / "new.csv").write_text("k\nNone\n1\n2\n")
    assert predicted(
        "predict y; id n", table.assign(n=range(80)), tmp_path / "new.csv"
    ) == pytest.approx([1, 9, 12])


def test_a_row_of_empty_cells_keeps_its_place_and_a_blank_line_has_none(tmp_path):
    (tmp_path / "new.csv").write_text("a,b\n1,1\n,\n\n2,2\n")
    said = predicted("predict y", numbers(), tmp_path / "new.csv")
    assert len(said) == 3
    assert said[1] == pytest.approx(numbers().y.mean())
