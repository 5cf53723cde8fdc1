"""From a file or a frame to a typed table."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np

from evalspec.data.cells.columns import typed_columns
from evalspec.data.cells.context import Context
from evalspec.data.formats.files import read_file
from evalspec.data.formats.frames import read_frame
from evalspec.data.formats.memory import SMALLER
from evalspec.data.formats.sheet import Sheet
from evalspec.data.lookup import folded
from evalspec.data.table import Column, Table
from evalspec.data.totals import refuse_totals
from evalspec.diagnostics import Diagnostic, Span, mistake
from evalspec.phrases import listed
from evalspec.spec import ReadOptions

# What a data file beside a spec may be called. A file's content decides how it is read.
SUFFIXES = (
    *(".csv", ".tsv", ".xlsx", ".parquet", ".jsonl", ".ndjson"),
    *(".csv.gz", ".tsv.gz", ".jsonl.gz", ".data", ".dat", ".txt"),
)


def read_table(
    source: object,
    options: ReadOptions = ReadOptions(),
    name: str | None = None,
    span: Span | None = None,
) -> Table:
    """Read a file, a data frame, or a dict of arrays.

    `name` is what messages call it, and `span` is where the spec names it.
    """
    return read_together([Source(source, options, name, span)])[0]


class Source(NamedTuple):
    content: object
    options: ReadOptions = ReadOptions()
    name: str | None = None
    span: Span | None = None


def read_together(sources: Sequence[Source]) -> list[Table]:
    """Tables with the first one's columns, each typed once over all of them.

    A column that a later table lacks is empty there, and a fault if it is used.
    """
    try:
        return _tables(sources)
    except MemoryError:
        name = sources[0].name or "the data"
        raise mistake(f"reading `{name}` ran out of memory", sources[0].span, SMALLER) from None


def _tables(sources: Sequence[Source]) -> list[Table]:
    read = [_read(*source) for source in sources]
    sheets, absent = zip(*(_aligned(s, read[0], at.span) for s, at in zip(read, sources)))
    context = Context(sheets, sources[0].options)
    names = sheets[0].headers
    columns = typed_columns(names, list(zip(*(sheet.cells for sheet in sheets))), context)
    columns = _with_repeats_marked(columns, sheets[0])
    notes = dict.fromkeys(note for name in names for note in context.notes.get(name, ()))
    tables = []
    for sheet, faults, stop in zip(sheets, absent, accumulate(len(s.lines) for s in sheets)):
        own = tuple(column.take(slice(stop - len(sheet.lines), stop)) for column in columns)
        own = tuple(replace(c, fault=faults[c.name]) if c.name in faults else c for c in own)
        tables.append(Table(sheet.name, own, sheet.lines, (*sheet.notes, *notes), sheet.unit))
        refuse_totals(tables[-1])
    return tables


def _read(source: object, options: ReadOptions, name: str | None, span: Span | None) -> Sheet:
    if isinstance(source, str | Path):
        sheet = read_file(Path(source), name or str(source), span, options)
    else:
        sheet = read_frame(source, name or "the data", options)
    if not sheet.cells or not len(sheet.lines):
        help = "a table needs a header and at least one row below it"
        raise mistake(f"{sheet.name} has no rows of data", span, help)
    return replace(sheet, headers=[" ".join(h.strip().splitlines()) for h in sheet.headers])


def _aligned(sheet: Sheet, first: Sheet, span: Span | None) -> tuple[Sheet, dict[str, Diagnostic]]:
    """The sheet with exactly the columns of `first`, and a fault for each that it lacked."""
    if sheet.headers == first.headers:
        return sheet, {}
    positions = {folded(header): i for i, header in enumerate(sheet.headers)}
    positions |= {header: i for i, header in enumerate(sheet.headers)}
    found = [positions.get(header, positions.get(folded(header))) for header in first.headers]
    lacking = [header for header, i in zip(first.headers, found) if i is None]
    taken = {*found} - {None}
    if len(taken) < len(found) - len(lacking) or len(set(sheet.headers)) < len(sheet.headers):
        message = f"the columns of {sheet.name} and {first.name} cannot be matched by name"
        raise mistake(message, span, "give each column a name of its own")
    notes = sheet.notes
    if extra := [sheet.headers[i] for i in range(len(sheet.headers)) if i not in taken]:
        notes = (*notes, f"left out {listed(extra)}, which {first.name} lacks")
    blank = Column("", "number", np.full(len(sheet.lines), np.nan))
    cells = [blank if i is None else sheet.cells[i] for i in found]
    faults = {
        name: Diagnostic(
            f"{sheet.name} has no column named `{name}`, which {first.name} has",
            span or Span(sheet.name),
            f"its columns are {listed(sheet.headers)}",
        )
        for name in lacking
    }
    return replace(sheet, headers=first.headers, cells=cells, notes=notes), faults


def _with_repeats_marked(columns: list[Column], sheet: Sheet) -> list[Column]:
    counts = Counter(sheet.headers)

    def repeated(name: str) -> Diagnostic:
        place = f" on {sheet.unit} {sheet.header_line}" if sheet.header_line else ""
        return Diagnostic(
            f"the header{place} has {counts[name]} columns named `{name}`",
            Span(sheet.name, sheet.header_line),
            "give each column a name of its own",
        )

    return [
        replace(c, fault=repeated(c.name)) if c.name and counts[c.name] > 1 else c for c in columns
    ]
