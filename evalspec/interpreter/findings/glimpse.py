"""A fair sample of the training rows, on which the checks of the data are quick at any size."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evalspec.arrays import Floats, Integers, Rows
from evalspec.data.dataset import Dataset
from evalspec.interpreter.assessment.behaviour import shown_rows
from evalspec.interpreter.problem import Problem
from evalspec.interpreter.selection.tuning import Tuned
from evalspec.stats.association import standardise

_CELLS = 200_000
_FEWEST_ROWS, _MOST_ROWS = 2_000, 20_000
_NEIGHBOURS_IN_TIME = 5  # rows that are taken to say as much as one


@dataclass(frozen=True, eq=False)
class Glimpse:
    problem: Problem
    winner: Tuned

    @cached_property
    def rows(self) -> Integers:
        """Positions among the training rows. Of a set of copies, only one is taken."""
        training = self.problem.training
        wanted = np.clip(_CELLS // len(self.problem.summary.columns), _FEWEST_ROWS, _MOST_ROWS)
        rows = shown_rows(len(training), int(wanted))
        if self.problem.plan.protocol.copies_together and training.groups is not None:
            rows = rows[np.sort(np.unique(training.groups[rows], return_index=True)[1])]
        return rows

    @cached_property
    def data(self) -> Dataset:
        """The winner's features."""
        return self.winner.refit.data.take(self.rows)

    @cached_property
    def standardised(self) -> Floats:
        return standardise(self.data.numbers)

    @cached_property
    def independent_rows(self) -> float:
        """A cautious count, for tests that take rows as independent."""
        training = self.problem.training
        if training.groups is not None:
            return len(np.unique(training.groups[self.rows]))
        return len(self.rows) / (1 if training.times is None else _NEIGHBOURS_IN_TIME)

    def outcome(self, rows: Rows) -> Floats:
        """The target as a number; for classes, whether a row has the watched class."""
        target = self.problem.training.target[rows]
        return (target == self._watched).astype(float) if self.data.classes else target

    def residual(self, rows: Rows) -> Floats:
        """Of the winner's held-out predictions; NaN for rows that no fold holds out."""
        said = self.winner.held_out[0, rows]
        return self.outcome(rows) - (said[:, self._watched] if self.data.classes else said)

    @cached_property
    def _watched(self) -> int:
        return 1 if self.data.classes == 2 else int(np.bincount(self.data.target).argmax())
