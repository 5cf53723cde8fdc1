"""From a path or text to a spec bound to its data, with every independent mistake at once."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evalspec.diagnostics import EvalspecError, mistake
from evalspec.language.parser import Analysis, analyse
from evalspec.language.source import read_source
from evalspec.spec import Spec

if TYPE_CHECKING:
    from evalspec.interpreter.problem import Problem

SpecSource = Spec | str | os.PathLike[str]

_TABLES = (".csv", ".tsv", ".xlsx", ".parquet", ".jsonl", ".gz")


def load(source: SpecSource, data: Any = None) -> Spec:
    """The checked spec. A syntax error is raised before any numerical library is loaded."""
    if isinstance(source, Spec):
        return source
    if isinstance(source, str) and not _names_a_file(source):
        analysis = analyse(source)
    elif isinstance(source, str | os.PathLike):
        analysis = _analyse_file(Path(source))
    else:
        raise mistake(
            f"a spec is a path, text or a parsed spec, not a {type(source).__name__}",
            help="pass a table as the second argument: `evalspec.run(spec, data)`",
        )
    found = list(analysis.diagnostics)
    if not found:
        return analysis.spec
    if analysis.parsed:
        from evalspec.interpreter.binding.bind import column_mistakes

        found += column_mistakes(analysis.spec, _data(data))
    found.sort(key=lambda diagnostic: diagnostic.span.line if diagnostic.span else 0)
    raise EvalspecError(*dict.fromkeys(found))


def bound(spec: Spec, data: Any = None, allow_import: Sequence[str] = ()) -> Problem:
    from evalspec.interpreter.binding.bind import bind

    return bind(spec, _data(data), tuple(allow_import))


def inputs_of(path: Path, data: Path | None) -> list[Path]:
    """The data files that a spec names, as far as can be told while it has mistakes."""
    from evalspec.interpreter.binding.sources import input_paths

    try:
        return list(input_paths(analyse(read_source(path), path).spec, data))
    except EvalspecError:
        return [data] if data else []


def _analyse_file(path: Path) -> Analysis:
    if path.suffix.lower() in _TABLES:
        raise mistake(
            f"`{path}` is named like a table, and not like a spec",
            help=f"`evalspec init {path}` writes a spec for it",
        )
    return analyse(read_source(path), path)


def _names_a_file(text: str) -> bool:
    one_line = "\n" not in text and "#" not in text
    return (one_line and text.endswith(".eval")) or os.path.isfile(text)  # noqa: PTH113


def _data(data: Any) -> Any:
    return Path(data) if isinstance(data, str | os.PathLike) else data
