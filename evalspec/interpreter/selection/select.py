"""Select each model's candidate and name the winner. Nothing here is handed a test row."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evalspec.arrays import Floats
from evalspec.diagnostics import mistake
from evalspec.interpreter.selection import ranking
from evalspec.interpreter.selection.forecast import blank_outputs
from evalspec.interpreter.selection.tuning import Tuned, as_losses, tune
from evalspec.interpreter.splits.folds import Folds
from evalspec.interpreter.splits.sample import Sample
from evalspec.plan import Plan
from evalspec.runtime import Runtime
from evalspec.vocabulary import EVEN_ODDS


class Entry(NamedTuple):
    model: str
    candidate: int


class Said(NamedTuple):
    outputs: Floats  # repeats × rows [× classes]
    threshold: float | Floats  # one, or one for each row


@dataclass(frozen=True, eq=False)
class Selection:
    tuned: dict[str, Tuned]
    ranked: list[Entry]  # h1, h2…: the models or, of a lone model, its candidates

    @property
    def winner(self) -> Tuned:
        return self.tuned[self.ranked[0].model]

    def entries(self, plan: Plan) -> dict[str, Entry | None]:
        """What each name stands for; None where every candidate failed."""
        named = {
            name: None if tuned.selected is None else Entry(name, tuned.selected)
            for name, tuned in self.tuned.items()
        }
        by_rank = dict(enumerate(self.ranked))
        return named | {alias: by_rank.get(rank) for alias, rank in plan.aliases.items()}

    def predict(self, plan: Plan, sample: Sample) -> dict[str, Said]:
        """What each name says of new rows, once refitted on all the training rows."""
        entries = self.entries(plan)
        said = {None: Said(blank_outputs(1, len(sample), sample.classes), EVEN_ODDS)} | {
            entry: self._predict(entry, sample) for entry in set(entries.values()) if entry
        }
        return {name: said[entry] for name, entry in entries.items()}

    def _predict(self, entry: Entry, sample: Sample) -> Said:
        tuned = self.tuned[entry.model]
        outputs = tuned.refit.predict(sample.datasets[entry.model], [entry.candidate])
        return Said(outputs, tuned.threshold(entry.candidate))


def select(
    plan: Plan, training: Sample, folds: Sequence[Folds], runtime: Runtime, within: str = ""
) -> Selection:
    """`within` names the outer fold or the draw, in which only the choice is wanted."""
    tuned = {
        model.name: tune(
            model,
            training.datasets[model.name],
            folds,
            plan,
            runtime,
            f"{model.name}, {within}" if within else model.name,
            in_full=not within,
        )
        for model in plan.models
    }
    declared = [t for t in tuned.values() if t.model.declared]
    rivals = [t for t in declared if t.ranking]
    if not within:
        _require_a_winner(plan, declared, rivals)
    if len(declared) == 1:
        return Selection(tuned, [Entry(declared[0].model.name, c) for c in declared[0].ranking])
    losses = as_losses(plan, np.array([t.scores[t.ranking[0]] for t in rivals]))
    floor = 0.0 if plan.criterion else ranking.rounding_floor(plan.metric, training.target.std())
    health = [t.health[t.ranking[0]] for t in rivals]
    order = ranking.rank(losses, health, range(len(rivals)), floor)
    return Selection(tuned, [Entry(rivals[i].model.name, rivals[i].ranking[0]) for i in order])


def _require_a_winner(plan: Plan, declared: list[Tuned], rivals: list[Tuned]) -> None:
    if not rivals:
        first = declared[0]
        raise mistake(
            f"no candidate could be fitted. `{first.model.name}` failed: {first.health[0].message}",
            first.model.span,
            "change its parameters, or add another model",
        )
    if plan.criterion and all(np.isnan(t.scores).all() for t in rivals):
        separated = any(s.status == "separated" for t in rivals for s in t.health)
        cause = "the features separate the classes" if separated else "there are too few rows"
        raise mistake(
            f"`{plan.criterion}` is undefined for every candidate, because {cause}",
            rivals[0].model.span,
            "write `select by 10-fold cv`" + (", or add a `lambda`" if separated else ""),
        )
