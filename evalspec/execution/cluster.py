"""Units of work on a Dask cluster."""

import asyncio
import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from queue import Empty, SimpleQueue
from time import monotonic, sleep
from typing import Any, NamedTuple
from uuid import uuid4

from distributed import Client, KilledWorker, Security
from distributed.comm.core import connect

from evalspec.diagnostics import EvalspecError, mistake
from evalspec.execution import remote
from evalspec.execution.parcel import packed
from evalspec.models.quiet import quiet

CONNECT_SECONDS = 3.0
FIRST_WORKER_SECONDS = 5.0
NEW_WORKER_SECONDS = 60.0  # after the last one was lost
# Beyond this, the workers let go of the data that was used longest ago.
_HELD_BYTES = 2e9
_SENDINGS = 3


class _Sent(NamedTuple):
    shared: object  # kept, so that its id stays its own
    name: str
    size: int


@contextmanager
def connected(address: str) -> Iterator[Cluster]:
    with _no_logging():
        try:
            with quiet(), ThreadPoolExecutor(1) as thread:  # a notebook has a loop in this one
                thread.submit(asyncio.run, _greet(address)).result()
                client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except Exception:
            raise mistake(
                f"no Dask scheduler answers at `{address}`",
                help="start `dask scheduler`, and give the address that it prints, "
                "such as `tcp://127.0.0.1:8786`",
            ) from None
        with client:
            yield Cluster(client, address)


async def _greet(address: str) -> None:
    """`Client` would wait for ever on a port that listens and says nothing."""
    if not address.strip():
        raise ValueError("Dask would take this for a cluster of its own choosing")
    async with asyncio.timeout(CONNECT_SECONDS):
        link = await connect(address, **Security().get_connection_args("client"))
        await link.close()


class Cluster:
    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._sent: dict[int, _Sent] = {}
        with self._explained():
            self._await_worker(FIRST_WORKER_SECONDS)
            self._check_versions()
            client.register_plugin(remote.Sweeper(client.id))

    def map[Shared, Unit, Outcome](
        self,
        work: Callable[[Shared, Unit], Outcome],
        shared: Shared,
        units: Sequence[Unit],
        holds_gil: bool = False,
    ) -> Iterator[tuple[int, Outcome]]:
        if not units:
            return
        finished: SimpleQueue[Any] = SimpleQueue()
        with self._explained():
            name = self._send(shared)
            # As bytes, so that Dask looks for no tasks of its own inside them.
            parcels = [packed((work, unit)) for unit in units]
            with quiet():
                futures = self._client.map(remote.run, parcels, name=name, pure=False)
            positions = {future.key: position for position, future in enumerate(futures)}
            try:
                for future in futures:
                    future.add_done_callback(finished.put)
                for _ in futures:
                    future = self._next(finished)
                    outcome = future.result()
                    # Dask would work it out again if its worker were lost.
                    future.release()
                    yield positions[future.key], outcome
            finally:
                for future in futures:
                    future.release()

    def _send(self, shared: object) -> str:
        sent = self._sent.pop(id(shared), None)
        if sent is None:
            parcel = packed(shared)
            sent = _Sent(shared, f"{self._client.id}-{uuid4().hex}", len(parcel))
            while self._sent and sent.size + sum(s.size for s in self._sent.values()) > _HELD_BYTES:
                self._client.unregister_worker_plugin(self._sent.pop(next(iter(self._sent))).name)
            for tries_left in reversed(range(_SENDINGS)):
                try:
                    self._client.register_plugin(remote.Holder(parcel), name=sent.name)
                    break
                except OSError:  # a worker was lost on the way
                    if not tries_left:
                        raise
        self._sent[id(shared)] = sent
        return sent.name

    def _next(self, finished: SimpleQueue[Any]) -> Any:
        while True:
            try:
                return finished.get(timeout=1)
            except Empty:
                self._await_worker(NEW_WORKER_SECONDS)

    def _await_worker(self, seconds: float) -> None:
        deadline = monotonic() + seconds
        while not self._workers():
            if monotonic() > deadline:
                raise mistake(
                    f"the scheduler at `{self._address}` has no workers",
                    help=f"start one with `dask worker {self._address}`",
                )
            sleep(0.1)

    def _workers(self) -> list[str]:
        if self._client.status != "running":
            raise ConnectionError
        return list(self._client.nthreads())

    def _check_versions(self) -> None:
        for (library, *question), ours in zip(remote.VERSION_QUESTIONS, remote.versions()):
            answers = self._client.run(*question, on_error="return")
            found = {
                f"the worker at `{worker}`": answer
                for worker, answer in sorted(answers.items())
                if not isinstance(answer, OSError)  # it has just been lost
            }
            if library == "evalspec":
                try:
                    found["the scheduler"] = self._client.run_on_scheduler(*question)
                except (ImportError, AttributeError) as error:
                    found["the scheduler"] = error
            for who, theirs in found.items():
                if theirs != ours:
                    has = f"{library} {theirs}" if isinstance(theirs, str) else f"no {library}"
                    raise mistake(
                        f"{who} has {has}, and this run has version {ours}",
                        help="install the same versions on every machine of the cluster",
                    )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except KilledWorker:
            raise mistake(
                "one fit ended several workers in turn, most likely for lack of memory",
                help="give the workers a higher `--memory-limit`, or fewer threads",
            ) from None
        except Exception as error:
            if self._client.status != "running" or isinstance(error, OSError | CancelledError):
                raise mistake(
                    f"the connection to the cluster at `{self._address}` was lost",
                    help="run again: fits that were finished are in the cache",
                ) from None
            if not isinstance(error, EvalspecError):
                self._check_versions()  # of a worker that joined late
            raise


@contextmanager
def _no_logging() -> Iterator[None]:
    """Dask logs tracebacks for troubles that it then mends, or that we explain."""
    loggers = [logging.getLogger(name) for name in ("distributed", "distributed.client", "tornado")]
    levels = [logger.level for logger in loggers]
    for logger in loggers:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for logger, level in zip(loggers, levels):
            logger.setLevel(level)
