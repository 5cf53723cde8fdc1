"""Check that what a spec asks can be answered for this task and these contenders."""

import re
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from evalspec.diagnostics import Mistakes, Span, suggest
from evalspec.interpreter.binding.contenders import Contender, of_hypothesis, of_model, unscorable
from evalspec.interpreter.binding.hypotheses import Brought
from evalspec.interpreter.binding.target import Target
from evalspec.phrases import count
from evalspec.plan import ModelPlan, Protocol
from evalspec.spec import Beats, Bound, Requirement, Spec, Word
from evalspec.stats import comparisons
from evalspec.vocabulary import METRICS

_RANK = re.compile(r"h([1-9][0-9]*)")


class Pair(NamedTuple):
    a: str
    b: str
    method: Word | None = None


class Questions(NamedTuple):
    metrics: tuple[str, ...]
    contenders: dict[str, Contender]  # by name, aliases included
    aliases: dict[str, int]
    pairs: tuple[Pair, ...]


class _Roster(NamedTuple):
    """The names that a question can be asked of."""

    contenders: dict[str, Contender]
    target: Target | None
    mistakes: Mistakes

    def require(self, metric: str, name: str, span: Span | None) -> bool:
        """Whether the name can be scored by the metric. An unknown name is reported elsewhere."""
        if name not in self.contenders:
            return False
        scorable = metric in self.contenders[name].metrics
        if not scorable:
            self.mistakes.add(*unscorable(metric, name, self.contenders[name], self.target, span))
        return scorable


def bind_questions(
    spec: Spec,
    models: tuple[ModelPlan, ...],
    hypotheses: dict[str, Brought],
    target: Target | None,
    protocol: Protocol,
    mistakes: Mistakes,
) -> Questions:
    contenders = {model.name: of_model(model, target) for model in models if target}
    contenders |= {name: of_hypothesis(brought) for name, brought in hypotheses.items()}
    declared = [model for model in models if model.declared]
    rivals = [*(model.name for model in declared), *hypotheses]
    metrics = _metrics(spec, [contenders[name] for name in rivals], bool(declared))
    aliases = _aliases(spec, declared, contenders, mistakes)
    could_win = [contenders[model.name] for model in declared] or [contenders[rivals[0]]]
    contenders |= dict.fromkeys(aliases, _whichever(could_win))
    roster = _Roster(contenders, target, mistakes)

    idle = [w for w in spec.metrics if not any(w.text in contenders[r].metrics for r in rivals)]
    for word in idle:
        roster.require(word.text, rivals[0], word.span)
    if idle:  # every other check would only repeat that mistake
        return Questions(metrics, contenders, aliases, ())

    for model in declared:
        roster.require(metrics[0], model.name, spec.metrics[0].span if spec.metrics else model.span)
    for hypothesis in spec.hypotheses:
        if not set(metrics) & set(contenders[hypothesis.name].metrics):
            roster.require(metrics[0], hypothesis.name, hypothesis.span)
    pairs = _pairs(spec, rivals, metrics[0], protocol.split == "none", roster)
    for requirement in spec.requirements:
        _check_requirement(requirement, metrics[0], roster)
    bounded = [r.claim.metric.text for r in spec.requirements if isinstance(r.claim, Bound)]
    return Questions(tuple(dict.fromkeys([*metrics, *bounded])), contenders, aliases, pairs)


def _whichever(could_win: list[Contender]) -> Contender:
    """What an alias can be scored by, whichever of these it comes to stand for."""
    first = could_win[0]
    common = tuple(m for m in first.metrics if all(m in other.metrics for other in could_win))
    return first._replace(metrics=common)


def _pairs(
    spec: Spec, rivals: list[str], metric: str, cross_validated: bool, roster: _Roster
) -> tuple[Pair, ...]:
    pairs: dict[frozenset[str], Pair] = {}
    for compare in spec.comparisons:
        words = compare.names or tuple(Word(name, span=compare.span) for name in rivals)
        if len(words) == 1 and "baseline" in roster.contenders and words[0].text != "baseline":
            words += (Word("baseline", span=compare.span),)
        if len(words) < 2:
            roster.mistakes.add(
                "there is nothing to compare with", compare.span, "add a second hypothesis"
            )
        scorable = [roster.require(metric, word.text, word.span) for word in words]
        if all(scorable):
            for names in combinations([word.text for word in words], 2):
                pair = Pair(*names, compare.method)
                _check_method(pair, metric, cross_validated, roster)
                if compare.method or frozenset(names) not in pairs:
                    pairs[frozenset(names)] = pair
    return tuple(pairs.values())


