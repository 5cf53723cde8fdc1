"""Find and read the tables that a spec names."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from evalspec import limits
from evalspec.arrays import Flags
from evalspec.data.reading import SUFFIXES, Source, read_table, read_together
from evalspec.data.simulate import draw
from evalspec.data.table import Column, Table
from evalspec.diagnostics import Mistakes, Span, mistake
from evalspec.randomness import generator
from evalspec.spec import File, Spec

_FILE_SHIFT = 40
_COPIES_OF_A_TABLE = 4


@dataclass(frozen=True, eq=False)
class Stacked(Table):
    """The data with its given test or validation file below. A line's high bits say which file."""

    files: tuple[Table, ...] = ()
    parts: tuple[str, ...] = ()

    def place(self, row: int) -> Span:
        return self._alone(row).place(0)

    def where(self, row: int) -> str:
        return self._alone(row).where(0)

    def _alone(self, row: int) -> Table:
        file, line = divmod(int(self.lines[row]), 1 << _FILE_SHIFT)
        return replace(self.files[file], lines=np.array([line]))

    def rows_of(self, part: str) -> Flags:
        return self.lines >> _FILE_SHIFT == self.parts.index(part)


@dataclass(frozen=True, eq=False)
class Sources:
    table: Table | None  # None for counts alone
    path: Path | None
    joined: dict[str, Table]  # the files of hypotheses, by the path as written
    origin: Any = None  # the path or frame that was read


def data_path(spec: Spec) -> Path | None:
    """The file that the spec names, or else the one beside it with its stem."""
    if spec.data:
        return spec.folder / spec.data.path
    if spec.simulation or spec.path is None:
        return None
    beside = [spec.path.with_name(spec.path.stem + suffix) for suffix in SUFFIXES]
    found = [path for path in beside if path != spec.path and path.is_file()]
    if len(found) > 1:
        raise mistake(
            f"both `{found[0].name}` and `{found[1].name}` could be the data",
            Span(str(spec.path)),
            f'name one, as in `data "{found[0].name}"`',
        )
    return found[0] if found else None


def input_paths(spec: Spec, data: Path | None = None) -> tuple[Path, ...]:
    """Every file that a run reads, beside the spec."""
    named = [spec.test, spec.validation, *(hypothesis.file for hypothesis in spec.hypotheses)]
    paths = [data or data_path(spec), *(spec.folder / f.path for f in named if isinstance(f, File))]
    return tuple(dict.fromkeys(path for path in paths if path))


def load(spec: Spec, data: Any = None) -> Sources:
    per_row = [hypothesis for hypothesis in spec.hypotheses if not hypothesis.counts]
    if spec.hypotheses and not per_row and not _speaks_of_data(spec):
        return Sources(None, None, {})
    mistakes = Mistakes()
    joined = {}
    options = spec.joined_read_options
    for file in dict.fromkeys(hypothesis.file for hypothesis in per_row if hypothesis.file):
        with mistakes.gathered():
            joined[file.path] = read_table(spec.folder / file.path, options, file.path, file.span)
    table, path = None, None
    with mistakes.gathered():
        path = Path(data) if isinstance(data, str | PathLike) else None
        if data is None:
            path = data_path(spec)
        if path is None and data is None and not spec.simulation:
            if not per_row or spec.models or not all(hypothesis.file for hypothesis in per_row):
                raise _no_data(spec)
            table = next(iter(joined.values()), None)
        else:
            table = _main_table(spec, path or data, overridden=data is not None)
    mistakes.raise_any()
    return Sources(table, path, joined, path or data)


def _speaks_of_data(spec: Spec) -> bool:
    named = (
        spec.data,
        spec.simulation,
        spec.predict,
        spec.positive,
        spec.id,
        spec.group,
        spec.order,
    )
    return any((*named, spec.models, spec.filters, spec.drop_missing, spec.drop_duplicates))


def _no_data(spec: Spec) -> Exception:
    if spec.path is None:
        return mistake("the spec has no data", help='pass `data=`, or write `data "FILE"`')
    return mistake(
        f"the spec names no data, and there is no `{spec.path.stem}.csv` beside it",
        Span(str(spec.path)),
        'write `data "FILE"`, or pass `--data FILE`',
    )


def _main_table(spec: Spec, source: Any, overridden: bool) -> Table:
    if isinstance(source, Table):
        return source
    given = {"test": spec.test, "validation": spec.validation}
    files = {part: file for part, file in given.items() if isinstance(file, File)}
    if simulation := spec.simulation:
        if overridden or files:
            raise mistake(
                "the spec simulates its data, so it cannot read other data",
                simulation.span,
                "remove `simulate`, or give no file",
            )
        size = 8 * _COPIES_OF_A_TABLE * simulation.rows * (len(simulation.variables) + 2)
        limits.require_memory(size, "the simulation", "simulate fewer rows", simulation.span)
        return draw(simulation, simulation.rows, generator(spec.seed, "simulate"))
    name, span = source.name if isinstance(source, Path) else "the data", None
    if spec.data and not overridden:
        name, span = spec.data.path, spec.data.span
    if not files:
        return read_table(source, spec.read_options, name, span)
    others = [
        Source(spec.folder / f.path, spec.read_options, f.path, f.span) for f in files.values()
    ]
    tables = read_together([Source(source, spec.read_options, name, span), *others])
    return _stack(tables, list(files))


def _stack(tables: list[Table], parts: list[str]) -> Stacked:
    columns = tuple(map(_end_to_end, zip(*(table.columns for table in tables))))
    lines = [t.lines.astype(np.int64) + (file << _FILE_SHIFT) for file, t in enumerate(tables)]
    return Stacked(
        tables[0].name,
        columns,
        np.concatenate(lines),
        tables[0].notes,
        files=tuple(replace(table, columns=()) for table in tables),
        parts=("train", *parts),
    )


def _end_to_end(pieces: Sequence[Column]) -> Column:
    texts = [piece.text for piece in pieces if piece.text]
    return replace(
        pieces[0],
        values=np.concatenate([piece.values for piece in pieces]),
        fault=next((piece.fault for piece in pieces if piece.fault), None),
        text=_end_to_end(texts) if texts else None,
    )
