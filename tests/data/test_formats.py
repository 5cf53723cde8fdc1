"""The same table from every format; the CSV, typed by hand, is the reference."""

import json
import subprocess
import sys
from datetime import date, datetime

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

from evalspec.data.identity import fingerprint, value_keys
from evalspec.data.reading import Source, read_table, read_together
from evalspec.spec import ReadOptions
from tests.data.tables import contents, read, refusal, texts

CSV = (
    "n,x,ok,day,kind\n"
    "1,0.1,true,2024-01-31,a\n"
    "2,NA,false,2024-02-01,B\n"
    ",1.234,TRUE,,NA\n"
    "4,-0.0,false,2024-03-01,a\n"
)
COLUMNS = {
    "n": [1, 2, None, 4],
    "x": [0.1, None, 1.234, 0.0],
    "ok": [True, False, True, False],
    "day": [date(2024, 1, 31), date(2024, 2, 1), None, date(2024, 3, 1)],
    "kind": ["a", "B", None, "a"],
}
ROWS = [list(COLUMNS), *map(list, zip(*COLUMNS.values()))]


def workbook(folder, merged=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    for cells in merged:
        sheet.merge_cells(cells)
    book.save(folder / "t.xlsx")
    return folder / "t.xlsx"


def parquet(folder):
    pl.DataFrame(COLUMNS).write_parquet(folder / "t[1].parquet")
    return folder / "t[1].parquet"


def json_lines(folder):
    lines = (json.dumps(dict(zip(COLUMNS, row)), default=str) for row in ROWS[1:])
    (folder / "t.jsonl").write_text("\n".join(lines).replace('"x": null', '"x": NaN'))
    return folder / "t.jsonl"


SOURCES = {
    "workbook": lambda folder: workbook(folder, data=ROWS),
    "parquet": parquet,
    "json lines": json_lines,
    "lists": lambda _: COLUMNS,
    "arrays": lambda _: {
        "n": np.ma.array([1, 2, 3, 4], mask=[0, 0, 1, 0]),
        "x": np.array(COLUMNS["x"], np.float32),
        "ok": np.array(COLUMNS["ok"]),
        "day": np.array(COLUMNS["day"], "datetime64[D]"),
        "kind": np.array(["a", "B", "NA", "a"]),
    },
    "polars": lambda _: pl.DataFrame(COLUMNS).cast({"x": pl.Float32, "kind": pl.Categorical}),
    "decimals": lambda _: pl.DataFrame(COLUMNS).cast(
        {"n": pl.Decimal(9, 0), "x": pl.Decimal(9, 3)}
    ),
    "pandas": lambda _: pd.DataFrame(COLUMNS),
    "pandas, typed": lambda _: pd.DataFrame(COLUMNS).astype(
        {"n": "Int64", "x": "Float32", "ok": "boolean", "day": "datetime64[s]", "kind": "category"}
    ),
    "pandas, indexed": lambda _: (
        pd.DataFrame(COLUMNS).assign(day=pd.to_datetime(COLUMNS["day"], utc=True)).set_index("day")
    ),
}


@pytest.mark.parametrize("source", SOURCES)
def test_every_format_gives_the_table_of_the_csv(tmp_path, source):
    table, expected = read_table(SOURCES[source](tmp_path)), read(tmp_path, CSV)
    assert contents(table) == contents(expected)
    assert value_keys(table.columns).tolist() == value_keys(expected.columns).tolist()
    assert fingerprint(table) == fingerprint(expected)


def test_float32_is_the_decimal_that_numpy_prints():
    generator = np.random.default_rng(0)
    values = (generator.normal(size=5000) * 10.0 ** generator.integers(-9, 12, 5000)).astype("f4")
    expected = [float(str(value)) for value in values]
    assert read_table({"x": values}).columns[0].values.tolist() == expected


def test_arrays_are_neither_copied_nor_changed():
    x = np.array([1.0, -200.0, -0.0])
    x.flags.writeable = False
    assert np.shares_memory(read_table({"x": x}).columns[0].values, x)
    assert texts(read_table({"x": x}, ReadOptions(missing=("-200",))).columns[0]) == ["1", "", "0"]


def test_columns_of_a_matrix():
    matrix = np.arange(30_000.0).reshape(-1, 3)
    table = read_table(dict(zip("abc", matrix.T)))
    np.testing.assert_array_equal([column.values for column in table.columns], matrix.T)


def test_numbers_need_no_polars_and_pandas_needs_no_pyarrow():
    script = """
import sys
sys.modules["pyarrow"] = None
import numpy, pandas
from evalspec.data import evaluate, identity, reading
identity.fingerprint(reading.read_table({"x": numpy.ones(3), "y": [1, 2, 3]}))
assert "polars" not in sys.modules
assert reading.read_table(pandas.DataFrame({"t": ["b", None, "a"]})).columns[0].labels == ("a", "b")
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"a": [1, 2], "b": [1]}, "`b` has 1 values, but `a` has 2"),
        ({"a": np.ones((2, 2))}, "`a` has the shape (2, 2)"),
        ({"a": 3}, "not one column"),
        ({}, "no rows"),
        (np.ones((2, 2)), "cannot be of type `ndarray`"),
    ],
)
def test_what_is_no_table_is_refused(data, message):
    assert message in refusal(read_table, data)


def test_json_lines_name_their_own_lines(tmp_path):
    assert read(tmp_path, '{"a": 1}\n\n{"b": [2]}\n').lines.tolist() == [1, 3]
    assert "line 2 is not JSON" in refusal(read, tmp_path, '{"a": 1}\n{"a": \n')
    assert "line 2 is not a JSON object" in refusal(read, tmp_path, '{"a": 1}\n[1]\n')
    assert texts(read(tmp_path, '[\n{"a": 1},\n{"a": 2}]').columns[0]) == ["1", "2"]


def test_a_workbook_with_a_merged_title_and_merged_labels(tmp_path):
    rows = [
        [],
        [None, "Trial"],
        [],
        [None, "g", "y"],
        [None, "a", 1],
        [None, None, 2],
        [None, "b", 4],
    ]
    table = read_table(workbook(tmp_path, merged=["B2:C2", "B5:B6"], data=rows))
    assert contents(table) == {"g": ("text", ["a", "a", "b"]), "y": ("number", ["1", "2", "4"])}
    assert table.lines.tolist() == [5, 6, 7]


def test_failed_and_uncomputed_formulas_are_faults(tmp_path):
    rows = [["a", "b", "c"], [1, "=A2*2", 1], [2, "=A3*2", "#DIV/0!"], [3, "=A4*2", 5]]
    a, b, c = read_table(workbook(tmp_path, data=rows)).columns
    assert a.fault is None
    assert b.fault.message == "row 2 has a formula with no saved value in `b`"
    assert c.fault.message.startswith("row 3 has `#DIV/0!`")


def test_sheets(tmp_path):
    path = workbook(tmp_path, about=[["Made by us"], ["in 2024"]], data=ROWS)
    assert read_table(path).notes == ("the sheet `data`",)
    path = workbook(tmp_path, old=ROWS, new=ROWS[:3])
    assert "several sheets with a table: `old`, `new`" in refusal(read_table, path)
    assert len(read_table(path, ReadOptions(sheet="New"))) == 2
    assert "did you mean `new`?" in refusal(read_table, path, ReadOptions(sheet="news"))


def test_files_read_together_are_typed_together(tmp_path):
    (tmp_path / "test.csv").write_text("Day,CODE,x\n13/02/2024,b,7\n")
    train = {"x": [0.5, 1.234], "code": [1, 2], "day": ["01/02/2024", datetime(2024, 5, 6)]}
    first, second = read_together([Source(train), Source(tmp_path / "test.csv")])
    assert contents(first) == {
        "x": ("number", ["0.5", "1.234"]),
        "code": ("text", ["1", "2"]),
        "day": ("date", ["2024-02-01", "2024-05-06"]),
    }
    assert [texts(column) for column in second.columns] == [["7"], ["b"], ["2024-02-13"]]
    assert first.columns[1].labels == second.columns[1].labels


def test_mistakes_in_the_second_file_name_it(tmp_path):
    (tmp_path / "test.csv").write_text("x,y\n1,2\n3,4\n5o,6\n")
    test = Source(tmp_path / "test.csv", name="test.csv")
    first, _ = read_together([Source({"x": range(20)}), test])
    assert str(first.columns[0].fault.span) == "test.csv:4"
    _, lacking = read_together([Source({"z": [1]}), test])
    assert "test.csv has no column named `z`" in lacking.columns[0].fault.message
