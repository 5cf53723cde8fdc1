"""Keeps the libraries' warnings off the terminal, with fits running in several threads."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np

from evalspec.process_wide import while_any

_heard: ContextVar[set[type[Warning]]] = ContextVar("heard")


@contextmanager
def quiet() -> Iterator[set[type[Warning]]]:
    """Show no warning, and give the categories of those that this thread raises."""
    heard: set[type[Warning]] = set()
    with _heard.set(heard), _diverted(), np.errstate(all="ignore"):
        warnings.simplefilter("always")
        yield heard


@while_any
@contextmanager
def _diverted() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.showwarning = _hear
        yield


def _hear(message: object, category: type[Warning], *place: object, **more: object) -> None:
    _heard.get(set()).add(category)
