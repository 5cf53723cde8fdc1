"""The spellings of a missing value."""

from __future__ import annotations

from typing import NamedTuple

from evalspec.data.labels import label_value
from evalspec.data.lookup import folded
from evalspec.spec import ReadOptions

USUAL_GAPS = ("na", "n/a", "#n/a", "nan", "null", "?")
_AMONG_NUMBERS = ("none", "nat", "<na>", "-", "--", "–", "—", ".")
# Stands for a workbook formula that no spreadsheet program has computed yet.
UNSAVED_FORMULA = "#FORMULA!"


class Gaps(NamedTuple):
    words: tuple[str, ...]  # in lower case
    among_numbers: tuple[str, ...]  # those, and the words that are labels among text
    numbers: tuple[float, ...]


def gaps_of(options: ReadOptions) -> Gaps:
    if options.missing is None:
        return Gaps(("", *USUAL_GAPS), ("", *USUAL_GAPS, *_AMONG_NUMBERS), ())
    words = ("", *map(folded, options.missing))
    numerals = (word.replace(",", ".") for word in words if not word.isalpha())
    values = (value for value in map(label_value, numerals) if not isinstance(value, str))
    return Gaps(words, words, tuple(map(float, values)))
