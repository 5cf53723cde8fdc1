"""What a run is handed from outside: where work runs, what is remembered, who is told."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from numpy.typing import NDArray

type Arrays = dict[str, NDArray[Any]]


class Executor(Protocol):
    def map[Shared, Unit, Outcome](
        self,
        work: Callable[[Shared, Unit], Outcome],
        shared: Shared,
        units: Sequence[Unit],
        holds_gil: bool = False,
    ) -> Iterator[tuple[int, Outcome]]:
        """`work(shared, unit)` for each unit, with the unit's position, as each finishes.

        `work` is a module-level function. `shared` is large, and reaches each worker once.
        """


class Cache(Protocol):
    def get(self, key: str) -> Arrays | None: ...

    def put(self, key: str, arrays: Arrays, seconds: float) -> None:
        """Keep what took `seconds` to compute, unless it is quicker to redo."""


class InTurn:
    """The executor that does one unit after another, here."""

    def map[Shared, Unit, Outcome](
        self,
        work: Callable[[Shared, Unit], Outcome],
        shared: Shared,
        units: Sequence[Unit],
        holds_gil: bool = False,
    ) -> Iterator[tuple[int, Outcome]]:
        return enumerate(work(shared, unit) for unit in units)


def _untold(step: str, done: int, total: int) -> None:
    pass


@dataclass(frozen=True)
class Runtime:
    executor: Executor = field(default_factory=InTurn)
    cache: Cache | None = None
    progress: Callable[[str, int, int], None] = _untold
