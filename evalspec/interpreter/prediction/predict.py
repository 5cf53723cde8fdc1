"""Apply the winner, refitted on every used row, to new rows."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np

from evalspec.data.dataset import Dataset
from evalspec.data.evaluate import evaluate
from evalspec.data.labels import as_labels, cell_text, label_value
from evalspec.data.reading import Source, read_table, read_together
from evalspec.data.table import Column, Table
from evalspec.diagnostics import Diagnostic, EvalspecError, Mistakes, Span, mistake, placed_at
from evalspec.expressions import has_lag
from evalspec.interpreter.assessment.assess import to_predictions
from evalspec.interpreter.assessment.record import prediction_columns
from evalspec.interpreter.binding.features import build_dataset
from evalspec.interpreter.binding.used import examples, labelling
from evalspec.interpreter.prediction.history import lagged
from evalspec.interpreter.problem import Problem
from evalspec.interpreter.selection.forecast import Forecast
from evalspec.interpreter.selection.select import Said, select
from evalspec.interpreter.splits.sample import Sample
from evalspec.models import fitting
from evalspec.models.joined import narrowed
from evalspec.phrases import count
from evalspec.results.rows import RowColumn
from evalspec.runtime import Runtime


@np.errstate(all="ignore")
def predict(
    problem: Problem, new_data: Any, runtime: Runtime, notify: Callable[[str], None]
) -> dict[str, RowColumn]:
    spec, plan = problem.spec, problem.plan
    if not problem.folds:
        raise mistake(
            "the spec has no model to predict with",
            spec.hypotheses[0].span,
            "hypotheses were trained elsewhere; add a `model`",
        )
    table = _read(problem, new_data)
    declared = plan.declared
    if len(declared) == 1:  # so that a mistake in the new rows costs no fit
        dataset_of(problem, declared[0].name, table)
    winner = select(plan, problem.training, problem.folds, runtime).winner
    model, selected = winner.model, winner.ranking[0]
    new = dataset_of(problem, model.name, table)

    everything = _joined(*(s.datasets[model.name] for s in (problem.training, problem.test)))
    for note in _strangers(everything, new, table):
        notify(note)
    path = fitting.fit(everything, narrowed(model.learner, [selected]))
    if (health := path.health()[0]).status == "failed":
        raise mistake(f"`{model.name}` failed on all the rows: {health.message}", model.span)
    said = Said(Forecast.of(path, 1, new).outputs(), winner.threshold(selected))
    predictions = to_predictions(new.target, new.classes, said, model.probabilities)
    return _ids(problem, table) | dict(prediction_columns(predictions, plan.classes))


def _strangers(known: Dataset, new: Dataset, table: Table) -> Iterator[str]:
    """What the fit can only guess at: a category that it never saw, or a gap."""
    for name, position, levels in known.features:
        if levels is None:
            rows = np.flatnonzero(np.isnan(new.numbers[:, position]))
            fate = "is missing, and was filled with its mean"
        else:
            rows = np.flatnonzero(~np.isin(new.codes[:, position], known.codes[:, position]))
            fate = "has a category that training never saw"
        if len(rows):
            first = table.where(int(rows[0]))
            yield f"in {count(len(rows), 'row')}, from {first} on, `{name}` {fate}"


def dataset_of(problem: Problem, model: str, table: Table) -> Dataset:
    """Another table's rows as that model sees them, with a target of zeros."""
    known = problem.training.datasets[model]
    mistakes, columns = Mistakes(), []
    for term in problem.terms.get(model, ()):
        with mistakes.gathered(), placed_at(Span(table.name)):
            if has_lag(term.expression):
                column = lagged(problem, term.expression, table)
            else:
                column = evaluate(term.expression, table)
            columns.append(column)
    mistakes.raise_any()
    rows = np.arange(len(table))
    sample = Sample(rows, rows.astype(np.uint64), np.zeros(len(rows), known.target.dtype))
    return build_dataset(known.features, columns, sample, known.labels)


def _read(problem: Problem, source: Any) -> Table:
    """New cells are typed together with the training table's, so that both mean the same."""
    written = problem.spec.read_options
    name = str(source) if isinstance(source, str | PathLike) else "the new data"
    new = Source(source, replace(written, sheet=None, empty_rows=True), name)
    if written.columns:
        new = new._replace(options=replace(new.options, columns=_headers(problem, new)))
    if problem.origin is None or isinstance(problem.origin, Table):
        table = read_table(*new)
    else:
        table = read_together([Source(problem.origin, written), new])[1]
    kinds = {column.name: column.kind for column in problem.summary.columns}
    return replace(
        table, columns=tuple(_like(kinds.get(c.name, c.kind), c, table) for c in table.columns)
    )


def _headers(problem: Problem, new: Source) -> tuple[str, ...] | None:
    """The training file had no header. The new one may have one, or lack the target's column."""
    names = new.options.columns or ()
    with suppress(EvalspecError):
        headed = read_table(new.content, replace(new.options, columns=None))
        if {column.name for column in headed.columns} & {*names}:
            return None
    with suppress(EvalspecError):
        rest = tuple(name for name in names if name != problem.plan.target)
        read_table(new.content, replace(new.options, columns=rest))
        return rest
    return names


def _like(kind: str, column: Column, table: Table) -> Column:
    """The column, with a fault if the new cells have turned numbers or dates into text."""
    if column.kind == kind or column.fault or kind == "text":
        return column
    if not len(filled := np.flatnonzero(~column.missing)):
        return Column(
            column.name, "date" if kind == "date" else "number", np.full(len(table), np.nan)
        )
    first = filled[:1000].tolist()
    words = [row for row in first if isinstance(label_value(cell_text(column, row)), str)]
    odd = words if words and kind == "number" else filled
    message = f"`{column.name}` was a {kind} in training, and here has {examples(column, odd)}"
    fault = Diagnostic(message, table.place(int(odd[0])), "mend the cell, or leave it empty")
    return replace(column, fault=fault)


def _ids(problem: Problem, table: Table) -> dict[str, RowColumn]:
    if problem.spec.id is None:
        return {}
    with suppress(EvalspecError):  # new rows need no id
        ids = as_labels(labelling(table, problem.spec.id))
        if not ids.missing.all():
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
