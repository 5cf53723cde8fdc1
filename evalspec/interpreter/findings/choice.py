"""What selection shows of the candidates: their range, ties, and fits that went wrong."""

from collections.abc import Iterator

import numpy as np

from evalspec.families import FAMILIES, Parameter
from evalspec.interpreter.findings.phrases import candidate_text, score_text
from evalspec.interpreter.selection.ranking import are_tied
from evalspec.interpreter.selection.select import Selection
from evalspec.interpreter.selection.tuning import Tuned, as_losses
from evalspec.phrases import count, listing, names
from evalspec.plan import Plan, setting_text
from evalspec.results.evaluation import Finding
from evalspec.vocabulary import EVEN_ODDS

# Over the last third of the range the score must gain this much of its own standard error, and
# more than the folds disagree about that gain.
_STILL_GAINING = 0.1
_MOST_NEIGHBOURS = 0.8  # of the training rows, since a fold's fit has fewer


def choice_findings(plan: Plan, selection: Selection) -> Iterator[Finding]:
    for tuned in selection.tuned.values():
        if tuned.model.declared:
            yield from _troubles(plan, tuned)
            yield from _unsupported(tuned)
            for name in tuned.model.swept:
                if parameter := FAMILIES[tuned.model.learner.family].parameter(name):
                    yield from _edge(plan, tuned, parameter)
    yield from _tie(plan, selection)


def _score(plan: Plan, score: float) -> str:
    return score_text(plan.criterion or plan.metric, score)


