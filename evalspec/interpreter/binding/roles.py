"""Which columns a spec names, and what for."""

import re
from collections.abc import Iterator

from evalspec.data.lookup import check_columns, find
from evalspec.data.table import Table
from evalspec.diagnostics import Mistakes
from evalspec.expressions import Expression, columns_of
from evalspec.interpreter.binding.sources import Sources
from evalspec.spec import File, Spec

_OUTPUT = re.compile(
    r"(?i)(^|[\W_])(p\d*|y_?hat|y?pred\w*|prob\w*|scores?|logits?|outputs?|confidence|forecasts?"
    r"|grades?|correct|verdict)($|[\W_])"
)


def _reserved(spec: Spec) -> Iterator[tuple[str, Expression]]:
    """The expressions whose columns have a job of their own, so that `all` leaves them out."""
    jobs = [
        ("target", spec.predict.target if spec.predict else None),
        ("id", spec.id),
        ("group", spec.group),
        ("order", spec.order),
        ("split", spec.test),
        ("split", spec.validation),
        ("split", spec.select.column if spec.select else None),
    ]
    yield from ((role, e) for role, e in jobs if e is not None and not isinstance(e, File))
    for hypothesis in spec.hypotheses:
        if hypothesis.file is None:
            yield from (("hypothesis", expression) for expression in hypothesis.expressions)


def check_names(spec: Spec, sources: Sources, mistakes: Mistakes) -> None:
    """Find every unknown column at once, since each is a mistake of its own."""
    if sources.table is None:
        return
    expressions = [expression for _, expression in _reserved(spec)]
    for features in (spec.predict and spec.predict.features, *(m.features for m in spec.models)):
        if features:
            expressions += [*features.excepted, *features.listed]
    expressions += [*(f.condition for f in spec.filters), *spec.slices]
    expressions += [requirement.each for requirement in spec.requirements if requirement.each]
    uses = [(sources.table, expression) for expression in expressions]
    for hypothesis in spec.hypotheses:
        if hypothesis.file:
            table = sources.joined[hypothesis.file.path]
            uses += [(table, e) for e in (spec.id, *hypothesis.expressions) if e is not None]
    uses.sort(key=lambda use: (use[1].span.line, use[1].span.column) if use[1].span else (0, 0))
    for table, expression in uses:
        with mistakes.gathered():
            check_columns(table, expression)


def positions(table: Table, expression: Expression) -> list[int]:
    return list(dict.fromkeys(find(table, column) for column in columns_of(expression)))


def reserved_columns(spec: Spec, table: Table) -> dict[int, str]:
    """The role of each column that has one, by position.

    A hypothesis such as `predictions 2 * x + 1` is a formula over features, which stay features.
    In `predictions p > 0.5` only the name tells that `p` is a stored output.
    """
    roles: dict[int, str] = {}
    for role, expression in _reserved(spec):
        for column in columns_of(expression):
            if role != "hypothesis" or column is expression or _OUTPUT.search(column.name):
                roles.setdefault(find(table, column), role)
    return roles
