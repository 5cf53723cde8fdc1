"""Finished work, remembered by the content of its inputs."""

from collections.abc import Callable, Sequence
from hashlib import sha256
from time import perf_counter

import numpy as np

from evalspec.data.dataset import Dataset
from evalspec.runtime import Arrays, Cache

# Work is kept when it took this long, plus ten times as long as hashing its data takes.
_WORTH_SECONDS = 0.03
_HASHED_PER_SECOND = 1e9
_GLIMPSED_ROWS = 64


class Memo:
    """Work on `datasets`, told apart by the `repr` of `what` and of each `item`.

    An entry is filed under a glimpse of the data and carries the hash of all of it. So large
    data is only hashed when there is an entry to check, or one worth keeping.
    """

    def __init__(self, cache: Cache | None, datasets: Sequence[Dataset], *what: object) -> None:
        self._cache = cache
        self._datasets = datasets
        self._key = sha256()
        if cache is not None:
            self._key.update(repr(what).encode())
            for data in datasets:
                glimpse = data.take(slice(None, None, len(data) // _GLIMPSED_ROWS + 1))
                self._key.update(f"{len(data)} {glimpse.digest}".encode())

    def get(self, item: object = None) -> Arrays | None:
        arrays = None if self._cache is None else self._cache.get(self._key_of(item))
        if arrays is None or str(arrays["data"]) != self._digest():
            return None
        return {name: values for name, values in arrays.items() if name != "data"}

    def put(self, arrays: Arrays, seconds: float, item: object = None) -> None:
        size = sum(data.numbers.nbytes + data.codes.nbytes for data in self._datasets)
        if self._cache is not None and seconds > _WORTH_SECONDS + 10 * size / _HASHED_PER_SECOND:
            self._cache.put(
                self._key_of(item), arrays | {"data": np.array(self._digest())}, seconds
            )

    def fetch(self, compute: Callable[[], Arrays], item: object = None) -> Arrays:
        arrays = self.get(item)
        if arrays is None:
            started = perf_counter()
            arrays = compute()
            self.put(arrays, perf_counter() - started, item)
        return arrays

    def _key_of(self, item: object) -> str:
        key = self._key.copy()
        key.update(repr(item).encode())
        return key.hexdigest()

    def _digest(self) -> str:
        return " ".join(data.digest for data in self._datasets)
