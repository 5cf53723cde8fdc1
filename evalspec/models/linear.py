"""Least squares, which is the polynomial of degree 1 unless a wide category can be absorbed."""

from collections.abc import Callable, Sequence

from evalspec.arrays import Floats
from evalspec.data.dataset import Dataset
from evalspec.models import absorbed, poly
from evalspec.models.path import Footprint, Path, Unions
from evalspec.models.unions import in_parts, only, whole
from evalspec.plan import Learner


def fit(data: Dataset, learner: Learner) -> Path:
    return only(fit_unions(data, whole(data), learner))


def fit_unions(data: Dataset, unions: Unions, learner: Learner) -> list[Path] | None:
    return (absorbed if absorbed.suits(data, learner) else poly).fit_unions(data, unions, learner)


def leave_one_out(data: Dataset, learner: Learner) -> Floats | None:
    return None if absorbed.suits(data, learner) else poly.leave_one_out(data, learner)


def footprint(data: Dataset, learner: Learner) -> Footprint:
    return (absorbed if absorbed.suits(data, learner) else poly).footprint(data, learner)


def with_least_squares(
    data: Dataset,
    unions: Unions,
    learner: Learner,
    penalised: Callable[[Learner], Sequence[Path] | None],
) -> list[Path] | None:
    """`penalised` for the candidates that have a penalty. A `lambda` of 0 is `linear`."""
    return in_parts(
        learner,
        lambda params: params["lambda"] == 0,
        lambda part: (
            fit_unions(data, unions, part) if part.grid[0]["lambda"] == 0 else penalised(part)
        ),
    )
