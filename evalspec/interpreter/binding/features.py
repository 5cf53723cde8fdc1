"""From `from …` to features, and from features to the dataset that a model sees."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from evalspec.arrays import Integers, threaded
from evalspec.data.dataset import Dataset, Feature
from evalspec.data.labels import recode
from evalspec.data.lookup import find
from evalspec.data.screening import left_out
from evalspec.data.table import Column, Table
from evalspec.diagnostics import EvalspecError, Mistakes, mistake
from evalspec.expressions import Call, ColumnRef, Expression, children, label, to_text
from evalspec.interpreter.binding.roles import positions
from evalspec.interpreter.splits.sample import Sample
from evalspec.spec import Features

GAP, UNSEEN = "(missing)", "(unseen)"
_SECONDS_A_DAY = 86_400
_CACHE_BYTES = 16e6


@dataclass(frozen=True)
class Term:
    """A feature before it has values."""

    expression: Expression
    position: int | None = None  # of the column, if it is one as it stands

    def column(self, table: Table, evaluate: Callable[[Expression], Column]) -> Column:
        if self.position is None:
            return evaluate(self.expression)
        column = table.columns[self.position]
        if column.fault:
            raise EvalspecError(column.fault)
        return column if column.name else replace(column, name=label(self.expression))


def resolve(
    features: Features, table: Table, roles: dict[int, str], target: Expression
) -> tuple[tuple[Term, ...], dict[str, str]]:
    """The terms, and the reason for each column that `all` leaves out unasked."""
    listed = [
        Term(e, find(table, e) if isinstance(e, ColumnRef) else None) for e in features.listed
    ]
    mistakes = Mistakes()
    for term in listed:
        with mistakes.gathered():
            _refuse_target(term.expression, table, target)
    if features.open_except:
        for term in listed:
            position = term.position
            if (
                position is not None
                and position not in roles
                and not left_out(table.columns[position])
            ):
                names = ", ".join(map(to_text, (*features.excepted, term.expression)))
                mistakes.add(
                    f"without brackets, `{label(term.expression)}` would be a feature, "
                    "not an exception",
                    term.expression.span,
                    f"write `all except [{names}]`",
                )
    mistakes.raise_any()

    terms: dict[object, Term] = {}
    reasons = {}
    if features.all:
        named = {term.position: term for term in listed if term.position is not None}
        named |= {p: term for term in listed if (p := _categorised(table, term)) is not None}
        skipped = {*roles, *positions(table, target), *(find(table, c) for c in features.excepted)}
        for position, column in enumerate(table.columns):
            name = column.name or f"column {position + 1}"
            if position in named:
                terms[_key(named[position])] = named[position]
            elif position not in skipped:
                if reason := left_out(column):
                    reasons[name] = reason
                else:
                    terms[position] = Term(ColumnRef(name), position)
    for term in listed:
        terms.setdefault(_key(term), term)
    return tuple(terms.values()), reasons


def _key(term: Term) -> object:
    return term.expression if term.position is None else term.position


def _categorised(table: Table, term: Term) -> int | None:
    match term.expression:
        case Call("category", (ColumnRef() as column,)):
            return find(table, column)
    return None


def _present(expression: Expression) -> Iterator[ColumnRef]:
    """The columns that it reads from its own row."""
    if isinstance(expression, ColumnRef):
        yield expression
    elif not (isinstance(expression, Call) and expression.function == "lag"):
        for child in children(expression):
            yield from _present(child)


def _refuse_target(feature: Expression, table: Table, target: Expression) -> None:
    needed = {find(table, column) for column in _present(target)}
    if needed and needed <= {find(table, column) for column in _present(feature)}:
        raise mistake(
            f"the feature `{label(feature)}` is made from the target itself",
            feature.span,
            "remove it; under `order by`, `lag(x, 1)` is the value a row earlier",
        )


def schema(columns: Sequence[Column]) -> tuple[Feature, ...]:
    features, counts = [], {"numbers": 0, "codes": 0}
    for column in columns:
        kind = "codes" if column.kind == "text" else "numbers"
        levels = (*column.labels, GAP, UNSEEN) if column.kind == "text" else None
        features.append(Feature(column.name, counts[kind], levels))
        counts[kind] += 1
    return tuple(features)


def build_dataset(
    features: tuple[Feature, ...],
    columns: Sequence[Column],
    sample: Sample,
    labels: tuple[str, ...],
) -> Dataset:
    """The sample's rows of these columns, which may come from another table than `features`."""
    categories = sum(feature.levels is not None for feature in features)
    numbers = np.empty((len(features) - categories, len(sample)))
    codes = np.empty((categories, len(sample)), np.int32)

    def fill(pair: tuple[Feature, Column]) -> None:
        feature, column = pair
        if feature.levels is not None:
            codes[feature.position] = _codes(column, feature.levels)[sample.rows]
            return
        # Copying streams a column into the cache, where picking rows is twice as quick.
        values = column.values.copy() if column.values.nbytes < _CACHE_BYTES else column.values
        values.take(sample.rows, out=numbers[feature.position], mode="wrap")
        if column.kind == "date":
            numbers[feature.position] /= _SECONDS_A_DAY

    threaded(fill, zip(features, columns), len(sample) * len(features))
    return Dataset(features, numbers.T, codes.T, sample.target, sample.keys, len(labels), labels)


def _codes(column: Column, levels: tuple[str, ...]) -> Integers:
    labels = levels[:-2]
    same = column.kind == "text" and tuple(column.labels) == labels
    codes = column.values if same else recode(column, labels)
    return np.where(codes < 0, len(labels) - 1 - codes, codes)
