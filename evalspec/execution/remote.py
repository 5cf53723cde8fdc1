"""What runs on the workers and the scheduler of a Dask cluster."""

import pickle
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from importlib.metadata import version
from pkgutil import resolve_name
from typing import Any

from distributed import SchedulerPlugin, WorkerPlugin, get_worker

from evalspec.arrays import thread_limit
from evalspec.execution.blas import one_blas_thread

# Only the standard library is called, so that a machine without evalspec can answer too.
VERSION_QUESTIONS: tuple[tuple[str, Callable[[str], str], str], ...] = (
    ("evalspec", resolve_name, "evalspec:__version__"),
    ("evalspec", version, "evalspec-dsl"),
    *((library, version, library) for library in ("numpy", "scipy", "scikit-learn")),
)


@cache
def versions() -> tuple[str, ...]:
    return tuple(ask(subject) for _, ask, subject in VERSION_QUESTIONS)


class Holder(WorkerPlugin):
    """Keeps what units share on every worker, including any that joins or restarts later.

    Scattered data would be lost with its workers, and Dask would drop and resend its copies.
    """

    def __init__(self, parcel: bytes) -> None:
        self._parcel = parcel
        self.versions = versions()

    def setup(self, worker: Any) -> None:
        self._held = ExitStack()
        self._held.enter_context(one_blas_thread())
        self.shared = pickle.loads(self._parcel)
        self._parcel = b""

    def teardown(self, worker: Any) -> None:
        self._held.close()


class Sweeper(SchedulerPlugin):
    """Takes a run's data off the cluster when the run ends, even if it was killed."""

    def __init__(self, client: str) -> None:
        self.name = client

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self.name:
            scheduler.remove_plugin(self.name)
            for name in scheduler.worker_plugins:
                if name.startswith(client):
                    scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, name)


def run(parcel: bytes, name: str) -> Any:
    holder: Any = get_worker().plugins[name]
    if holder.versions != versions():
        raise RuntimeError("this worker has other versions than the run")
    work, unit = pickle.loads(parcel)
    with thread_limit(1):
        return work(holder.shared, unit)
