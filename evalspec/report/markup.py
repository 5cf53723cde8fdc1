"""Marked text as HTML and as GitHub's Markdown. Nothing in it is left to be read as markup."""

import re
from itertools import groupby

from markupsafe import Markup, escape

from evalspec.report.text import plain, runs

_SPECIAL = re.compile(r"[\\`*\[\]<>|~#]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_LINE_START = re.compile(r"^(\d{1,9}(?=[.)](?: |$))|(?=[-+=:]))")
# GitHub makes math, links, mentions and emoji of these even when they are escaped, but not in code.
_WORD = r"[^\s`<>|\\]"
_LIVE = re.compile(rf"(?<!{_WORD})({_WORD}*?(?:[$@]|://|www\.|#\d|GH-\d|:[\w+-]+:){_WORD}*)", re.I)
# What a code span cannot hold in every place, or what a lax renderer might take for a tag.
_AWKWARD = re.compile(r"[`|]|<[A-Za-z/!?]|^\s*$")


def html(text: str) -> Markup:
    parts = []
    for run in runs(text):
        part = f"<code>{escape(run.text)}</code>" if run.code else escape(run.text)
        parts.append(f"<strong>{part}</strong>" if run.strong else str(part))
    return Markup("".join(parts))


def markdown(text: str) -> str:
    parts = []
    for is_strong, stretch in groupby(runs(text), lambda run: run.strong):
        part = "".join(
            f"`{run.text}`" if run.code and not _AWKWARD.search(run.text) else _inert(run.text)
            for run in stretch
        )
        parts.append(f"**{part.strip()}**" if is_strong else part)
    return "".join(parts).strip()


def markdown_line(text: str) -> str:
    """At the start of a line, where a dash or a number could open a list."""
    return _LINE_START.sub(r"\1\\", markdown(text))


def markdown_alt(text: str) -> str:
    return _escaped(plain(text))


def fence(text: str) -> str:
    """Longer than any run of backticks in the text."""
    return "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])


def anchor(title: str) -> str:
    """The one that GitHub gives a heading."""
    return re.sub(r"[^\w -]", "", plain(title).lower()).replace(" ", "-")


def _inert(text: str) -> str:
    pieces = _LIVE.split(text)
    return "".join(f"`{piece}`" if i % 2 else _escaped(piece) for i, piece in enumerate(pieces))


def _escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)
