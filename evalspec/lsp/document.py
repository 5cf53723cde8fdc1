"""An open spec, and its positions in the units that the editor counts."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lsprotocol.types import Position, Range
from pygls.workspace import PositionCodec

from evalspec import limits
from evalspec.diagnostics import Span
from evalspec.language.parser import Analysis, analyse
from evalspec.language.source import UNNAMED
from evalspec.language.syntax import Statement, statements


@dataclass(frozen=True)
class Document:
    text: str
    path: Path | None  # None until it is saved
    codec: PositionCodec

    @cached_property
    def lines(self) -> list[str]:
        # Not splitlines(), which breaks at characters that the protocol does not.
        return re.split("\r\n|\r|\n", self.text)

    @property
    def file(self) -> str:
        return str(self.path or UNNAMED)

    @cached_property
    def analysis(self) -> Analysis:
        # A space for the byte-order mark, so that the first line keeps its columns.
        return analyse(re.sub("^\ufeff", " ", self.text), self.path)

    @cached_property
    def statements(self) -> list[Statement]:
        return self.statements_before(len(self.lines), len(self.lines[-1]))

    def statements_before(self, line: int, offset: int) -> list[Statement]:
        """`line` counts from 1, as in a span, and `offset` is in characters."""
        text = "\n".join([*self.lines[: line - 1], self.lines[line - 1][:offset]])
        return list(statements(text if len(text) <= limits.SPEC_BYTES else "", self.file))

    def locate(self, position: Position) -> tuple[int, int]:
        """The line, from 1, and the characters before the position on it."""
        index = min(position.line, len(self.lines) - 1)
        units = 0
        for offset, character in enumerate(self.lines[index]):
            if units >= position.character:
                return index + 1, offset
            units += self.codec.client_num_units(character)
        return index + 1, len(self.lines[index])

    def position(self, line: int, offset: int) -> Position:
        return Position(line - 1, self.codec.client_num_units(self.lines[line - 1][:offset]))

    def range(self, span: Span) -> Range:
        line, start = max(span.line, 1), max(span.column - 1, 0)
        return Range(self.position(line, start), self.position(line, start + span.length))

    @property
    def whole(self) -> Range:
        return Range(Position(0, 0), self.position(len(self.lines), len(self.lines[-1])))
