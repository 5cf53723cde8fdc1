"""Evaluate every model's features over the used rows, and carry out `drop missing`."""

from dataclasses import dataclass

import numpy as np

from evalspec.arrays import Flags
from evalspec.data.table import Column, Table
from evalspec.diagnostics import Mistakes
from evalspec.expressions import Expression, has_lag
from evalspec.interpreter.binding.features import Term, resolve
from evalspec.interpreter.binding.roles import positions
from evalspec.interpreter.binding.used import INCOMPLETE, UsedRows, labelling
from evalspec.spec import Features, Model, Spec


@dataclass(frozen=True, eq=False)
class Gathered:
    terms: dict[Features, tuple[Term, ...]]  # by the `from` that is written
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


def features_of(spec: Spec, model: Model | None) -> Features:
    """None is the model that a spec gets when it declares none."""
    if model and model.family == "baseline":
        return Features(all=False)
    own, shared = model.features if model else None, spec.predict.features if spec.predict else None
    return own or shared or Features()


def gather_features(
    spec: Spec, used: UsedRows, roles: dict[int, str], target: Expression | None
) -> Gathered:
    mistakes, gathered = Mistakes(), Gathered({}, {}, {})
    if target is not None and spec.fits_models:
        for written in dict.fromkeys(features_of(spec, model) for model in spec.models or [None]):
            with mistakes.gathered():
                gathered.terms[written], reasons = resolve(written, used.table, roles, target)
                gathered.left_out.update(reasons)
    for term in dict.fromkeys(term for terms in gathered.terms.values() for term in terms):
        with mistakes.gathered():
            gathered.columns[term] = term.column(used.table, used.column)
    mistakes.raise_any()
    if spec.drop_missing and not (complete := _complete(spec, used, gathered)).all():
        used.keep(complete, INCOMPLETE)
        for term in gathered.columns:
            gathered.columns[term] = term.column(used.table, used.column)
    return gathered


def _complete(spec: Spec, used: UsedRows, gathered: Gathered) -> Flags:
    """A hypothesis's gaps stay, to be refused, but for the first rows of a `lag`."""
    lags = [e for h in spec.hypotheses if not h.file for e in h.expressions if has_lag(e)]
    folds = spec.select.column if spec.select and not spec.test else None
    jobs = [labelling(used.table, job) for job in (spec.id, spec.group, spec.order, folds) if job]
    complete = np.ones(len(used.table), bool)
    for column in (*gathered.columns.values(), *map(used.column, lags), *jobs):
        complete &= ~column.missing
    return complete
