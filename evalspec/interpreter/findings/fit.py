"""`underfit` and `overfit`, judged on held-out training rows."""

from collections.abc import Iterator

import numpy as np

from evalspec.arrays import Floats
from evalspec.interpreter.findings.glimpse import Glimpse
from evalspec.interpreter.findings.phrases import candidate_text, score_text
from evalspec.interpreter.selection.select import Selection
from evalspec.results.evaluation import Finding
from evalspec.stats.association import likeness, standardise, tamed
from evalspec.vocabulary import METRICS

# A pattern must account for this share of what the winner leaves, and pass a test at this level
# after allowing for the number of patterns tried.
_SHARE, _SHARE_OF_CLASSES, _LEVEL = 0.10, 0.05, 1e-3
_BINS = 10
_SUSPECTS = 3
_MOST_PAIRED = 40
_NEARLY_EXACT = 1e-3  # of the target's variance, left by a fit that no pattern would improve
# A gap between training and held-out loss counts from this share of the baseline's loss.
_GAP, _GAP_OF_CLASSES = 0.02, 0.1
# These fit their training rows closely by design, and are none the worse for it.
_AVERAGING = ("bagging", "forest", "boosting")


def underfit(glimpse: Glimpse) -> Iterator[Finding]:
    winner, residual = glimpse.winner, glimpse.residual(glimpse.rows)
    known = np.isfinite(residual)
    if known.sum() < 2 * _BINS or not glimpse.data.numbers.shape[1]:
        return
    if residual[known].var() < _NEARLY_EXACT * glimpse.outcome(glimpse.rows).var():
        return
    patterns, tried = _patterns(glimpse, tamed(residual[known]), known)
    bar = _SHARE_OF_CLASSES if glimpse.data.classes else _SHARE
    found = []
    for phrase, values in patterns:
        edges = np.quantile(values, np.linspace(0, 1, min(_BINS, len(values) // 8) + 1)[1:-1])
        shown = likeness(residual[known], edges.searchsorted(values), glimpse.independent_rows)
        if shown.share > bar and shown.p * tried < _LEVEL:
            found.append((shown.share, phrase))
    if found:
        share, phrase = max(found)
        flexible = "`boosting`" if winner.model.learner.family != "boosting" else "more `rounds`"
        yield Finding(
            "underfit",
            f"`{candidate_text(winner.model, winner.ranking[0])}` misses a pattern: {phrase} "
            f"accounts for {share:.0%} of the variance in its held-out errors.",
            f"Try a more flexible model, such as `poly` with `interactions true`, or {flexible}.",
        )


def _patterns(
    glimpse: Glimpse, residual: Floats, known: np.ndarray
) -> tuple[list[tuple[str, Floats]], int]:
    """The features and products most related to the residuals, and how many were tried."""
    numeric = [feature.name for feature in glimpse.data.features if feature.levels is None]
    scaled = glimpse.standardised if known.all() else glimpse.standardised[known]
    # Half a standard deviation a bin is crude, and needs no sort.
    bins = np.clip(2 * scaled + _BINS / 2, 0, _BINS - 1).astype(np.intp)
    strengths = [
        (np.bincount(column, residual) ** 2 / np.maximum(np.bincount(column), 1)).sum()
        for column in bins.T
    ]
    strongest = np.argsort(strengths)[::-1]
    patterns = [(f"a curve in `{numeric[i]}`", scaled[:, i]) for i in strongest[:_SUSPECTS]]
    paired = strongest[:_MOST_PAIRED]
    if len(paired) > 1:
        clipped = standardise(np.clip(scaled[:, paired], -2.5, 2.5))
        products = np.triu(np.abs((clipped.T * residual) @ clipped), 1)
        a, b = sorted(np.unravel_index(products.argmax(), products.shape), key=paired.__getitem__)
        phrase = f"the product of `{numeric[paired[a]]}` and `{numeric[paired[b]]}`"
        patterns.append((phrase, clipped[:, a] * clipped[:, b]))
    return patterns, len(numeric) + len(paired) * (len(paired) - 1) // 2


def overfit(glimpse: Glimpse, selection: Selection) -> Iterator[Finding]:
    """A wide gap to the training error, where simpler settings were not tried or do better."""
    winner, name = glimpse.winner, glimpse.problem.plan.metric
    metric, selected, model = METRICS[name], winner.ranking[0], winner.model

    def loss(score: float) -> float:
        return 1 - score if metric.higher_is_better else score

    train, held = loss(winner.train[selected]), loss(winner.held_out_scores[selected])
    baseline = loss(selection.tuned["baseline"].held_out_scores[0])
    factor = np.sqrt(2) if name in ("rmse", "mae") else 2
    sure = held - train > 2 * winner.se[selected] or held > factor**2 * train
    wide = held - train > (_GAP_OF_CLASSES if glimpse.data.classes else _GAP) * baseline
    if not (held > factor * train and sure and wide):
        return
    rivals = winner.held_out_scores[winner.ranking]
    beaten = held > factor * min(map(loss, rivals))  # a criterion chose it
    untried = selected == model.simplicity[0] and model.learner.family not in _AVERAGING
    if model.features and (untried or beaten or held > baseline):
        yield Finding(
            "overfit",
            f"`{candidate_text(model, selected)}` follows the noise of its training rows: its "
            f"{metric.label} is {score_text(name, winner.train[selected])} on them and "
            f"{score_text(name, winner.held_out_scores[selected])} on held-out rows.",
            "Let cross-validation choose among simpler settings too, add a penalty, or add rows.",
        )
