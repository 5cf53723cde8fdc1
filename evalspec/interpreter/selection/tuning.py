"""Score every candidate of one model on held-out training rows, and rank them."""

import json
from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np

from evalspec.arrays import Floats
from evalspec.data.dataset import Dataset
from evalspec.families import ADDED
from evalspec.interpreter.selection import ranking
from evalspec.interpreter.selection.crossfit import CrossFit, cross_fit
from evalspec.interpreter.selection.forecast import blank_outputs, pooled
from evalspec.interpreter.selection.memo import Memo
from evalspec.interpreter.selection.refit import Refit
from evalspec.interpreter.selection.scores import chosen_thresholds, held_out_scores, score_folds
from evalspec.interpreter.splits.folds import Folds
from evalspec.models.path import Description, Health
from evalspec.plan import ModelPlan, Plan
from evalspec.runtime import Arrays, Runtime
from evalspec.spec import Threshold
from evalspec.stats import criteria
from evalspec.vocabulary import CRITERIA, EVEN_ODDS, METRICS


@dataclass(frozen=True, eq=False)
class Tuned:
    """One model after selection. Arrays run over its candidates, with NaN where undefined."""

    model: ModelPlan
    refit: Refit
    ranking: list[int]  # the selected candidate first; failed ones left out
    scores: Floats  # what selected: the held-out score or the criterion
    held_out_scores: Floats  # the first metric, whatever selected
    se: Floats
    by_fold: Floats  # folds × candidates
    thresholds: Floats  # NaN where none was needed, or none reaches the goal
    health: list[Health]
    criteria: dict[str, Floats]  # empty unless they select or are reported
    # These three are left blank inside an outer fold, where only the choice matters.
    train: Floats
    held_out: Floats  # the selected candidate's outputs: repeats × rows [× classes]
    description: Description

    @property
    def selected(self) -> int | None:
        return self.ranking[0] if self.ranking else None

    def threshold(self, candidate: int) -> float:
        return float(np.nan_to_num(self.thresholds[candidate], nan=EVEN_ODDS))


@dataclass(frozen=True)
class _Rules:
    """All that decides a model's tuning, beside its learner and rows."""

    metric: str
    criterion: str | None
    one_se: bool
    threshold: Threshold | None
    with_criteria: bool
    ranks: int
    in_full: bool


def as_losses(plan: Plan, scores: Floats) -> Floats:
    """Selection scores, turned so that less is better."""
    return _oriented(scores, plan.metric, plan.criterion)


def _oriented(scores: Floats, metric: str, criterion: str | None) -> Floats:
    return -scores if criterion is None and METRICS[metric].higher_is_better else scores


def tune(
    model: ModelPlan,
    data: Dataset,
    repeats: Sequence[Folds],
    plan: Plan,
    runtime: Runtime,
    step: str,
    in_full: bool,
) -> Tuned:
    learner = model.learner
    rules = _Rules(
        plan.metric,
        plan.criterion,
        plan.protocol.one_se,
        None if learner.family in ADDED else plan.threshold,
        model.counted and (plan.criterion is not None or (in_full and "criteria" in plan.sections)),
        plan.ranks,
        in_full,
    )
    refit = Refit(learner, data, repeats[0], runtime)
    what = ("tuned", learner, model.simplicity, [folds.digest for folds in repeats], rules)
    found = Memo(runtime.cache, [data], *what).fetch(
        lambda: _tune(model, refit, repeats, rules, runtime, step)
    )
    coefficients, parameters, unsupported, losses = json.loads(str(found["description"]))
    return Tuned(
        model,
        refit,
        found["ranking"].tolist(),
        found["scores"],
        found["held_out_scores"],
        found["se"],
        found["by_fold"],
        found["thresholds"],
        [Health(*state) for state in found["health"].tolist()],
        {name: found[name] for name in CRITERIA if name in found},
        found["train"],
        found["held_out"],
        Description(coefficients, parameters, tuple(unsupported), tuple(losses)),
    )


def _tune(
    model: ModelPlan,
    refit: Refit,
    repeats: Sequence[Folds],
    rules: _Rules,
    runtime: Runtime,
    step: str,
) -> Arrays:
    data, count, goal = refit.data, len(model.learner.grid), rules.threshold
    fits = cross_fit(refit, repeats, runtime, step, rules.in_full or rules.with_criteria)
    undefined = np.full(count, np.nan)
    failed = np.array([state.status == "failed" for state in fits.health])

    thresholds = np.full(count, EVEN_ODDS)
    if goal:
        thresholds[:] = np.nan if goal.metric else goal.value
    # A sought threshold is needed for every candidate only if the metric depends on it.
    sought = goal if goal and goal.metric else None
    if sought and METRICS[rules.metric].needs == "class":
        thresholds[:], sought = chosen_thresholds(sought, fits.repeats, range(count)), None
    in_use = np.nan_to_num(thresholds, nan=EVEN_ODDS)

    held = held_out_scores(rules.metric, fits.repeats, in_use)
    held_scores = np.where(failed, np.nan, held.pooled)
    found = _criteria(refit, fits) if rules.with_criteria else {}
    scores = held_scores if rules.criterion is None else found.get(rules.criterion, undefined)

    losses = _oriented(scores, rules.metric, rules.criterion)
    floor = 0.0 if rules.criterion else ranking.rounding_floor(rules.metric, data.target.std())
    order = ranking.rank(losses, fits.health, model.simplicity, floor)
    if rules.one_se:
        order = ranking.one_se_first(order, losses, held.se, fits.health, model.simplicity)
    if sought:
        named = order[: rules.ranks]
        thresholds[named] = chosen_thresholds(sought, fits.repeats, named)

    train, description = undefined, Description()
    held_out = blank_outputs(len(repeats), len(data) if rules.in_full else 0, data.classes)
    if rules.in_full and order:
        assert fits.whole is not None
        train = np.where(failed, np.nan, score_folds(rules.metric, [fits.whole], in_use)[0])
        for outputs, forecasts in zip(held_out, fits.repeats):
            outputs[:] = pooled(forecasts, order[:1])[0]
        (description,) = refit.describe(order[:1])
    return found | {
        "ranking": np.array(order, dtype=int),
        "scores": scores,
        "held_out_scores": held_scores,
        "se": held.se,
        "by_fold": held.by_fold,
        "thresholds": thresholds,
        "health": np.array(fits.health),
        "train": train,
        "held_out": held_out,
        "description": np.array(json.dumps(astuple(description))),
    }


def _criteria(refit: Refit, fits: CrossFit) -> Arrays:
    data, count, whole = refit.data, len(refit.learner.grid), fits.whole
    assert whole is not None
    rows, even = len(data), np.full(count, EVEN_ODDS)
    counts = np.array([d.parameters for d in refit.describe(range(count))], dtype=float)

    def training(metric: str) -> Floats:
        return score_folds(metric, [whole], even)[0]

    if data.classes:
        found = criteria.logistic(rows * training("log-loss"), training("error"), rows, counts)
    else:
        found = criteria.least_squares(
            rows * training("mse"), rows * data.target.var(), rows, counts
        )
    # Without a maximum of the likelihood there is no criterion.
    unsound = np.array([state.status in ("failed", "separated") for state in refit.health()])
    return {name: np.where(unsound, np.nan, values) for name, values in found.items()}
