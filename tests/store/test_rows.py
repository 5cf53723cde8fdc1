"""The CSV writer, read back with the standard library's `csv`."""

import csv
import io

import numpy as np

from evalspec.results.rows import RowColumn
from evalspec.store import rows
from evalspec.store.rows import csv_pieces, read_cells, read_keys

# The signs that OWASP lists under "CSV injection", and text that only looks harmless.
ARMED = ["=1+1", "+cmd", "-2+3", "@SUM(A1)", "\t=1", "\r=1", " =1", "-", "'quoted", "-inf"]
HARMLESS = ["-1", "-0.5", "+2", "-1e-3", "a=b", 'say "x", y', "two\nlines", "é"]


def written(columns, order=None):
    return b"".join(csv_pieces(columns, order))


def parsed(content):
    return list(csv.reader(io.StringIO(content.decode(), newline="")))


def test_no_cell_or_header_is_a_formula_and_each_reads_back_as_it_was():
    labels = ARMED + HARMLESS
    content = written({"=name": RowColumn(np.arange(len(labels)), labels)})
    expected = ["'=name", *(f"'{text}" for text in ARMED), *HARMLESS]
    assert [cell for (cell,) in parsed(content)] == expected
    assert read_cells(content).to_dict(as_series=False) == {"=name": labels}


def test_floats_keep_every_digit_and_their_sign_and_blanks_are_empty():
    values = np.array([-1.5, 0.1 + 0.2, 1e-300, -0.0, np.nan, -np.inf])
    content = written({"x": RowColumn(values), "c": RowColumn(np.full(6, -1), ["a"])})
    expected = ["-1.5", "0.30000000000000004", "1e-300", "0.0", "", ""]
    assert parsed(content)[1:] == [[text, ""] for text in expected]


def test_keys_are_text_that_cannot_pass_for_a_number():
    keys = np.array([0, 0x12E4, 2**64 - 1], np.uint64)
    content = written({"key": RowColumn(keys)})
    assert content.split() == [
        b"key",
        b"k0000000000000000",
        b"k00000000000012e4",
        b"kffffffffffffffff",
    ]
    assert read_keys(read_cells(content)["key"]).tolist() == keys.tolist()


def test_blocks_follow_the_order_given_under_one_header(monkeypatch):
    monkeypatch.setattr(rows, "_BLOCK_CELLS", 16)
    pieces = list(csv_pieces({"row": RowColumn(np.arange(50))}, np.arange(50)[::-1]))
    assert len(pieces) == 4
    assert b"".join(pieces).decode().split() == ["row", *map(str, range(49, -1, -1))]


def test_no_rows_still_have_a_header():
    assert written({"key": RowColumn(np.array([], np.uint64))}) == b"key\n"
