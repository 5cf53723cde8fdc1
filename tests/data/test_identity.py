from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from evalspec.data.hashing import GOLDEN, mixed
from evalspec.data.identity import (
    are_copies,
    exact_keys,
    fingerprint,
    is_row_number,
    numbered,
    shuffled,
    value_keys,
)
from evalspec.data.reading import read_table
from evalspec.data.screening import left_out
from tests.data.tables import typed


def keys(**columns):
    return value_keys(read_table(columns).columns)


def test_the_mixer_is_splitmix64():
    # The first outputs of Vigna's splitmix64.c from the state 0.
    states = np.arange(2, dtype=np.uint64) * GOLDEN
    assert mixed(states).tolist() == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4]


def test_keys_never_change():
    # Recorded from the first release: saved splits depend on them.
    table = read_table({"x": [0.1, None, 3e12], "t": ["a", "Ünï", None]})
    assert value_keys(table.columns).tolist() == [
        0x738CF7F16DC7161B,
        0x47C96AACE75B9EB5,
        0x40E2BCA932579A07,
    ]
    assert fingerprint(table) == "87911c88b0a8ce31"


def test_keys_ignore_the_order_of_rows_and_columns_and_letter_case():
    one = keys(a=[1, 2, 0.0], b=["x", "y", "x"])
    assert keys(**{" B": ["X", "y ", "x"], "A": [-0.0, 2.0, 1]})[::-1].tolist() == one.tolist()


def test_a_workbooks_15_digits_give_the_same_keys():
    generator = np.random.default_rng(0)
    values = generator.normal(size=20_000) * 10.0 ** generator.integers(-9, 7, 20_000)
    assert (keys(x=values) == keys(x=[float(f"{value:.15g}") for value in values])).all()


@pytest.mark.parametrize("values", [1.7e12 + np.arange(999), 1.7e9 + np.arange(999) / 1000])
def test_large_neighbours_stay_apart(values):
    assert len(set(keys(x=values))) == len(values)


def test_small_whole_numbers_neither_collide_nor_cluster():
    grid = np.array([*product([0, 1, -1, 2, -2], repeat=7)], dtype=float)
    found = keys(**dict(zip("abcdefg", grid.T)))
    assert len(np.unique(found)) == len(grid)
    counts = np.bincount((shuffled(found, 0) >> 58).astype(int))
    # 103.4 is the 99.9% point of chi-squared with 63 degrees of freedom.
    assert ((counts - counts.mean()) ** 2 / counts.mean()).sum() < 103.4


def test_an_id_has_one_key_whatever_its_column_holds():
    assert exact_keys(typed([7, 8]))[0] == exact_keys(typed(["7", "q", "r"]))[0]
    assert exact_keys(typed(["Q1"]))[0] == exact_keys(typed(["a", "q1"]))[1]
    assert len(set(exact_keys(typed(["007", "7", "ab", "ba", "a", "aa", None])))) == 7
    assert len(set(exact_keys(typed([0.3, 0.1 + 0.2])))) == 2


def test_numbering_makes_keys_distinct_and_appending_moves_none():
    repeated = np.array([5, 9, 5, 5, 9, 1], np.uint64)
    assert len(set(numbered(repeated))) == 6
    assert numbered(repeated[:3]).tolist() == numbered(repeated)[:3].tolist()
    assert set(numbered(repeated[::-1])) == set(numbered(repeated))


def test_seeds_shuffle_independently():
    found = keys(x=np.arange(2000))
    assert abs(np.corrcoef(shuffled(found, 0) / 2.0**64, shuffled(found, 1) / 2.0**64)[0, 1]) < 0.08


def test_copies_are_told_from_coincidences():
    generator = np.random.default_rng(0)
    coarse, fine = generator.integers(0, 3, (3, 500)), generator.normal(size=(3, 500)).round(2)
    for matrix, expected in (coarse, False), (fine, False), (np.hstack([fine, fine[:, :50]]), True):
        columns = read_table(dict(zip("abc", matrix))).columns
        assert are_copies(columns, value_keys(columns)) is expected


def test_the_fingerprint_notices_any_edit():
    tables = [
        {"x": [0.1, 2], "t": ["a", "b"]},
        {"x": [np.nextafter(0.1, 1), 2], "t": ["a", "b"]},
        {"x": [-0.1, 2], "t": ["a", "b"]},
        {"x": [0.1, 2], "t": ["a", "c"]},
        {"x": [2, 0.1], "t": ["b", "a"]},
        {"y": [0.1, 2], "t": ["a", "b"]},
    ]
    prints = [fingerprint(read_table(table)) for table in tables]
    assert len(set(prints)) == len(tables)
    simulated = {fingerprint(replace(read_table(table), simulated=True)) for table in tables[:2]}
    assert len(simulated) == 1


@pytest.mark.parametrize(
    ("name", "cells", "reason", "counts_rows"),
    [
        ("", [3, 1, 7], "an id", True),
        ("Unnamed: 0", [0, 1, 2], "an id", True),
        ("PassengerId", [2, 1, 3], "an id", True),
        ("customer_id", [701, 15, 33], "an id", False),
        ("customerID", ["a", "b", "c"], "an id", False),
        ("id", [1, 1, 2], None, False),
        ("x", [1, 2, 3], None, False),
        ("acid", [1, 2, 3], None, False),
        ("index", [101.5, 102.25, 99.0], None, False),
        ("x", [4, None, 4], "constant", False),
        ("x", [4] * 99 + [5], None, False),
        ("x", ["yes", None, "yes"], None, False),
        ("x", [None, None], "empty", False),
        ("x", ["01/02/2024", "03/04/2024"], "a date", False),
        ("x", [f"t{n}" for n in range(20)], None, False),
        ("x", [f"t{n % 21}" for n in range(41)], "free text", False),
        ("x", [f"t{n % 21}" for n in range(42)], None, False),
    ],
)
def test_what_all_leaves_out(name, cells, reason, counts_rows):
    (column,) = read_table({name: cells}).columns
    assert (left_out(column), is_row_number(column)) == (reason, counts_rows)
