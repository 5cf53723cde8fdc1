"""Put candidates, or models, in order of their selection scores."""

from collections.abc import Sequence

import numpy as np

from evalspec.arrays import Floats
from evalspec.models.path import Health

# Scores this close differ by rounding alone.
_RELATIVE_TIE = 1e-10
_EXACT_FIT = 1e-12


def rounding_floor(metric: str, spread: float) -> float:
    """The loss below which a fit is exact, for a target with that standard deviation."""
    residual = _EXACT_FIT * spread
    return {"mse": residual * residual, "rmse": residual, "mae": residual}.get(metric, 0.0)


def _ties_with(loss: float, best: float, floor: float = 0.0) -> bool:
    return bool(loss <= best + _RELATIVE_TIE * abs(best) + floor)


def are_tied(a: float, b: float) -> bool:
    return _ties_with(a, b) and _ties_with(b, a)


def rank(
    losses: Floats, health: Sequence[Health], preference: Sequence[int], floor: float = 0.0
) -> list[int]:
    """Best first, with ties in the order of `preference`.

    A fit that stopped short follows every one that converged, and an undefined score follows
    those. Failed fits are left out.
    """
    place = {candidate: position for position, candidate in enumerate(preference)}
    usable = [c for c in preference if health[c].status != "failed"]
    defined = [c for c in usable if not np.isnan(losses[c])]
    ranking: list[int] = []
    for converged in (True, False):
        tier = [c for c in defined if (health[c].status != "not-converged") == converged]
        tied: list[int] = []
        for candidate in sorted(tier, key=losses.__getitem__):
            if tied and not _ties_with(losses[candidate], losses[tied[0]], floor):
                ranking += sorted(tied, key=place.__getitem__)
                tied = []
            tied.append(candidate)
        ranking += sorted(tied, key=place.__getitem__)
    return ranking + [c for c in usable if np.isnan(losses[c])]


def one_se_first(
    ranking: list[int],
    losses: Floats,
    se: Floats,
    health: Sequence[Health],
    simplicity: Sequence[int],
) -> list[int]:
    """Move the simplest candidate within one standard error of the best to the front."""
    if not ranking:
        return ranking
    best, usable = ranking[0], set(ranking)
    within = (
        c
        for c in simplicity
        if c in usable
        and losses[c] <= losses[best] + se[best]
        and (c == best or health[c].status != "not-converged")
    )
    chosen = next(within, best)
    return [chosen, *(c for c in ranking if c != chosen)]
