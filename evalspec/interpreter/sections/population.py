"""Fresh rows from a spec's simulation, filtered and prepared as its own rows were."""

from dataclasses import dataclass, replace
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from evalspec.arrays import Flags
from evalspec.data import simulate
from evalspec.data.dataset import Dataset
from evalspec.data.evaluate import evaluate
from evalspec.data.labels import UNKNOWN, recode
from evalspec.data.operands import Operand
from evalspec.data.table import Column, Table
from evalspec.diagnostics import EvalspecError, mistake
from evalspec.expressions import Expression, has_lag
from evalspec.interpreter.binding.features import Term, build_dataset
from evalspec.interpreter.binding.used import time_order
from evalspec.interpreter.problem import Problem
from evalspec.interpreter.sections.truth import Truth, truth_of, variables_in
from evalspec.interpreter.splits.sample import Sample
from evalspec.randomness import generator
from evalspec.spec import Spec

POINTS = 10_000
_BATCH_ROWS = 1_000_000
_ATTEMPTS = 20
_MOST_DRAWN = 5_000_000  # for the points, when a filter keeps very few rows


class Fresh(NamedTuple):
    sample: Sample
    table: Table
    complete: bool  # False if rows were left out for a class that the spec's own rows lack


@dataclass(frozen=True, eq=False)
class Population:
    spec: Spec
    target: Expression
    classes: tuple[str, ...]
    terms: dict[str, tuple[Term, ...]]  # by model
    shapes: dict[str, Dataset]  # each model's features, without rows
    kept: float  # the share of drawn rows that is used
    latest: float | None  # the last time of a training row, under `order by`

    @staticmethod
    def of(problem: Problem) -> Population:
        training, summary = problem.training, problem.summary
        assert problem.target is not None
        terms = {"baseline": (), **problem.terms}
        return Population(
            problem.spec,
            problem.target,
            problem.plan.classes,
            terms,
            {name: training.datasets[name].take(np.arange(0)) for name in terms},
            summary.rows_used / summary.rows_read,
            None if training.times is None else float(training.times.max()),
        )

    @property
    def key(self) -> object:
        """All that decides the rows, for a `Memo`."""
        spec = self.spec
        rules = (spec.filters, spec.drop_missing, spec.order, spec.test, self.latest)
        return spec.simulation, spec.seed, rules, self.target, list(self.terms.values())

    def points(self, most: int = POINTS, *step: str | int) -> Fresh:
        """Rows on which to measure a true error."""
        rows = min(most, max(ceil(self.kept * _MOST_DRAWN), 100))
        return self.draw(rows, generator(self.spec.seed, "fresh points", *step))

    def spread_points(self, most: int) -> Fresh:
        """Some of `points`, evenly spread over the truth, so that means over both agree."""
        sample, table, complete = self.points()
        truth, rows = self.truth(table), np.arange(len(table))
        if len(rows) > most:
            middles = ((np.arange(most) + 0.5) * len(rows) / most).astype(np.intp)
            rows = np.sort((truth.mean.argsort(kind="stable") if truth else rows)[middles])
        return Fresh(sample.take(rows), table.take(rows), complete)

    @np.errstate(all="ignore")
    def draw(self, rows: int, random: Generator, for_training: bool = False) -> Fresh:
        """`for_training` leaves out what `test on` or `order by` keeps from the training rows."""
        assert self.spec.simulation is not None
        # How far `lag` reaches back in time depends on how many rows a series has.
        series = any(map(has_lag, [self.target, *self._features]))
        batches, drawn, attempts = [], 0, 0
        while drawn < rows:
            if not drawn and (attempts := attempts + 1) > _ATTEMPTS:
                raise mistake(
                    "the simulation gives no further rows like the spec's own",
                    self.spec.simulation.span,
                    "check the filters; for classes, predict a condition such as `y > 0`",
                )
            size = min(ceil(max(rows - drawn, 100) / self.kept), _BATCH_ROWS)
            try:
                size = self.spec.simulation.rows if series else size
                table = self._filtered(simulate.draw(self.spec.simulation, size, random))
                if len(table):
                    batches.append(self._prepared(table, random, for_training))
                    drawn += len(batches[-1].sample)
            except EvalspecError as error:
                first = error.diagnostics[0]
                message = f"in further rows of the simulation, {first.message}"
                span = first.span if first.span and first.span.source else self.spec.simulation.span
                raise mistake(message, span, first.help) from None
        sample, table, complete = batches[0] if len(batches) == 1 else _joined(batches)
        return Fresh(sample.take(slice(rows)), table.take(slice(rows)), complete)

    @np.errstate(all="ignore")
    def truth(self, table: Table) -> Truth | None:
        spec = self.spec
        assert spec.simulation is not None
        rules = [*(rule.condition for rule in spec.filters), *filter(None, [spec.order])]
        seen = variables_in(table, [*self._features, *rules])
        return truth_of(spec.simulation, self.target, self.classes, seen, table)

    @property
    def _features(self) -> list[Expression]:
        return [term.expression for terms in self.terms.values() for term in terms]

    def _column(self, expression: Expression, table: Table) -> Column:
        order = time_order(self.spec, table) if has_lag(expression) else None
        return evaluate(expression, table, order)

    def _holds(self, condition: Expression, table: Table) -> Flags:
        return Operand(condition, self._column(condition, table)).truths("`where`") == 1

    def _filtered(self, table: Table) -> Table:
        for rule in self.spec.filters:
            if len(table):
                table = table.take(np.flatnonzero(self._holds(rule.condition, table) == rule.keep))
        return table

    def _prepared(self, table: Table, random: Generator, for_training: bool) -> Fresh:
        spec, column = self.spec, self._column(self.target, table)
        target = recode(column, self.classes) if self.classes else column.values
        columns = {
            term: term.column(table, lambda expression: self._column(expression, table))
            for terms in dict.fromkeys(self.terms.values())
            for term in terms
        }
        used = target >= 0 if self.classes else ~column.missing
        for feature in columns.values() if spec.drop_missing else ():
            used &= ~feature.missing
        if for_training and isinstance(spec.test, Expression):
            used &= ~self._holds(spec.test, table)
        if for_training and spec.order:
            used &= self._column(spec.order, table).values <= self.latest
        rows = np.flatnonzero(used)
        keys = random.integers(2**64, size=len(rows), dtype=np.uint64)
        sample = Sample(rows, keys, target[rows], len(self.classes))
        datasets = {
            name: build_dataset(
                shape.features, [columns[term] for term in self.terms[name]], sample, self.classes
            )
            for name, shape in self.shapes.items()
        }
        complete = not (self.classes and (target == UNKNOWN).any())
        return Fresh(replace(sample, datasets=datasets), table.take(rows), complete)


def require_every_class(problem: Problem) -> None:
    if not Population.of(problem).points().complete:
        raise mistake(
            f"the simulation can give `{problem.plan.target}` a class that its rows lack",
            help="simulate more rows",
        )


def _joined(batches: list[Fresh]) -> Fresh:
    samples, tables, complete = zip(*batches)

    def stacked(parts: Any, name: str) -> NDArray[Any]:
        return np.concatenate([getattr(part, name).T for part in parts], axis=-1).T

    keys, target = stacked(samples, "keys"), stacked(samples, "target")
    datasets = {}
    for name, first in samples[0].datasets.items():
        own = [sample.datasets[name] for sample in samples]
        numbers, codes = stacked(own, "numbers"), stacked(own, "codes")
        datasets[name] = replace(first, numbers=numbers, codes=codes, target=target, keys=keys)
    columns = tuple(
        replace(own[0], values=stacked(own, "values")) for own in zip(*(t.columns for t in tables))
    )
    return Fresh(
        Sample(np.arange(len(keys)), keys, target, samples[0].classes, datasets=datasets),
        replace(tables[0], columns=columns, lines=stacked(tables, "lines")),
        all(complete),
    )
