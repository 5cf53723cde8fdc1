"""Gathering a spec's mistakes, but no more of them than anyone would read."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeVar

from evalspec import diagnostics

Item = TypeVar("Item")
Built = TypeVar("Built")


class Mistakes(diagnostics.Mistakes):
    MOST = 30

    @property
    def full(self) -> bool:
        return len(self.found) >= self.MOST


def each(build: Callable[[Item], Built], items: Iterable[Item]) -> tuple[Built, ...]:
    """`build` of every item, or the mistakes of them all together."""
    mistakes, built = Mistakes(), []
    for item in items:
        with mistakes.gathered():
            built.append(build(item))
        if mistakes.full:
            break
    mistakes.raise_any()
    return tuple(built)
