"""Typing a column from its cells. Expected values are worked by hand."""

import numpy as np
import pytest

from evalspec.data.cells.text import ManyLabels
from evalspec.data.identity import exact_keys
from evalspec.data.labels import as_labels
from evalspec.data.reading import read_table
from tests.data.tables import read, refusal, texts, typed

COUNTS = [str(n) for n in range(20)]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["3504.", " .5 ", "+1", "3.38E-05"], [3504, 0.5, 1, 3.38e-5]),
        (["1,234.5", "12", "1,234,567"], [1234.5, 12, 1234567]),
        (["1.234,5", "12", "1.234.567"], [1234.5, 12, 1234567]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["1.234", "1.234.567"], [1234, 1234567]),
        (["1,234", "0,5"], [1.234, 0.5]),
        (["12,34,567", "1,000"], [1234567, 1000]),
        (["1 234,5", "1\u202f000"], [1234.5, 1000]),
        (["1'234.5", "2"], [1234.5, 2]),
        (["$1,200", "-$5", "$-6", "($7)", "0"], [1200, -5, -6, -7, 0]),
        (["12,50 €", "1.200,00 €"], [12.5, 1200]),
        (["12.3%", "5 %", "0"], [0.123, 0.05, 0]),
        (["(1,200.50)", "12-", "−3"], [-1200.5, -12, -3]),
        ([f"{n}.5 mm" for n in range(12)], [n + 0.5 for n in range(12)]),
        (
            ["1", "NA", "n/a", "#N/A", "nan", "NULL", "?", "None", "-", ".", " "],
            [1] + [np.nan] * 10,
        ),
    ],
)
def test_numbers(cells, values):
    column = typed(cells)
    assert (column.kind, column.fault) == ("number", None)
    np.testing.assert_array_equal(column.values, values)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([*COUNTS, "12o"], "row 21 has `12o` in `v`, a column of numbers"),
        (["1", "#DIV/0!", "#DIV/0!"], "row 2 has `#DIV/0!` in `v`, a column of numbers (one of 2"),
        (["1", "-inf"], "row 2 has `-inf`"),
        ([1.0, np.inf], "row 2 has `inf`"),
        (["1.5", "2,5", "3.5"], "row 2 has `2,5`"),
        (["7", "1,234"], "row 2 has `1,234` in `v`, which could be 1234 or 1.234"),
        (["5%", "0.06"], "row 2 has `0.06` in `v`, which also has `5%`"),
        (["$5", "€6"], "row 2 has `€6` in `v`, which also has `$5`"),
    ],
)
def test_a_faulty_number_column_keeps_its_text(cells, message):
    column = typed(cells)
    assert column.kind == "number"
    assert column.fault.message.startswith(message)
    assert len(as_labels(column).labels) == len(set(cells))


def test_over_90_percent_numbers_is_the_line():
    assert typed([*COUNTS[:9], "x"]).kind == "text"
    assert typed([*COUNTS[:10], "x"]).fault


def test_the_decimal_mark_comes_from_the_option_or_the_other_columns(tmp_path):
    assert texts(typed(["1,234"], decimal=".")) == ["1234"]
    assert texts(typed(["1,234"], decimal=",")) == ["1.234"]
    assert typed(["1.5", "2.5"], decimal=",").fault
    assert texts(read(tmp_path, "a;b\n1.234;0,5\n").columns[0]) == ["1234"]
    assert texts(read(tmp_path, "a;b\n1.234;0.5\n").columns[0]) == ["1.234"]
    assert read(tmp_path, "a;b\n1.234;5\n").columns[0].fault
    assert texts(read(tmp_path, 'a,b\n1.234,"0,5"\n').columns[0]) == ["1.234"]


def test_a_real_number_is_never_read_as_thousands():
    table = read_table({"a": [1.234, "NA"], "b": ["0,5", "1,5"]})
    assert texts(table.columns[0]) == ["1.234", ""]
    assert texts(typed([1.234, "2,5"], decimal=",")) == ["1.234", "2.5"]


