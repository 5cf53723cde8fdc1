"""Text to tokens, by the grammar's terminals and by what the parser can take next.

lark's contextual lexer does the same, but compiles a pattern for each state of the parser, which
would cost a short run more than all the rest of its parsing.
"""

import re
import unicodedata
from collections.abc import Container
from functools import cache

from evalspec.expressions import RESERVED
from evalspec.language.tables import grammar
from evalspec.language.trees import Token

_ABOVE_KEYWORDS = 2
_VERBATIM = ("STRING", "QUOTED", "COMMENT")


@cache
def keywords() -> dict[str, str]:
    """Each keyword's terminal."""
    return {t.pattern.value: t.name for t in grammar().terminals if t.pattern.type == "str"}


@cache
def _patterns() -> dict[str, tuple[re.Pattern[str], int]]:
    terminals = sorted(grammar().terminals, key=lambda t: (-t.priority, t.name))
    return {
        t.name: (re.compile(t.pattern.to_regexp()), t.priority)
        for t in terminals
        if t.pattern.type == "re"
    }


@cache
def _loose_terminals() -> frozenset[str]:
    """Those that tell what a token is wherever it stands. Every word is then a NAME."""
    patterns = _patterns().items()
    return frozenset({"NAME"} | {name for name, (p, _) in patterns if not p.match('in "" = (')})


class Scanner:
    def __init__(self, text: str, file: str) -> None:
        self.file = file
        self.lines = text.split("\n")
        plain = text.translate({ord(c): _plain(c) for c in set(text)})
        self.plain_lines = [line + "\n" for line in plain.split("\n")]
        self.line = self.offset = 0

    @property
    def finished(self) -> bool:
        return self.line == len(self.lines)

    def go_to(self, token: Token) -> None:
        self.line, self.offset = token.line - 1, token.column - 1

    def next(self, fitting: Container[str]) -> Token:
        """The next token: one of those `fitting` if it can be read as such."""
        line, start = self.plain_lines[self.line], self.offset
        if space := _patterns()["SPACE"][0].match(line, start):
            start = space.end()
        kind, end = (
            _match(line, start, fitting)
            or _match(line, start, _loose_terminals())
            or ("STRAY", start + 1)
        )
        source = self.lines[self.line]
        text = line[start:end]
        if kind in _VERBATIM:
            text = source[start:end]
        elif "_" in text:
            text = "".join(s if p == "_" else p for p, s in zip(text, source[start:end]))
        token = Token(kind, text, self.line + 1, start + 1, source, self.file)
        self.line, self.offset = (self.line + 1, 0) if text == "\n" else (self.line, end)
        return token


def _match(line: str, start: int, fitting: Container[str]) -> tuple[str, int] | None:
    patterns = _patterns()
    found, priority = None, 0
    for name, (pattern, rank) in patterns.items():
        if (match := pattern.match(line, start)) and name in fitting:
            found, priority = (name, match.end()), rank
            break
    if priority < _ABOVE_KEYWORDS:
        # Where a column fits, a hyphen is a minus sign and ends the word.
        word = patterns["COLUMN" if "COLUMN" in fitting else "NAME"][0].match(line, start)
        text = word[0].lower() if word else ""
        if word and keywords().get(text, "") in fitting:
            return keywords()[text], word.end()
        if text in RESERVED and "COLUMN" in fitting:
            return None
    return found


def _plain(character: str) -> str:
    """What the grammar's patterns see in place of a character."""
    category = unicodedata.category(character)
    if character == "\n" or character.isalnum():
        return character
    if f"_{character}".isidentifier() or character in "\u200c\u200d":
        return "_"
    if character.isspace() or category == "Cf":
        return " "
    return "-" if category == "Pd" or character == "−" else character
