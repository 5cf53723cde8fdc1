"""A spec's text, from a file however it was saved."""

import os
import re
from pathlib import Path

from evalspec import limits
from evalspec.decoding import decode
from evalspec.diagnostics import EvalspecError, Span, mistake

UNNAMED = "<spec>"


def read_source(path: Path) -> str:
    """The text of a spec file, with its line ends as they are."""
    try:
        with path.open("rb") as file:
            raw = file.read(limits.SPEC_BYTES + 1)
    except FileNotFoundError:
        help = _meant(path) or "check the path, or start a spec with `evalspec init`"
        raise mistake(f"there is no file `{path}`", help=help) from None
    except OSError as error:
        cause = (error.strerror or "unknown cause").lower()
        raise mistake(f"cannot read the spec `{path}`: {cause}", help=_meant(path)) from None
    if len(raw) > limits.SPEC_BYTES:
        raise _too_large(str(path))
    try:
        return decode(raw)[0]
    except UnicodeError:
        raise _not_text(str(path)) from None


def _meant(path: Path) -> str | None:
    """A shell completes `cars.eval` only as far as `cars.`, or on to `cars.report`."""
    spec = path.parent / f"{path.stem.rstrip('.')}.eval"
    return f"did you mean `{spec}`?" if spec != path and os.path.isfile(spec) else None  # noqa: PTH113


def plain_text(text: str, file: str) -> str:
    """The text with newlines for line ends and no byte-order mark, if it can be a spec at all."""
    if len(text) > limits.SPEC_BYTES:
        raise _too_large(file)
    if re.search("[\0\ud800-\udfff]", text):
        raise _not_text(file)
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _too_large(file: str) -> EvalspecError:
    return mistake(
        f"a spec may be at most {limits.SPEC_BYTES / 1e6:g} MB, and this one is larger",
        Span(file),
        "a spec is a short text that names its data file; check that this is the right file",
    )


def _not_text(file: str) -> EvalspecError:
    return mistake(f"`{file}` is a binary file, not the text of a spec")