def _check_requirement(requirement: Requirement, first_metric: str, roster: _Roster) -> None:
    match claim := requirement.claim:
        case Bound(bounded, subject):
            sides = [subject.text if subject else "winner"]
            roster.require(bounded.text, sides[0], bounded.span)
        case Beats(a, b):
            sides = [a.text, b.text]
            for word in (a, b):
                roster.require(first_metric, word.text, word.span)
        case _:
            return
    known = [roster.contenders[name] for name in sides if name in roster.contenders]
    _check_amount(claim, first_metric, known, roster.mistakes)
    if requirement.each and any(contender.counts for contender in known):
        roster.mistakes.add(
            "counts have no rows to sort into subgroups",
            requirement.each.span,
            "remove `for each`, or give per-row `predictions` or `grades`",
        )


def _metrics(spec: Spec, rivals: list[Contender], selecting: bool) -> tuple[str, ...]:
    if spec.metrics:
        return tuple(dict.fromkeys(word.text for word in spec.metrics))
    offered = [m for m in METRICS if any(m in rival.metrics for rival in rivals)]
    shared = [m for m in offered if all(m in rival.metrics for rival in rivals)]
    first = rivals[0].metrics[0] if selecting or not shared else shared[0]
    return tuple(dict.fromkeys([first, *offered]))


def _names(spec: Spec) -> Iterator[Word]:
    for compare in spec.comparisons:
        yield from compare.names
    for requirement in spec.requirements:
        match requirement.claim:
            case Bound(subject=subject):
                yield subject or Word("winner", span=requirement.span)
            case Beats(a, b):
                yield from (a, b)


def _aliases(
    spec: Spec, declared: list[ModelPlan], contenders: dict[str, Contender], mistakes: Mistakes
) -> dict[str, int]:
    aliases = {"winner": 0} if declared or len(spec.hypotheses) == 1 else {}
    lone = len(declared) == 1
    ranks = len(declared[0].learner.grid) if lone else len(declared)
    for word in _names(spec):
        name = word.text
        if name in contenders or name in aliases:
            continue
        if declared and (rank := _RANK.fullmatch(name)):
            if int(rank[1]) <= ranks:
                aliases[name] = int(rank[1]) - 1
                continue
            has = f"`{declared[0].name}` has" if lone else "there are"
            rivals = count(ranks, "candidate" if lone else "model")
            mistakes.add(
                f"there is no `{name}`: {has} only {rivals}",
                word.span,
                "add a model, or write `compare winner baseline`",
            )
        elif name == "winner":
            mistakes.add(
                "among hypotheses nothing is selected, so none is the winner",
                word.span,
                f"name one, as in `of {spec.hypotheses[0].name}`",
            )
        else:
            names = ", ".join(f"`{known}`" for known in contenders)
            help = suggest(name, contenders) or f"the names are {names}"
            mistakes.add(f"there is no `{name}` in this evaluation", word.span, help)
    return aliases


def _check_method(pair: Pair, metric: str, cross_validated: bool, roster: _Roster) -> None:
    if pair.method is None:
        return
    a, b = roster.contenders[pair.a], roster.contenders[pair.b]
    paired = not (a.counts or b.counts)
    folded = cross_validated and (a.model or b.model)
    if not comparisons.fits(
        pair.method.text, metric, paired, folded, metric in a.rates and metric in b.rates
    ):
        rows = "the same rows" if paired else "separate samples"
        roster.mistakes.add(
            f"`{pair.method.text}` does not fit a comparison of `{metric}` on {rows}",
            pair.method.span,
            "leave out `by …` for the method that does",
        )


def _check_amount(
    claim: Bound | Beats, first: str, contenders: list[Contender], mistakes: Mistakes
) -> None:
    """What the text alone cannot tell: the default metric, and whether grades are a rate."""
    metric, amount = (
        (claim.metric.text, claim.amount) if isinstance(claim, Bound) else (first, claim.margin)
    )
    if amount is None or not contenders:
        return
    share = METRICS[metric].is_share or all(metric in c.rates for c in contenders)
    unitless = metric == "r2" or (metric == "grade" and not any(c.unbounded for c in contenders))
    if amount.percent and not (share or unitless):
        mistakes.add(
            f"`%` is for metrics between 0 and 1, and `{metric}` has units",
            amount.span,
            "give the amount in those units",
        )
    elif share and not 0 <= amount.value <= 1:
        mistakes.add(
            f"`{metric}` lies between 0 and 1 here, and cannot reach {amount.value:g}",
            amount.span,
            f"did you mean `{amount.value:g}%`?" if 1 < amount.value <= 100 else "use a share",
        )
