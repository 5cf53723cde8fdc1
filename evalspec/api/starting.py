"""Writing a starter spec."""

import os
from pathlib import Path

from evalspec.api.options import Options
from evalspec.diagnostics import mistake
from evalspec.interpreter.starter.draft import EXAMPLE, starter
from evalspec.language.formatter import format_spec
from evalspec.store.disk import explained, locked, replace_file, require_writable


def write_starter(options: Options, data: Path | None, target: str | None) -> Path:
    """Beside the data and with its stem, and never over another file."""
    if data is None and target is not None:
        raise mistake(
            "`--target` needs a data file", help="write `evalspec init DATA --target COLUMN`"
        )
    if data is not None and data.is_dir():
        raise mistake(f"`{data}` is a folder", help="name one data file in it")
    named = data or Path("example")
    path = (named.with_suffix("") if named.suffix == ".gz" else named).with_suffix(".eval")
    _refuse_existing(path)
    require_writable(path)
    if data is None:
        text = format_spec(EXAMPLE)
    else:
        with options.runtime() as runtime:
            text = starter(data, target, runtime)
    with explained("write", path), locked(path.parent):
        _refuse_existing(path)
        replace_file(path, [text.encode()])
    return path


def _refuse_existing(path: Path) -> None:
    if os.path.lexists(path):
        raise mistake(f"`{path}` exists already", help="edit it, or move it away and try again")
