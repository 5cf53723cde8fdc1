"""The `evalspec` process: how it starts and how it ends."""

from __future__ import annotations

import gc
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from evalspec.cli import terminal
from evalspec.cli.status import Status, guarded


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    # Imports make many objects and no garbage; looking for some would take a tenth of a short run.
    gc.set_threshold(200_000)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # a run would hold its threads idle, so start none
    terminal.prepare()
    if not os.environ.get("EVALSPEC_DEBUG"):
        warnings.simplefilter("ignore")
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that we tidy up
    try:
        sys.exit(guarded(lambda: _dispatch(arguments)).value)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    finally:
        gc.freeze()  # spares the collections at exit


def _dispatch(arguments: Sequence[str] | None) -> Status:
    from evalspec.cli.commands import app

    app(arguments, prog_name="evalspec")
    return Status.DONE
