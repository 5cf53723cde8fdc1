"""What is shared among units, as bytes for another process."""

from __future__ import annotations

import io
import pickle
from typing import Any

import numpy as np


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        # numpy would pickle a view row by row. Its sums round by the order in memory, so a
        # worker must get that order too.
        if type(value) is np.ndarray and not value.flags.forc:
            return value.copy(order="K").__reduce_ex__(pickle.HIGHEST_PROTOCOL)
        return NotImplemented


def packed(value: object) -> bytes:
    buffer = io.BytesIO()
    _Pickler(buffer, pickle.HIGHEST_PROTOCOL).dump(value)
    return buffer.getvalue()
