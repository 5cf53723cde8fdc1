"""BLAS is held to one thread during a run, since its sums depend on how many it has."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# Read by a library as it loads. scipy brings its own BLAS, and may load in the middle of a run.
_VARIABLES = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_held_for_good = False


def hold_for_good() -> None:
    """For a process that is all ours: if numpy is still to load, it starts no threads at all."""
    global _held_for_good
    if "numpy" not in sys.modules:
        os.environ.update(dict.fromkeys(_VARIABLES, "1"))
        _held_for_good = True


@contextmanager
def limited(jobs: int | None) -> Iterator[None]:
    """One thread for BLAS, and `jobs` for our own blocks of work."""
    from evalspec.arrays import thread_limit

    with thread_limit(jobs), _one_blas_thread():
        yield


@contextmanager
def _one_blas_thread() -> Iterator[None]:
    if _held_for_good:
        yield
        return
    from threadpoolctl import ThreadpoolController

    blas = ThreadpoolController().select(user_api="blas")
    threads = {library.filepath: library.num_threads for library in blas.lib_controllers}
    before = {name: os.environ[name] for name in _VARIABLES if name in os.environ}
    modules = len(sys.modules)
    os.environ.update(dict.fromkeys(_VARIABLES, "1"))
    blas.limit(limits=1)
    try:
        yield
    finally:
        for name in _VARIABLES:
            os.environ.pop(name, None)
        os.environ.update(before)
        if len(sys.modules) != modules:
            blas = ThreadpoolController().select(user_api="blas")
        for library in blas.lib_controllers:
            # One that loaded meanwhile gets what numpy's has.
            usual = max(threads.values(), default=1)
            library.set_num_threads(threads.get(library.filepath, usual))
