"""From features to columns of numbers: state learnt on training rows, replayed on any rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from evalspec.arrays import BLOCK_CELLS, Floats, Integers, blocks
from evalspec.data.dataset import Dataset, Feature
from evalspec.models.path import Footprint

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Below this many, dense products are quicker than sparse ones.
_SPARSE_COLUMNS = 400


class Moments(NamedTuple):
    """Of each numeric feature. A gap counts as the mean, and the divisor is n."""

    mean: Floats
    deviation: Floats  # 0 exactly when the feature is constant


@dataclass(frozen=True, eq=False)
class Design:
    """One column for each numeric feature and one for each level, in the features' order."""

    features: tuple[Feature, ...]
    means: Floats  # these fill the gaps
    deviations: Floats
    levels: tuple[Integers, ...]  # for each category, the levels that have a column
    standardised: bool

    @classmethod
    def learn(cls, data: Dataset, *, standardise: bool, drop_reference: bool) -> Design:
        levels = tuple(kept_levels(np.bincount(codes), drop_reference) for codes in data.codes.T)
        return cls(data.features, *moments(data.numbers), levels, standardise)

    @cached_property
    def edges(self) -> Integers:
        """Feature i has the columns from `edges[i]` up to `edges[i + 1]`."""
        widths = [1 if f.levels is None else len(self.levels[f.position]) for f in self.features]
        return np.cumsum([0, *widths])

    @property
    def width(self) -> int:
        return int(self.edges[-1])

    @property
    def numeric_columns(self) -> Integers:
        return self._numeric[0]

    @cached_property
    def names(self) -> tuple[str, ...]:
        names = []
        for feature in self.features:
            if feature.levels is None:
                names.append(feature.name)
            else:
                names += [level_name(feature, level) for level in self.levels[feature.position]]
        return tuple(names)

    @cached_property
    def inverse_scales(self) -> Floats:
        """A standardised constant is 0 in every row, held out or not."""
        return reciprocal(self.deviations)

    def matrix(self, data: Dataset) -> Floats:
        """Rows × columns, each column contiguous. A level without a column is all zeros."""
        columns = np.zeros((self.width, len(data)))
        starts, positions = self._numeric
        for part in blocks(len(starts), len(data)):
            columns[starts[part]] = self._filled(data, positions[part])
        for places in self._level_columns(data):
            rows = np.flatnonzero(places >= 0)
            columns[places[rows], rows] = 1
        return columns.T

    def sparse_matrix(self, data: Dataset) -> csr_array:
        """The same, without the zeros of the levels that a row does not have."""
        from scipy.sparse import csr_array

        starts, positions = self._numeric
        places = np.vstack([starts[:, None].repeat(len(data), 1), *self._level_columns(data)]).T
        values = np.ones(places.shape)
        values[:, : len(starts)] = self._filled(data, positions).T
        present = places >= 0
        ends = np.append(0, present.sum(axis=1).cumsum())
        return csr_array((values[present], places[present], ends), shape=(len(data), self.width))

    def coefficients(self, intercept: float, weights: Floats) -> dict[str, float]:
        """The model `intercept + matrix @ weights` in the data's own units."""
        weights = np.array(weights, dtype=float)
        if self.standardised:
            starts, positions = self._numeric
            weights[starts] *= self.inverse_scales[positions]
            intercept -= float(weights[starts] @ self.means[positions])
        return named(intercept, self.names, weights)

    @cached_property
    def _numeric(self) -> tuple[Integers, Integers]:
        """Each numeric feature's column here, and its position in the data."""
        own = [(at, f.position) for f, at in zip(self.features, self.edges) if f.levels is None]
        starts, positions = np.array(own, int).reshape(-1, 2).T
        return starts, positions

    def _filled(self, data: Dataset, positions: Integers) -> Floats:
        lines, means = data.numbers.T[positions], self.means[positions, None]
        np.copyto(lines, means, where=np.isnan(lines))
        if self.standardised:
            lines -= means
            lines *= self.inverse_scales[positions, None]
        return lines

    def _level_columns(self, data: Dataset) -> Iterator[Integers]:
        """For each category, the column of each row's level, or -1."""
        for (_, at, labels), start in zip(self.features, self.edges):
            if labels is not None:
                place = np.full(len(labels), -1)
                place[self.levels[at]] = start + np.arange(len(self.levels[at]))
                yield place[data.codes[:, at]]


def moments(numbers: Floats) -> Moments:
    rows, width = numbers.shape
    means, deviation = np.zeros(width), np.zeros(width)
    step = max(BLOCK_CELLS // rows, 1)
    for start in range(0, width, step):
        part = slice(start, start + step)
        columns = numbers.T[part]
        low, high = np.fmin.reduce(columns, axis=1), np.fmax.reduce(columns, axis=1)
        # Within [-1, 1], no offset costs digits and no square overflows.
        middle, radius = np.nan_to_num(low / 2 + high / 2), np.nan_to_num(high / 2 - low / 2)
        unit = (columns - middle[:, None]) * reciprocal(radius)[:, None]
        gaps = np.isnan(unit)
        unit[gaps] = 0
        centre = unit.sum(axis=1) / np.maximum(rows - np.count_nonzero(gaps, axis=1), 1)
        unit -= centre[:, None]
        unit[gaps] = 0
        means[part] = middle + radius * centre
        deviation[part] = radius * np.sqrt(np.einsum("ij,ij->i", unit, unit) / rows)
    return Moments(means, deviation)


def mean(values: Floats, weights: Integers | None = None) -> float:
    """Exact for equal values, and as accurate far from 0 as near it."""
    offsets = values - values[0]
    total = offsets.sum() / len(values) if weights is None else offsets @ weights / weights.sum()
    return float(values[0] + total)


def zero_gaps(values: Floats) -> Floats:
    """In place. This has no branch for each value, so it is quicker than a mask."""
    below = np.fmin(values, 0)
    np.fmax(values, 0, out=values)
    values += below
    return values


def reciprocal(scales: Floats) -> Floats:
    """1 / scale, and 0 where there is no spread."""
    return np.divide(1, scales, out=np.zeros(scales.shape), where=scales > 1e-300)


def kept_levels(counts: Integers, drop_reference: bool) -> Integers:
    """The levels that occur. The reference is the most frequent, and the first among equals."""
    seen = np.flatnonzero(counts)
    return seen[seen != counts.argmax()] if drop_reference else seen


def level_name(feature: Feature, level: int) -> str:
    assert feature.levels is not None
    return f"{feature.name}={feature.levels[level]}"


def named(intercept: float, names: Sequence[str], weights: Floats) -> dict[str, float]:
    """Coefficients by name. Backticks tell apart a column that is called as another term is."""
    coefficients = {"intercept": float(intercept)}
    for name, weight in zip(names, weights.tolist()):
        while name in coefficients:
            name = f"`{name}`"
        coefficients[name] = weight
    return coefficients


def design_columns(data: Dataset) -> int:
    return sum(1 if f.levels is None else len(f.levels) for f in data.features)


def is_sparse(data: Dataset) -> bool:
    """Whether the categories have so many levels that the matrix is nearly all zeros."""
    return design_columns(data) >= max(_SPARSE_COLUMNS, 16 * len(data.features))


def footprint(data: Dataset) -> Footprint:
    """For a family that holds the dense matrix and a working copy of it, in each of two fits."""
    columns = design_columns(data)
    return Footprint(columns, 4 * 8.0 * len(data) * columns)
