"""`target-leak`: a column, or a linear combination of columns, all but gives the target."""

from collections.abc import Iterator
from math import floor

import numpy as np

from evalspec.arrays import Floats, Integers
from evalspec.data.dataset import Dataset
from evalspec.expressions import column_text
from evalspec.interpreter.findings.glimpse import Glimpse
from evalspec.phrases import names, ticked
from evalspec.results.evaluation import Finding
from evalspec.stats.association import levels_of, standardise

# Shares of the variance. A user who names one feature has chosen it, so it gets the higher bar.
_ONE_COLUMN, _ALL_BUT_EXACT = 0.99, 0.999
# Of the errors that always guessing the most frequent class makes.
_ERRORS_LEFT = 0.05
_FEWEST_ROWS = 12
_WIDEST = 500


def target_leaks(glimpse: Glimpse) -> Iterator[Finding]:
    problem = glimpse.problem
    datasets = dict.fromkeys(
        problem.training.datasets[m.name] for m in problem.plan.models if m.features
    )
    found: dict[tuple[str, ...], str] = {}
    for whole in datasets:
        winners = whole is glimpse.winner.refit.data
        data = glimpse.data if winners else whole.take(glimpse.rows)
        if len(data) >= _FEWEST_ROWS and data.target.min() < data.target.max():
            scaled = glimpse.standardised if winners else standardise(data.numbers)
            alone = dict(_of_classes(data, scaled) if data.classes else _of_number(data, scaled))
            found |= alone or dict(_combination(data, scaled))
    for columns, evidence in list(found.items())[:3]:
        subject = names(columns) if len(columns) == 1 else f"A weighted sum of {names(columns)}"
        listed = ", ".join(map(column_text, columns[:10]))
        yield Finding(
            "target-leak",
            f"{subject} all but gives {ticked(problem.plan.target or '')}: {evidence}.",
            f"If that is not known at the time of predicting, the estimates are too good: "
            f"leave it out of `from`, as in {ticked(f'all except [{listed}]')}.",
        )


def _percent(share: float) -> str:
    return f"{floor(round(share, 9) * 1e4) / 100:g}%"


def _ranks(values: Floats) -> Floats:
    _, level, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return (sizes.cumsum() - sizes / 2)[level]


def _explained(x: Floats, y: Floats) -> float:
    return float(standardise(x) @ standardise(y) / len(x)) ** 2


def _of_number(data: Dataset, scaled: Floats) -> Iterator[tuple[tuple[str, ...], str]]:
    target, rows = standardise(data.target), len(data)
    correlations = target @ scaled / rows
    bar = _ONE_COLUMN if len(data.features) > 1 else _ALL_BUT_EXACT
    for name, position, levels in data.features:
        share = 0.0
        if levels is not None:
            level = levels_of(data.codes[:, position])
            if 2 * (count := level.max() + 1) < rows:
                means = np.bincount(level, target) / np.bincount(level)
                share = 1 - ((target - means[level]) ** 2).sum() / (rows - count)
        elif abs(correlations[position]) > 0.2:
            known = ~np.isnan(x := data.numbers[:, position])
            if known.sum() >= max(_FEWEST_ROWS, rows / 2):
                # Ranks catch a logarithm of the target, and are not fooled by one far point.
                ranked = _explained(_ranks(x[known]), _ranks(target[known]))
                share = _explained(x[known], target[known]) if ranked > 0.8 else 0
                if ranked >= max(_ALL_BUT_EXACT, share) and len(data.features) > 1 and share < bar:
                    yield (name,), "it puts the training rows in the same order"
        if share >= bar:
            yield (name,), f"alone it explains {_percent(share)} of the variance in training rows"


def _of_classes(data: Dataset, scaled: Floats) -> Iterator[tuple[tuple[str, ...], str]]:
    target, rows = levels_of(data.target), len(data)
    sizes = np.bincount(target)
    if (guessing := rows - sizes.max()) < _FEWEST_ROWS:
        return
    means = np.array([scaled[target == label].mean(axis=0) for label in range(len(sizes))])
    apart = sizes @ means**2 / rows
    for name, position, levels in data.features:
        if levels is not None:
            errors = _lookup_errors(data.codes[:, position], target)
        else:
            x = data.numbers[:, position]
            gaps = np.isnan(x)
            errors = _lookup_errors(gaps, target) if gaps.any() else rows
            if apart[position] > 0.02:
                cut = _cut_errors(x[~gaps], target[~gaps], means[:, position].argsort())
                errors = min(errors, cut + _lookup_errors(gaps[gaps], target[gaps]))
            if len(np.unique(x[:200])) <= 2 * len(sizes):
                errors = min(errors, _lookup_errors(x, target))
        if errors <= _ERRORS_LEFT * guessing:
            yield (
                (name,),
                f"alone it tells the class of {_percent(1 - errors / rows)} of training rows",
            )


def _lookup_errors(values: np.ndarray, target: Integers) -> int:
    """The errors of giving each value its most frequent class. A value seen once proves nothing."""
    if not len(values):
        return 0
    level, classes = levels_of(values), int(target.max()) + 1
    pairs, sizes = np.unique(level * classes + target, return_counts=True)
    most = np.zeros(level.max() + 1, int)
    np.maximum.at(most, pairs // classes, sizes)
    return len(values) - int(most[most > 1].sum())


def _cut_errors(x: Floats, target: Integers, classes: Integers) -> int:
    """The fewest errors of cutting x into one stretch for each class, in this order."""
    level = levels_of(x)
    right = np.zeros(level.max() + 2)
    for label in classes:
        below = np.bincount(level[target == label] + 1, minlength=len(right)).cumsum()
        right = np.maximum.accumulate(right - below) + below
    return len(x) - int(right[-1])


def _combination(data: Dataset, scaled: Floats) -> Iterator[tuple[tuple[str, ...], str]]:
    rows, width = scaled.shape
    if data.classes > 2 or not 2 <= width <= min(_WIDEST, (rows - _FEWEST_ROWS) / 2):
        return
    target = standardise(data.target.astype(float))
    complete = ~np.isnan(data.numbers).any(axis=1)
    if not complete.all() and complete.sum() > 2 * width + _FEWEST_ROWS:
        scaled, target = standardise(scaled[complete]), standardise(target[complete])
    if not target.any():
        return
    rows = len(target)
    # The slight ridge only picks among collinear columns; this is a check, not a fit to report.
    weights = np.linalg.solve(scaled.T @ scaled + 1e-9 * rows * np.eye(width), target @ scaled)
    share = 1 - ((target - scaled @ weights) ** 2).sum() / (rows - width - 1)
    if share >= _ALL_BUT_EXACT:
        numeric = [feature.name for feature in data.features if feature.levels is None]
        weighty = [numeric[i] for i in np.abs(weights).argsort()[::-1] if abs(weights[i]) > 0.02]
        yield tuple(weighty), f"it explains {_percent(share)} of the variance in training rows"
