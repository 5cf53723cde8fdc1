"""From features to columns of numbers: state learnt on training rows, replayed on any rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evalspec.arrays import BLOCK_CELLS, Floats, Integers
from evalspec.data.dataset import Dataset, Feature
from evalspec.models.path import Footprint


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
        for feature, start in zip(self.features, self.edges):
            at = feature.position
            if feature.levels is None:
                column = columns[start]
                column[:] = data.numbers[:, at]
                np.copyto(column, self.means[at], where=np.isnan(column))
                if self.standardised:
                    column -= self.means[at]
                    column *= self.inverse_scales[at]
            else:
                place = np.full(len(feature.levels), -1)
                place[self.levels[at]] = start + np.arange(len(self.levels[at]))
                places = place[data.codes[:, at]]
                rows = np.flatnonzero(places >= 0)
                columns[places[rows], rows] = 1
        return columns.T

    def coefficients(self, intercept: float, weights: Floats) -> dict[str, float]:
        """The model `intercept + matrix @ weights` in the data's own units."""
        weights = np.array(weights, dtype=float)
        if self.standardised:
            for feature, start in zip(self.features, self.edges):
                if feature.levels is None:
                    weights[start] *= self.inverse_scales[feature.position]
                    intercept -= weights[start] * self.means[feature.position]
        return named(intercept, self.names, weights)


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


def footprint(data: Dataset) -> Footprint:
    """For a family that holds the dense matrix and one working copy of it."""
    columns = design_columns(data)
    return Footprint(columns, 2 * 8.0 * len(data) * columns)
