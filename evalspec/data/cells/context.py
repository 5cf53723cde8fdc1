"""What typing a column needs to know beside its cells."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from evalspec.data.cells.gaps import Gaps, gaps_of
from evalspec.data.formats.sheet import Sheet
from evalspec.diagnostics import Diagnostic, Span
from evalspec.spec import ReadOptions


@dataclass(frozen=True)
class Context:
    sheets: Sequence[Sheet]  # whose rows, one sheet after another, are the cells
    options: ReadOptions
    notes: dict[str, list[str]] = field(default_factory=dict)  # by column

    @cached_property
    def gaps(self) -> Gaps:
        return gaps_of(self.options)

    @property
    def separator(self) -> str | None:
        return next(filter(None, (sheet.separator for sheet in self.sheets)), None)

    def note(self, name: str, phrase: str) -> None:
        self.notes.setdefault(name, []).append(phrase)

    def fault(self, row: int, message: str, help: str) -> Diagnostic:
        """`message` goes on from the row's place: "line 32 …"."""
        for sheet in self.sheets:
            if row < len(sheet.lines):
                break
            row -= len(sheet.lines)
        line = int(sheet.lines[row])
        return Diagnostic(f"{sheet.unit} {line} {message}", Span(sheet.name, line), help)
