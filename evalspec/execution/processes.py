"""A worker process, for units that would only take turns in threads.

loky starts it afresh without running the main script, so a notebook or a script with no
`if __name__ == "__main__"` is safe.
"""

import atexit
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from multiprocessing import resource_tracker
from typing import Any

from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from evalspec.arrays import thread_limit
from evalspec.diagnostics import mistake
from evalspec.execution.parcel import packed

_LAST_UNIT_SECONDS = 0.05  # for the thread that has just handed in its last outcome
_shared: Any = None  # in the worker


class Worker:
    """Starts at once, and loads the families that are in use here while the run goes on."""

    def __init__(self) -> None:
        self._pool = ProcessPoolExecutor(1)
        self._holds: object = self
        self.lock = threading.Lock()  # held by the one thread that drives it
        # Ctrl-C reaches every process of the terminal. The worker inherits this thread's mask,
        # and so leaves it to the run.
        if hasattr(signal, "pthread_sigmask"):
            resource_tracker.ensure_running()  # its start would clear the mask
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        self._pool.submit(_start, os.getpid())
        self._load()

    def wake(self) -> bool:
        """Readies it for another run. False if it has died since."""
        with suppress(BrokenProcessPool):
            self._load()
            return self.ready()
        return False

    def rest(self) -> bool:
        """Lets go of the run's data. False if it is in mid-unit, or dead."""
        if self.lock.acquire(timeout=_LAST_UNIT_SECONDS):
            self._holds = self
            self.lock.release()
            with suppress(BrokenProcessPool):
                self._pool.submit(_keep, pickle.dumps(None))
                return True
        return False

    def ready(self) -> bool:
        """Waits for the start, and says whether it went well."""
        return self._started.exception() is None

    def hold(self, shared: object, parcel: Callable[[], bytes]) -> None:
        if self._holds is not shared:
            self._call(_keep, parcel())
            self._holds = shared

    def run(self, work: Callable[[Any, Any], Any], unit: object) -> Any:
        return self._call(_work, work, packed(unit))

    def stop(self) -> None:
        self._pool.shutdown(kill_workers=True)

    def _load(self) -> None:
        families = [name for name in list(sys.modules) if name.startswith("evalspec.models.")]
        self._started = self._pool.submit(_import, families)

    def _call(self, *call: Any) -> Any:
        try:
            return self._pool.submit(*call).result()
        except BrokenProcessPool:
            raise mistake(
                "a worker process was killed, most likely for lack of memory",
                help="run with `--jobs 1`",
            ) from None


def _start(parent: int) -> None:
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()
    atexit.register(os._exit, 0)  # the parent would wait while the libraries are torn down


def _import(modules: Sequence[str]) -> None:
    for name in modules:
        import_module(name)


def _end_with(parent: int) -> None:
    import psutil

    with suppress(psutil.NoSuchProcess):
        psutil.Process(parent).wait()
    os._exit(1)


def _keep(parcel: bytes) -> None:
    global _shared
    _shared = pickle.loads(parcel)


def _work(work: Callable[[Any, Any], Any], unit: bytes) -> Any:
    with thread_limit(1):
        return work(_shared, pickle.loads(unit))
