"""What tells rows apart: keys that follow from their values, whatever the file's order or form."""

import re
from collections.abc import Sequence
from hashlib import sha256

import numpy as np

from evalspec.arrays import Keys, Rows, blocks, threaded
from evalspec.data.hashing import GOLDEN, exact_words, label_words, mixed, rounded_words
from evalspec.data.lookup import folded
from evalspec.data.table import Column, Table
from evalspec.randomness import derive

_COPIES_RATIO = 100
_ROW_NUMBER_NAME = re.compile(
    r"|#|unnamed: ?\d+(\.\d+)?|\.\.\.1|__index_level_\d+__|level_0|index|idx|instant|obs"
    r"|(row|line|record|serial|sr|sl|s)[ ._]*(no\.?|nr|num|number|names?|index|#)|row|no\.?|nr\.?"
)
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uid|uuid|guid|identifier|key)$|^id[\W_])|[a-z](Id|ID)$")
_JOINED_ID_NAME = re.compile(
    r"(customer|client|user|passenger|patient|person|subject|student|employee|member|account"
    r"|order|item|product|transaction|sample|record|row|case|loan|question|session)id"
)


def value_keys(columns: Sequence[Column]) -> Keys:
    """A hash of each row's rounded values. The order of the columns does not matter."""
    columns = sorted((c.text or c for c in columns), key=lambda c: (folded(c.name), c.name))
    labels = [_label_words(column) for column in columns]
    size = len(columns[0].values)

    def hash_rows(rows: slice) -> Keys:
        keys = np.zeros(rows.stop - rows.start, np.uint64)
        spare = np.empty_like(keys)
        for column, words in zip(columns, labels):
            keys ^= _words(column, words, rows, spare)
            # A float's information is in its high bits, and a product only carries upwards.
            keys ^= np.right_shift(keys, 32, out=spare)
            keys *= GOLDEN
        return mixed(keys)

    parts = threaded(hash_rows, blocks(size, width=8), size * len(columns))
    return np.concatenate(parts) if parts else np.empty(0, np.uint64)


def exact_keys(column: Column) -> Keys:
    """A hash of each cell's unrounded value, for ids and groups."""
    column = column.text or column
    if column.kind == "text":
        return mixed(label_words(column.labels))[column.values]
    return mixed(exact_words(column.values))


def numbered(keys: Keys) -> Keys:
    """The keys made distinct: the first of equals keeps its key, and the others count on."""
    if not _equal_pairs(keys):
        return keys
    order = np.argsort(keys, kind="stable")
    ranked, positions = keys[order], np.arange(len(keys))
    first = np.concatenate([[True], ranked[1:] != ranked[:-1]])
    counter = np.empty(len(keys), np.uint64)
    counter[order] = positions - np.maximum.accumulate(positions * first)
    return np.where(counter == 0, keys, mixed(keys + counter * GOLDEN))


def shuffled(keys: Keys, seed: int) -> Keys:
    """Uniform keys that follow from each key and the seed alone. Equal keys stay equal."""
    return mixed(keys ^ np.uint64(derive(seed, "shuffle")))


def are_copies(columns: Sequence[Column], keys: Keys) -> bool:
    """Whether identical rows are far more common than independent columns would make them."""
    identical = _equal_pairs(keys)
    if not identical:
        return False
    expected = pairs = len(keys) * (len(keys) - 1) / 2
    for column in (column.text or column for column in columns):
        cells = column.values if column.kind == "text" else rounded_words(column.values)
        expected *= _equal_pairs(cells) / pairs
        if identical > _COPIES_RATIO * expected:
            return True
    return False


def is_id(column: Column) -> bool:
    """Whether a column is all distinct, and unnamed or named like an id or a row number."""
    name = folded(column.name)
    if not (
        _ROW_NUMBER_NAME.fullmatch(name)
        or _ID_NAME.search(column.name)
        or _JOINED_ID_NAME.fullmatch(name)
    ):
        return False
    column = column.text or column
    present = column.values[~column.missing]
    # A price index is no row number.
    return not (name and np.any(present % 1)) and not _equal_pairs(present)


def is_row_number(column: Column) -> bool:
    """Whether a column only counts the rows, in any order, so that it is no part of them."""
    if column.kind != "number" or column.text or not len(column.values) or not is_id(column):
        return False
    values = column.values
    if np.any(values % 1 != 0):
        return False
    if _ROW_NUMBER_NAME.fullmatch(folded(column.name)):
        return True
    return values.min() in (0, 1) and values.max() - values.min() == len(values) - 1


def fingerprint(table: Table, keys: Keys | None = None) -> str:
    """A short hash of the names and of every cell, in row order.

    `keys` are the table's `value_keys`, for a caller that already has them.
    """
    keys = value_keys(table.columns) if keys is None else keys
    digest = sha256(np.ascontiguousarray(keys, "<u8").data)
    # Keys are rounded, so an edit to a late digit needs the checksums. Simulated numbers go
    # without, since their last digit may differ between machines.
    checked = () if table.simulated else table.columns
    sums = threaded(_checksum, checked, len(table) * len(checked)) or [0] * len(table.columns)
    names = [folded(column.name) for column in table.columns]
    digest.update(ascii(sorted(zip(names, sums))).encode())
    return digest.hexdigest()[:16]


def _checksum(column: Column) -> int:
    column = column.text or column
    words = exact_keys(column) if column.kind == "text" else column.values.view(np.uint64)
    return int(words.sum()) % 2**63  # without the sign, which zeros and gaps have by chance


def _label_words(column: Column) -> Keys | None:
    return label_words(column.labels) if column.kind == "text" else None


def _words(column: Column, labels: Keys | None, rows: Rows, spare: Keys) -> Keys:
    cells = column.values[rows]
    return rounded_words(cells, spare) if labels is None else labels[cells]


def _equal_pairs(values: Keys) -> int:
    ranked = np.sort(values)
    changes = ranked[1:] != ranked[:-1]
    if changes.all():
        return 0
    counts = np.diff(np.flatnonzero(changes), prepend=-1, append=len(ranked) - 1)
    return int((counts * (counts - 1)).sum()) // 2
