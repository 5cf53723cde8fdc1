"""Changing files safely: one writer at a time, and whole or not at all."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from evalspec.diagnostics import mistake

PARTIAL = ".evalspec-partial"


@contextmanager
def explained(action: str, path: Path, help: str | None = None) -> Iterator[None]:
    """Word the system's refusal, such as a full disk, as the user's to mend."""
    try:
        yield
    except OSError as error:
        cause = (error.strerror or str(error)).lower()
        raise mistake(f"cannot {action} `{path}`: {cause}", help=help) from None


def real(path: Path) -> Path:
    """With its links followed. A loop of links is an `OSError` on every version of Python."""
    with suppress(FileNotFoundError):
        path.stat()
    return path.resolve()


if sys.platform == "win32":

    @contextmanager
    def locked(folder: Path) -> Iterator[None]:
        """Windows cannot lock a folder, so a file among the temporary ones stands for it."""
        from hashlib import sha256
        from tempfile import gettempdir

        from filelock import FileLock

        name = sha256(os.fsencode(folder.resolve())).hexdigest()[:16]
        with FileLock(Path(gettempdir(), f"evalspec-{name}.lock")):
            yield

else:

    @contextmanager
    def locked(folder: Path) -> Iterator[None]:
        """Lock the folder itself, which needs no lock file and ends with the process."""
        import fcntl

        descriptor = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)


def require_writable(path: Path, help: str | None = None) -> None:
    """Refuse a file or folder that could not be written, before any time is spent on it."""
    with explained("write", path, help):
        place = real(path)
        nearest = next(above for above in (place, *place.parents) if above.exists())
        if nearest == place and not place.is_dir():
            nearest = place.parent
        # Permissions do not tell of a read-only disk or of /proc; only trying does.
        probe = nearest / f".{os.urandom(4).hex()}{PARTIAL}"
        probe.mkdir()
        probe.rmdir()


def write_new(path: Path, pieces: Iterable[bytes]) -> None:
    """Write a file that does not exist yet, through to the disk."""
    with path.open("xb") as file:
        file.writelines(pieces)
        file.flush()
        os.fsync(file.fileno())


def replace_file(path: Path, pieces: Iterable[bytes]) -> None:
    """Write a file whole or not at all, keeping its permissions and any link to it.

    The caller holds the lock of its folder, or is its only writer.
    """
    path = path.resolve()
    partial = path.with_name(f".{path.name}{PARTIAL}")
    try:
        partial.unlink(missing_ok=True)
        write_new(partial, pieces)
        if path.exists():
            shutil.copymode(path, partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
