"""Text with names and emphasis marked in it, and the small grammar that sentences need.

Marks are Unicode noncharacters, so sentences can be f-strings. All else in a string is literal:
each format escapes it, and so a user's text can never become markup.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from evalspec.diagnostics import printable, width
from evalspec.phrases import ticked

_CODE, _STRONG = "\ufdd0", "\ufdd1"
_JOINERS = re.compile("([\u200c\u200d])")  # unprintable, yet Persian and Indic words need them


class Run(NamedTuple):
    text: str
    code: bool
    strong: bool


def code(text: str) -> str:
    """A name, a label or spec text."""
    return f"{_CODE}{literal(text)}{_CODE}"


def strong(text: str) -> str:
    return f"{_STRONG}{text}{_STRONG}"


def backticked(message: str) -> str:
    """A message from a lower layer, in which backticks mark names."""
    return re.sub("`` (.+?) ``|`([^`]+)`", rf"{_CODE}\1\2{_CODE}", literal(message))


def literal(text: str) -> str:
    """One line, without control characters or marks."""
    pieces = _JOINERS.split(text)
    return "".join(piece if i % 2 else printable(piece) for i, piece in enumerate(pieces))


def runs(text: str) -> Iterator[Run]:
    for i, stretch in enumerate(text.split(_STRONG)):
        for j, piece in enumerate(stretch.split(_CODE)):
            if piece:
                yield Run(literal(piece), code=j % 2 == 1, strong=i % 2 == 1)


def plain(text: str) -> str:
    return "".join(run.text for run in runs(text))


def with_ticks(text: str) -> str:
    """For a terminal, where names stand between backticks."""
    return "".join(ticked(run.text) if run.code else run.text for run in runs(text))


def sentence(clause: str) -> str:
    return capital(clause if clause.endswith((".", "?", "!")) else f"{clause}.")


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def shorten(text: str, most: int) -> str:
    """At most `most` cells wide. Both ends are kept, since long names often differ at the end."""
    if len(text) <= most and width(text) <= most:
        return text
    keep = min(most, len(text)) - 1
    while width(short := f"{text[: keep - keep // 2]}…{text[len(text) - keep // 2 :]}") > most:
        keep -= 1
    return short
