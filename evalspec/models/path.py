"""What a family gives the interpreter.

A family's module defines `fit(data, learner) -> Path`, and may define:

`fit_unions(data, unions, learner) -> list[Path] | None`
    The fits to several overlapping training sets, sharing work. None declines.
`leave_one_out(data, learner) -> Floats | None`
    Each row's prediction by a fit to the others, shaped as by `Path.predict`. None declines.
`independent_parts(learner) -> list[list[int]]`
    The candidates in sets that share no work, so that each is fitted on its own.
`check(learner, classes, allowed_modules) -> None`
    Raises `EvalspecError` for what can be refused before any fit.
`footprint(data, learner) -> Footprint`
    The size of a fit, for the limits.
`holds_gil(learner, rows) -> bool`
    Whether fits to that many rows gain nothing from threads.

Every shortcut gives what a plain loop over `fit` gives.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

from evalspec.arrays import Flags, Floats, Rows
from evalspec.data.dataset import Dataset

Status = Literal["ok", "separated", "not-converged", "failed"]


class Health(NamedTuple):
    status: Status = "ok"
    message: str = ""  # the cause, for the user


@dataclass(frozen=True)
class Description:
    """What can be said of one candidate's fit. Families without coefficients say nothing."""

    coefficients: dict[str, float] | None = None  # in the data's own units, "intercept" first
    parameters: float | None = None  # k of the selection criteria, with the intercept
    unsupported: tuple[str, ...] = ()  # features whose powers stop short of the degree
    losses: tuple[float, ...] = ()  # of gradient descent, from before the first step


class Path(Protocol):
    """Every candidate of a learner, fitted to one training set."""

    def predict(self, data: Dataset, candidates: Sequence[int] | None = None) -> Floats:
        """Candidates × rows for numbers; candidates × rows × classes of probabilities.

        The target is never read. A failed candidate predicts NaN. A class that training lacked
        has probability 0. Several threads may call this at once, each on a block of rows.
        """

    def health(self) -> Sequence[Health]:
        """One for each candidate."""

    def describe(self, candidate: int) -> Description: ...


@dataclass(frozen=True, eq=False)
class Unions:
    """Training sets that are unions of disjoint blocks of rows.

    That covers k folds (all blocks but one), time order (the blocks so far), and all the rows.
    """

    blocks: tuple[Rows, ...]  # none is empty
    members: Flags  # training sets × blocks


class Footprint(NamedTuple):
    design_columns: int
    memory: float  # bytes
