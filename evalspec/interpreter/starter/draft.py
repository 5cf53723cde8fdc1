"""A short, commented spec for a table, which runs as it stands."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from evalspec.data.identity import is_id, is_row_number
from evalspec.data.lookup import find
from evalspec.data.screening import left_out
from evalspec.data.table import Column, Table
from evalspec.diagnostics import mistake, printable
from evalspec.expressions import ColumnRef, Literal, column_text, to_text
from evalspec.interpreter.binding.bind import bind
from evalspec.interpreter.evaluation import evaluate
from evalspec.interpreter.problem import Problem
from evalspec.interpreter.starter.mending import holds_labels, read_mended
from evalspec.language.formatter import format_spec
from evalspec.language.parser import parse
from evalspec.results.evaluation import Finding
from evalspec.runtime import Runtime
from evalspec.spec import ReadOptions

EXAMPLE = """\
# Run this with `evalspec run example.eval`. For your own data, use `evalspec init FILE`.
title "Which polynomial follows a noisy sine wave best?"

# Simulated rows have a known truth, so the report can show each candidate's true error.
simulate 300 rows x ~ uniform(0, 1), y ~ normal(sin(2 * pi * x), 0.3)
predict y from x

# Every setting is scored by cross-validation. Only each model's best sees the test set.
model curve = poly degree 1..12
model near = knn k 1..40
compare curve near

