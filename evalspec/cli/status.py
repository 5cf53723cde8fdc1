"""Exit statuses, and how each kind of failure becomes one."""

import os
from collections.abc import Callable, Iterable
from enum import IntEnum
from functools import partial
from pathlib import Path

from evalspec import __version__
from evalspec.cli.terminal import tell
from evalspec.diagnostics import Diagnostic, EvalspecError


class Status(IntEnum):
    """From the mildest to the gravest."""

    DONE = 0
    UNDECIDED = 3
    FAILED = 1
    MISTAKE = 2
    BUG = 70


def guarded(work: Callable[[], Status]) -> Status:
    """Do the work, and say what went wrong in place of a traceback."""
    try:
        return work()
    except EvalspecError as error:
        tell(str(error))
        return Status.MISTAKE
    except MemoryError:
        tell(str(Diagnostic("the machine ran out of memory", help="try fewer rows or candidates")))
        return Status.MISTAKE
    except KeyboardInterrupt, SystemExit:
        raise
    except BaseException as error:  # a panic in a compiled library is no `Exception`
        tell(_bug(error))
        return Status.BUG


def each(paths: Iterable[Path], work: Callable[[Path], Status]) -> Status:
    """Work on every path, whatever became of the others, and give the gravest status."""
    return max([guarded(partial(work, path)) for path in paths], key=list(Status).index)


def _bug(error: BaseException) -> str:
    if os.environ.get("EVALSPEC_DEBUG"):
        from traceback import format_exception

        return "".join(format_exception(error)).rstrip()
    first_line = str(error).partition("\n")[0]
    cause = f"{type(error).__name__}: {first_line}"
    return str(
        Diagnostic(
            f"this is a bug in evalspec {__version__}, not a mistake of yours ({cause})",
            help="run it again with EVALSPEC_DEBUG=1, and report what that prints with the spec",
        )
    )
