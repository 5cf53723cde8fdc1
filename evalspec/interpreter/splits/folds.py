"""One round of folds over a sample. It is row positions, and knows no model."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from itertools import pairwise

import numpy as np

from evalspec.arrays import Integers, Keys, Rows
from evalspec.models.path import Unions

NEVER_HELD = -1


@dataclass(frozen=True, eq=False)
class Folds:
    fold: Integers  # of each row; NEVER_HELD for rows that only train
    count: int
    ordered: bool = False  # a fold trains on earlier folds alone
    groups: Keys | None = None  # with `ordered`: a fold's groups lose their earlier rows

    @property
    def one_row_each(self) -> bool:
        return self.count == len(self.fold)

    @property
    def scored(self) -> Rows:
        """The rows that are held out at some point, in their own order."""
        return slice(None) if self.fold.min() >= 0 else np.flatnonzero(self.fold >= 0)

    def held(self, fold: int) -> Rows:
        return self._between(fold, fold + 1)

    def training(self, fold: int) -> Integers:
        if not self.ordered:
            return np.flatnonzero(self.fold != fold)
        earlier = self.fold < fold
        if self.groups is not None:
            earlier &= ~np.isin(self.groups, self.groups[self.held(fold)])
        return np.flatnonzero(earlier)

    def unions(self, folds: range, whole: bool) -> Unions | None:
        """The training sets of `folds` and, if `whole`, all the rows, as unions of blocks."""
        if self.groups is not None:
            return None
        edges = [NEVER_HELD, *range(folds.start, folds.stop + 1), self.count]
        spans = [(a, b) for a, b in pairwise(edges) if self._start(b) > self._start(a)]
        firsts, held = np.array([first for first, _ in spans]), np.array(folds)[:, None]
        members = firsts < held if self.ordered else firsts != held
        if whole:
            members = np.vstack([members, np.ones(len(spans), bool)])
        return Unions(tuple(self._between(*span) for span in spans), members)

    @cached_property
    def digest(self) -> str:
        digest = sha256(repr((self.ordered, self.fold.dtype)).encode() + self.fold.tobytes())
        if self.groups is not None:
            digest.update(self.groups.tobytes())
        return digest.hexdigest()

    @cached_property
    def _starts(self) -> Integers:
        sizes = np.bincount(self.fold + 1, minlength=self.count + 1)
        return np.concatenate([[0], sizes.cumsum()])

    @cached_property
    def _order(self) -> Integers | None:
        in_order = (self.fold[1:] >= self.fold[:-1]).all()
        return None if in_order else self.fold.argsort(kind="stable")

    def _start(self, fold: int) -> int:
        return int(self._starts[fold + 1])

    def _between(self, first: int, stop: int) -> Rows:
        span = slice(self._start(first), self._start(stop))
        return span if self._order is None else self._order[span]