report fits, bias-variance
"""

_GUESSED = "The target is a guess: name the column that you want."
_WIDTH = 96
_SUSPICIONS = ("target-leak", "looks-grouped", "looks-ordered", "looks-categorical")
_STATEMENT = re.compile(r"`((?:keep together|order by) (?:\w+|`[^`]+`))`")
_MOST_CLASSES = 30
_MOST_LABELS = 100
_MOST_SUBGROUPS = 8
_RARE = 1 / 3
_SMALL, _MIDDLING, _HUGE = 100, 10_000, 200_000  # rows
_QUICK_CELLS = 2e7  # rows × columns × trees a round, within which a first run stays short


def starter(path: Path, target: str | None, runtime: Runtime) -> str:
    """A draft of the plainest model finds what to warn of, so the test set stays shut."""
    table, options = read_mended(path)
    column = _guess(table) if target is None else table.columns[find(table, ColumnRef(target))]
    head = [
        *_data(path, options),
        *_id(table, column),
        "",
        *(_comment(_GUESSED) if target is None else []),
        *_predict(table, column),
        "",
    ]
    problem = bind(parse("\n".join(head)), table)
    models, protocol = _models(problem), _protocol(problem)
    lines = [
        *_comment("Each setting is scored on held-out training rows, and the best model wins."),
        *models,
        *protocol,
        "compare all" if len(models) > 1 else "compare winner baseline",
        "",
        *_suggestions(table, evaluate(problem, runtime, draft=True).findings),
        *_rare_positives(problem),
        *_comment("For more in the report:"),
        "# report learning-curve, importance",
        *_subgroups(table, column),
    ]
    text = format_spec("\n".join([*head, *lines]))
    bind(parse(text), table)
    return text


def _data(path: Path, options: ReadOptions) -> Iterator[str]:
    line = f"data {_string(path.name)}"
    if options.columns:
        yield from _comment("The file has no header, so give its columns their real names.")
        names = textwrap.wrap(", ".join(options.columns), _WIDTH - len(line) - 12)
        line += " columns [{}]".format("\n".join(names))
    if options.missing:
        yield from _comment("These cells are taken for gaps. Remove any that is a real value.")
        line += f" missing [{', '.join(map(_string, options.missing))}]"
    yield line


def _id(table: Table, target: Column) -> list[str]:
    """With an id, the split stays as it is when a column is added."""
    for column in table.columns:
        complete = column is not target and not column.fault and not column.missing.any()
        if complete and _is_named(column) and is_id(column) and not is_row_number(column):
            return [f"id {column_text(column.name)}"]
    return []


def _guess(table: Table) -> Column:
    for column in reversed(table.columns):
        sound = _is_named(column) and not column.fault and not left_out(column)
        if sound and len(column.labels) <= _MOST_CLASSES:
            return column
    raise mistake(
        f"no column of {table.name} looks like a target",
        help="name the column to predict with `--target COLUMN`",
    )


def _predict(table: Table, target: Column) -> Iterator[str]:
    excepted, categories = [], []
    for column in table.columns:
        if column is target or left_out(column) or not _is_named(column):
            continue
        name = column_text(column.name)
        if holds_labels(column):
            categories.append(f"category({name})")
        elif column.fault:
            excepted.append(name)
            yield from _comment(f"Left out, as {column.fault.message}: {column.fault.help}.")
        elif len(column.labels) > _MOST_LABELS:
            excepted.append(name)
            yield from _comment(f"{name} is left out, as it has {len(column.labels):,} labels.")
    name = column_text(target.name)
    features = [f"all except [{', '.join(excepted)}]" if excepted else "all", *categories]
    predicted = f"category({name})" if holds_labels(target) else name
    yield f"predict {predicted} from {', '.join(features)}"


def _models(problem: Problem) -> list[str]:
    plan, rows = problem.plan, problem.summary.rows_used
    features = problem.training.datasets[plan.models[0].name].features
    columns = sum(len(feature.levels) if feature.levels else 1 for feature in features)
    if plan.classes:
        models = ["logistic lambda 0.01..100 log 5"]
    elif len(features) == columns == 1:
        return ["model linear", f"model poly degree 2..{min(max(rows // 5, 3), 10)}"]
    else:
        models = ["linear" if rows > 20 * columns else "ridge"]
    trees = max(len(plan.classes), 2) - 1  # that boosting grows in a round
    if rows >= 3 * _SMALL and rows * columns * trees < _QUICK_CELLS and trees < 10:
        models.append("boosting rounds 10..200 step 10")
    elif rows * columns < _QUICK_CELLS:
        models.append(f"tree depth 1..{4 if rows < _SMALL else 10}")
    return [f"model {model}" for model in models]


def _protocol(problem: Problem) -> list[str]:
    rows = problem.summary.rows_used
    if rows < _SMALL:
        return ["split none  # too few rows for a test set, so estimates are cross-validated"]
    if rows > _HUGE:
        return ["select by validation"]
    return ["select by 5-fold cv"] if rows > _MIDDLING else []


def _suggestions(table: Table, findings: Iterable[Finding]) -> Iterator[str]:
    suspicions = [finding for finding in findings if finding.code in _SUSPICIONS]
    for finding in suspicions:
        yield from _comment(finding.message)
        yield from (f"# {printable(line)}" for line in _STATEMENT.findall(finding.advice))
        yield ""
    ordered = any("`order by" in finding.advice for finding in suspicions)
    if not ordered and (column := next(filter(_tells_time, table.columns), None)):
        yield from _comment("To predict the future, test on the latest rows:")
        yield from (f"# order by {printable(column_text(column.name))}", "")


def _rare_positives(problem: Problem) -> Iterator[str]:
    classes, positive = problem.plan.classes, problem.plan.positive
    if not positive:
        return
    share = np.mean(problem.training.target == classes.index(positive))
    if share < _RARE:
        yield from _comment(
            f"Only {share:.1%} of the training rows are {_string(positive)}, so a model can miss "
            "most of them and still make few errors. To judge it by how well it finds them:"
        )
        yield from ("# metric auc, recall, precision", "# threshold for recall 80%", "")


def _subgroups(table: Table, target: Column) -> list[str]:
    for column in table.columns:
        sound = column is not target and _is_named(column) and not column.fault
        if sound and 2 <= len(column.labels) <= min(_MOST_SUBGROUPS, len(table) // _SMALL):
            return [f"# report by {column_text(column.name)}"]
    return []


def _tells_time(column: Column) -> bool:
    sound = column.kind == "date" and not column.fault and not column.missing.any()
    return sound and _is_named(column) and len(np.unique(column.values)) > _MOST_CLASSES


def _is_named(column: Column) -> bool:
    """Whether a spec can write its name."""
    return bool(column.name) and "`" not in column.name and column.name.isprintable()


def _string(text: str) -> str:
    return to_text(Literal(text))


def _comment(text: str) -> list[str]:
    return [f"# {line}" for line in textwrap.wrap(printable(text), _WIDTH, break_on_hyphens=False)]
