"""The few turns of phrase that findings share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from evalspec.expressions import value_text
from evalspec.plan import ModelPlan

_LISTED = 6


def listing(phrases: Sequence[str]) -> str:
    shown = [*phrases[:_LISTED], *[f"{len(phrases) - _LISTED:,} more"] * (len(phrases) > _LISTED)]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def names(texts: Iterable[str]) -> str:
    return listing([f"`{text}`" for text in texts])


def candidate_text(model: ModelPlan, candidate: int) -> str:
    """The model with its swept parameters, as a spec would write them."""
    params = model.params(candidate)
    values = (float(f"{v:.3g}") if isinstance(v := params[n], float) else v for n in model.swept)
    return " ".join([model.name, *(f"{n} {value_text(v)}" for n, v in zip(model.swept, values))])


def figure(number: float) -> str:
    return f"{number:,.0f}" if 1000 <= abs(number) < 1e9 else f"{number + 0.0:.3g}"
