"""Our own 64-bit hash of cells, which is the same on every machine and with every library.

Splits follow from it, so a change here moves rows between the parts of every saved evaluation.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from evalspec.arrays import Floats, Keys, blocks
from evalspec.data.table import LONG_INTEGER

if TYPE_CHECKING:
    import polars as pl

GOLDEN = np.uint64(0x9E3779B97F4A7C15)
GAP_WORD = np.uint64(0x7FF8000000000000)

# Of a float's 52 fraction bits, 30 are kept: nine digits, six fewer than a workbook stores.
_DROPPED = 22
_HALF = np.uint64(1 << _DROPPED - 1)
_KEPT = ~np.uint64((1 << _DROPPED) - 1)
# Nine digits would merge ids and timestamps, so large numbers keep steps of about a thousandth.
_LARGE = 2.0**20
_STEPS = 2.0**10
# A label is its number only when spelled in the plainest way, so `007` and `7` stay apart.
_PLAIN_NUMBER = r"^-?(?:0|[1-9][0-9]*)(?:\.[0-9]*[1-9])?(?:e-[0-9]+)?$"


def mixed(words: Keys) -> Keys:
    """The finaliser of SplitMix64: a bijection in which each bit affects all others."""
    words = words + GOLDEN
    words ^= words >> 30
    words *= np.uint64(0xBF58476D1CE4E5B9)
    words ^= words >> 27
    words *= np.uint64(0x94D049BB133111EB)
    words ^= words >> 31
    return words


def exact_words(values: Floats) -> Keys:
    """The floats' bits, with one zero and one gap."""
    words = (values + 0.0).view(np.uint64)
    words[np.isnan(values)] = GAP_WORD
    return words


def rounded_words(values: Floats, out: Keys | None = None) -> Keys:
    """The bits of the floats, rounded so that 15 and 17 digits of a number give the same."""
    numbers = np.add(values, 0.0, out=None if out is None else out.view(np.float64))
    usual = numbers.max(initial=0) < _LARGE and numbers.min(initial=0) > -_LARGE
    words = numbers.view(np.uint64)
    words += _HALF
    words &= _KEPT
    if not usual:
        np.putmask(words, np.isnan(values), GAP_WORD)
        large = np.flatnonzero(np.abs(values) >= _LARGE)
        fraction, whole = np.modf(values[large])
        numbers[large] = whole + np.rint(fraction * _STEPS) / _STEPS
    return words


def label_words(labels: Sequence[str]) -> Keys:
    """A word for each label, whatever its case, and a last one for a gap."""
    import polars as pl

    from evalspec.data.cells.text import label_series

    texts = label_series(labels).str.to_lowercase()
    words = np.full(len(texts) + 1, GAP_WORD)
    for rows in blocks(len(texts), width=16):
        words[rows] = _text_words(texts[rows])
    plain = np.flatnonzero(texts.str.contains(_PLAIN_NUMBER).to_numpy())
    numbers = texts.gather(plain).cast(pl.Float64).to_numpy()
    short = np.abs(numbers) < LONG_INTEGER
    words[plain[short]] = exact_words(numbers[short])
    return words


def _text_words(texts: pl.Series) -> Keys:
    """Multilinear hashing: each byte times a random word for its position, summed."""
    lengths = texts.str.len_bytes().to_numpy().astype(np.int64) + 1
    octets = np.frombuffer(texts.str.join("\n").item().encode() + b"\n", np.uint8)
    starts = np.cumsum(lengths) - lengths
    positions = np.arange(len(octets)) - np.repeat(starts, lengths)
    weights = mixed(np.arange(lengths.max(), dtype=np.uint64))
    return mixed(np.add.reduceat(weights[positions] * octets, starts))
