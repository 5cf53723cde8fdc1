"""Which character separates the cells."""

import re
from collections import Counter

BLANKS = " "  # runs of spaces and tabs
SEPARATOR_NAMES = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", BLANKS: "spaces"}

_SAMPLE_BYTES = 1 << 20
_SAMPLE_LINES, _RAW_LINES = 100, 2000  # empty lines and breaks in cells count among the raw
_OTHER_COMMA = re.compile(r"(?<!\d),|,(?!\d)|,\d+,")
_FIGURE = re.compile(r"(?<!\S)[-+.]*\d")
_NAME = re.compile(r"\s*[^\W\d][^\s,;|]*\s*")
_ONE_NUMBER = re.compile(r"\s*-?\d+((\.\d{3})*(,\d+)?|([ .]\d{3})*(,\d+)? ?[€%])\s*")
_QUOTED = re.compile(r'(?<![^\s,;|])"(?:[^"]++|"")*+"')


def detect_separator(content: bytes) -> str:
    """clevercsv chooses, where most lines have more than one of the usual separators."""
    start = content[: content.find(b"\n", _SAMPLE_BYTES) + 1 or None].split(b"\n", _RAW_LINES)
    sample = b"\n".join(start[:_RAW_LINES]).decode().replace("\0", "")
    lines = [line for line in _QUOTED.sub("q", sample).split("\n") if line.strip()][:_SAMPLE_LINES]
    usual = [mark for mark in ",;\t|" if 2 * sum(mark in line for line in lines) > len(lines)]
    if len(lines) > 1 and _NAME.fullmatch(lines[0]) and all(map(_ONE_NUMBER.fullmatch, lines[1:])):
        return ";" if "," in "".join(lines) else ","  # a single column, so any mark that it lacks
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
        # Words alone may be one column of names, such as `New York` and `Paris`.
        figures = sum(bool(_FIGURE.search(line)) for line in lines)
        return width > 1 and (count == len(lines) or 2 * min(count, figures) > len(lines))
    return width > 1 and count == len(lines) and not any(_fits_header(lines, m) for m in usual)


def _fits_header(lines: list[str], mark: str) -> bool:
    """Among blanks, tabs may be mixed in and commas may be decimal: then the header differs."""
    if mark == "\t":
        tabs = [line.rstrip().count(mark) for line in lines]
        return _commonest(tabs)[0] == tabs[0]
    first = next(line for line in lines if mark in line)  # the header, if a title comes before
    in_words = mark != "," or bool(_OTHER_COMMA.search(first))
    return first == lines[0] or (in_words and first.count(mark) >= len(first.split()))


def _has_decimal_commas(lines: list[str], usual: list[str]) -> bool:
    """Whether commas are only in numbers. With names such as `Weight, kg`, they fit every line."""
    others = [mark for mark in usual if mark != "," and mark in lines[0]]
    return "," in usual and bool(others) and not any(map(_OTHER_COMMA.search, lines[1:]))


def _commonest(numbers: list[int]) -> tuple[int, int]:
    return Counter(numbers).most_common(1)[0] if numbers else (0, 0)
