"""Expected values are worked by hand; the logic is Kleene's, as in SQL."""

from itertools import product

import numpy as np
import pytest

from evalspec.data.evaluate import evaluate
from evalspec.data.labels import as_labels, recode
from evalspec.data.reading import read_table
from evalspec.data.simulate import draw, truth
from evalspec.language.parser import parse
from tests.data.tables import refusal, texts, typed

TABLE = read_table(
    {
        "x": [0, 4, None],
        "species": ["Adelie", "Gentoo", None],
        "guess": ["adelie ", "Adelie", "Emperor"],
        "day": ["2024-01-01 18:30", "1969-12-28", None],
        "ok": [True, False, None],
        "education-num": [1, 2, 3],
        "serial": [2**53, 2**53 + 1, 1],
        "bad": ["1", "#REF!", "2"],
        "Twin": [1, 2, 3],
        "TWIN": [4, 5, 6],
    }
)


def computed(text, table=TABLE, time_order=None):
    spec = parse(f"order by day\npredict y from {text}")
    return evaluate(spec.predict.features.listed[0], table, time_order)


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("-X ^ 2 + 1", "1,-15,"),
        ("x ^ 0", "1,1,"),
        ("10 ^ 20 / 10 ^ 19 + x", "10,14,"),
        ("max(x, 1, 2) + sqrt(x)", "2,6,"),
        ("logistic(-1000 * x)", "0.5,0,"),
        ("x > 1", "false,true,"),
        ("x is missing", "false,false,true"),
        ("x not in [4, 5]", "true,false,"),
        ('x == "4.0"', "false,true,"),
        ("x > 0 and log(x) > 1", "false,true,"),
        ('species == " ADELIE"', "true,false,"),
        ('species in ["Gentoo", "Emperor"]', "false,true,"),
        ("species != guess", "false,true,"),
        ("not ok", "false,true,"),
        ("ok == true", "true,false,"),
        ("ok == 1", "true,false,"),
        ("ok * 2", "2,0,"),
        ("serial == 9007199254740993", "false,true,false"),
        ('day >= "2024-01-01"', "true,false,"),
        ('day in ["1969-12-28"]', "false,true,"),
        ("year(day) * 100 + month(day)", "202401,196912,"),
        ("weekday(day)", "1,7,"),
        ("hour(day)", "18,0,"),
        ('day - "1969-12-26"', "19729.770833333332,2,"),
        ("category(x)", "0,4,"),
        ("category(bad)", "1,#REF!,2"),
        ("TWIN", "4,5,6"),
    ],
)
def test_values(text, cells):
    assert texts(computed(text)) == cells.split(",")


def test_three_valued_logic():
    table = read_table(dict(zip("ab", zip(*product([0, None, 1], repeat=2)))))
    letters = {"false": "F", "": "?", "true": "T"}
    assert "".join(map(letters.get, texts(computed("a and b", table)))) == "FFFF??F?T"
    assert "".join(map(letters.get, texts(computed("a or b", table)))) == "F?T??TTTT"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("log(x)", "`log(x)` is infinite on row 1 of the data, where `x` is 0"),
        ("sqrt(1 - x)", "`sqrt(1 - x)` is undefined on row 2 of the data, where `1 - x` is -3"),
        ("x >= 0 and 1 / x > 1", "`1 / x` is infinite on row 1"),
        ("species + 1", "`+` needs a number, but `species` is text, such as `Adelie`"),
        ("day * 2", "`*` needs a number, but `day` is a date"),
        ("year(x)", "`year` needs a date, but `x` is a number"),
        ("x and ok", "`and` needs a condition"),
        ('species > "A"', "labels have no order"),
        ("species == 1", "`species` is never 1: it is text"),
        ('species == "Adelei"', 'did you mean "Adelie"?'),
        ('species == "NA"', "`species is missing`"),
        ('x == "four"', "it is a number"),
        ("day > 2020", "a date cannot be compared with a number"),
        ('day > "1/2/2020"', "is not an ISO date"),
        ("bad + 1", "row 2 has `#REF!`"),
        ("specis", "did you mean `species`?"),
        ("qqq", "the data has the columns `x`, `species`"),
        ("education-num", "write it with the backticks: `education-num`"),
        ("twin", "could be any of the columns `Twin`, `TWIN`"),
        ("lag(x, 1)", "needs the rows' order in time"),
    ],
)
def test_mistakes(text, message):
    assert message in refusal(computed, text)


def test_each_mistake_is_reported_once_and_at_its_place():
    assert refusal(computed, "aaa + bbb").count("error:") == 2
    assert refusal(computed, "education-num").count("error:") == 1
    assert ":2:20\n" in refusal(computed, "1 + species")


def test_a_label_that_this_file_lacks_is_no_mistake():
    table = read_table({"sex": ["female", "other"], "term": ["2023-Q1", "2024-H2"]})
    assert texts(computed('sex == "male" or term == "2023-Q2"', table)) == ["false", "false"]


def test_lag_follows_time_and_not_the_file():
    order = np.array([1, 2, 0])
    assert texts(computed("lag(`education-num`, 1)", TABLE, order)) == ["3", "", "2"]
    assert texts(computed("lag(species, 2)", TABLE, order)) == ["Gentoo", "", ""]
    assert texts(computed("lag(x, 9)", TABLE, order)) == ["", "", ""]


def test_labels_go_by_value():
    assert as_labels(typed([10, 2.0, 2, 0.5])).labels == ("0.5", "2", "10")
    assert recode(typed(["1.0", " YES", "zzz", None, "true"]), ["yes", "1"]).tolist() == [
        1,
        0,
        -2,
        -1,
        1,
    ]
    assert recode(typed(["007", "7", "x", "y"]), ["7", "007"]).tolist() == [1, 0, -2, -2]


def test_simulated_variables_have_the_stated_moments():
    simulation = parse(
        "simulate 9 rows x ~ uniform(1, 3), y ~ normal(2 * x, x), z ~ bernoulli(x / 4)"
    ).simulation
    table = draw(simulation, 100_000, np.random.default_rng(0))
    x = table.columns[0].values
    moments = {"x": (2, 1 / 3), "y": (2 * x, x**2), "z": (x / 4, x / 4 * (1 - x / 4))}
    for column in table.columns:
        mean, variance = truth(simulation, column.name, table)
        np.testing.assert_allclose(mean, moments[column.name][0])
        np.testing.assert_allclose(variance, moments[column.name][1])
        standard = (column.values - mean) / np.sqrt(variance)
        assert (standard.mean(), standard.var()) == pytest.approx((0, 1), abs=0.02)


@pytest.mark.parametrize("law", ["normal(0, x - 1)", "bernoulli(2 * x)", "uniform(x, 0)"])
def test_impossible_distributions_are_refused(law):
    simulation = parse(f"simulate 50 rows x ~ uniform(0, 1), y ~ {law}").simulation
    assert "`y` cannot be drawn" in refusal(draw, simulation, 50, np.random.default_rng(0))
