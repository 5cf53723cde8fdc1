"""Finished fits, kept on disk by content, so that a rerun fits only what is new.

An entry is a checksum followed by an `.npz` archive without pickles. The checksum covers the
key, the archive and the code that made it, so a damaged entry and an outdated one are both a miss.
That code is looked at only when there is an entry to check or to write, so a quick run never does.
"""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from hashlib import sha256
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path

import numpy as np

from evalspec.diagnostics import mistake
from evalspec.runtime import Arrays

DEFAULT_MEGABYTES = 1000

# About twenty times what it costs to write an entry, and each byte of one.
_LEAST_SECONDS = 0.01
_SECONDS_A_BYTE = 5e-8

_LIBRARIES = ("numpy", "scipy", "scikit-learn", "polars")
_ENTRY = re.compile(r"[0-9a-f]{64}(\.[0-9a-f]{8})?\.fit")
_CHECKSUM_BYTES = 32

_first_seen: dict[str, bytes] = {}  # the digest of each allowed module's source


class DiskCache:
    """A `runtime.Cache` that never fails a run. `modules` are those that the spec may import."""

    def __init__(self, modules: Sequence[str] = ()) -> None:
        digests = {module: _source_digest(module) for module in modules}
        self._modules = b"".join(digests.values())
        # After an edit, nothing tells whether this process has the old code or the new.
        edited = any(_first_seen.setdefault(m, d) != d for m, d in digests.items())
        self._in_doubt = edited or not all(digests.values())
        self._limit = _size_limit()
        self._room = 0.0  # what may be added before the folder is measured again

    def get(self, key: str) -> Arrays | None:
        if self._in_doubt:
            return None
        path = self._path(key)
        try:
            content = path.read_bytes()
            archive = content[_CHECKSUM_BYTES:]
            if content[:_CHECKSUM_BYTES] != self._checksum(key, archive):
                return None
            with np.load(BytesIO(archive), allow_pickle=False) as arrays:
                found = {
                    name: arrays[f"arr_{n}"] for n, name in enumerate(arrays["names"].tolist())
                }
        except OSError:
            return None
        with suppress(OSError):
            os.utime(path)  # recently used, so among the last to go
        return found

    def put(self, key: str, arrays: Arrays, seconds: float) -> None:
        size = sum(array.nbytes for array in arrays.values())
        worth_it = seconds > _LEAST_SECONDS + size * _SECONDS_A_BYTE
        if self._in_doubt or not worth_it or size > self._limit / 2:
            return
        archive = BytesIO()
        np.savez(archive, *arrays.values(), names=np.array(list(arrays)), allow_pickle=False)
        path = self._path(key)
        partial = path.with_suffix(f".{os.urandom(4).hex()}.fit")
        with suppress(OSError):
            content = self._checksum(key, archive.getvalue()) + archive.getvalue()
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._make_room(len(content))
            try:
                partial.write_bytes(content)
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)

    @cached_property
    def _folder(self) -> Path:
        if chosen := os.environ.get("EVALSPEC_CACHE"):
            return Path(chosen, "fits")
        from platformdirs import user_cache_path

        return user_cache_path("evalspec", appauthor=False) / "fits"

    def _path(self, key: str) -> Path:
        return self._folder / f"{sha256(key.encode()).hexdigest()}.fit"

    def _checksum(self, key: str, archive: bytes) -> bytes:
        digest = sha256(_own_code() + self._modules + key.encode())
        digest.update(archive)
        return digest.digest()

    def _make_room(self, size: int) -> None:
        """Drop the entries used longest ago, a tenth of the limit more than is needed."""
        if self._room < size:
            entries = sorted(self._entries())
            self._room = self._limit - sum(held for _, held, _ in entries)
            wanted = size + self._limit / 10 if self._room < size else 0
            for _, held, path in entries:
                if self._room >= wanted:
                    break
                path.unlink(missing_ok=True)
                self._room += held
        self._room -= size

    def _entries(self) -> Iterator[tuple[float, int, Path]]:
        for path in self._folder.iterdir():
            if _ENTRY.fullmatch(path.name):
                with suppress(FileNotFoundError):  # another run has just dropped it
                    status = path.stat()
                    yield status.st_mtime, status.st_size, path


def _size_limit() -> float:
    written = os.environ.get("EVALSPEC_CACHE_MB") or str(DEFAULT_MEGABYTES)
    if not re.fullmatch(r"[0-9]+(\.[0-9]+)?", written):
        raise mistake(
            f"EVALSPEC_CACHE_MB is `{written}`, which is not a number",
            help=f"give the cache's size in megabytes, such as {DEFAULT_MEGABYTES}",
        )
    return float(written) * 1e6


@cache
def _own_code() -> bytes:
    from importlib.metadata import version
    from platform import machine

    versions = (sys.version, machine(), *map(version, _LIBRARIES))
    return repr(versions).encode() + _source_digest("evalspec")


def _source_digest(module: str) -> bytes:
    """A hash of a package's code or, for a lone module, of it and the modules beside it.

    It is empty for a module without files, such as a notebook's `__main__`.
    """
    found = None
    with suppress(ImportError, ValueError):  # such as `__main__`
        found = find_spec(module.partition(".")[0])
    files: list[Path] = []
    if found and found.submodule_search_locations:
        files = [p for folder in found.submodule_search_locations for p in Path(folder).rglob("*")]
    elif found and found.origin:
        files = list(Path(found.origin).parent.glob("*"))
    digest = sha256()
    for path in sorted(files):
        with suppress(OSError):
            if path.suffix == ".py":
                digest.update(path.read_bytes())
            elif path.suffix in (".so", ".pyd"):
                digest.update(str(path.stat().st_mtime_ns).encode())
    return digest.digest() if files else b""
