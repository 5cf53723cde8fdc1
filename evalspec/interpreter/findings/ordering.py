"""`looks-ordered`: neighbouring rows in time, or in the file, are alike."""

from collections.abc import Iterator

import numpy as np

from evalspec.arrays import Floats, Integers
from evalspec.data.screening import left_out
from evalspec.expressions import column_text
from evalspec.interpreter.findings.glimpse import Glimpse
from evalspec.interpreter.findings.hints import is_timed
from evalspec.phrases import ticked
from evalspec.results.evaluation import Finding
from evalspec.stats.association import tamed

_WINDOW = 5_000
_FEWEST_ROWS, _FEWEST_DATES = 30, 20
# The autocorrelations that count, once they are this many standard errors from zero.
_IN_ERRORS, _IN_TARGET, _IN_FILE_ORDER = 0.25, 0.5, 0.5
_STANDARD_ERRORS = 4


def _autocorrelation(values: Floats) -> float:
    values = values[np.isfinite(values)]
    if len(values) < _FEWEST_ROWS:
        return 0.0
    values = tamed(values)
    correlation = float(values[1:] @ values[:-1]) / len(values)
    return correlation if correlation * np.sqrt(len(values)) > _STANDARD_ERRORS else 0.0


def _in_order(glimpse: Glimpse, times: np.ndarray) -> Iterator[Integers]:
    """Training rows by time: spread over all of it and, if that skips rows, a close stretch."""
    rows = glimpse.rows[~np.isnan(times[glimpse.rows])]
    # Equal times stand in the order of identity, and not fold by fold.
    rows = rows[np.lexsort((glimpse.problem.training.keys[rows], times[rows]))]
    yield rows
    if len(times) > 2 * len(rows) > 0:
        last = times[rows[_WINDOW * len(rows) // max(len(times), 2 * _WINDOW)]]
        stretch = np.flatnonzero(times <= last)[: 4 * _WINDOW]
        if not glimpse.problem.plan.protocol.copies_together:
            yield stretch[np.lexsort((glimpse.problem.training.keys[stretch], times[stretch]))]


def looks_ordered(glimpse: Glimpse, by_file: bool) -> Finding | None:
    places = glimpse.problem.training.rows
    for column in sorted(glimpse.problem.suspects, key=lambda column: column.kind != "date"):
        if not is_timed(column) or column.fault:
            continue
        times = column.values[places]
        distinct = len(np.unique(times[glimpse.rows]))
        if distinct < (_FEWEST_DATES if column.kind == "date" else len(glimpse.rows) / 2):
            continue
        for rows in _in_order(glimpse, times):
            for what, values, bar in (
                ("the winner's errors", glimpse.residual(rows), _IN_ERRORS),
                (f"`{glimpse.problem.plan.target}`", glimpse.outcome(rows), _IN_TARGET),
            ):
                if (correlation := _autocorrelation(values)) > bar:
                    return _ordered(f"order of `{column.name}`", what, correlation, column.name)
    if by_file:
        for rows in _in_order(glimpse, places):
            correlation = _autocorrelation(glimpse.residual(rows))
            if correlation > _IN_FILE_ORDER and not _sorted_by_content(glimpse, rows):
                return _ordered("file's order", "the winner's errors", correlation, None)
    return None


def _sorted_by_content(glimpse: Glimpse, rows: Integers) -> bool:
    """Whether the file is sorted by its target or a column, which says nothing of time."""
    problem = glimpse.problem
    places = problem.training.rows[rows]
    columns = [c.values[places] for c in problem.suspects if left_out(c) is None]
    data = glimpse.winner.refit.data.take(rows)
    for values in (data.target, *data.numbers.T, *columns):
        steps = np.diff(values)
        changes = np.count_nonzero(steps)
        if changes and (
            (steps >= 0).all()
            or (steps <= 0).all()
            or changes < len(np.unique(values)) < len(rows) / 3
        ):
            return True
    return False


def _ordered(order: str, what: str, correlation: float, column: str | None) -> Finding:
    return Finding(
        "looks-ordered",
        f"In the {order}, neighbouring rows are alike: {what} "
        f"{'have' if what.endswith('errors') else 'has'} an autocorrelation of {correlation:.2f}.",
        "If the model is meant to predict later rows, a random split flatters it: write "
        + (
            ticked(f"order by {column_text(column)}") + "."
            if column
            else "`order by` with a column of times."
        ),
    )
