"""The models of a plan, declared and added, and the dataset that each one sees."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np

from evalspec.arrays import Floats
from evalspec.data.table import Column, Table
from evalspec.diagnostics import Mistakes
from evalspec.expressions import Expression
from evalspec.families import Size
from evalspec.interpreter.features import Term, build_dataset, resolve, schema
from evalspec.interpreter.grids import plan_model
from evalspec.interpreter.parts import Parts
from evalspec.interpreter.roles import positions
from evalspec.interpreter.sample import Sample
from evalspec.interpreter.splitting import most_frequent
from evalspec.interpreter.target import Target
from evalspec.interpreter.used import GAP, UsedRows, at_rows, count, labelling
from evalspec.plan import Learner, ModelPlan, Protocol
from evalspec.spec import Features, Model, Spec

# Stands for `linear` or `logistic` until the task is known.
_DEFAULT = "default"


@dataclass(frozen=True, eq=False)
class Gathered:
    """The features of every model, evaluated over the used rows."""

    declared: tuple[Model, ...]
    terms: dict[str, tuple[Term, ...]]  # by model
    columns: dict[Term, Column]
    left_out: dict[str, str]  # by `all`, with the reason

    def positions(self, table: Table) -> list[int]:
        return [
            position
            for term in self.columns
            for position in (
                positions(table, term.expression) if term.position is None else [term.position]
            )
        ]


@dataclass(frozen=True, eq=False)
class Lineup:
    models: tuple[ModelPlan, ...]
    training: Sample
    test: Sample

    def selects(self, spec: Spec, protocol: Protocol) -> bool:
        """Whether anything is chosen on held-out rows, so that an estimate needs outer folds."""
        candidates = sum(len(model.learner.grid) for model in self.models if model.declared)
        sought = spec.threshold is not None and spec.threshold.metric is not None
        return candidates > 1 or sought or protocol.method == "validation"


def gather_features(
    spec: Spec, used: UsedRows, roles: dict[int, str], target: Expression | None
) -> Gathered:
    """Also carries out `drop missing`, which needs to know what is used."""
    declared = spec.models or (() if spec.hypotheses else (Model(_DEFAULT, _DEFAULT),))
    shared = (spec.predict and spec.predict.features) or Features()
    mistakes = Mistakes()
    resolved: dict[Features, tuple[Term, ...]] = {}
    terms: dict[str, tuple[Term, ...]] = {}
    columns: dict[Term, Column] = {}
    left_out: dict[str, str] = {}
    for model in declared:
        assert target is not None
        written = Features(all=False) if model.family == "baseline" else model.features or shared
        with mistakes.gathered():
            if written not in resolved:
                resolved[written], reasons = resolve(written, used.table, roles, target)
                left_out |= reasons
            terms[model.name] = resolved[written]
    for term in dict.fromkeys(term for listed in resolved.values() for term in listed):
        with mistakes.gathered():
            columns[term] = term.column(used.table, used.column)
    mistakes.raise_any()
    if spec.drop_missing:
        jobs = (spec.id, spec.group, spec.order, spec.select and spec.select.column)
        complete = np.ones(len(used.table), bool)
        for column in (*columns.values(), *(labelling(used.table, job) for job in jobs if job)):
            complete &= ~column.missing
        used.keep(complete, GAP)
        if not complete.all():
            columns = {term: term.column(used.table, used.column) for term in columns}
    return Gathered(declared, terms, columns, left_out)


def bind_models(
    spec: Spec,
    gathered: Gathered,
    used: UsedRows,
    parts: Parts,
    target: Target | None,
    allowed_modules: Collection[str],
    mistakes: Mistakes,
) -> Lineup:
    if target is None:
        return Lineup((), parts.training, parts.test)
    if _DEFAULT in gathered.terms and not spec.models:
        family = "logistic" if target.classes else "linear"
        gathered.terms[family] = gathered.terms.pop(_DEFAULT)
        gathered = replace(gathered, declared=(Model(family, family),))
    models = list(gathered.declared)
    if "baseline" not in gathered.terms:
        models.append(Model("baseline", "baseline"))

    rows = len(parts.folds[0].training(0)) if parts.folds else 0
    spread = float(parts.training.target.std()) if rows else 0.0
    plans, inputs = [], {}
    for model in models:
        columns = inputs[model.name] = [
            gathered.columns[term] for term in gathered.terms.get(model.name, ())
        ]
        names = tuple(column.name for column in columns)
        scale = spread
        with mistakes.gathered():
            if model.log_scale and not target.classes:
                _require_positive(model, target, used.table)
                scale = float(np.log(parts.training.target).std())
            size = Size(rows, len(names), scale)
            declared = model in gathered.declared
            plans.append(
                plan_model(model, names, size, target, spec.seed, allowed_modules, declared)
            )
    if spec.order and gathered.declared:
        learner = Learner("last-value", ({},))
        plans.append(ModelPlan("last-value", learner, (), (), (), (0,), False, probabilities=False))
        last = _last_values(used.column(spec.order).values, target)
        inputs["last-value"] = [Column("last value", "number", last)]
    return Lineup(tuple(plans), *_with_datasets(parts, inputs, target))


def _with_datasets(
    parts: Parts, inputs: dict[str, list[Column]], target: Target
) -> Iterator[Sample]:
    """The training and the test sample. Each column is read once for both."""
    samples, cut = (parts.training, parts.test), len(parts.training)
    rows, keys = (np.concatenate([getattr(s, name) for s in samples]) for name in ("rows", "keys"))
    both = Sample(rows, keys, target.values[rows])
    built = {
        columns: build_dataset(schema(columns), columns, both, target.classes)
        for columns in set(map(tuple, inputs.values()))
    }
    both = replace(both, datasets={name: built[tuple(c)] for name, c in inputs.items()})
    for sample, span in zip(samples, (slice(0, cut), slice(cut, None))):
        own = both.take(span)
        yield replace(sample, keys=own.keys, target=own.target, datasets=own.datasets)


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
