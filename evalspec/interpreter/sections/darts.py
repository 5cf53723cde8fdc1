"""Where many fits land: along a model's one feature, or else at a few rows."""

from dataclasses import dataclass

import numpy as np

from evalspec.arrays import Flags, Floats, Integers
from evalspec.data.dataset import Dataset
from evalspec.interpreter.assessment.behaviour import shown_rows
from evalspec.interpreter.problem import Problem
from evalspec.interpreter.sections.exhibits import canvas, drawn_over
from evalspec.interpreter.sections.truth import Truth
from evalspec.models.path import Path
from evalspec.results.sections import Canvas, Darts, Exhibit

_SHOWN_FITS = 25
_SHOWN_UNSEEN_FITS = 60  # a row is missing from about a third of the bootstrap samples
_ROWS = 12


@dataclass(frozen=True, eq=False)
class Board:
    grid: Dataset
    aim: Floats | None
    canvas: Canvas | None = None
    rows: Integers | None = None  # among the common points, if there is no canvas

    def read(self, path: Path, outputs: Floats, candidates: list[int], unseen: Flags) -> Floats:
        """Candidates × the board's points. `outputs` are every candidate's at the common points."""
        if not candidates:
            return np.empty((0, len(self.grid)))
        if self.rows is None:
            values = path.predict(self.grid, candidates)
        else:
            values = outputs[:, self.rows][candidates]
            values[:, ~unseen[self.rows]] = np.nan
        if self.grid.classes > 2:
            return values[:, np.arange(len(self.grid)), self.grid.target]
        return values[..., 1] if self.grid.classes else values

    def darts(self, exhibit: Exhibit, values: Floats) -> Darts:
        landed = np.isfinite(values)
        mean = np.where(landed, values, 0).sum(axis=0) / landed.sum(axis=0)
        shown = _SHOWN_FITS if self.canvas or landed.all() else _SHOWN_UNSEEN_FITS
        return Darts(exhibit, self.canvas, values[:shown], mean, self.aim)


def board(problem: Problem, model: str, points: Dataset, truth: Truth | None) -> Board:
    data = problem.training.datasets[model]
    if data.classes <= 2 and len(drawn_over(problem, model)) == 1:
        ground, grid = canvas(problem, model)
        return Board(grid, ground.truth, ground)
    aim = truth.mean if truth else points.target.astype(float)
    stretches = 2 * min(_ROWS, len(points))  # the middle of each, so that no extreme is shown
    places = (
        shown_rows(len(points), stretches + 1)[1::2] if len(points) > stretches else slice(_ROWS)
    )
    rows = aim.argsort(kind="stable")[places]
    return Board(points.take(rows), None if data.classes > 2 else aim[rows], rows=rows)
