"""Logistic fits to overlapping training sets, from one matrix of all their rows.

Each set fills gaps, scales and numbers its levels in its own way. Its columns are nevertheless a
linear map of one design's columns and of the columns of the gaps, so no row is copied for it.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evalspec.arrays import Floats, Integers, threaded
from evalspec.data.dataset import Dataset
from evalspec.models.design import Design, design_columns, kept_levels
from evalspec.models.gram import Gram, each_gram
from evalspec.models.likelihood import Likelihood, Piece, piece_rows
from evalspec.models.newton import HESSIAN_WEIGHTS, Solution
from evalspec.models.newton_steps import Newton
from evalspec.models.path import Health, Unions

Fit = tuple[Design, list[Solution]]

_HESSIAN_CELLS = 2e7
# A map with entries this large would cost digits, as where one set alone has an outlier.
_LARGEST_MAP = 300
_LEAST_EIGENVALUE = 1e-7
# Maximum likelihood that takes longer than this is heading for separation.
_UNPENALISED_STEPS = 25


def shared_fits(data: Dataset, unions: Unions, penalties: Sequence[float]) -> list[Fit] | None:
    """`penalties` are all positive or all 0.

    None wherever the result could differ from a plain fit's: for a class that a set lacks,
    dependent columns without a penalty, separation, or no convergence.
    """
    weights = (data.classes - 1) * (design_columns(data) + 1)
    if weights > HESSIAN_WEIGHTS or len(unions.members) * weights**2 > _HESSIAN_CELLS:
        return None
    counts = [np.bincount(data.target[rows], minlength=data.classes) for rows in unions.blocks]
    if not (unions.members @ np.array(counts)).all():
        return None
    penalised = penalties[0] > 0
    designs = each_gram(data, unions, _penalised_design if penalised else _unpenalised_design)
    if designs is None:
        return None
    common = _common(designs)
    gappy = np.flatnonzero(np.isnan(data.numbers.min(axis=0)))
    maps = np.array([_map(design, common, gappy) for design in designs])
    if not np.abs(maps).max() < _LARGEST_MAP:
        return None

    newton = Newton(_likelihood(data, unions, common, gappy), maps)
    ends = {}
    for penalty in sorted(set(penalties), reverse=True):
        stop = newton.minimise(penalty) if penalised else newton.minimise(0, _UNPENALISED_STEPS)
        if not stop.settled.all():
            return None
        ends[penalty] = stop.weights
    fits = []
    for number, design in enumerate(designs):
        rank = 1 + design.width - int(np.sum(design.deviations == 0))
        own = [(ends[penalty][number, :, : 1 + design.width], penalty) for penalty in penalties]
        fits.append((design, [Solution.of(free, Health(), rank, penalty) for free, penalty in own]))
    return fits


def _penalised_design(gram: Gram) -> Design:
    return gram.centred.design


def _unpenalised_design(gram: Gram) -> Design | None:
    """Without the reference levels. None unless its columns are clearly independent."""
    design, rows, shares, _ = gram.centred
    levels, columns = list(design.levels), []
    for feature, start, end in zip(design.features, design.edges, design.edges[1:]):
        if feature.levels is not None:
            kept = kept_levels(np.rint(shares[start:end] * rows).astype(int), drop_reference=True)
            levels[feature.position] = levels[feature.position][kept]
            columns += list(start + kept)
        elif design.deviations[feature.position]:
            columns.append(start)
    products = gram.products[np.ix_(columns, columns)]
    lengths = np.sqrt(products.diagonal())
    if np.linalg.eigvalsh(products / lengths / lengths[:, None]).min(initial=1) < _LEAST_EIGENVALUE:
        return None
    return replace(design, levels=tuple(levels))


def _common(designs: Sequence[Design]) -> Design:
    return replace(
        designs[0],
        means=np.median([design.means for design in designs], axis=0),
        deviations=np.max([design.deviations for design in designs], axis=0),
        levels=tuple(
            np.unique(np.concatenate(levels)) for levels in zip(*(d.levels for d in designs))
        ),
    )


def _map(design: Design, common: Design, gappy: Integers) -> Floats:
    """[ones, common's columns, gaps] @ map is [ones, design's columns, zeros to common's width]."""
    linear = np.zeros((1 + common.width + len(gappy), 1 + common.width))
    linear[0, 0] = 1
    for feature, source, column in zip(design.features, 1 + common.edges, 1 + design.edges):
        at = feature.position
        if feature.levels is not None:
            places = np.searchsorted(common.levels[at], design.levels[at])
            linear[source + places, column + np.arange(len(places))] = 1
        else:
            shift = (common.means[at] - design.means[at]) * design.inverse_scales[at]
            linear[source, column] = common.deviations[at] * design.inverse_scales[at]
            linear[0, column] = shift
            linear[1 + common.width + np.flatnonzero(gappy == at), column] = -shift
    return linear


def _likelihood(data: Dataset, unions: Unions, common: Design, gappy: Integers) -> Likelihood:
    width = common.width + len(gappy) + 2 * len(unions.members) * (data.classes - 1)
    parts = []
    for block in np.flatnonzero(unions.members.any(axis=0)):
        rows = data.take(unions.blocks[block])
        parts += [(rows.take(part), int(block)) for part in piece_rows(len(rows), width)]

    def piece(part: tuple[Dataset, int]) -> Piece:
        rows, block = part
        matrix = common.matrix(rows)
        if len(gappy):
            matrix = np.vstack([matrix.T, np.isnan(rows.numbers.T[gappy])]).T
        return Piece.of(matrix, rows.target, data.classes, block)

    return Likelihood(threaded(piece, parts, len(data) * common.width), unions.members)
