"""Which part and fold a row falls in. That follows from the seed and its identity alone.

What is dealt out is a unit: a row, a group, or the rows of one time. Units are lined up by a
seeded hash of their identity, so appended rows only push a few others across a boundary.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evalspec.arrays import Floats, Integers, Keys
from evalspec.data.identity import shuffled
from evalspec.interpreter.splits.folds import NEVER_HELD, Folds
from evalspec.interpreter.splits.sample import Sample
from evalspec.plan import Protocol
from evalspec.randomness import derive

# Of the rows outside the test set, as in 60/20/20.
VALIDATION_SHARE = 0.25


@dataclass(frozen=True, eq=False)
class Units:
    count: int
    of_row: Integers | None = None  # None when each row is a unit
    sizes: Integers | None = None
    keys: Keys | None = None  # None for times, which stay in order
    strata: Integers | None = None

    @staticmethod
    def of(sample: Sample) -> Units:
        together = sample.groups if sample.times is None else sample.times
        strata = sample.target if sample.classes else None
        if together is None:
            return Units(len(sample), keys=sample.keys, strata=strata)
        keys, of_row, sizes = np.unique(together, return_inverse=True, return_counts=True)
        if sample.times is not None:
            return Units(len(keys), of_row, sizes)
        if strata is not None:
            strata = most_frequent(strata, of_row, sample.classes)
        return Units(len(keys), of_row, sizes, keys.view(np.uint64), strata)

    def lined_up(self, seed: int) -> Integers:
        return np.arange(self.count) if self.keys is None else shuffled(self.keys, seed).argsort()

    def middles(self, order: Integers) -> Floats:
        """How many rows come before the middle of each unit, in that order."""
        if self.sizes is None:
            return np.arange(0.5, len(order))
        sizes = self.sizes[order]
        return sizes.cumsum() - sizes / 2

    def to_rows(self, order: Integers, labels: Integers) -> Integers:
        by_unit = np.empty(self.count, labels.dtype)
        by_unit[order] = labels
        return by_unit if self.of_row is None else by_unit[self.of_row]


def most_frequent(classes: Integers, unit: Integers, count: int) -> Integers:
    """The most frequent class of each unit; the first among equals."""
    pairs, rows = np.unique(unit.astype(np.int64) * count + classes, return_counts=True)
    pairs = pairs[np.lexsort((-rows, pairs // count))]
    return pairs[np.unique(pairs // count, return_index=True)[1]] % count


def cut(sample: Sample, shares: Sequence[float], seed: int) -> Integers:
    """Each row's part, by position in `shares`. Every part gets a unit if there are enough."""
    units = Units.of(sample)
    order = _interleaved(units, units.lined_up(seed))
    middles = units.middles(order)
    parts = np.zeros(units.count, np.int8)
    end, after = units.count, 0.0
    for part in range(len(shares) - 1, 0, -1):
        if shares[part]:
            after += shares[part]
            start = int(middles.searchsorted(round((1 - after) * len(sample), 6)))
            earlier = sum(share > 0 for share in shares[:part])
            start = max(min(max(start, earlier), end - 1), 0)
            parts[start:end], end = part, start
    return units.to_rows(order, parts)


def _interleaved(units: Units, order: Integers) -> Integers:
    """The order in which every stretch holds each class in proportion."""
    if units.strata is None:
        return order
    strata = units.strata[order]
    by_stratum = strata.argsort(kind="stable")
    progress = np.empty(units.count)
    for places in np.split(by_stratum, np.flatnonzero(np.diff(strata[by_stratum])) + 1):
        middles = units.middles(order[places])
        rows = len(places) if units.sizes is None else units.sizes[order[places]].sum()
        progress[places] = middles / rows
    return order[progress.argsort(kind="stable")]


def most_folds(sample: Sample) -> int:
    """The first block of ordered rows has no past, and so is no fold."""
    return Units.of(sample).count - (sample.times is not None)


def deal(sample: Sample, folds: int, seed: int) -> Folds:
    """That many folds, or as many as the sample allows."""
    units = Units.of(sample)
    if sample.times is not None:
        return _consecutive(sample, units, min(folds, units.count - 1))
    folds = min(folds, units.count)
    order = units.lined_up(seed)
    if units.sizes is not None:
        # Dealing groups of like size together evens the folds, and leaves repeats their shuffle.
        order = order[np.log2(units.sizes[order]).astype(np.int8).argsort(kind="stable")]
    if units.strata is not None:
        order = order[units.strata[order].argsort(kind="stable")]
    turns = np.arange(folds, dtype=np.min_scalar_type(-folds - 1))
    return Folds(
        units.to_rows(order, np.tile(turns, units.count // folds + 1)[: len(order)]), folds
    )


def _consecutive(sample: Sample, times: Units, folds: int) -> Folds:
    order = np.arange(times.count)
    block: Integers = (times.middles(order) * (folds + 1) / len(sample)).astype(np.int32)
    if len(np.unique(block)) <= folds:  # a few times hold most of the rows
        block = order * (folds + 1) // times.count
    return Folds(times.to_rows(order, block - 1), folds, True, sample.groups)


def _given(sample: Sample) -> Folds | None:
    if sample.given_folds is None:
        return None
    labels, fold = np.unique(sample.given_folds, return_inverse=True)
    return Folds(fold, len(labels)) if len(labels) > 1 else None


def _validation(sample: Sample, seed: int) -> Folds:
    held = sample.validation
    if held is None or held.all() or not held.any():
        held = cut(sample, (1 - VALIDATION_SHARE, VALIDATION_SHARE), seed) == 1
    ordered = sample.times is not None
    fold = np.where(held, np.int8(0), np.int8(NEVER_HELD))
    return Folds(fold, 1, ordered, sample.groups if ordered else None)


def selection_folds(sample: Sample, protocol: Protocol, seed: int) -> tuple[Folds, ...]:
    """The folds of each repeat. Criteria get the usual folds, for their held-out predictions."""
    if protocol.method == "validation":
        return (_validation(sample, derive(seed, "validation")),)
    if given := _given(sample):
        return (given,)
    count = len(sample) if protocol.method == "loocv" else protocol.folds
    return tuple(deal(sample, count, derive(seed, "folds", r)) for r in range(protocol.repeats))


def outer_folds(sample: Sample, count: int, seed: int) -> Folds:
    """The outer folds of nested cross-validation. Given folds stay whole."""
    if given := _given(sample):
        return Folds(given.fold % count, min(given.count, count))
    return deal(sample, count, derive(seed, "outer folds"))


def arrange(sample: Sample, protocol: Protocol, seed: int) -> tuple[Integers, tuple[Folds, ...]]:
    """An order in which each fold of the first repeat is one stretch, and the folds in it."""
    repeats = selection_folds(sample, protocol, seed)
    order = repeats[0].fold.argsort(kind="stable")
    return order, tuple(
        Folds(f.fold[order], f.count, f.ordered, None if f.groups is None else f.groups[order])
        for f in repeats
    )
