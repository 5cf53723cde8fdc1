"""Holds BLAS to one thread, since its sums round differently on several.

OpenMP's limit belongs to each thread, so it is set where scikit-learn is called.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

import numpy  # noqa: F401 (loads the BLAS that is to be held)
from threadpoolctl import ThreadpoolController

from evalspec.process_wide import while_any

# A library that is loaded later, as scipy's own BLAS is, reads its limit from one of these.
_VARIABLES = (
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "BLIS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


@while_any
@contextmanager
def one_blas_thread() -> Iterator[None]:
    written = {name: os.environ[name] for name in _VARIABLES if name in os.environ}
    libraries = _loaded()
    threads = {library["filepath"]: library["num_threads"] for library in libraries.info()}
    os.environ.update(dict.fromkeys(_VARIABLES, "1"))
    libraries.limit(limits=1)
    try:
        yield
    finally:
        for name in _VARIABLES:
            os.environ.pop(name, None)
        os.environ.update(written)
        usual = max(threads.values(), default=1)
        if usual > 1:
            for library in _loaded().lib_controllers:
                library.set_num_threads(threads.get(library.filepath, usual))


def _loaded() -> ThreadpoolController:
    return _search(len(sys.modules))


@lru_cache(maxsize=1)
def _search(modules: int) -> ThreadpoolController:
    """It takes milliseconds, and only an import brings a new library."""
    return ThreadpoolController().select(user_api="blas")
