"""Reading a report back, from a folder or from a commit."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import NoneType
from typing import Any

import numpy as np
import polars as pl

from evalspec.diagnostics import EvalspecError, Span, mistake
from evalspec.results.changes import SavedReport
from evalspec.results.rows import PARTS, RowColumn, RowRecord
from evalspec.results.stored import FORMAT, Stored
from evalspec.store import git
from evalspec.store.disk import explained, locked
from evalspec.store.folder import report_folder
from evalspec.store.marks import RESULTS, ROWS
from evalspec.store.rows import read_cells, read_keys
from evalspec.store.versions import refuse_newer

_RERUN = "restore it from git, or write it again with `evalspec run`"

# What every results.json has, and readers rely on. "*" is each key of a mapping.
_NUMBER, _TEXT = (int, float, NoneType), (str, NoneType)
_ESTIMATES = {
    "*": {
        **dict.fromkeys(("value", "low", "high"), _NUMBER),
        **{"level": float, "method": str, "rows": int},
    }
}
_SHAPE = {
    "draft": bool,
    "data": {
        **dict.fromkeys(("source", "target", "task", "positive"), _TEXT),
        **{"rows_read": int, "rows_used": int, "fingerprint": str},
        **{"features": [str], "classes": [str]},
    },
    "split": dict.fromkeys(("train", "validation", "test", "looks"), int),
    "selection": {"method": _TEXT, "metric": str, "winner": _TEXT},
    "estimates": _ESTIMATES,
    "models": {
        "*": {"family": str, "declared": bool, "selected": (dict, NoneType), "candidates": list}
    },
    "hypotheses": {"*": {"form": str, "estimates": _ESTIMATES}},
    "requirements": [{"text": str, "outcome": str}],
    "findings": [{"code": str, "message": str}],
    "plan": {
        **dict.fromkeys(("key", "split", "estimated_on"), str),
        **dict.fromkeys(("seed", "folds", "outer_folds"), int),
        **{"group": _TEXT, "order": _TEXT, "identity": [str], "level": float},
    },
    "spec": [str],
}


@dataclass(frozen=True)
class Files:
    """The two files that hold a report's numbers."""

    name: str
    results: bytes
    rows: bytes

    def stored(self) -> Stored:
        place = Span(f"{self.name}/{RESULTS}")
        try:
            stored = json.loads(self.results)
        except (ValueError, RecursionError) as error:
            place = Span(place.file, getattr(error, "lineno", 0))
            raise mistake(f"`{RESULTS}` is damaged: it is not JSON", place, _RERUN) from None
        number = stored.get("format") if isinstance(stored, dict) else None
        refuse_newer(number, "this report", place)
        if number != FORMAT:
            raise _no_report(self.name, f"its `{RESULTS}` is not evalspec's")
        if fault := _misfit(stored, _SHAPE, ""):
            raise mistake(f"`{RESULTS}` is damaged at `{fault[1:]}`", place, _RERUN)
        return stored

    def cells(self) -> pl.DataFrame:
        return self._parsed(lambda: read_cells(self.rows))

    def report(self) -> SavedReport:
        stored = self.stored()
        record = self._parsed(lambda: _record(self.cells(), stored))
        return SavedReport(self.name, stored, record)

    def _parsed[Parsed](self, parse: Callable[[], Parsed]) -> Parsed:
        try:
            return parse()
        except pl.exceptions.PolarsError, ValueError:
            raise mistake(f"`{ROWS}` is damaged", Span(f"{self.name}/{ROWS}"), _RERUN) from None


def in_folder(folder: Path) -> Files:
    with explained("read", folder):
        if not folder.is_dir():
            raise _no_report(folder, "it is a file" if folder.exists() else "there is none yet")
        with locked(folder.resolve().parent):  # or a run might replace it between the two files
            for name in (RESULTS, ROWS):
                if not (folder / name).is_file():
                    raise _no_report(folder, f"it has no `{name}`")
            return Files(str(folder), (folder / RESULTS).read_bytes(), (folder / ROWS).read_bytes())


def at_revision(revision: str, spec: Path) -> Files:
    """The spec's report, as it was committed."""
    commit, folder = git.commit_of(revision, spec), report_folder(spec).name
    results, rows = (git.committed(commit, spec.parent, f"{folder}/{n}") for n in (RESULTS, ROWS))
    if results is None or rows is None:
        raise mistake(
            f"revision `{revision}` has no `{folder}/{RESULTS if results is None else ROWS}`",
            help="commit the report folder with its spec; `diff` compares saved reports",
        )
    return Files(f"{revision}:{folder}", results, rows)


def _no_report(folder: Path | str, cause: str) -> EvalspecError:
    return mistake(
        f"`{folder}` is not a report folder: {cause}",
        help="`evalspec run NAME.eval` writes the report folder `NAME.report`",
    )


def _misfit(value: Any, shape: Any, path: str) -> str | None:
    """The path of the first part of `value` that does not have this shape."""
    if isinstance(shape, dict) and isinstance(value, dict):
        shapes = dict.fromkeys(value, shape["*"]) if "*" in shape else shape
        parts = [(value.get(key, ...), own, f"{path}.{key}") for key, own in shapes.items()]
    elif isinstance(shape, list) and isinstance(value, list):
        parts = [(item, shape[0], f"{path}[{n}]") for n, item in enumerate(value)]
    else:
        return None if isinstance(shape, type | tuple) and isinstance(value, shape) else path
    return next(filter(None, (_misfit(*part) for part in parts)), None)


def _record(cells: pl.DataFrame, stored: Stored) -> RowRecord:
    classes = stored["data"]["classes"]
    needed = ["row", "key", "part", "fold"]
    if stored["data"]["target"]:
        needed.append("target")
    columns = {}
    for name in dict.fromkeys((*needed, *cells.columns)):
        texts = cells[name]
        if name == "key" or (name == "group" and not stored["plan"]["order"]):
            columns[name] = RowColumn(read_keys(texts))
        elif name == "part":
            columns[name] = _coded(texts, PARTS)
        elif name == "fold":
            columns[name] = _coded(texts, texts.drop_nulls().unique().sort().to_list())
        elif classes and (name == "target" or name.partition(".")[2] == "prediction"):
            columns[name] = _coded(texts, classes)
        else:
            columns[name] = RowColumn(texts.cast(pl.Float64).to_numpy())
    return RowRecord(lambda: columns)


def _coded(texts: pl.Series, labels: Sequence[str]) -> RowColumn:
    codes = texts.cast(pl.Enum(labels)).to_physical().cast(pl.Int32).fill_null(-1)
    return RowColumn(np.asarray(codes.to_numpy()), labels)
