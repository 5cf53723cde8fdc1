"""Leave-one-out by formula, with refits for the few rows where the formula would lose digits."""

from collections.abc import Callable

import numpy as np

from evalspec.arrays import Floats
from evalspec.data.dataset import Dataset
from evalspec.models.path import Path, Unions
from evalspec.models.unions import only, whole
from evalspec.plan import Learner

# Dividing by 1 − leverage loses as many digits as this has, so rows nearer to 1 are refitted.
_LEAST_SLACK = 1e-4


def slack(leverages: Floats) -> Floats:
    """1 − leverage; NaN for a row that all but decides its own fitted value."""
    return np.where(1 - leverages > _LEAST_SLACK, 1 - leverages, np.nan)


def completed(
    outputs: Floats,
    data: Dataset,
    learner: Learner,
    fit_unions: Callable[[Dataset, Unions, Learner], list[Path] | None],
) -> Floats:
    """Candidates × rows, with each row that has a NaN predicted by a fit to the others."""
    rows, everyone = np.flatnonzero(np.isnan(outputs).any(axis=0)), np.arange(len(data))
    if not len(rows):
        return outputs

    def alone(row: int) -> Path:
        training = data.take(np.delete(everyone, row))
        return only(fit_unions(training, whole(training), learner))

    others = [np.delete(everyone, rows)] if len(rows) < len(data) else []
    members = ~np.eye(len(rows), len(rows) + len(others), dtype=bool)
    shared = fit_unions(data, Unions((*rows[:, None], *others), members), learner)
    for row, path in zip(rows, shared or map(alone, rows.tolist())):
        outputs[:, row] = path.predict(data.take(slice(row, row + 1)))[:, 0]
    return outputs
