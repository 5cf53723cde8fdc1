"""The data behind an open spec. A file is read again only when it or its options change."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from threading import Lock

from evalspec.data.lookup import check_columns
from evalspec.data.reading import read_table
from evalspec.data.table import Table
from evalspec.diagnostics import Diagnostic, EvalspecError, Mistakes, Span
from evalspec.interpreter.binding.bind import column_mistakes
from evalspec.interpreter.binding.sources import data_path
from evalspec.spec import ReadOptions, Spec

_ROWS_TO_SIMULATE = 100
_reading = Lock()


def columns(spec: Spec) -> dict[str, str]:
    """What is known about each column, by name."""
    if spec.simulation:
        return {v.name: f"drawn from `{v.distribution}`" for v in spec.simulation.variables}
    with suppress(EvalspecError):
        if table := _table(spec):
            return {
                column.name: f"a {column.kind} column of {table.name}, "
                f"with {int(column.missing.sum()):,} of {len(table):,} values missing"
                for column in table.columns
                if column.name
            }
    return {}


def data_mistakes(spec: Spec) -> list[Diagnostic]:
    """A spec with no data is no mistake here, since `--data` may bring it."""
    mistakes = Mistakes()
    with mistakes.gathered():
        # `column_mistakes` would read the files of these hypotheses afresh.
        own = replace(spec, hypotheses=tuple(h for h in spec.hypotheses if not h.file))
        if simulation := spec.simulation:
            few = replace(simulation, rows=min(simulation.rows, _ROWS_TO_SIMULATE))
            mistakes.found += column_mistakes(replace(own, simulation=few))
        elif (table := _table(spec)) is not None:
            mistakes.found += column_mistakes(own, table)
    options = spec.joined_read_options
    for hypothesis in spec.hypotheses:
        if file := hypothesis.file:
            with mistakes.gathered():
                joined = _read(spec.folder / file.path, options, file.span)
                for expression in hypothesis.expressions:
                    check_columns(joined, expression)
    return list(dict.fromkeys(mistakes.found))


def _table(spec: Spec) -> Table | None:
    path = data_path(spec) if spec.path else None
    return _read(path, spec.read_options, spec.data.span if spec.data else None) if path else None


def _read(path: Path, options: ReadOptions, span: Span | None) -> Table:
    version = None
    with suppress(OSError):
        status = path.stat()
        version = (status.st_mtime_ns, status.st_size)
    with _reading:
        found = _read_version(path, options, version)
    if isinstance(found, Table):
        return found
    # The spec has moved on since the file was read, so its places are taken from now.
    raise EvalspecError(*(_placed(diagnostic, path, span) for diagnostic in found))


def _placed(diagnostic: Diagnostic, path: Path, span: Span | None) -> Diagnostic:
    place = diagnostic.span
    message = f"{place}: {diagnostic.message}" if place and place.line else diagnostic.message
    return Diagnostic(message, span or Span(str(path)), diagnostic.help)


@lru_cache(maxsize=4)
def _read_version(
    path: Path, options: ReadOptions, version: tuple[int, int] | None
) -> Table | tuple[Diagnostic, ...]:
    try:
        return read_table(path, replace(options, span=None), path.name)
    except EvalspecError as error:
        return error.diagnostics
