"""Which character separates the cells."""

from __future__ import annotations

import re
from collections import Counter

BLANKS = " "  # runs of spaces and tabs
SEPARATOR_NAMES = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", BLANKS: "spaces"}

_SAMPLE_BYTES = 1 << 20
_SAMPLE_LINES = 100
_QUOTED = re.compile(r'(?<![^\s,;|])"(?:[^"]++|"")*+"')


def detect_separator(content: bytes) -> str:
    """clevercsv chooses, where most lines have more than one of the usual separators."""
    sample = content[: content.find(b"\n", _SAMPLE_BYTES) + 1 or None].decode()
    lines = [line for line in _QUOTED.sub("q", sample).split("\n") if line.strip()][:_SAMPLE_LINES]
    usual = [mark for mark in ",;\t|" if 2 * sum(mark in line for line in lines) > len(lines)]
    # clevercsv knows one character only, and tables aligned with blanks often mix in tabs.
    words = [len(line.split()) for line in lines]
    if _agreeing(words) > max(
        (_agreeing([line.count(mark) + 1 for line in lines]) for mark in usual), default=0
    ) and _is_aligned(words, usual):
        return BLANKS
    if len(usual) < 2:
        return usual[0] if usual else next((m for m in ",;\t|" if m in "".join(lines[:1])), ",")
    from clevercsv import Detector

    dialect = Detector().detect("\n".join(line[:2000] for line in lines), delimiters=usual)
    return dialect.delimiter if dialect and dialect.delimiter in usual else usual[-1]


def _agreeing(widths: list[int]) -> int:
    """How many lines have the most common number of cells, if that is more than one."""
    return next((count for width, count in Counter(widths).most_common(1) if width > 1), 0)


def _is_aligned(words: list[int], usual: list[str]) -> bool:
    """Beside another separator, blanks must fit every line, and not only dates with times."""
    return len(set(words)) == 1 if usual else 2 * _agreeing(words) > len(words)
