"""The `evalspec` process: how it starts and how it ends."""

import atexit
import gc
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

import click

from evalspec.cli import terminal
from evalspec.cli.commands import evalspec
from evalspec.cli.status import Status, guarded

_INTERRUPTED = 128 + signal.SIGINT


def main() -> NoReturn:
    # Imports make many objects and no garbage; so a short run should seldom look for any.
    gc.set_threshold(30_000)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # a run would hold its threads idle, so start none
    terminal.prepare()
    if not os.environ.get("EVALSPEC_DEBUG"):
        warnings.simplefilter("ignore")
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that we tidy up
    status = dispatch()
    if status == _INTERRUPTED:
        # A plain exit would wait for a fit that is under way. The hooks free the workers' locks.
        atexit._run_exitfuncs()
        os._exit(status)
    gc.freeze()  # spares the collections at exit
    sys.exit(status)


def dispatch(arguments: Sequence[str] | None = None) -> int:
    """Carry out a command line, and give its exit status."""
    try:
        return guarded(lambda: _command(arguments)).value
    except KeyboardInterrupt:
        return _INTERRUPTED


def _command(arguments: Sequence[str] | None) -> Status:
    try:
        return Status(evalspec.main(arguments, "evalspec", standalone_mode=False))
    except click.ClickException as error:
        error.show()
        return Status.MISTAKE
    except click.Abort as error:  # click's name for Ctrl-C, and for an EOFError
        raise (error.__cause__ or KeyboardInterrupt()) from None
