"""`looks-grouped`: rows that share a label are alike, and the split cuts through them."""

from collections.abc import Iterator

import numpy as np

from evalspec.arrays import Floats, Integers
from evalspec.expressions import column_text
from evalspec.interpreter.findings.glimpse import Glimpse
from evalspec.interpreter.findings.hints import CODE, ENTITY, TIME, is_whole, words_of
from evalspec.phrases import ticked
from evalspec.results.evaluation import Finding
from evalspec.stats.association import levels_of, likeness, roughness

_FEWEST_NAMED_GROUPS, _FEWEST_GROUPS, _MANY_GROUPS = 8, 15, 20
_FEWEST_REPEATS = 15
# The share of the variance to explain, and the level of its test. A name such as `patient` is
# evidence in itself, and lowers the bar.
_WITH_A_NAME, _IN_ERRORS, _IN_TARGET = (0.1, 1e-3), (0.2, 1e-6), (0.3, 1e-6)
_ROUGH = 0.65


def looks_grouped(glimpse: Glimpse) -> tuple[str, Finding] | None:
    """The likeliest column of groups, if there is one."""
    return max(_groupings(glimpse), key=lambda found: found[0], default=(None, None))[1]


def _groupings(glimpse: Glimpse) -> Iterator[tuple[tuple[bool, float], tuple[str, Finding]]]:
    places = glimpse.problem.training.rows[glimpse.rows]
    outcome, residual = glimpse.outcome(glimpse.rows), glimpse.residual(glimpse.rows)
    for column in glimpse.problem.suspects:
        column = column.text or column
        if column.kind == "date" or not is_whole(column.values[places[:16]]):
            continue
        known = ~column.take(places).missing
        values = column.values[places][known]
        level, words = levels_of(values), words_of(column.name)
        levels = len(np.bincount(level))
        named = bool(words & ENTITY) and not words & (CODE | {"age"})
        fewest = _FEWEST_NAMED_GROUPS if named else _FEWEST_GROUPS
        if levels < fewest or len(level) - levels < _FEWEST_REPEATS or not is_whole(values):
            continue
        # Without a telling name, a few repeats are no sign: most rows must have company.
        lonely = 1 - levels / len(level) < 0.4 * len(places) / len(glimpse.problem.training)
        if not named and (lonely or words & (CODE | TIME)):
            continue
        alike, left = likeness(outcome[known], level), likeness(residual[known], level)
        if named:
            shown = [found for found in (alike, left) if found.exceeds(*_WITH_A_NAME)]
        else:
            shown = [left] if left.exceeds(*_IN_ERRORS) else []
            if levels > _MANY_GROUPS and alike.exceeds(*_IN_TARGET):
                shown.append(alike)
            if shown and column.kind != "text" and not _is_label(outcome[known], level):
                continue
        if shown:
            share = max(found.share for found in shown)
            what = f"`{glimpse.problem.plan.target}`" if alike in shown else "the winner's errors"
            finding = Finding(
                "looks-grouped",
                f"Rows with the same `{column.name}` are alike: it accounts for "
                f"{(alike if alike in shown else left).share:.0%} of the variance in {what}, "
                "and its rows fall on both sides of the splits.",
                f"If the model is meant for new values of `{column.name}`, the estimates are too "
                f"good and too sure: write {ticked(f'keep together {column_text(column.name)}')}.",
            )
            yield (named, share), (column.name, finding)


def _is_label(outcome: Floats, level: Integers) -> bool:
    """Whether whole numbers name things, and measure nothing that the target follows."""
    return roughness(outcome, level) > _ROUGH
