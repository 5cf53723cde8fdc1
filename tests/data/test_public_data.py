"""Public files as their users find them. Shapes are those that their sources state."""

import json

import numpy as np
import pytest

from evalspec.data.formats.delimited import split_cells
from evalspec.data.identity import are_copies, value_keys
from evalspec.data.reading import read_table
from evalspec.spec import ReadOptions
from tests.data.tables import contents, refusal

KINDS = {
    "islr/Auto.csv": (397, "nnnnnnnnt"),
    "islr/Auto.data": (397, "nnnnnnnnt"),
    "islr/Hitters.csv": (322, "tnnnnnnnnnnnnnttnnnnt"),
    "esl/prostate.data": (97, "n" * 11),
    "esl/prostate-spaces.data": (97, "n" * 10 + "t"),
    "misc/gdp_per_capita.csv": (189, "tttttnn"),
    "misc/kc_house_data.csv": (21613, "nd" + "n" * 19),
    "misc/Telco-Customer-Churn.csv": (7043, "ttnttnttttttttttttnnt"),
    "misc/titanic-train.csv": (891, "nnnttnnntntt"),
    "uci/AirQualityUCI.csv": (9357, "dt" + "n" * 13),
    "uci/AirQualityUCI-resaved.csv": (9357, "dt" + "n" * 14),
    "uci/breast-cancer-wisconsin.data": (699, "n" * 11),
    "uci/parkinsons_updrs.data": (5875, "n" * 22),
    "uci/winequality-red.csv": (1599, "n" * 12),
}


@pytest.mark.parametrize("name", KINDS)
def test_rows_and_kinds(shared, name):
    table = read_table(shared / "data" / name)
    assert (len(table), "".join(column.kind[0] for column in table.columns)) == KINDS[name]
    assert not any(column.fault for column in table.columns)


def test_two_copies_of_a_table_agree(shared):
    auto = shared / "data/islr/Auto"
    assert contents(read_table(f"{auto}.csv")) == contents(read_table(f"{auto}.data"))
    text, book = (read_table(shared / f"data/islr/Default.{form}") for form in ("csv", "xlsx"))
    np.testing.assert_array_equal(value_keys(text.columns[1:]), value_keys(book.columns[1:]))


def test_a_file_without_a_header_leads_to_its_option(shared):
    path = shared / "data/uci/adult.data"
    assert "`columns [" in refusal(read_table, path)
    table = read_table(path, ReadOptions(columns=tuple("abcdefghijklmno")))
    assert np.any([column.missing for column in table.columns], axis=0).sum() == 2399


def test_the_white_wines_have_copies(shared):
    columns = read_table(shared / "data/uci/winequality-white.csv").columns
    assert are_copies(columns, value_keys(columns))


def test_csv_spectrum(shared):
    paths = sorted((shared / "data/csv-spectrum/csvs").iterdir())
    assert len(paths) == 11
    for path in paths:
        # A line break inside a cell is "\n", whichever line ends the file has.
        answer = (path.parents[1] / f"json/{path.stem}.json").read_text("utf-8")
        expected = json.loads(answer.replace("\\r\\n", "\\n"))
        header, *rows = split_cells(path.read_bytes(), path.name, ReadOptions()).frame.rows()
        assert [dict(zip(header, row)) for row in rows] == expected
        assert len(read_table(path)) == len(expected)
