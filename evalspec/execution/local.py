"""Units of work on this machine's cores.

One thread starts on the units, and others join it only when they prove slow, so a small run pays
for nothing. For work that holds the GIL each further thread drives a worker process, which takes
no unit until it is ready. The threads are daemons and the caller only waits for them, so Ctrl-C
never waits for a fit, nor reaches one: scikit-learn's networks would swallow it.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from queue import Empty, SimpleQueue
from time import monotonic
from typing import TYPE_CHECKING, Any

from evalspec import limits
from evalspec.arrays import thread_limit
from evalspec.execution import resting
from evalspec.execution.parcel import packed

if TYPE_CHECKING:
    from evalspec.execution.processes import Worker

# Units that are quicker than this are mostly Python, and only get in each other's way.
SLOW_UNIT_SECONDS = 0.008
# Worker processes start once the work done and foreseen that holds the GIL comes to this.
PROCESS_SECONDS = 0.8
_PROCESS_BYTES = 250e6  # the interpreter and the libraries
_COPIES = 5  # of the shared data, in a worker that is fitting


class Local:
    def __init__(self, jobs: int, keep_workers: bool = False) -> None:
        self._jobs, self._keep_workers = jobs, keep_workers
        self._workers: dict[int, Worker] = {}
        self._lock = threading.Lock()
        self._closed = False
        self._gil_seconds = 0.0

    def map[Shared, Unit, Outcome](
        self,
        work: Callable[[Shared, Unit], Outcome],
        shared: Shared,
        units: Sequence[Unit],
        holds_gil: bool = False,
    ) -> Iterator[tuple[int, Outcome]]:
        batch = _Batch(work, shared, units)
        start, widened = monotonic(), False
        try:
            batch.in_thread(partial(batch.work_here, self._jobs))
            for done in range(len(units)):
                while not widened and batch.waiting:
                    arrived = batch.wait(SLOW_UNIT_SECONDS)
                    pace = (monotonic() - start) / (done + 1)
                    if holds_gil and not self._has_workers():
                        widened = self._gil_seconds + pace * len(units) >= PROCESS_SECONDS
                    else:
                        widened = pace >= SLOW_UNIT_SECONDS
                    if widened:
                        self._widen(batch, holds_gil)
                    if arrived:
                        break
                yield batch.next()
        finally:
            batch.waiting.clear()
            if holds_gil:
                self._gil_seconds += monotonic() - start

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for worker in self._workers.values():
            if self._keep_workers and worker.rest():
                resting.keep(worker)
            else:
                worker.stop()

    def _has_workers(self) -> bool:
        return bool(self._workers) or (self._keep_workers and resting.count() > 0)

    def _widen(self, batch: _Batch, holds_gil: bool) -> None:
        for lane in range(min(self._jobs - 1, len(batch.waiting))):
            if holds_gil:
                batch.in_thread(partial(self._work_in_process, batch, lane))
            else:
                batch.in_thread(partial(batch.work_here, self._jobs))

    def _work_in_process(self, batch: _Batch, lane: int) -> None:
        if (worker := self._worker(lane, batch)) and worker.ready():
            with worker.lock:
                if batch.waiting:
                    worker.hold(batch.shared, batch.parcel)
                    batch.drain(lambda position: worker.run(batch.work, batch.units[position]))

    def _worker(self, lane: int, batch: _Batch) -> Worker | None:
        """None where the machine has no room for another process, or allows none."""
        from evalspec.execution.processes import Worker

        with self._lock:
            if lane not in self._workers and not self._closed:
                size = _PROCESS_BYTES + _COPIES * len(batch.parcel())
                if (lane + 1) * size < limits.available_memory():
                    # A daemon process, as in a multiprocessing pool, asserts that it has no child.
                    with suppress(OSError, NotImplementedError, AssertionError):
                        rested = resting.take() if self._keep_workers else None
                        self._workers[lane] = rested or Worker()
            return self._workers.get(lane)


class _Batch:
    """The units of one `map`: those that wait for a thread, and the outcomes so far."""

    def __init__(self, work: Callable[[Any, Any], Any], shared: Any, units: Sequence[Any]) -> None:
        self.work, self.shared, self.units = work, shared, units
        self.waiting = deque(range(len(units)))
        self._outcomes: SimpleQueue[tuple[int, Any] | BaseException] = SimpleQueue()
        self._arrived: tuple[int, Any] | BaseException | None = None
        self._parcel = b""

    def parcel(self) -> bytes:
        self._parcel = self._parcel or packed(self.shared)
        return self._parcel

    def in_thread(self, lane: Callable[[], None]) -> None:
        def guarded() -> None:
            try:
                lane()
            except BaseException as error:
                self._outcomes.put(error)

        threading.Thread(target=copy_context().run, args=[guarded], daemon=True).start()

    def drain(self, run: Callable[[int], Any]) -> None:
        while True:
            try:
                position = self.waiting.popleft()
            except IndexError:
                return
            self._outcomes.put((position, run(position)))

    def work_here(self, jobs: int) -> None:
        last_round = len(self.units) % jobs

        def run(position: int) -> Any:
            # The units of the last round share out the cores that would stand idle.
            is_last = position >= len(self.units) - last_round
            with thread_limit(jobs // last_round if is_last else 1):
                return self.work(self.shared, self.units[position])

        self.drain(run)

    def wait(self, seconds: float) -> bool:
        """Whether an outcome is there within that time."""
        if self._arrived is None:
            with suppress(Empty):
                self._arrived = self._outcomes.get(timeout=seconds)
        return self._arrived is not None

    def next(self) -> tuple[int, Any]:
        # Windows lets no Ctrl-C into a wait that has no timeout.
        while self._arrived is None:
            self.wait(0.2)
        arrived, self._arrived = self._arrived, None
        if isinstance(arrived, BaseException):
            raise arrived
        return arrived
