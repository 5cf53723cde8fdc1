"""What is shared among units, as bytes for another process."""

import io
import pickle
from dataclasses import is_dataclass
from typing import Any

import numpy as np


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        # numpy would pickle a view row by row. Its sums round by the order in memory, so a
        # worker must get that order too.
        if type(value) is np.ndarray and not value.flags.forc:
            return value.copy(order="K").__reduce_ex__(pickle.HIGHEST_PROTOCOL)
        # Another thread may fill in a `cached_property` while the attributes are being written.
        if is_dataclass(type(value)):
            parts = value.__reduce_ex__(pickle.HIGHEST_PROTOCOL)
            return tuple(part.copy() if type(part) is dict else part for part in parts)
        return NotImplemented


def packed(value: object) -> bytes:
    buffer = io.BytesIO()
    _Pickler(buffer, pickle.HIGHEST_PROTOCOL).dump(value)
    return buffer.getvalue()
