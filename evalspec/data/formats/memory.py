"""Room to read a file. polars ends the process when it runs out, so the check comes first."""

import sys

from evalspec.arrays import cores
from evalspec.diagnostics import Span
from evalspec.limits import require_memory

SMALLER = "use a sample of the rows, fewer columns, or a machine with more memory"
TEXT_CELL = 48.0  # bytes at the peak of typing, besides the text itself

# Address space that holds no data: polars' code, its threads, and its allocator's slack.
_LIBRARY, _THREADS, _THREADS_A_CORE, _SLACK = 200e6, 80e6, 20e6, 1.5
_M_ARENA_MAX = -8


def require_room(size: float, name: str, span: Span | None = None) -> None:
    """Refuse a file that would take `size` more bytes than there are."""
    if _address_space_is_capped():
        _share_one_arena()
        size = _SLACK * size + _THREADS + _THREADS_A_CORE * cores()
        size += 0 if "polars" in sys.modules else _LIBRARY
        size = max(size, _LIBRARY + 1)  # smaller needs go unchecked
    require_memory(size, f"reading `{name}`", SMALLER, span)


def _address_space_is_capped() -> bool:
    if sys.platform != "linux":
        return False
    import resource

    return resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY


def _share_one_arena() -> None:
    """glibc reserves 64 MB for each thread, which comes to 0.8 GB of `ulimit -v` on two cores."""
    import ctypes

    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_ARENA_MAX, 1)
