"""Polynomial columns that stay well conditioned, however the values of a feature are spread.

Power k of a feature is (x − z₀)…(x − zₖ₋₁), scaled to at most 1, and each node zₖ is the training
value where that product is largest: Newton's basis at Leja points, which is Gaussian elimination
with pivoting on the plain powers. Every entry is a product, so it keeps its relative accuracy.
Chebyshev's basis is as good on evenly spread values, but loses all its digits to a long tail.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from evalspec.arrays import Flags, Floats, Integers
from evalspec.data.dataset import Dataset, Feature
from evalspec.models.design import kept_levels, reciprocal
from evalspec.models.terms import GAP, Terms, polynomial

EPSILON = float(np.finfo(float).eps)
# Far outside the training range a high power overflows, and 0 × ∞ would spoil the lower degrees.
_LARGEST = 1e300


@dataclass(frozen=True, eq=False)
class Basis:
    features: tuple[Feature, ...]
    layout: Terms
    fills: Floats  # what stands in each numeric feature's gaps
    nodes: Floats  # (highest power + 1) × numeric features
    scales: Floats  # highest power × numeric features; 0 beyond the powers a feature supports

    @classmethod
    def learn(
        cls,
        data: Dataset,
        mass: Floats | None,
        degree: int,
        interactions: bool,
        *,
        plain_powers: bool,
        drop_reference: bool,
    ) -> Basis:
        """The basis of a training set, in which each row counts `mass` times.

        With `plain_powers` the columns are instead multiples of the powers of x − mean.
        """
        values = data.numbers.T
        gaps = np.isnan(values)
        means, first, radius = _centres(values, gaps, mass)
        # A mean that only rounding tells from a value must not pass for one more value.
        same = np.abs(means - first) <= 1e-12 * radius + 2 * EPSILON * np.abs(first)
        fills = np.where(same, first, means)
        nodes, scales = _leja(_filled(values, gaps, fills), first, degree)
        scales[_after_twin(nodes)] = 0
        if plain_powers:
            nodes[:] = fills
            scales = (scales > 0) * reciprocal(radius)
        counts = [np.rint(np.bincount(codes, mass)).astype(int) for codes in data.codes.T]
        levels = [kept_levels(count, drop_reference).tolist() for count in counts]
        steps = [[1] if f.levels is None else levels[f.position] for f in data.features]
        layout = polynomial(data.features, steps, _powers(scales), degree, interactions)
        return cls(data.features, layout, fills, nodes, scales)

    @classmethod
    def spanning(cls, data: Dataset, degree: int, interactions: bool) -> Basis:
        """Columns from which, on these rows, those of any training set's basis can be combined."""
        values = data.numbers.T
        gaps = np.isnan(values)
        _, first, _ = _centres(values, gaps, None)
        nodes, scales = _leja(_filled(values, gaps, first), first, degree)
        powers = _powers(scales)
        missing = np.count_nonzero(gaps, axis=1)
        steps = [
            [1] * (powers[f.position] > 0) + [GAP] * int(0 < missing[f.position] < len(data))
            if f.levels is None
            else kept_levels(np.bincount(data.codes[:, f.position]), True).tolist()
            for f in data.features
        ]
        layout = polynomial(data.features, steps, powers, degree, interactions)
        return cls(data.features, layout, first, nodes, scales)

    @property
    def width(self) -> int:
        return len(self.layout.terms)

    @property
    def powers(self) -> list[int]:
        """The highest power that each numeric feature's distinct values support."""
        return _powers(self.scales)

    def only(self, columns: Integers) -> Basis:
        """These columns, in this order."""
        terms = [self.layout.terms[column] for column in columns.tolist()]
        return replace(self, layout=Terms(terms, [1, len(terms)]))

    def columns(self, data: Dataset, spare: int = 0) -> Floats:
        """Terms × rows, and `spare` more lines for the caller to fill."""
        recipe, marks = self._recipe
        values = data.numbers.T
        gaps = np.isnan(values)
        start = 1 + self.scales.size
        count = start + sum(len(steps) for _, steps in marks)
        factors = np.empty((count + spare, len(data)))
        factors[0] = 1
        self._raise(_filled(values, gaps, self.fills), factors[1:start])
        for (_, at, levels), steps in marks:
            own = factors[start : start + len(steps)]
            own[:] = data.codes[:, at] == steps[:, None] if levels else gaps[at]
            start += len(steps)
        if len(recipe) == 1 and np.array_equal(recipe[0], np.arange(count)):
            return factors
        columns = np.empty((self.width + spare, len(data)))
        terms = factors.take(recipe[0], axis=0, out=columns[: self.width], mode="clip")
        for further in recipe[1:]:
            terms *= factors[further]
        if len(recipe) > 1:
            _bound(terms, terms)
        return columns

    def _raise(self, values: Floats, lines: Floats) -> None:
        powers = lines.reshape(*self.scales.shape, values.shape[1])
        np.subtract(values, self.nodes[:-1, :, None], out=powers)
        powers *= self.scales[:, :, None]
        for lower, higher in pairwise(powers):
            higher *= lower
        if len(powers) > 1:
            _bound(powers, powers[-1])

    @cached_property
    def _recipe(self) -> tuple[Integers, list[tuple[Feature, Integers]]]:
        """The lines whose product each term is: the ones, the powers, then the 0/1 columns."""
        numbers = len(self.fills)
        lines = {}
        marked: dict[int, list[int]] = {}
        for place, step in dict.fromkeys(f for term in self.layout.terms for f in term):
            feature = self.features[place]
            if feature.levels or step == GAP:
                marked.setdefault(place, []).append(step)
            else:
                lines[place, step] = 1 + (step - 1) * numbers + feature.position
        marks = [(place, step) for place, steps in marked.items() for step in steps]
        lines.update({mark: line for line, mark in enumerate(marks, 1 + self.scales.size)})
        recipe = [
            [lines[term[at]] if at < len(term) else 0 for term in self.layout.terms]
            for at in range(max(1, *map(len, self.layout.terms)))
        ]
        return np.array(recipe), [(self.features[p], np.array(s)) for p, s in marked.items()]