def test_missing_replaces_the_usual_spellings_and_matches_numbers_by_value():
    assert texts(typed(["-200,0", "1,5", "N/D", ""], missing=("-200", "n/d"))) == [
        "",
        "1.5",
        "",
        "",
    ]
    assert texts(typed([-9999, -9.999], missing=("-9,999",))) == ["", "-9.999"]
    days = np.array(["1900-01-01", "2024-01-02"], "datetime64[D]")
    assert texts(typed(days, missing=("1900-01-01",))) == ["", "2024-01-02"]
    assert texts(typed(["NA", "1", "-9"], missing=("-9",))) == ["", "1", ""]
    assert texts(typed([-200, 3], missing=("-200.0",))) == ["", "3"]
    assert texts(typed(["NA", "EU", "-9"], missing=("-9",))) == ["NA", "EU", ""]


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["None", "Some", "-", "NA"], ("-", "None", "Some")),
        (["None", "None"], ("None",)),
        (["yes", " Yes ", "Yes", "NO", "no"], ("NO", "Yes")),
        (["TRUE", "False"], ("false", "true")),
        (["10", "2", "2.0", "a", "B"], ("2", "10", "a", "B")),
        (["e\u0301", "é"], ("é",)),
        (["18.00.00", "19.00.00", "10.00.00"], ("10.00.00", "18.00.00", "19.00.00")),
        (["1.2.10", "1.2.11"], ("1.2.10", "1.2.11")),
        (["36 months", "60 months"], ("36 months", "60 months")),
        (["1-5", "6-10"], ("1-5", "6-10")),
    ],
)
def test_labels_whatever_the_order_of_rows(cells, labels):
    assert typed(cells).labels == typed(cells[::-1]).labels == labels


def test_a_failed_formula_is_no_label():
    assert typed(["a", None, "#REF!", "b"]).fault.message.startswith("row 3 has `#REF!`")


def test_many_labels_are_not_python_strings():
    cells = [f"u{n}" for n in range(5000)]
    column = typed(cells)
    assert isinstance(column.labels, ManyLabels)
    assert texts(column) == cells


@pytest.mark.parametrize("convert", [str, int, np.uint64])
def test_long_ids_stay_distinct(convert):
    column = typed([convert(2**63 + n) for n in range(3)])
    assert len(set(exact_keys(column))) == 3
    assert texts(column)[1] == "9223372036854775809"


@pytest.mark.parametrize(
    ("cell", "iso"),
    [
        ("2024-03-25", "2024-03-25"),
        ("2024/3/25", "2024-03-25"),
        ("25/03/2024", "2024-03-25"),
        ("3/25/24", "2024-03-25"),
        ("25.03.2024", "2024-03-25"),
        ("25.03.99", "1999-03-25"),
        ("25-Mar-24", "2024-03-25"),
        ("25MAR2024", "2024-03-25"),
        ("March 25, 2024", "2024-03-25"),
        ("Mon, 25 Mar 2024 18:00:00 GMT", "2024-03-25 18:00:00"),
        ("1st May 2024", "2024-05-01"),
        ("Sept 2, 2024", "2024-09-02"),
        ("2024-03", "2024-03-01"),
        ("3/25/2024 6:05 PM", "2024-03-25 18:05:00"),
        ("20240325T180000", "2024-03-25 18:00:00"),
        ("2024-03-25T18:00:10.25Z", "2024-03-25 18:00:10.25"),
        ("2024-03-25 00:30:00+01:00", "2024-03-24 23:30:00"),
    ],
)
def test_dates(cell, iso):
    column = typed([cell, "NA", "2000-01-01 01:02"])
    assert (column.kind, column.fault) == ("date", None)
    assert texts(column) == [iso, "", "2000-01-01 01:02:00"]


def test_day_and_month_that_could_be_swapped_are_a_fault():
    cells = ["01/01/2024", "01/02/2024"]
    column = typed(cells)
    assert column.kind == "date"
    assert str(column.fault) == (
        "error: row 2 has `01/02/2024` in `v`, which could be 2024-02-01 or 2024-01-02\n"
        " --> the data:2\n"
        'help: add `dates "%d/%m/%Y"` to `data` for the first, or `dates "%m/%d/%Y"` for the second'
    )
    assert texts(typed(cells, dates="%m/%d/%Y"))[1] == "2024-01-02"
    assert texts(typed([*cells, "13/02/2024"]))[1] == "2024-02-01"
    assert typed(["24-01-15", "24-01-16"]).fault
    assert texts(typed(["24-01-15"], dates="%y-%m-%d")) == ["2024-01-15"]


def test_dates_that_cannot_be_are_a_fault():
    assert "`2024-02-30`" in typed(["2024-02-28"] * 12 + ["2024-02-30"]).fault.message
    assert typed(["13/01/2024", "01/13/2024"]).fault
    assert typed(["13/01/2024", "14/01/2024"], dates="%m/%d/%Y").fault
    assert "not a format" in refusal(typed, ["2024-01-01 10"], dates="%Y-%m-%d %H")


def test_dates_written_as_numbers_need_the_option():
    assert typed([20240325]).kind == "number"
    assert texts(typed([20240325], dates="%Y%m%d")) == ["2024-03-25"]
    assert typed([20240325, 7], dates="%Y%m%d").kind == "number"


@pytest.mark.parametrize("labels", [list("aAbBcCdDeEfFgGhHiIjJ"), ["AA", "Aa", "aa"]])
def test_labels_whose_case_seems_to_matter_are_not_merged_silently(labels):
    assert "which also has" in read_table({"y": labels}).columns[0].fault.message
    assert read_table({"y": list("yYnN")}).columns[0].fault is None
