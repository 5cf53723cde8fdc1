"""Gathering a spec's mistakes, but no more of them than anyone would read."""

from collections.abc import Callable, Iterable

from evalspec import diagnostics


class Mistakes(diagnostics.Mistakes):
    MOST = 30

    @property
    def full(self) -> bool:
        return len(self.found) >= self.MOST


def each[Item, Built](build: Callable[[Item], Built], items: Iterable[Item]) -> tuple[Built, ...]:
    """`build` of every item, or the mistakes of them all together."""
    mistakes, built = Mistakes(), []
    for item in items:
        with mistakes.gathered():
            built.append(build(item))
        if mistakes.full:
            break
    mistakes.raise_any()
    return tuple(built)
