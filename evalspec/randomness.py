"""Each named step has a random stream of its own, so that a new step disturbs no other."""

from hashlib import blake2b
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np


def derive(seed: int, *step: str | int) -> int:
    """A 64-bit seed of its own for the named step."""
    return int.from_bytes(blake2b(repr((seed, *step)).encode(), digest_size=8).digest())


def generator(seed: int, *step: str | int) -> np.random.Generator:
    from numpy.random import default_rng

    return default_rng(derive(seed, *step))
