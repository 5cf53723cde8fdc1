"""Files that invite a wrong repair, and quirks in combination. Expected cells are as typed."""

import numpy as np
import pytest

from evalspec.data.evaluate import evaluate
from evalspec.data.reading import read_table
from evalspec.language.parser import parse
from tests.data.tables import contents, read, refusal, texts, typed

XY = {"x": ("number", ["1", "2", "4"]), "y": ("number", ["5.5", "3", "7"])}
ROWS = "a,12,3.5\nb,7,9.25\nc,30,1.5\nd,18,4\n"


@pytest.mark.parametrize(
    "content",
    [
        "Report:,Sales\nCreated:,2024-03-01\n,\nx,y\n1,5.5\n2,3\n4,7\n",
        "x; y\n1; 5,5; \n2; 3; \n4; 7; \n",
        "x,y\n1,5.5\n2,3\n4,7\n\x1a\n",
        "x y\n1 5.5\n2 3\n4 7\nSource: the national office\n",
    ],
)
def test_what_surrounds_a_table_is_skipped(tmp_path, content):
    assert contents(read(tmp_path, content)) == XY


def test_one_space_in_every_line_is_no_separator(tmp_path):
    table = read(tmp_path, "Survey results\n\nx,y,start time\n" + "1,2,2024-03-01 10:00\n" * 3)
    assert list(contents(table)) == ["x", "y", "start time"]


def test_a_title_with_commas_above_years(tmp_path):
    table = read(tmp_path, "Sales, by region, 2024\n\ntown,2015,2016,2017\n" + "a,1,5,2\n" * 3)
    assert list(contents(table)) == ["town", "2015", "2016", "2017"]


def test_doses_as_names(tmp_path):
    table = read(tmp_path, "k,10,20,50\na,1.5,0.5,3.1\nb,4.1,2.2,3.9\nc,1.2,2.1,0.3\n")
    assert list(contents(table)) == ["k", "10", "20", "50"]


@pytest.mark.parametrize(
    ("written", "cells"),
    [
        (["New York", "San Jose", "Oslo", "Los Angeles"], None),
        (["26,38", "7", "1,5"], ["26.38", "7", "1.5"]),
        (["18 870 €", "16 425 €"], ["18870", "16425"]),
    ],
)
def test_a_single_column_stays_whole(tmp_path, written, cells):
    (column,) = read(tmp_path, "\n".join(["v", *written])).columns
    assert (column.name, texts(column)) == ("v", cells or written)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (ROWS + ",,18.25\n", "line 6 is a totals row"),
        (ROWS + ",16.75,4.56\n", "line 6 is a totals row"),
        (ROWS + "Total,,\n", "line 6 is a totals row"),
        (",,kg\n" + ROWS, "line 2 has units"),
        ("cm,m,kg\n" + ROWS, "line 2 has words in every column of numbers"),
        (ROWS + "k,\xa0x,y\xa0\n" + ROWS, "line 6 repeats the header"),
    ],
)
def test_a_row_that_is_no_data_is_named(tmp_path, rows, expected):
    assert expected in refusal(read, tmp_path, "k,x,y\n" + rows)


@pytest.mark.parametrize(
    "content",
    [
        "x,y\n1,5\n2,3\n3,9\n4,1\n10,2\n",
        "x,y\n1,2\n3,4\n1,2\n3,4\n2,3\n",
        f"k,x,y\n{ROWS}e,67,18.25\n",
    ],
)
def test_a_sum_or_mean_by_chance_is_a_row(tmp_path, content):
    assert len(read(tmp_path, content)) == 5


@pytest.mark.parametrize("codes", [["2.1", "2.10", "2.2"], ["7", "007", "12"], ["10E2", "1E3"]])
def test_category_keeps_codes_of_one_value_apart(codes):
    table = read_table({"v": codes})
    assert "`category(v)` keeps apart" in table.notes[0]
    category = parse("predict category(v)").predict.target
    assert texts(evaluate(category, table.take(np.arange(len(codes))))) == codes


def test_padded_numbers_are_no_codes():
    assert not read_table({"v": ["2.10", "2.50", "2.10"], "w": ["01", "02", "01"]}).notes


@pytest.mark.parametrize("form", ["C{:06}", "x{}", "é{}", "{0:.1}-a long shared middle-{0}"])
def test_many_labels_are_sorted_as_python_sorts(form):
    numbers = np.random.default_rng(0).permutation(6000).tolist()
    cells = [form.format(n if "06" in form else str(n)) for n in numbers]
    column = typed(cells)
    assert list(column.labels) == sorted(cells)
    assert texts(column) == cells


@pytest.mark.parametrize(("separator", "mark"), [(";", ","), (";", "."), ("\t", ","), ("\t", ".")])
def test_a_wide_table_is_typed_as_a_narrow_one(tmp_path, separator, mark):
    columns = ["0.5 1.25 NA", "1 2 3", "1.234 2.345 7", "a b c", "1 inf 2", "- - -", "1,200.5 3 4"]
    swap = str.maketrans(".,", ",." if mark == "," else ".,")

    def typed_first(copies):
        cells = [column.translate(swap).split() for column in columns * copies]
        rows = [[f"c{i}" for i in range(len(cells))], *zip(*cells)]
        table = read(tmp_path, "\n".join(map(separator.join, rows)))
        return [(c.kind, texts(c), c.fault) for c in table.columns[: len(columns)]]

    assert typed_first(20) == typed_first(1)
    assert typed_first(20)[2] == ("number", ["1.234", "2.345", "7"], None)


def test_float32_in_a_matrix_and_at_powers_of_two():
    powers = np.float32(2.0 ** np.arange(-40, 24))
    matrix = np.column_stack([powers, np.nextafter(powers, 0), -powers / 3, 0 * powers])
    table = read_table({f"c{i}": column for i, column in enumerate(matrix.T)})
    for column, narrow in zip(table.columns, matrix.T):
        assert column.values.tolist() == pytest.approx([float(str(v)) for v in narrow], 1e-7, 0)
    assert table.columns[2].values.tolist() == [float(str(v)) for v in matrix[:, 2]]


def test_two_objects_on_one_json_line_are_named(tmp_path):
    assert "line 3 is not JSON" in refusal(read, tmp_path, '{"a": 1}\n\n{"a": 2}, {"a": 3}\n')
