"""Rao's score statistic: about how far a feature would lower a logistic model's deviance."""

from itertools import combinations_with_replacement

import numpy as np

from evalspec.arrays import Floats, Integers

# Information that is no more than this share of a column's own is rounding.
_DEPENDENT = 1e-9


def score_statistics(
    columns: Floats, owners: Integers, taken: Integers, probabilities: Floats, target: Integers
) -> Floats:
    """One for each feature, given the `probabilities` (rows × classes) of a fit to `taken`.

    `columns` is columns × rows, the ones first, and `owners` gives each one's feature (−1 for the
    ones). No row is non-zero in two columns of one feature.
    """
    free = np.unique(target)[1:]
    shares = probabilities.T[free]
    scores = columns @ ((target == free[:, None]) - shares).T
    own, explained = _information(columns, taken, shares)

    statistics = np.zeros(owners.max() + 1)
    widths = np.bincount(owners[1:])
    for width in np.unique(widths[widths > 0]) if len(free) else ():
        features = np.flatnonzero(widths == width)
        places = np.searchsorted(owners, features)[:, None] + np.arange(width)
        size = width * len(free)
        whole = np.einsum("fiab,ij->fiajb", own[places], np.eye(width)).reshape(-1, size, size)
        known = explained[places].reshape(len(features), size, -1)
        values, vectors = np.linalg.eigh(whole - known @ known.transpose(0, 2, 1))
        along = np.einsum("fi,fij->fj", scores[places].reshape(-1, size), vectors)
        real = values > _DEPENDENT * whole.max(axis=(1, 2))[:, None]
        statistics[features] = (along**2 / np.where(real, values, np.inf)).sum(axis=1)
    return statistics


def _information(columns: Floats, taken: Integers, shares: Floats) -> tuple[Floats, Floats]:
    """Each column's own (classes × classes), and a root of the part that the fit accounts for."""
    width, free = len(columns), len(shares)
    own, mixed = np.empty((width, free, free)), np.empty((width, free, len(taken), free))
    squares, inside = columns**2, columns[taken]
    for a, b in combinations_with_replacement(range(free), 2):
        weights = shares[a] * ((a == b) - shares[b])
        own[:, a, b] = own[:, b, a] = squares @ weights
        mixed[:, a, :, b] = mixed[:, b, :, a] = columns @ (inside * weights).T
    size = len(taken) * free
    values, vectors = np.linalg.eigh(mixed[taken].reshape(size, size))
    real = values > 1e-13 * values.max(initial=0)
    return own, mixed.reshape(width, free, size) @ (vectors[:, real] / np.sqrt(values[real]))
