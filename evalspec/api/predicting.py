"""Predictions for new rows, as CSV."""

import re
from collections.abc import Iterator
from pathlib import Path

from evalspec.api.loading import bound, load
from evalspec.api.options import Options
from evalspec.diagnostics import mistake
from evalspec.store.disk import explained, real, require_writable

_HEADER = re.compile(rb'(?:[^,\n]*,)?prediction(?:,"?probability[^\n]*)?\r?\n')
_OTHER_FORMATS = (".xlsx", ".xls", ".parquet", ".json", ".jsonl", ".tsv", ".gz")
_ELSEWHERE = "name a new file with `--out`"


def predictions(
    options: Options, path: Path, new_data: Path, data: Path | None, out: Path | None
) -> Iterator[bytes]:
    """The CSV in pieces. Makes sure, before any fit, that it could be saved as `out`."""
    spec = load(path, data)
    from evalspec.interpreter.prediction.predict import predict
    from evalspec.store.rows import csv_pieces

    with options.runtime() as runtime:
        problem = bound(spec, data, options.allow_import)
        if out:
            _check_destination(out, [path, new_data, *problem.inputs])
        return csv_pieces(predict(problem, new_data, runtime, options.notify))


def _check_destination(out: Path, inputs: list[Path]) -> None:
    with explained("write", out, _ELSEWHERE):
        real(out).parent.stat()
        if out.exists():
            if any(path.exists() and out.samefile(path) for path in inputs):
                raise mistake(f"`{out}` is one of the inputs", help=_ELSEWHERE)
            if not _holds_predictions(out):
                raise mistake(f"`{out}` exists, and evalspec did not write it", help=_ELSEWHERE)
    if out.suffix.lower() in _OTHER_FORMATS:
        raise mistake(
            f"predictions are written as CSV, and `{out}` is named like another format",
            help=f"write `--out {out.with_suffix('.csv')}`",
        )
    require_writable(out, _ELSEWHERE)


def _holds_predictions(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        header = file.readline(1 << 20)
    return not header or bool(_HEADER.match(header))  # an empty file has nothing to lose
