import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalspec.expressions import (
    Binary,
    Call,
    ColumnRef,
    Literal,
    Membership,
    Pi,
    Unary,
    column_text,
    to_text,
)
from evalspec.language.parser import parse

A, B, C = map(ColumnRef, "abc")


def tree(text):
    return parse(f"report by max(a, {text})").slices[0].arguments[1]


# Precedence is Python's, with ^ for **.
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a + b * c", Binary("+", A, Binary("*", B, C))),
        ("a - b - c", Binary("-", Binary("-", A, B), C)),
        ("a / (b / c)", Binary("/", A, Binary("/", B, C))),
        ("a^b^c", Binary("^", A, Binary("^", B, C))),
        ("-2^a", Unary("-", Binary("^", Literal(2), A))),
        ("(-2)^-a", Binary("^", Literal(-2), Unary("-", A))),
        ("a or b and not c", Binary("or", A, Binary("and", B, Unary("not", C)))),
        ("not a < b", Unary("not", Binary("<", A, B))),
        ("a + b is not missing", Unary("is not missing", Binary("+", A, B))),
        ('a not in [-1, "b"]', Membership(A, (Literal(-1), Literal("b")), True)),
        ("(a < b) == true", Binary("==", Binary("<", A, B), Literal(True))),
        ("pi * 1e-7", Binary("*", Pi(), Literal(1e-7))),
    ],
)
def test_both_ways(text, expected):
    assert tree(text) == expected
    assert to_text(expected) == text


@pytest.mark.parametrize(
    ("name", "text"),
    [("year", "year"), ("All", "`All`"), ("a b", "`a b`"), ("2x", "`2x`"), ("a`b", "`a``b`")],
)
def test_column_text(name, text):
    assert column_text(name) == text


names = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\r\n"), max_size=4)
literals = st.builds(Literal, st.floats(allow_nan=False, allow_infinity=False) | names)
operators = st.sampled_from(["+", "-", "*", "/", "^", "==", "<", "and", "or"])
expressions = st.recursive(
    st.builds(ColumnRef, names) | literals,
    lambda inner: (
        st.builds(Binary, operators, inner, inner)
        | st.builds(Unary, st.sampled_from(["not", "is missing"]), inner)
        | st.builds(Unary, st.just("-"), inner.filter(lambda e: not isinstance(e, Literal)))
        | st.builds(Membership, inner, st.tuples(literals), st.booleans())
        | st.builds(Call, st.just("log"), st.tuples(inner))
    ),
    max_leaves=8,
)


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(expressions)
def test_any_tree_spells_back_to_itself(expression):
    assert tree(to_text(expression)) == expression
