"""`report criteria`: what cross-validation and each criterion would pick."""

import numpy as np

from evalspec.arrays import Floats
from evalspec.interpreter.sections.run import Run
from evalspec.interpreter.selection import ranking
from evalspec.interpreter.selection.tuning import Tuned
from evalspec.results.sections import Criteria, Pick
from evalspec.vocabulary import CRITERIA, METRICS


def explain(run: Run) -> Criteria:
    plan = run.problem.plan
    declared = [model.name for model in plan.models]
    counted = [tuned for tuned in run.tuned if tuned.model.counted]
    counted.sort(key=lambda tuned: declared.index(tuned.model.name))
    picks: dict[str, dict[str, Pick]] = {tuned.model.name: {} for tuned in counted}
    winners = {}
    for way in ("cv", *CRITERIA):
        spread = run.problem.training.target.std()
        floor = ranking.rounding_floor(plan.metric, spread) if way == "cv" else 0.0
        best = []
        for tuned in counted:
            model, losses = tuned.model, _losses(tuned, way, plan.metric)
            first = ranking.rank(losses, tuned.health, model.simplicity, floor)[0]
            if not np.isnan(losses[first]):
                picks[model.name][way] = Pick(first, model.params(first))
                best.append((model.name, losses[first], tuned.health[first]))
        if best:
            names, own, health = zip(*best)
            winners[way] = names[ranking.rank(np.array(own), health, range(len(best)), floor)[0]]
    return Criteria(picks, winners)


def _losses(tuned: Tuned, way: str, metric: str) -> Floats:
    if way != "cv":
        return tuned.criteria.get(way, np.full(len(tuned.health), np.nan))
    return -tuned.held_out_scores if METRICS[metric].higher_is_better else tuned.held_out_scores
