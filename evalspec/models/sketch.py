"""Many rows, reduced to a few that give the same least-squares fit for any polynomial basis.

On a piece of the data, a polynomial is fixed by its values at one probe row for each term. So one
QR of the piece gives weights that turn those values into the polynomial's column of the triangle.
Each training set then learns its own means, levels and basis from the probes of its own pieces:
no held-out row touches it, and its range may be as narrow as it likes.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from evalspec.arrays import Flags, Floats
from evalspec.data.dataset import Dataset
from evalspec.models.basis import Basis
from evalspec.models.design import mean, moments
from evalspec.models.expansion import shape_of
from evalspec.models.least_squares import triangle
from evalspec.models.path import Footprint, Unions
from evalspec.models.terms import GAP, most_terms
from evalspec.models.unions import PIECE_HEIGHT, Effort, merged
from evalspec.plan import Learner

# Products with the columns of the gaps can multiply the terms, and a QR costs their square.
_MOST_GROWTH = 2.5


class Sketch(NamedTuple):
    probes: Dataset
    weights: Floats  # probes × lines of the triangle
    target: Floats  # the triangle's column for the target, less its centre
    centre: float
    mass: Floats  # a polynomial's sum over the rows is its sum over the probes, so weighted


@dataclass(frozen=True, eq=False)
class Sample:
    """A training set: the probes of some sketches, and then rows as they are."""

    rows: Dataset
    sketches: Sequence[Sketch] = ()
    mass: Floats | None = None

    @classmethod
    def join(cls, sketches: Sequence[Sketch], rest: Dataset) -> Sample:
        if not sketches:
            return cls(rest)
        parts = [*(sketch.probes for sketch in sketches), rest]
        rows = replace(
            rest,
            numbers=np.hstack([part.numbers.T for part in parts]).T,
            codes=np.hstack([part.codes.T for part in parts]).T,
            target=np.concatenate([part.target for part in parts]),
            keys=np.concatenate([part.keys for part in parts]),
        )
        return cls(
            rows, sketches, np.concatenate([*(s.mass for s in sketches), np.ones(len(rest))])
        )

    def basis(self, learner: Learner, plain_powers: bool = False) -> Basis:
        """One for all the candidates. Either all of them have a penalty or none has."""
        return Basis.learn(
            self.rows,
            self.mass,
            *shape_of(learner),
            plain_powers=plain_powers,
            drop_reference=not learner.grid[0].get("lambda"),
        )

    @cached_property
    def centre(self) -> float:
        return self.sketches[0].centre if self.sketches else mean(self.rows.target)

    def triangle(self, basis: Basis) -> Floats:
        """R of the QR of the basis's columns and, last, of the target less `centre`."""
        centre = self.centre
        columns = basis.columns(self.rows, spare=1)
        columns[-1] = self.rows.target - centre
        parts, start = [], 0
        for sketch in self.sketches:
            part = columns[:, start : start + len(sketch.probes)] @ sketch.weights
            part[-1] = sketch.target + (sketch.centre - centre) * part[0]
            parts.append(part)
            start += len(sketch.probes)
        return triangle(np.hstack([*parts, columns[:, start:]]) if parts else columns)


def each_sample[Outcome](
    data: Dataset,
    unions: Unions,
    degree: int,
    interactions: bool,
    work: Callable[[Sample], Outcome | None],
) -> list[Outcome] | None:
    """`work` on each training set. None if it declines one, or if sharing would not pay."""
    terms = most_terms(data, degree, interactions)
    if interactions:
        gaps = int(features_with_gaps(data).sum())
        if most_terms(data, degree, interactions, gaps) > _MOST_GROWTH * terms:
            if unions.members.shape != (1, 1):
                return None
            # A single training set has one mean for each gap, which can go in beforehand.
            means = moments(data.take(unions.blocks[0]).numbers).mean
            data = replace(data, numbers=np.where(np.isnan(data.numbers), means, data.numbers))
    return merged(
        data,
        unions,
        Effort(terms, terms),
        partial(_sketch, degree=degree, interactions=interactions),
        lambda sketches, rest: work(Sample.join(sketches, rest)),
    )


def footprint(data: Dataset, degree: int, interactions: bool) -> Footprint:
    terms = most_terms(data, degree, interactions)
    # Classes are fitted on the whole matrix. A count too large for a float is refused anyway.
    rows = len(data) if data.classes else min(len(data), 2 * PIECE_HEIGHT * terms)
    return Footprint(terms - 1, 5 * 8.0 * rows * min(terms, 10**30))


def features_with_gaps(data: Dataset) -> Flags:
    return np.isnan(data.numbers.min(axis=0))


def probe_rows(data: Dataset, basis: Basis) -> Dataset:
    """For each term, a row where it is ±1 and every later term is 0."""
    count = basis.width
    empty = np.isnan(np.fmin.reduce(data.numbers, axis=0))
    references = np.array([np.bincount(codes).argmax() for codes in data.codes.T], data.codes.dtype)
    numbers = np.repeat(np.where(empty, np.nan, basis.nodes[0])[:, None], count, axis=1)
    codes = np.repeat(references[:, None], count, axis=1)
    for row, term in enumerate(basis.layout.terms):
        for place, step in term:
            _, at, levels = data.features[place]
            if levels:
                codes[at, row] = step
            else:
                numbers[at, row] = np.nan if step == GAP else basis.nodes[step, at]
    return Dataset(data.features, numbers.T, codes.T, np.zeros(count), np.zeros(count, np.uint64))


def _sketch(data: Dataset, degree: int, interactions: bool) -> Sketch:
    basis = Basis.spanning(data, degree, interactions)
    reduced = Sample(data).triangle(basis)
    probes = probe_rows(data, basis)
    # At its probes the basis is triangular, with ones on the diagonal and nothing larger off it.
    weights = np.asarray(np.linalg.solve(basis.columns(probes), reduced[:, :-1].T), float)
    return Sketch(probes, weights, reduced[:, -1], mean(data.target), reduced[0, 0] * weights[:, 0])
