"""Worker processes between two runs from Python. Starting one takes longer than many a run."""

import os
import threading
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from evalspec.execution.processes import Worker

SECONDS = 300.0

# Whoever pops a timer from here owns its worker, so no lock is needed.
_workers: dict[threading.Timer, Worker] = {}
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_workers.clear)


def count() -> int:
    return len(_workers)


def keep(worker: Worker) -> None:
    def dismiss() -> None:
        if _workers.pop(timer, None):
            worker.stop()

    timer = threading.Timer(SECONDS, dismiss)
    timer.daemon = True
    _workers[timer] = worker
    timer.start()


def take() -> Worker | None:
    with suppress(KeyError):
        while True:
            timer, worker = _workers.popitem()
            timer.cancel()
            if worker.wake():
                return worker
            worker.stop()
    return None
