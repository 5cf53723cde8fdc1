"""The spellings of a missing value."""

import re
from typing import NamedTuple

from evalspec.data.labels import label_value
from evalspec.data.lookup import folded
from evalspec.spec import ReadOptions

USUAL_GAPS = ("na", "n/a", "#n/a", "nan", "null", "?")
_AMONG_NUMBERS = ("none", "nat", "<na>", "-", "--", "–", "—", ".")
# Stands for a workbook formula that no spreadsheet program has computed yet.
UNSAVED_FORMULA = "#FORMULA!"
FAILED_FORMULAS = [UNSAVED_FORMULA, "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"]


class Gaps(NamedTuple):
    words: tuple[str, ...]  # in lower case
    among_numbers: tuple[str, ...]  # those, and the words that are labels among text
    numbers: tuple[float, ...]


def gaps_of(options: ReadOptions) -> Gaps:
    """`missing` replaces the usual spellings in text only: no number is spelled `NA`."""
    words = ("", *(USUAL_GAPS if options.missing is None else map(folded, options.missing)))
    numerals = (_with_point(word, options.decimal) for word in words if not word.isalpha())
    values = (value for value in map(label_value, numerals) if not isinstance(value, str))
    return Gaps(words, (*words, *USUAL_GAPS, *_AMONG_NUMBERS), tuple(map(float, values)))


def _with_point(word: str, decimal: str | None) -> str:
    grouped = decimal != "," and re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+", word)
    return word.replace(",", "" if grouped else ".")
