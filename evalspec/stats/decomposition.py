"""Bias, variance and noise from many fits' predictions at common points.

Predictions are fits × points. On real data `scored` marks the points that each fit did not see.
"""

from math import nan
from typing import NamedTuple

import numpy as np

from evalspec.arrays import Flags, Floats, Integers


class Parts(NamedTuple):
    """They add up to the expected loss. All are NaN if a fit failed or no point was scored."""

    bias: float  # squared, for numbers. On real data it holds the noise too
    variance: float  # net, for classes, and so it can be negative
    noise: float | None  # None on real data

    @property
    def loss(self) -> float:
        return self.bias + self.variance + (self.noise or 0.0)


@np.errstate(all="ignore")
def squared(
    predictions: Floats, truth: Floats, noise: float | None = None, scored: Flags | None = None
) -> Parts:
    """`truth` is the true mean at each point where the noise is known, and otherwise the target.

    The mean of a few fits is itself noisy, and that share is taken off the bias. A bias near zero
    can therefore come out a little below it.
    """
    scored = np.ones(predictions.shape, dtype=bool) if scored is None else scored
    fits = scored.sum(axis=0)
    errors = np.where(scored, predictions - truth, 0)
    offset = errors.sum(axis=0) / fits
    variance = (np.where(scored, errors - offset, 0) ** 2).sum(axis=0) / (fits - 1)
    bias = offset**2 - variance / fits
    kept = fits > 1
    if not (kept.any() and np.isfinite(bias[kept]).all()):
        return Parts(nan, nan, noise)
    return Parts(float(bias[kept].mean()), float(variance[kept].mean()), noise)


def zero_one(
    predictions: Integers, truth: Integers | Floats, classes: int, scored: Flags | None = None
) -> Parts:
    """Domingos's decomposition. `truth` is each point's label, or points × true probabilities.

    The bias is what the fits' most frequent class loses beyond the noise. The variance is what
    single fits lose beyond that: straying costs where that class is right, and gains where not.
    """
    scored = np.ones(predictions.shape, dtype=bool) if scored is None else scored
    known = truth.ndim == 2
    kept = scored.any(axis=0)
    if not kept.any() or (predictions[scored] < 0).any():
        return Parts(nan, nan, nan if known else None)
    points = predictions.shape[1]
    cells = (np.arange(points) * classes + predictions)[scored]
    votes = np.bincount(cells, minlength=points * classes).reshape(points, classes)[kept]
    chances = (truth if known else truth[:, None] == np.arange(classes))[kept].astype(float)
    # Classes that tie for the most votes share the main prediction.
    main = votes == votes.max(axis=1, keepdims=True)
    loss, main_loss = (
        1 - float(np.mean((shares * chances).sum(axis=1) / shares.sum(axis=1)))
        for shares in (votes, main)
    )
    noise = 1 - float(chances.max(axis=1).mean())
    return Parts(main_loss - noise, loss - main_loss, noise if known else None)
