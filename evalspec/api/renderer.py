"""A second process that gets ready to draw the report while the first reads and fits.

Loading matplotlib takes as long as all the rest of a small run, and threads cannot share that
work. The pages are the same bytes wherever they are drawn.
"""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from evalspec.results.evaluation import Results

type Render = Callable[[Results], dict[str, str]]


def render_here(results: Results) -> dict[str, str]:
    from evalspec.report.files import render

    return render(results)


@contextmanager
def renderer(jobs: int | None) -> Iterator[Render]:
    """A function that gives the pages of one result."""
    # Forking is safe only before any thread starts, or any library that may start one.
    fresh = "numpy" not in sys.modules and threading.active_count() == 1
    if not (fresh and sys.platform == "linux" and jobs != 1 and os.process_cpu_count() != 1):
        yield render_here
        return
    (asked, ask), (answered, answer) = os.pipe(), os.pipe()
    child = 0
    with suppress(OSError):  # no room for a process: the pipes then close, and we draw here
        if not (child := os.fork()):
            os.close(ask)
            _serve(asked, answer)
    os.close(asked)
    os.close(answer)

    def render(results: Results) -> dict[str, str]:
        from evalspec.results.rows import RowRecord

        with suppress(OSError, EOFError, pickle.PickleError, TypeError, AttributeError):
            with open(ask, "wb", closefd=False) as pipe:
                pickle.dump(replace(results, rows=RowRecord(dict)), pipe)
            with open(answered, "rb", closefd=False) as pipe:
                return pickle.load(pipe)
        return render_here(results)  # and so meet whatever stopped the other process

    try:
        yield render
    finally:
        os.close(ask)
        os.close(answered)
        if child:
            with suppress(OSError):
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)


def _serve(asked: int, answer: int) -> NoReturn:
    try:
        from evalspec.report.files import render, warm_up

        warm_up()
        with open(asked, "rb") as source, open(answer, "wb") as sink:
            pickle.dump(render(pickle.load(source)), sink)
    finally:
        os._exit(0)
