"""The models of a plan, declared and added, and the dataset that each one sees."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from evalspec.arrays import Floats
from evalspec.data.table import Column, Table
from evalspec.diagnostics import Mistakes
from evalspec.families import Size
from evalspec.interpreter.binding.features import Term, build_dataset, schema
from evalspec.interpreter.binding.gathering import Gathered, features_of
from evalspec.interpreter.binding.grids import plan_model
from evalspec.interpreter.binding.parts import Parts
from evalspec.interpreter.binding.target import Target
from evalspec.interpreter.binding.used import UsedRows, at_rows
from evalspec.interpreter.splits.sample import Sample
from evalspec.interpreter.splits.splitting import most_frequent
from evalspec.phrases import count
from evalspec.plan import Learner, ModelPlan, Protocol
from evalspec.spec import Model, Spec


@dataclass(frozen=True, eq=False)
class Lineup:
    models: tuple[ModelPlan, ...]
    terms: dict[str, tuple[Term, ...]]  # by model
    training: Sample
    test: Sample

    @property
    def declared(self) -> list[ModelPlan]:
        return [model for model in self.models if model.declared]

    def selects(self, spec: Spec, protocol: Protocol) -> bool:
        """Whether anything is chosen on held-out rows, so that an estimate needs outer folds."""
        candidates = sum(len(model.learner.grid) for model in self.declared)
        sought = spec.threshold is not None and spec.threshold.metric is not None
        return candidates > 1 or sought or protocol.method == "validation"


def bind_models(
    spec: Spec,
    gathered: Gathered,
    used: UsedRows,
    parts: Parts,
    target: Target | None,
    allowed_modules: Collection[str],
) -> Lineup:
    if target is None:
        return Lineup((), {}, parts.training, parts.test)
    usual = "logistic" if target.classes else "linear"
    declared = (spec.models or (Model(usual, usual),)) if spec.fits_models else ()
    models = {model.name: model for model in declared}
    models.setdefault("baseline", Model("baseline", "baseline"))
    terms = {name: gathered.terms.get(features_of(spec, m), ()) for name, m in models.items()}
    inputs = {name: [gathered.columns[term] for term in terms[name]] for name in models}

    rows = len(parts.folds[0].training(0)) if parts.folds else 0
    plans, mistakes = [], Mistakes()
    for name, model in models.items():
        with mistakes.gathered():
            fitted = parts.training.target
            if model.log_scale and not target.classes:
                _require_positive(model, target, used.table)
                fitted = np.log(fitted)
            features = tuple(column.name for column in inputs[name])
            size = Size(rows, len(features), float(fitted.std()) if rows else 0.0)
            plan = plan_model(model, features, size, target, spec.seed, allowed_modules)
            plans.append(replace(plan, declared=model in declared))
    mistakes.raise_any()
    if spec.order and declared:
        learner = Learner("last-value", ({},))
        plans.append(
            ModelPlan("last-value", learner, (), (), (), (0,), declared=False, probabilities=False)
        )
        last = _last_values(used.column(spec.order).values, target)
        inputs["last-value"] = [Column("last value", "number", last)]
    return Lineup(tuple(plans), terms, *_with_datasets(parts, inputs, target))


def _with_datasets(
    parts: Parts, inputs: dict[str, list[Column]], target: Target
) -> tuple[Sample, Sample]:
    """The training and the test sample. Each column is read once for both."""
    both, cut = parts.both, len(parts.training)
    built = {
        columns: build_dataset(schema(columns), columns, both, target.classes)
        for columns in set(map(tuple, inputs.values()))
    }
    both = replace(both, datasets={name: built[tuple(c)] for name, c in inputs.items()})
    return both.take(slice(0, cut)), both.take(slice(cut, None))


def _last_values(times: Floats, target: Target) -> Floats:
    """For each row, the mean or most frequent target at the time before; NaN at the first."""
    _, time, rows = np.unique(times, return_inverse=True, return_counts=True)
    if target.classes:
        typical = most_frequent(target.values, time, len(target.classes)).astype(float)
    else:
        order = target.values.argsort()  # so that the file's order changes no rounding
        typical = np.bincount(time[order], target.values[order]) / rows
    return np.concatenate([[np.nan], typical])[time]


def _require_positive(model: Model, target: Target, table: Table) -> None:
    if len(rows := np.flatnonzero(target.values <= 0)):
        raise at_rows(
            f"`on log scale` needs a target above zero, and `{target.name}` is zero or less in "
            f"{count(len(rows), 'row')}",
            table,
            rows,
            model.span,
            "remove `on log scale`, or shift the target, as in `predict y + 1`",
        )
