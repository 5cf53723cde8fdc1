"""The answers to `compare` and `report by`."""

from itertools import combinations

from evalspec.interpreter.assessment.judge import Judge
from evalspec.interpreter.binding.subgroups import members
from evalspec.results.evaluation import Comparison, Slice
from evalspec.stats import comparisons, textbook
from evalspec.stats.estimates import Difference
from evalspec.stats.predictions import Counts
from evalspec.vocabulary import METRICS

SMALL_SUBGROUP = 30


def compare(judge: Judge) -> tuple[Comparison, ...]:
    """Every pair that the spec names, adjusted for their number."""
    pairs = judge.problem.questions.pairs
    differences = [
        judge.difference(a, b, method.text if method else None) for a, b, method in pairs
    ]
    adjusted = comparisons.holm([difference.p for difference in differences])
    return tuple(
        _comparison(judge, a, b, found, p)
        for (a, b, _), found, p in zip(pairs, differences, adjusted)
    )


def against(judge: Judge, baseline: str) -> Comparison | None:
    """The winner against a baseline, if there are both, outside the adjustment."""
    contenders, metric = judge.problem.questions.contenders, judge.problem.plan.metric
    names = ("winner", baseline)
    if not all(name in contenders and metric in contenders[name].metrics for name in names):
        return None
    found = judge.difference(*names)
    return _comparison(judge, *names, found, found.p)


def _comparison(judge: Judge, a: str, b: str, found: Difference, p: float | None) -> Comparison:
    plan, better = judge.problem.plan, None
    if p is not None and found.value and p < 1 - plan.level:
        better = a if (found.value > 0) == METRICS[plan.metric].higher_is_better else b
    samples = [said for name in (a, b) if isinstance(said := judge.scored.said[name], Counts)]
    worked = textbook.worked(samples, plan.level) if len(samples) == 2 else None
    return Comparison(a, b, plan.metric, found, p, better, worked)


def possibly_best(judge: Judge, compared: tuple[Comparison, ...]) -> tuple[str, ...]:
    """Of three or more names that were all compared with each other, those not ruled out."""
    differences = {(c.a, c.b): c.difference for c in compared}
    names = list(dict.fromkeys(name for pair in differences for name in pair))
    if len(names) < 3 or len(differences) < len(list(combinations(names, 2))):
        return ()
    plan = judge.problem.plan
    higher = METRICS[plan.metric].higher_is_better
    return tuple(comparisons.possibly_best(differences, higher, plan.level))


def slices(judge: Judge) -> tuple[Slice, ...]:
    problem, said = judge.problem, judge.scored.said
    names = [*(m.name for m in problem.plan.declared), *problem.plan.hypotheses]
    names = [name for name in names if not isinstance(said[name], Counts)]
    found = []
    for expression in dict.fromkeys(problem.spec.slices):
        column = problem.subgroups[expression]
        for value, rows in members(column, judge.scored.sample.rows):
            if len(rows):
                within = judge.on(rows)
                found.append(
                    Slice(
                        column.name,
                        value,
                        len(rows),
                        within.estimates("winner") if "winner" in said else {},
                        {name: within.estimates(name) for name in names},
                        len(rows) < SMALL_SUBGROUP,
                    )
                )
    return tuple(found)
