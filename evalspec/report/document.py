"""A report as blocks, worded once and rendered by both templates.

Every string but a `Code` block's may hold the marks of `text`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from evalspec.report.charts import Chart
from evalspec.report.text import literal

MOST_ROWS = 200


@dataclass(frozen=True, init=False)
class Paragraph:
    """Sentences, each a line of the Markdown. Empty ones are left out."""

    sentences: tuple[str, ...]
    role: str  # "body", "lead" (the answer), "caveat" or "quote"

    def __init__(self, *sentences: str | None, role: str = "body") -> None:
        object.__setattr__(self, "sentences", tuple(filter(None, sentences)))
        object.__setattr__(self, "role", role)


@dataclass(frozen=True)
class Table:
    """The first cell of a row is its heading. Rows beyond `MOST_ROWS` are counted, not shown."""

    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str = "l"  # "l" or "r" for the first columns; the rest are numbers, set to the right
    folded: bool = False  # shown on request

    @property
    def shown(self) -> Sequence[Sequence[str]]:
        return self.rows[:MOST_ROWS]

    @property
    def left_off(self) -> str:
        if len(self.rows) <= MOST_ROWS:
            return ""
        return f"These are the first {MOST_ROWS} of {len(self.rows):,} rows."

    @property
    def sides(self) -> str:
        return self.align.ljust(len(self.header), "r")[: len(self.header)]


@dataclass(frozen=True)
class Figure:
    """Charts that stand side by side where there is room, and one above the other on a phone."""

    charts: Sequence[Chart]
    caption: Sequence[str]  # sentences; the first is the takeaway
    numbers: Table | None = None  # folded under it; None if a table nearby has them

    @property
    def tables(self) -> list[Table]:
        return [replace(self.numbers, folded=True)] if self.numbers else []


@dataclass(frozen=True)
class Items:
    items: Sequence[Paragraph]


@dataclass(frozen=True)
class Code:
    text: str
    language: str = "text"

    @property
    def lines(self) -> list[str]:
        return [literal(line.rstrip().expandtabs(4)) for line in self.text.strip().split("\n")]


@dataclass(frozen=True)
class Section:
    """A section among the blocks of another is a subsection."""

    title: str
    blocks: Sequence[Block]


Block = Paragraph | Table | Figure | Items | Code | Section


@dataclass(frozen=True)
class Document:
    title: str
    opening: Sequence[Block]  # the answer, before the contents
    sections: Sequence[Section]

    def charts(self) -> Iterator[Chart]:
        pending: list[Block] = [*self.opening, *self.sections]
        while pending:
            block = pending.pop(0)
            if isinstance(block, Section):
                pending[:0] = block.blocks
            elif isinstance(block, Figure):
                yield from block.charts
