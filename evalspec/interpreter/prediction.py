"""Apply the winner, refitted on every used row, to new rows."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from evalspec.data.dataset import Dataset, Feature
from evalspec.data.evaluate import evaluate
from evalspec.data.labels import as_labels, cell_text, label_value
from evalspec.data.lookup import check_columns
from evalspec.data.reading import read_table
from evalspec.data.table import Column, Table
from evalspec.diagnostics import EvalspecError, Mistakes, Span, mistake, placed_at
from evalspec.interpreter.assessment import to_predictions
from evalspec.interpreter.features import build_dataset
from evalspec.interpreter.forecast import Forecast
from evalspec.interpreter.history import lagged
from evalspec.interpreter.problem import Problem
from evalspec.interpreter.record import prediction_columns
from evalspec.interpreter.sample import Sample
from evalspec.interpreter.selection import Said, select
from evalspec.interpreter.used import at_rows, examples, has_lag, labelling
from evalspec.models import fitting
from evalspec.models.joined import narrowed
from evalspec.results.rows import RowColumn
from evalspec.runtime import Runtime


@np.errstate(all="ignore")
def predict(problem: Problem, new_data: Any, runtime: Runtime) -> dict[str, RowColumn]:
    spec, plan = problem.spec, problem.plan
    if not problem.folds:
        raise mistake(
            "the spec has no model to predict with",
            spec.hypotheses[0].span,
            "hypotheses were trained elsewhere; add a `model`",
        )
    table = _read(problem, new_data)
    declared = [model for model in plan.models if model.declared]
    if len(declared) == 1:  # so that a mistake in the new rows costs no fit
        dataset_of(problem, declared[0].name, table)
    winner = select(plan, problem.training, problem.folds, runtime).winner
    model, selected = winner.model, winner.ranking[0]
    new = dataset_of(problem, model.name, table)

    everything = _joined(*(s.datasets[model.name] for s in (problem.training, problem.test)))
    path = fitting.fit(everything, narrowed(model.learner, [selected]))
    if (health := path.health()[0]).status == "failed":
        raise mistake(f"`{model.name}` failed on all the rows: {health.message}", model.span)
    said = Said(Forecast.of(path, 1, new).outputs(), winner.threshold(selected))
    predictions = to_predictions(new.target, new.classes, said, model.probabilities)
    return _ids(problem, table) | dict(prediction_columns(predictions, plan.classes))


def dataset_of(problem: Problem, model: str, table: Table) -> Dataset:
    """Another table's rows as that model sees them, with a target of zeros."""
    known = problem.training.datasets[model]
    mistakes, columns = Mistakes(), []
    for term, feature in zip(problem.terms.get(model, ()), known.features):
        with mistakes.gathered(), placed_at(Span(table.name)):
            if has_lag(term.expression):
                column = lagged(problem, term.expression, table)
            else:
                check_columns(table, term.expression)
                column = evaluate(term.expression, table)
            columns.append(_like(feature, column, table))
    mistakes.raise_any()
    rows = np.arange(len(table))
    sample = Sample(rows, rows.astype(np.uint64), np.zeros(len(rows), known.target.dtype))
    return build_dataset(known.features, columns, sample, known.labels)


def _read(problem: Problem, source: Any) -> Table:
    if isinstance(source, Table):
        return source
    options = replace(problem.spec.read_options, sheet=None)
    if not isinstance(source, str | PathLike):
        return read_table(source, replace(options, columns=None), "the new data")
    if options.columns:
        # The training file had no header. This one may have one, or lack the target's column.
        rest = tuple(name for name in options.columns if name != problem.plan.target)
        with suppress(EvalspecError):
            headed = read_table(Path(source), replace(options, columns=None), str(source))
            if {column.name for column in headed.columns} <= {*options.columns}:
                return headed
        with suppress(EvalspecError):
            return read_table(Path(source), replace(options, columns=rest), str(source))
    return read_table(Path(source), options, str(source))


def _like(feature: Feature, column: Column, table: Table) -> Column:
    if feature.levels is not None or column.kind != "text":
        return column
    filled = np.flatnonzero(~column.missing)
    if not len(filled):
        return Column(column.name, "number", np.full(len(table), np.nan))
    words = [row for row in filled[:1000] if isinstance(label_value(cell_text(column, row)), str)]
    raise at_rows(
        f"`{column.name}` was a number in training, and here is text: "
        f"{examples(column, words or filled)}",
        table,
        words or filled,
        None,
        "mend the cell, or leave it empty",
    )


def _ids(problem: Problem, table: Table) -> dict[str, RowColumn]:
    if problem.spec.id is None:
        return {}
    with suppress(EvalspecError):  # new rows need no id
        ids = as_labels(labelling(table, problem.spec.id))
        return {ids.name: RowColumn(ids.values, ids.labels)}
    return {}


def _joined(a: Dataset, b: Dataset) -> Dataset:
    return replace(
        a,
        numbers=np.hstack([a.numbers.T, b.numbers.T]).T,
        codes=np.hstack([a.codes.T, b.codes.T]).T,
        target=np.concatenate([a.target, b.target]),
        keys=np.concatenate([a.keys, b.keys]),
    )
