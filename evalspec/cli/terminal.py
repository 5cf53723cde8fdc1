"""Everything that is printed. A closed pipe or a narrow encoding never changes the outcome."""

import codecs
import io
import os
import sys
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from evalspec.diagnostics import printable
from evalspec.store.disk import explained

_PLAINER = {
    "−": "-", "–": "-", "—": "-", "±": "+/-", "×": "x", "≤": "<=", "≥": ">=", "→": "->",
    "‘": "'", "’": "'", "“": '"', "”": '"', "·": "*", "λ": "lambda",
}  # fmt: skip


def prepare() -> None:
    codecs.register_error("evalspec-plainer", _plainer)
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name) or Path(os.devnull).open("w")  # noqa: SIM115 (if it was closed)
        setattr(sys, name, stream)
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="evalspec-plainer")


def say(text: str) -> None:
    """The answer, on stdout."""
    _show(sys.stdout, text)


def tell(text: str) -> None:
    """A message, on stderr."""
    _show(sys.stderr, text)


def note(text: str) -> None:
    tell(f"note: {text}")


def emit(pieces: Iterable[bytes]) -> None:
    """Data on stdout: UTF-8 whatever the locale, and untouched unless a person is reading."""
    for piece in pieces:
        if sys.stdout.isatty():
            say(piece.decode().removesuffix("\n"))
        else:
            with _written(sys.stdout):
                sys.stdout.buffer.write(piece)


def _show(stream: TextIO, text: str) -> None:
    with _written(stream):
        stream.write("".join(f"{printable(line)}\n" for line in text.split("\n")))


@contextmanager
def _written(stream: TextIO) -> Iterator[None]:
    with explained("write", Path("stdout" if stream is sys.stdout else "stderr")):
        try:
            yield
            stream.flush()
        except OSError as error:
            # Nothing more can go there, and Python would try again as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
            if stream is sys.stdout and not isinstance(error, BrokenPipeError):
                raise


def _plainer(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    letter = error.object[error.start]
    unaccented = unicodedata.normalize("NFKD", letter).encode("ascii", "ignore").decode()
    return _PLAINER.get(letter) or unaccented or "?", error.start + 1
