"""`looks-categorical`: a feature of whole numbers that are labels, not amounts."""

from collections.abc import Iterator

import numpy as np

from evalspec.expressions import column_text
from evalspec.interpreter.findings.glimpse import Glimpse
from evalspec.interpreter.findings.hints import CODE, is_whole, words_of
from evalspec.phrases import ticked
from evalspec.results.evaluation import Finding
from evalspec.stats.association import levels_of, likeness, roughness

_MOST_NAMED_CODES, _MOST_CODES = 200, 50
_ROWS_A_CODE = 5
# Without a telling name, the codes must explain this share of the errors, and follow no trend.
_SHARE, _LEVEL, _ROUGH = 0.1, 1e-6, 0.5


def looks_categorical(glimpse: Glimpse, grouping: str | None) -> Iterator[Finding]:
    data, plain = glimpse.data, {column.name for column in glimpse.problem.suspects}
    outcome, residual = glimpse.outcome(glimpse.rows), glimpse.residual(glimpse.rows)
    for name, position, labels in data.features:
        if labels is not None or name == grouping or name not in plain:
            continue
        if not is_whole(x := data.numbers[:, position]):
            continue
        known = ~np.isnan(x)
        level = levels_of(x[known])
        levels = len(np.bincount(level))
        if not 3 <= levels <= min(_MOST_NAMED_CODES, len(level) / _ROWS_A_CODE):
            continue
        evidence = None
        if words_of(name) & CODE:
            evidence = "is named like a code"
        elif levels <= _MOST_CODES and grouping is None:
            left = likeness(residual[known], level, glimpse.independent_rows)
            if left.exceeds(_SHARE, _LEVEL) and roughness(outcome[known], level) > _ROUGH:
                evidence = (
                    f"follows no trend, yet its values account for {left.share:.0%} of the "
                    "variance in the winner's errors"
                )
        if evidence:
            yield Finding(
                "looks-categorical",
                f"`{name}` is used as an amount, but has {levels} whole values and {evidence}.",
                f"If its values are labels, write {ticked(f'category({column_text(name)})')} "
                "among the features.",
            )
