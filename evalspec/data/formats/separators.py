"""Which character separates the cells."""

from __future__ import annotations

import re
from collections import Counter

BLANKS = " "  # runs of spaces and tabs
SEPARATOR_NAMES = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", BLANKS: "spaces"}

_SAMPLE_BYTES = 1 << 20
_SAMPLE_LINES = 100
_OTHER_COMMA = re.compile(r"(?<!\d),|,(?!\d)|,\d+,")
_QUOTED = re.compile(r'(?<![^\s,;|])"(?:[^"]++|"")*+"')


def detect_separator(content: bytes) -> str:
    """clevercsv chooses, where most lines have more than one of the usual separators."""
    sample = content[: content.find(b"\n", _SAMPLE_BYTES) + 1 or None].decode().replace("\0", "")
    lines = [line for line in _QUOTED.sub("q", sample).split("\n") if line.strip()][:_SAMPLE_LINES]
    usual = [mark for mark in ",;\t|" if 2 * sum(mark in line for line in lines) > len(lines)]
    if _is_aligned(lines, usual):
        return BLANKS
    if _has_decimal_commas(lines, usual):
        usual.remove(",")
    if len(usual) < 2:
        return usual[0] if usual else next((m for m in ",;\t|" if m in "".join(lines[:1])), ",")
    from clevercsv import Detector

    dialect = Detector().detect("\n".join(line[:2000] for line in lines), delimiters=usual)
    return dialect.delimiter if dialect and dialect.delimiter in usual else usual[-1]


def _is_aligned(lines: list[str], usual: list[str]) -> bool:
    """Whether runs of blanks separate the cells. clevercsv knows single characters only."""
    width, count = _commonest([len(line.split()) for line in lines])
    if not usual:
        return width > 1 and 2 * count > len(lines)
    # Tabs may be mixed in, and commas may be decimal: then they do not fit the header.
    fitting = (_commonest([line.count(m) for line in lines])[0] == lines[0].count(m) for m in usual)
    return width > 1 and count == len(lines) and not any(fitting)


def _has_decimal_commas(lines: list[str], usual: list[str]) -> bool:
    """Whether commas are only in numbers. With names such as `Weight, kg`, they fit every line."""
    others = [mark for mark in usual if mark != "," and mark in lines[0]]
    return "," in usual and bool(others) and not any(map(_OTHER_COMMA.search, lines[1:]))


def _commonest(numbers: list[int]) -> tuple[int, int]:
    return Counter(numbers).most_common(1)[0] if numbers else (0, 0)
