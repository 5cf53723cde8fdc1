"""Seeded random files and expressions. Python's csv module writes the reference files."""

import csv
import io
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from evalspec.data.evaluate import evaluate
from evalspec.data.identity import fingerprint, is_row_number
from evalspec.data.reading import read_table
from evalspec.data.screening import left_out
from evalspec.diagnostics import EvalspecError
from evalspec.expressions import Binary, Call, ColumnRef, Literal, Membership, Unary
from tests.data.tables import contents, read, texts

pytestmark = pytest.mark.filterwarnings("error")
seeded = settings(
    derandomize=True,
    max_examples=150,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)

WORDS = st.text("ab ,;|\t\"\n'é", max_size=6).map("w{}z".format)
NUMBERS = st.integers(-(10**7), 10**7).map(lambda n: (2 * n + 1) / 4)
PIECES = [
    *'\n\n\n,,,;\t "\r#%$(-.a',
    "1",
    "23",
    "1,234",
    "NA",
    "inf",
    "1/2/2024",
    "Total",
    "é",
    "\0",
]


@seeded
@given(
    st.lists(st.tuples(NUMBERS, WORDS, NUMBERS), min_size=2, max_size=12),
    st.sampled_from(",;\t|"),
    st.sampled_from(".,"),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["", "A title\n", "Trial, 2024\n\n"]),
)
def test_a_written_table_reads_back(tmp_path, rows, separator, mark, end, quoting, title):
    file = io.StringIO()
    writer = csv.writer(file, delimiter=separator, lineterminator=end, quoting=quoting)
    writer.writerow(["x", "word", "y"])
    writer.writerows([str(x).replace(".", mark), w, str(y).replace(".", mark)] for x, w, y in rows)
    xs, words, ys = zip(*rows)
    assert contents(read(tmp_path, title + file.getvalue())) == {
        "x": ("number", list(map(str, xs))),
        "word": ("text", list(words)),
        "y": ("number", list(map(str, ys))),
    }


@seeded
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join) | st.binary(max_size=60))
def test_any_file_gives_a_table_or_a_message(tmp_path, content):
    with suppress(EvalspecError):
        table = read(tmp_path, content)
        fingerprint(table)
        for column in table.columns:
            left_out(column), is_row_number(column)
            assert len(texts(column)) == len(table)


TABLE = read_table(
    {
        "x": [0, -1.5, 1e300, None],
        "t": ["a", "1", None, "b"],
        "d": ["2024-01-01", None, "1900-02-03 04:05", "2024-01-01"],
        "b": [True, False, None, True],
        "gone": [None] * 4,
        "long": [2**60, 1, None, 2],
    }
)
LITERALS = st.sampled_from([0, 2, -1.5, 1e308, 2**70, True, None, "", "a", "2024-01-01"]).map(
    Literal
)
FUNCTIONS = ["log", "exp", "sqrt", "sin", "logistic", "year", "weekday", "category"]
OPERATORS = ["+", "-", "*", "/", "^", "==", "!=", "<", ">=", "and", "or"]
EXPRESSIONS = st.recursive(
    LITERALS | st.sampled_from([ColumnRef(column.name) for column in TABLE.columns]),
    lambda inner: (
        st.builds(Unary, st.sampled_from(["-", "not", "is missing"]), inner)
        | st.builds(Binary, st.sampled_from(OPERATORS), inner, inner)
        | st.builds(Membership, inner, st.tuples(LITERALS, LITERALS), st.booleans())
        | st.builds(Call, st.sampled_from(FUNCTIONS), st.tuples(inner))
        | st.builds(Call, st.just("min"), st.tuples(inner, inner))
        | st.builds(Call, st.just("lag"), st.tuples(inner, st.just(Literal(1))))
    ),
    max_leaves=4,
)


@seeded
@given(EXPRESSIONS)
def test_any_expression_gives_finite_values_or_a_message(expression):
    with suppress(EvalspecError):
        column = evaluate(expression, TABLE, np.arange(4))
        assert len(texts(column)) == 4
        assert not np.isinf(column.values).any()
