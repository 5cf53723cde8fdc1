"""The few turns of phrase that findings share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from evalspec.expressions import Value, value_text
from evalspec.plan import ModelPlan
from evalspec.vocabulary import METRICS

_LISTED = 6


def listing(phrases: Sequence[str]) -> str:
    shown = [*phrases[:_LISTED], *[f"{len(phrases) - _LISTED:,} more"] * (len(phrases) > _LISTED)]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def names(texts: Iterable[str]) -> str:
    return listing([f"`{text}`" for text in texts])


def candidate_text(model: ModelPlan, candidate: int) -> str:
    """The model with its swept parameters, as a spec would write them."""
    params = model.params(candidate)
    return " ".join([model.name, *(f"{n} {setting_text(params[n])}" for n in model.swept)])


def setting_text(value: Value) -> str:
    return f"{value:.4g}" if isinstance(value, float) else value_text(value)


def score_text(metric: str, score: float) -> str:
    if metric in METRICS and METRICS[metric].is_share and METRICS[metric].needs == "class":
        return f"{score:.1%}"
    return f"{score:,.0f}" if 1000 <= abs(score) < 1e9 else f"{score + 0.0:.3g}"
