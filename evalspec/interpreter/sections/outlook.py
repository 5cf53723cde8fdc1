"""What a learning curve says about more rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evalspec.arrays import Floats
from evalspec.results.sections import Curve, Outlook
from evalspec.vocabulary import METRICS

# Both are shares of the held-out loss.
_MET = 0.1  # the gap at which the two curves have met
_SLIGHT = 0.05  # a gain from doubling the rows that is hardly worth having


class Gain(NamedTuple):
    """The share of the loss that goes between half the rows and all, with its interval."""

    value: float | None = None
    low: float | None = None
    high: float | None = None


def as_loss(metric: str, scores: Floats) -> Floats:
    return 1 - scores if METRICS[metric].higher_is_better else scores


def halfway_of(rows: Sequence[int], scores: Floats) -> int:
    """The scored point, short of the last, that is nearest to half the rows."""
    distances = np.abs(np.array(rows[:-1]) - rows[-1] / 2)
    return int(np.where(np.isfinite(scores[:-1]), distances, np.inf).argmin())


def curve_of(
    metric: str, rows: list[int], columns: Sequence[Floats], halfway: int, gain: Gain, fits: int
) -> Curve:
    """`columns` are the training scores, the held-out scores and their standard errors."""
    scored = np.isfinite(columns[1])
    train, held = as_loss(metric, np.array([column[-1] for column in columns[:2]]))
    met = bool(held - train <= _MET * held)
    outlook: Outlook = "unclear"
    if gain.value is not None and gain.low is not None and gain.high is not None:
        # The curves of a model with many neighbours, or a strong penalty, meet and fall together.
        if gain.high < _SLIGHT or (met and gain.value <= _MET):
            outlook = "levelled"
        elif gain.low > 0:
            outlook = "improving"
    elif met and scored[halfway]:
        outlook = "levelled"
    train, score, se = (column[scored] for column in columns)
    kept = [size for size, has_score in zip(rows, scored) if has_score]
    place = int(scored[:halfway].sum())
    return Curve(kept, train, score, se, place, fits, len(rows) - len(kept), met, outlook)
