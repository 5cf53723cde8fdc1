"""Work for the executors' tests. It is a module of its own, so that workers can import it."""

import os
import threading
import time
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evalspec.diagnostics import mistake


class Counted:
    """Data that notes, in a folder, each time that a process receives it."""

    def __init__(self, folder):
        self.folder = folder

    def __setstate__(self, state):
        self.__dict__.update(state)
        with (self.folder / f"received-{os.getpid()}").open("a") as file:
            file.write("x")

    def receipts(self):
        return [file.read_text() for file in self.folder.glob("received-*")]


@dataclass
class Lazy:
    first: object
    second: int

    @cached_property
    def late(self):
        return self.second + 1


class Meddler:
    """Does in mid-pickle what another thread might."""

    def __reduce__(self):
        return int, (self.owner.late,)


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def meet(shared, meeting):
    """Returns only when two threads or processes are in the same meeting."""
    (shared.folder / f"{meeting}-{os.getpid()}-{threading.get_ident()}").touch()
    wait_for(lambda: len(list(shared.folder.glob(f"{meeting}-*"))) > 1)
    return os.getpid()


def meet_and_refuse(shared, home):
    if meet(shared, "refuse") != home:
        raise mistake("not here", help="try at home")


def meet_and_exit(shared, home):
    if meet(shared, "exit") != home:
        os._exit(1)


def die_once(shared, unit):
    if unit == 3 and not (shared.folder / "died").exists():
        (shared.folder / "died").touch()
        os._exit(1)
    return unit**2


def sums(matrix, unit):
    """These round differently if the order in memory changes."""
    return (matrix.sum(axis=0) * unit).tobytes()


def blas_threads(shared, unit):
    import scipy.linalg  # noqa: F401 (it brings a BLAS of its own)
    from threadpoolctl import threadpool_info

    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def view():
    return np.asfortranarray(np.random.default_rng(0).normal(size=(3000, 4)))[100:2900]
