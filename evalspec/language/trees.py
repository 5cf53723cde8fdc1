"""Tokens and parse trees, each of which knows its place in the spec."""

from collections.abc import Iterator
from typing import NamedTuple

from evalspec.diagnostics import Span


class Token(NamedTuple):
    type: str  # a terminal of the grammar, or STRAY
    text: str
    line: int
    column: int
    source: str  # the whole line
    file: str

    @property
    def span(self) -> Span:
        return Span(self.file, self.line, self.column, len(self.text), self.source)

    @property
    def end(self) -> int:
        """The column after it."""
        return self.column + len(self.text)


class Phrase:
    """What one rule of the grammar matched."""

    __slots__ = ("children", "first", "last", "rule")

    def __init__(self, rule: str, children: list[Phrase | Token]) -> None:
        self.rule = str(rule)
        self.children = children
        first, last = children[0], children[-1]
        self.first: Token = first if isinstance(first, Token) else first.first
        self.last: Token = last if isinstance(last, Token) else last.last

    @property
    def span(self) -> Span:
        """All of it, or as much as is on its first line."""
        first, last = self.first, self.last
        end = last.end if last.line == first.line else len(first.source.rstrip()) + 1
        return Span(first.file, first.line, first.column, end - first.column, first.source)

    def tokens(self, *types: str) -> list[Token]:
        return [c for c in self.children if isinstance(c, Token) and c.type in types]

    def token(self, *types: str) -> Token | None:
        return next(iter(self.tokens(*types)), None)

    def parts(self, *rules: str) -> list[Phrase]:
        """The phrases directly inside it: all, or those of the given rules."""
        return [c for c in self.children if isinstance(c, Phrase) and c.rule in (rules or [c.rule])]

    def part(self, *rules: str) -> Phrase | None:
        return next(iter(self.parts(*rules)), None)

    def items(self, *kinds: str) -> list[Phrase | Token]:
        """Its phrases and its tokens of the given types, in the order written."""
        return [c for c in self.children if isinstance(c, Phrase) or c.type in kinds]

    def leaves(self) -> Iterator[tuple[Phrase, Token]]:
        """Every token from left to right, with the phrase that holds it."""
        pending: list[tuple[Phrase, Phrase | Token]] = [(self, self)]
        while pending:
            parent, node = pending.pop()
            if isinstance(node, Token):
                yield parent, node
            else:
                pending += [(node, child) for child in reversed(node.children)]