def _edge(plan: Plan, tuned: Tuned, parameter: Parameter) -> Iterator[Finding]:
    if tuned.selected is None:
        return
    name, grid = parameter.name, tuned.model.learner.grid
    chosen = grid[tuned.selected]
    line = [c for c, params in enumerate(grid) if params | {name: chosen[name]} == chosen]
    values = [grid[c][name] for c in line]
    if len(line) < 3 or None in values:
        return
    line.sort(key=lambda c: float(grid[c][name] or 0))
    top = tuned.selected == line[-1]
    if not top and tuned.selected != line[0]:
        return
    data = tuned.refit.data
    ceiling = {"size": len(data.features), "k": len(data) * _MOST_NEIGHBOURS}.get(
        name, parameter.high
    )
    floor = 1 if name == "degree" else parameter.low
    value = float(chosen[name] or 0)
    at_its_limit = value >= ceiling if top else value <= floor
    if at_its_limit:
        return
    losses = as_losses(plan, tuned.scores)
    inner = line[-1 - len(line) // 3] if top else line[len(line) // 3]
    gains = tuned.by_fold[:, inner] - tuned.by_fold[:, tuned.selected]
    doubt = np.fmax(
        _STILL_GAINING * tuned.se[tuned.selected], gains.std() / np.sqrt(plan.protocol.folds)
    )
    if losses[inner] - losses[tuned.selected] > (0 if plan.criterion else np.nan_to_num(doubt)):
        yield Finding(
            "edge-of-range",
            f"`{candidate_text(tuned.model, tuned.selected)}` has the "
            f"{'largest' if top else 'smallest'} `{name}` tried, and the score was still improving "
            f"there, from {_score(plan, tuned.scores[inner])} to "
            f"{_score(plan, tuned.scores[tuned.selected])}.",
            f"Extend `{name}` {'above' if top else 'below'} "
            f"{setting_text(chosen[name])}, in a `--draft` run.",
        )


def _tie(plan: Plan, selection: Selection) -> Iterator[Finding]:
    winner = selection.winner
    best = winner.scores[winner.ranking[0]]
    tied = [
        candidate_text(tuned.model, candidate)
        for tuned in selection.tuned.values()
        if tuned.model.declared
        for candidate in (tuned.ranking if tuned is winner else tuned.ranking[:1])
        if are_tied(tuned.scores[candidate], best)
    ]
    if len(tied) > 1:
        yield Finding(
            "tie",
            f"{names(tied)} share the best selection score, {_score(plan, best)}. The tie goes to "
            f"`{candidate_text(winner.model, winner.ranking[0])}`, as the simpler or the first "
            "declared.",
            "A finer metric, such as `metric log-loss`, may tell them apart."
            if plan.classes and plan.metric not in ("log-loss", "brier")
            else "They are likely the same fit, so the range can be narrowed.",
        )


def _troubles(plan: Plan, tuned: Tuned) -> Iterator[Finding]:
    model = tuned.model

    def those(status: str) -> tuple[str, str] | None:
        found = [c for c, health in enumerate(tuned.health) if health.status == status]
        if not found:
            return None
        cause = tuned.health[found[0]].message.rstrip(".")
        return names(candidate_text(model, c) for c in found), f" ({cause})" if cause else ""

    if separated := those("separated"):
        yield Finding(
            "separation",
            f"For {separated[0]}, the features split some classes perfectly in training rows, so "
            "no best fit exists: coefficients and probabilities run to extremes.",
            "Add a penalty, as in `lambda 1`, and check that no feature gives the answer away.",
        )
    if failed := those("failed"):
        yield Finding(
            "not-converged",
            f"{failed[0]} could not be fitted{failed[1]}, and took no part in the selection.",
            "Change or remove those settings.",
        )
    if stopped := those("not-converged"):
        yield Finding(
            "not-converged",
            f"{stopped[0]} stopped before converging{stopped[1]}. Such a fit is ranked behind "
            "every one that converged.",
            "Use a stronger penalty or a simpler setting, or allow an estimator more iterations.",
        )
    undefined = [c for c in tuned.ranking if np.isnan(tuned.scores[c])]
    if undefined and not (plan.criterion and separated):
        yield Finding(
            "undefined-metric",
            f"`{plan.criterion or plan.metric}` is undefined in selection for "
            f"{names(candidate_text(model, c) for c in undefined)}, so nothing speaks for "
            f"{'it' if len(undefined) == 1 else 'them'}.",
            "Select by another metric or method if that leaves too little to choose from.",
        )
    sought = plan.threshold and plan.threshold.metric
    if sought and tuned.ranking and np.isnan(tuned.thresholds[tuned.ranking[0]]):
        yield Finding(
            "undefined-metric",
            f"No threshold gives `{model.name}` that {sought} on held-out rows, "
            f"so {EVEN_ODDS} is used.",
            f"Ask for less {sought}, or improve the model.",
        )


def _unsupported(tuned: Tuned) -> Iterator[Finding]:
    model, data = tuned.model, tuned.refit.data
    degree = max(int(params.get("degree") or 0) for params in model.learner.grid)
    if model.learner.family != "poly" or degree < 2:
        return
    distinct = {}
    for name, position, levels in data.features:
        if levels is not None:
            continue
        x = data.numbers[:, position]
        if all(len(np.unique(part)) <= degree + 1 for part in (x[:500], x)):
            distinct[name] = len(np.unique(x[~np.isnan(x)]))
    short = {name: values for name, values in distinct.items() if values <= degree}
    # That a 0/1 column has no square goes without saying, unless there is nothing else.
    if len(short) < data.numbers.shape[1]:
        short = {name: values for name, values in short.items() if values > 2}
    if short:
        yield Finding(
            "degree-unsupported",
            f"`{model.name}` tries degree {degree}, but a feature's powers stop one short of its "
            "number of distinct values: "
            f"{listing([f'`{name}` has {values}' for name, values in short.items()])}.",
            "Lower the highest degree, or treat such a feature as labels with `category(…)`.",
        )
    elif 1 + degree * data.numbers.shape[1] >= len(data):
        yield Finding(
            "degree-unsupported",
            f"`{model.name}` at degree {degree} has more coefficients than "
            f"{count(len(data), 'training row')} can determine.",
            "Lower the highest degree, or add a penalty with `lambda`.",
        )
