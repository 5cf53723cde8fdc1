"""Settings of the whole process, which several threads may need at overlapping times."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager

Setting = Callable[[], AbstractContextManager[None]]


def while_any(setting: Setting) -> Setting:
    """The first thread to enter makes the setting, and the last to leave undoes it."""
    lock, stack = threading.Lock(), ExitStack()
    inside = 0

    @contextmanager
    def shared() -> Iterator[None]:
        nonlocal inside
        with lock:
            if not inside:
                stack.enter_context(setting())
            inside += 1
        try:
            yield
        finally:
            with lock:
                inside -= 1
                if not inside:
                    stack.close()

    return shared
