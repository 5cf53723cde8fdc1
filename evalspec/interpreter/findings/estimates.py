"""What to know before trusting the final estimates."""

from collections.abc import Iterator

import numpy as np

from evalspec.interpreter.assessment.answers import against
from evalspec.interpreter.assessment.assess import Scored
from evalspec.interpreter.assessment.judge import Judge
from evalspec.interpreter.findings.phrases import score_text
from evalspec.interpreter.problem import Problem
from evalspec.phrases import count, names
from evalspec.results.evaluation import Estimates, Finding, Results
from evalspec.stats.predictions import Predictions
from evalspec.vocabulary import METRICS

_FEW_ROWS, _FEW_SHARE, _MOST_ROWS = 3, 0.05, 500
_TUNED_POLYNOMIAL_ROWS = 50


def estimate_findings(judge: Judge, results: Results) -> Iterator[Finding]:
    yield from _against_baselines(judge, results)
    yield from _extrapolation(judge.problem, judge.scored, results)
    rivals: dict[str, Estimates] = {
        **{name: m.estimates for name, m in results.models.items() if m.plan.declared},
        **{name: h.estimates for name, h in results.hypotheses.items()},
    }
    yield from _undefined(rivals)
    yield from _weak(results, rivals)


def _against_baselines(judge: Judge, results: Results) -> Iterator[Finding]:
    winner = results.models.get(results.winner or "")
    if winner and winner.plan.learner.family == "baseline":
        return
    for name, called in (("baseline", "the baseline"), ("last-value", "repeating the last value")):
        compared = against(judge, name)
        if compared is None or compared.better == "winner":
            continue
        metric = compared.metric
        own, other = (judge.estimates(side)[metric].value for side in ("winner", name))
        if own is not None and other is not None:
            yield Finding(
                "no-better-than-baseline",
                f"`{results.winner}` is {'worse than' if compared.better else 'not shown to beat'} "
                f"{called}: its {METRICS[metric].label} is {score_text(metric, own)} against "
                f"{score_text(metric, other)}.",
                "Add rows, or features that say more about the target"
                + ("; if one class is rare, try `metric auc`." if results.plan.positive else "."),
            )
            return


def _extrapolation(problem: Problem, scored: Scored, results: Results) -> Iterator[Finding]:
    said = scored.said.get("winner")
    if (
        not problem.folds
        or not isinstance(said, Predictions)
        or said.classes
        or said.predicted is None
    ):
        return
    losses = (said.predicted[0] - scored.sample.target) ** 2
    few = min(max(_FEW_ROWS, int(_FEW_SHARE * len(losses))), _MOST_ROWS, len(losses) // 5)
    worst = losses.argpartition(-few)[-few:]
    if not few or not losses[worst].sum() > losses.sum() / 2:
        return
    training = problem.training.datasets[results.winner or ""]
    if scored.sampling.folds is None:
        numbers = problem.test.datasets[results.winner or ""].numbers[worst]
        outside = _outside(numbers, training.numbers)
    else:
        folds = problem.outer or problem.folds[0]
        rows = np.arange(len(training))[folds.scored][worst]
        outside = np.zeros((few, training.numbers.shape[1]), bool)
        for fold in np.unique(folds.fold[rows]):
            held = folds.fold[rows] == fold
            outside[held] = _outside(
                training.numbers[rows[held]], training.numbers[folds.training(fold)]
            )
    far = worst[outside.any(axis=1)]
    if len(far) and (share := losses[far].sum() / losses.sum()) > 0.5:
        numeric = [feature.name for feature in training.features if feature.levels is None]
        yield Finding(
            "extrapolation",
            f"{share:.0%} of the squared error comes from {count(len(far), 'row')} outside the "
            f"training range of {names(numeric[i] for i in np.flatnonzero(outside.any(axis=0)))}.",
            "Prefer a simpler model, as with `select by 10-fold cv with one-se rule`, or keep "
            "predictions to the range that the data covers.",
        )


def _outside(numbers: np.ndarray, training: np.ndarray) -> np.ndarray:
    return (numbers < np.fmin.reduce(training)) | (numbers > np.fmax.reduce(training))


def _undefined(rivals: dict[str, Estimates]) -> Iterator[Finding]:
    causes: dict[str, tuple[dict[str, None], dict[str, None]]] = {}
    for name, estimates in rivals.items():
        for metric, estimate in estimates.items():
            if estimate.value is None:
                metrics, owners = causes.setdefault(estimate.undefined or "", ({}, {}))
                metrics[metric] = owners[name] = None
    for cause, (metrics, owners) in causes.items():
        yield Finding(
            "undefined-metric",
            f"{names(metrics)} of {names(owners)} {'is' if len(metrics) == 1 else 'are'} "
            f"undefined, because {cause}.",
            "Read the other metrics, or name those that apply with `metric`.",
        )


def _weak(results: Results, rivals: dict[str, Estimates]) -> Iterator[Finding]:
    plan = results.plan
    # With no `metric` statement every metric is shown, and the user has asked for only the first.
    asked = plan.metrics if results.spec.metrics else plan.metrics[:1]
    watched = [e for estimates in rivals.values() for m, e in estimates.items() if m in asked]
    watched += [comparison.difference for comparison in results.comparisons]
    watched += [e.estimate for verdict in results.requirements for e in verdict.evidence]
    causes = [estimate.weak for estimate in watched if estimate.weak]
    tuned = any(m.learner.family == "poly" and "degree" in m.swept for m in plan.models)
    if tuned and plan.estimated_on == "nested cv" and plan.train < _TUNED_POLYNOMIAL_ROWS:
        causes.append(f"a polynomial's degree is tuned on only {plan.train} rows")
    if causes:
        yield Finding(
            "weak-interval",
            f"Some intervals may hold less often than {100 * plan.level:.6g}% of the time, because "
            f"{'; and '.join(list(dict.fromkeys(causes))[:3])}.",
            "Read them as rough, and score more rows if a decision hangs on them.",
        )
    missing = [
        e.undefined for e in watched if e.value is not None and e.low is None and e.undefined
    ]
    if missing:
        yield Finding(
            "weak-interval",
            f"Some estimates have no interval, because {missing[0]}.",
            "Score more rows or groups, as with `split none`.",
        )
