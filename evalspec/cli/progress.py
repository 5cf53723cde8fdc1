"""A progress bar, shown only on a terminal and only once the work has proved long."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from evalspec.diagnostics import printable

if TYPE_CHECKING:
    from rich.progress import Progress

_LONG_SECONDS = 1.5


class _Bar:
    def __init__(self) -> None:
        self._latest: tuple[str, int, int | None] = ("reading", 0, None)
        self._shown: Progress | None = None

    def advance(self, step: str, done: int, total: int) -> None:
        self._latest = (step, done, total if done < total else None)
        self._draw()

    def show(self) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn
        from rich.progress import TimeElapsedColumn as Elapsed

        step = TextColumn("{task.description}", markup=False)
        shown = Progress(
            *(step, BarColumn(), TaskProgressColumn(), Elapsed()),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        shown.add_task("", total=None)
        self._shown = shown
        self._draw()
        shown.start()

    def hide(self) -> None:
        if self._shown:
            self._shown.stop()

    def _draw(self) -> None:
        if self._shown:
            step, done, total = self._latest
            task = self._shown.tasks[0]
            task.description, task.completed, task.total = printable(step), done, total


@contextmanager
def progress_bar(wanted: bool = True) -> Iterator[Callable[[str, int, int], None]]:
    """Gives the function to call with a step's name, the units done and their total."""
    bar = _Bar()
    if not (wanted and sys.stderr.isatty()):
        yield bar.advance
        return
    timer = threading.Timer(_LONG_SECONDS, bar.show)
    timer.start()
    try:
        yield bar.advance
    finally:
        timer.cancel()
        timer.join()
        bar.hide()
