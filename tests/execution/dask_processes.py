"""`dask scheduler` and `dask worker` as real processes on this machine's loopback."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from tests.execution.units import wait_for

ROOT = Path(__file__).parents[2]
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def dask(folder, *arguments, first_on_path=None):
    path = os.pathsep.join(map(str, filter(None, [first_on_path, ROOT])))
    process = subprocess.Popen(
        [sys.executable, "-m", "dask", *arguments, *LOOPBACK],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": path, "DASK_TEMPORARY_DIRECTORY": str(folder)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        yield process
    finally:
        process.kill()
        process.wait()


class Processes:
    def __init__(self, stack, folder):
        self._stack, self._folder = stack, folder
        file = folder / "scheduler.json"
        self.scheduler = stack.enter_context(
            dask(folder, "scheduler", "--port", "0", "--scheduler-file", file)
        )
        self.address = None

        def has_written():
            with suppress(OSError, ValueError):
                self.address = json.loads(file.read_text())["address"]
            return self.address

        wait_for(has_written)

    def client(self):
        from distributed import Client

        return Client(self.address, set_as_default=False)

    def add_workers(self, count, **options):
        arguments = ["worker", self.address, "--no-nanny", "--nthreads", "1"]
        with self.client() as client:
            before = set(client.nthreads())
            workers = [
                self._stack.enter_context(dask(self._folder, *arguments, **options))
                for _ in range(count)
            ]
            wait_for(lambda: len(set(client.nthreads()) - before) == count)
        return workers


@contextmanager
def scheduler(folder):
    with ExitStack() as stack:
        yield Processes(stack, folder)
