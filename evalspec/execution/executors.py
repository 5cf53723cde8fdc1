"""The executor of a run, from `--jobs` and `--cluster`."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.util import find_spec

from evalspec.arrays import cores, thread_limit
from evalspec.diagnostics import mistake
from evalspec.execution.blas import one_blas_thread
from evalspec.execution.local import Local
from evalspec.runtime import Executor


@contextmanager
def executor(
    jobs: int | None = None, cluster: str | None = None, keep_workers: bool = False
) -> Iterator[Executor]:
    """`jobs` is the most cores to use here, and None is all. No choice changes a digit."""
    if jobs is not None and jobs < 1:
        raise mistake(
            f"`--jobs` must be at least 1, and is {jobs}", help="leave it out to use every core"
        )
    jobs = min(jobs or cores(), cores())
    with one_blas_thread(), thread_limit(jobs):
        if cluster is not None:
            if find_spec("distributed") is None:
                raise mistake(
                    "`--cluster` needs Dask, which is not installed",
                    help='run `pip install ".[cluster]"` in your clone of evalspec',
                )
            from evalspec.execution.cluster import connected

            with connected(cluster) as remote:
                yield remote
        else:
            with closing(Local(jobs, keep_workers)) as local:
                yield local
