"""`watch`: a draft run on each save."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import watchfiles

from evalspec.api.loading import inputs_of
from evalspec.cli.runs import Run
from evalspec.cli.status import Status, guarded
from evalspec.cli.terminal import tell
from evalspec.diagnostics import mistake

_TICK_MS = 1000

State = dict[Path, tuple[int, int, int] | None]


def watch(run: Run) -> Status:
    """Until Ctrl-C. No mistake stops it, and a save during a run starts the next."""
    [spec] = run.specs
    if not spec.is_file():
        raise mistake(f"there is no spec `{spec}`", help="`evalspec init DATA` writes one")
    run.options = replace(run.options, more_runs=True)
    while True:
        state = _state([spec])
        state |= _state(inputs_of(spec, run.data))
        guarded(run)
        tell(f"\nWatching {', '.join(map(str, state))}. Ctrl-C stops.")
        _wait_for_change(state)
        tell("")


def _wait_for_change(state: State) -> None:
    # An editor may save by renaming a new file over the old, so it is the folders that are
    # watched. Their events only prompt a look at the files, as does each tick.
    folders = {path.resolve().parent for path in state if path.resolve().parent.is_dir()}
    events = watchfiles.watch(
        *folders,
        watch_filter=None,
        recursive=False,
        rust_timeout=_TICK_MS,
        yield_on_timeout=True,
    )
    for _ in events:
        if _state(list(state)) != state:
            return


def _state(paths: list[Path]) -> State:
    state: State = dict.fromkeys(paths)
    for path in paths:
        with suppress(OSError):
            status = path.stat()
            state[path] = (status.st_ino, status.st_size, status.st_mtime_ns)
    return state
