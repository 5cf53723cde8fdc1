"""How a run is carried out. None of it changes a number."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from evalspec.api.renderer import Render, render_here
from evalspec.runtime import Runtime


def _unheard(*news: object) -> None:
    pass


@dataclass(frozen=True)
class Options:
    jobs: int | None = None
    cluster: str | None = None
    cache: bool = True
    allow_import: Sequence[str] = ()
    progress: Callable[[str, int, int], None] = _unheard
    notify: Callable[[str], None] = _unheard
    render: Render = render_here
    more_runs: bool = False  # whether this process may well run another spec

    @contextmanager
    def runtime(self) -> Iterator[Runtime]:
        from evalspec.execution.executors import executor
        from evalspec.store.cache import DiskCache

        cache = DiskCache(self.allow_import) if self.cache else None
        # A worker that stayed would miss an edit to the user's own module.
        keep_workers = self.more_runs and not self.allow_import
        with executor(self.jobs, self.cluster, keep_workers) as workers:
            yield Runtime(workers, cache, self.progress)