def _centres(values: Floats, gaps: Flags, mass: Floats | None) -> tuple[Floats, Floats, Floats]:
    """Each feature's mean, the value nearest to it, and how far the others reach; 0 if empty."""
    features = np.arange(len(values))
    origin = values[features, gaps.argmin(axis=1)]
    origin[np.isnan(origin)] = 0
    offsets = values - origin[:, None]
    mass = np.ones(values.shape[1]) if mass is None else mass
    counts = np.full(len(values), mass.sum())
    if gappy := gaps.any():
        offsets[gaps] = 0
        counts = np.maximum(np.rint(counts - gaps @ mass), 1)
    shift = offsets @ mass / counts
    offsets -= shift[:, None]
    distances = np.abs(offsets, out=offsets)
    radius = distances.max(axis=1)
    if gappy:
        distances[gaps] = np.inf
    nearest = values[features, distances.argmin(axis=1)]
    return origin + shift, np.where(np.isnan(nearest), 0, nearest), radius


def _filled(values: Floats, gaps: Flags, fills: Floats) -> Floats:
    return np.where(gaps, fills[:, None], values) if gaps.any() else values


def _leja(values: Floats, first: Floats, degree: int) -> tuple[Floats, Floats]:
    values = np.ascontiguousarray(values)
    starts = np.arange(len(values))[:, None] * values.shape[1]
    nodes, heights = [first[:, None]], []
    product = np.ones(values.shape)
    distance = np.empty(values.shape)
    with np.errstate(all="ignore"):  # a feature that has run out of values goes on as NaN
        for _ in range(degree):
            np.subtract(values, nodes[-1], out=distance)
            product *= np.abs(distance, out=distance)
            peak = starts + product.argmax(axis=1, keepdims=True)
            nodes.append(values.take(peak))
            heights.append(product.take(peak))
            product *= 1 / heights[-1]
    scales = reciprocal(np.array(heights)[..., 0])
    return np.array(nodes)[..., 0], scales * np.logical_and.accumulate(scales > 0)


def _after_twin(nodes: Floats) -> Flags:
    """The powers that rest on two nodes such as 0.3 and 0.1 + 0.2, which are one value."""
    near = np.abs(nodes[1:, None] - nodes[:-1]) <= 2 * EPSILON * np.abs(nodes[:-1])
    earlier = np.tri(len(near), dtype=bool)[:, :, None]
    return np.logical_or.accumulate((near & earlier).any(axis=1), axis=0)


def _powers(scales: Floats) -> list[int]:
    return (scales > 0).sum(axis=0).tolist()


def _bound(columns: Floats, witness: Floats) -> None:
    if not np.isfinite(witness.sum()):
        np.nan_to_num(columns, copy=False, posinf=_LARGEST, neginf=-_LARGEST)
