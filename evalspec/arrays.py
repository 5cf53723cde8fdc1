"""Names for array types, and the two ways in which large arrays are worked through."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.signedinteger[Any]]
Flags = NDArray[np.bool_]
Keys = NDArray[np.uint64]
Rows = Integers | slice


BLOCK_CELLS = 1 << 18
_THREADED_CELLS = 1 << 19
_threads: ContextVar[int | None] = ContextVar("threads", default=None)
_inside = threading.local()


def blocks(rows: int, width: int, cells: int = BLOCK_CELLS) -> list[slice]:
    """Consecutive slices of rows, each small enough to stay in the processor's cache."""
    step = max(cells // max(width, 1), 16)
    return [slice(start, min(start + step, rows)) for start in range(0, rows, step)]


def cores() -> int:
    return os.process_cpu_count() or 1


@contextmanager
def thread_limit(threads: int | None) -> Iterator[None]:
    """Let `threaded` use this many threads; None is every core."""
    with _threads.set(threads):
        yield


def threaded[Item, Outcome](
    work: Callable[[Item], Outcome], items: Iterable[Item], cells: float
) -> list[Outcome]:
    """`work` on each item, in order; on several cores when the `cells` in all make that pay.

    BLAS is held to one thread during a run, so the number of cores changes no digit.
    """
    items = list(items)
    threads = min(_threads.get() or cores(), len(items))
    if threads < 2 or cells < _THREADED_CELLS or getattr(_inside, "pool", False):
        return [work(item) for item in items]
    from concurrent.futures import ThreadPoolExecutor

    errors = np.geterr()

    def enter() -> None:
        _inside.pool = True
        np.seterr(**errors)

    pool = ThreadPoolExecutor(threads, initializer=enter)
    try:
        return list(pool.map(work, items))
    finally:
        pool.shutdown(cancel_futures=True)
