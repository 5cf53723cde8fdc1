"""Mistakes in a spec, its data or a command: a place, a cause and a way out."""

import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

SHOWN_WIDTH = 120


@dataclass(frozen=True)
class Span:
    """A place in a spec or a data file. `line` and `column` count from 1; 0 means unknown."""

    file: str
    line: int = 0
    column: int = 0
    length: int = 1
    source: str = ""  # the whole line

    def __str__(self) -> str:
        return ":".join([self.file, *(str(n) for n in (self.line, self.column) if n)])


@dataclass(frozen=True)
class Diagnostic:
    message: str
    span: Span | None = None
    help: str | None = None
    also: tuple[Span, ...] = ()

    def __str__(self) -> str:
        lines = [f"error: {self.message}"]
        for span in filter(None, (self.span, *self.also)):
            lines += _excerpt(span)
        if self.help:
            lines.append(f"help: {self.help}")
        return "\n".join(map(printable, lines))


class EvalspecError(Exception):
    """One or more independent mistakes, which are the user's to mend."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.diagnostics))


def mistake(message: str, span: Span | None = None, help: str | None = None) -> EvalspecError:
    return EvalspecError(Diagnostic(message, span, help))


@contextmanager
def placed_at(span: Span | None) -> Iterator[None]:
    """Give this place to the mistakes that are raised without one."""
    try:
        yield
    except EvalspecError as error:
        placed = (replace(found, span=found.span or span) for found in error.diagnostics)
        raise EvalspecError(*placed) from None


class Mistakes:
    """Gathers independent mistakes, so that they are reported together."""

    def __init__(self) -> None:
        self.found: list[Diagnostic] = []

    def add(self, message: str, span: Span | None = None, help: str | None = None) -> None:
        self.found.append(Diagnostic(message, span, help))

    @contextmanager
    def gathered(self) -> Iterator[None]:
        try:
            yield
        except EvalspecError as error:
            self.found += error.diagnostics

    def raise_any(self) -> None:
        if self.found:
            raise EvalspecError(*dict.fromkeys(self.found))


def suggest(word: str, known: Iterable[str]) -> str | None:
    """`did you mean …?` for the nearest known word, if one is near."""
    from difflib import get_close_matches

    spelled = {name.casefold(): name for name in known}
    nearest = get_close_matches(word.casefold()[:SHOWN_WIDTH], spelled, n=1)
    return f"did you mean `{spelled[nearest[0]]}`?" if nearest else None


def printable(text: str) -> str:
    """One line of a user's text, with nothing in it that a terminal would obey."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c.isspace() else "\ufffd" for c in text)


def _excerpt(span: Span) -> list[str]:
    gutter = " " * len(str(span.line))
    lines = [f"{gutter}--> {span}"]
    if not span.source:
        return lines
    start = max(span.column - 1, 0)
    cut = max(start - SHOWN_WIDTH // 2, 0) if len(span.source) > SHOWN_WIDTH else 0
    shown = span.source[cut : cut + SHOWN_WIDTH]
    lines += [f"{gutter} |", f"{span.line} | {shown}"]
    if span.column:
        before, marked = shown[: start - cut], shown[start - cut :][: span.length]
        lines.append(f"{gutter} | {' ' * width(before)}{'^' * max(width(marked), 1)}")
    return lines


def width(text: str) -> int:
    """In terminal cells."""
    return sum(
        0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1
        for c in text
    )
