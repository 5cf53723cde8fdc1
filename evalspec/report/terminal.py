"""Blocks as plain text for a terminal."""

import re
from collections.abc import Iterable
from textwrap import fill

from evalspec.diagnostics import width
from evalspec.report.document import Items, Paragraph, Table
from evalspec.report.text import plain, shorten, with_ticks

_WIDTH = 100
_CELL = 36
# Spec text, intervals and p-values.
_UNBROKEN = re.compile(r"`` .+? ``|`[^`]*`|\([^()]{,60}\)|\bp [=<>] ")


def text(blocks: Iterable[Paragraph | Items | Table], most_rows: int) -> str:
    return "\n\n".join(filter(None, (_block(block, most_rows) for block in blocks)))


def _block(block: Paragraph | Items | Table, most_rows: int) -> str:
    if isinstance(block, Paragraph):
        return "\n".join(_wrapped(sentence, "", "") for sentence in block.sentences)
    if isinstance(block, Items):
        return "\n".join(_wrapped(" ".join(item.sentences), "- ", "  ") for item in block.items)
    rows = [
        [shorten(plain(c), _CELL) for c in row] for row in (block.header, *block.rows[:most_rows])
    ]
    widths = [max(map(width, cells)) for cells in zip(*rows)]
    lines = ["  " + "   ".join(map(_padded, row, widths, block.sides)).rstrip() for row in rows]
    if len(block.rows) > most_rows:
        lines.append(f"  and {len(block.rows) - most_rows:,} more")
    return "\n".join(lines)


def _padded(cell: str, room: int, side: str) -> str:
    gap = " " * (room - width(cell))
    return cell + gap if side == "l" else gap + cell


def _wrapped(sentence: str, first: str, rest: str) -> str:
    bound = _UNBROKEN.sub(lambda found: found[0].replace(" ", "\xa0"), with_ticks(sentence))
    lines = fill(
        bound,
        _WIDTH,
        initial_indent=first,
        subsequent_indent=rest,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return lines.replace("\xa0", " ")
