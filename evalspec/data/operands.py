"""What each kind of value can stand for in an expression, and how two values compare."""

import operator
import re
from datetime import UTC, datetime
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np

from evalspec.arrays import Flags, Floats
from evalspec.data.cells.gaps import USUAL_GAPS
from evalspec.data.labels import as_labels, as_truth, cell_text, label_value, recode
from evalspec.data.lookup import folded
from evalspec.data.table import Column
from evalspec.diagnostics import EvalspecError, mistake
from evalspec.expressions import Expression, Literal, label, to_text
from evalspec.phrases import listed, quoted

COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}

_KINDS = {"number": "a number", "text": "text", "date": "a date", "truth": "true or false"}
_FEW_LABELS = 1000
_NUMBERING = re.compile(r"\d+|(?<![^\W_])\w(?![^\W_])")  # as in `q1` and `class b`


class Operand(NamedTuple):
    node: Expression
    column: Column

    @property
    def string(self) -> str | None:
        """The text, if it was written in quotes."""
        value = self.node.value if isinstance(self.node, Literal) else None
        return value if isinstance(value, str) else None

    def numbers(self, user: str) -> Floats:
        column = as_truth(self.column) if self.column.kind == "text" else self.column
        if column is None or column.kind == "date":
            raise self.unfit(f"`{user}` needs a number")
        return column.values

    def truths(self, user: str) -> Floats:
        if (column := as_truth(self.column)) is None:
            raise self.unfit(f"{user} needs a condition", "compare it with a value, as in `x > 0`")
        return column.values

    def dates(self, user: str) -> Floats:
        if self.string is not None:
            return np.broadcast_to(self._moment(self.string), self.column.values.shape)
        if self.column.kind == "date":
            return self.column.values
        if self.column.missing.all():
            return np.full(len(self.column.values), np.nan)
        help = 'if it holds dates, give their form in `data`, as in `dates "%Y%m%d"`'
        raise self.unfit(f"`{user}` needs a date", help)

    def unfit(self, need: str, help: str | None = None) -> EvalspecError:
        column = self.column
        message = f"{need}, but `{label(self.node)}` is {_KINDS[column.kind]}"
        if self.string is not None:
            help = help or "a column's name goes in backticks, not in quotes"
        elif column.kind == "text" and (words := _words(column)):
            message += f", such as {quoted(words[0])}"
            help = help or f'if that marks a gap, add `missing ["{words[0]}"]` to `data`'
        elif column.kind == "date":
            help = help or "`year`, `month`, `weekday` and `hour` give numbers from a date"
        return mistake(message, self.node.span, help)

    def _moment(self, text: str) -> float:
        text = text.strip()
        try:
            moment = datetime.fromisoformat(text + "-01" * (len(text) == len("2024-01")))
        except ValueError:
            help = 'write it as "2024-01-31" or "2024-01-31 18:00"'
            raise mistake(f"{quoted(text)} is not an ISO date", self.node.span, help) from None
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def compare(sign: str, left: Operand, right: Operand) -> Floats:
    """1 or 0 for each row, and NaN where a side is missing."""
    for side in (left, right):
        if isinstance(side.node, Literal) and side.node.value is None:
            raise mistake("nothing compares with `none`", side.node.span, "write `x is missing`")
    unknown = left.column.missing | right.column.missing
    if unknown.all():
        return np.full(len(unknown), np.nan)
    kinds = {left.column.kind, right.column.kind}
    if "date" in kinds:
        holds = COMPARISONS[sign](_beside_date(left, sign), _beside_date(right, sign))
    elif sign in ("==", "!=") and ("text" in kinds or left.column.text or right.column.text):
        holds = _same_label(left, right) == (sign == "==")
    else:
        holds = COMPARISONS[sign](_ordered(left, sign), _ordered(right, sign))
    return np.where(unknown, np.nan, holds)


def _beside_date(side: Operand, sign: str) -> Floats:
    if side.column.kind == "number" and isinstance(side.node, Literal):
        help = 'write a date in quotes, as in "2024-01-31", or compare `year(…)` with the number'
        raise mistake("a date cannot be compared with a number", side.node.span, help)
    return side.dates(sign)


def _ordered(side: Operand, sign: str) -> Floats:
    if side.string is not None and not isinstance(value := label_value(side.string), str):
        return np.broadcast_to(float(value), side.column.values.shape)
    if side.column.kind == "text":
        help = 'labels have no order; list those you mean, as in `x in ["a", "b"]`'
        raise side.unfit(f"`{sign}` needs a number or a date", help)
    return side.column.values


def _same_label(left: Operand, right: Operand) -> Flags:
    if isinstance(left.node, Literal):
        left, right = right, left
    cells, other = left.column, right.column
    if "truth" in (cells.kind, other.kind):
        cells, other = as_truth(cells) or cells, as_truth(other) or other
    elif cells.kind != other.kind and right.string is None:
        cells = as_truth(cells) or cells
    other = as_labels(other)
    same = recode(cells, other.labels) == other.values
    if isinstance(right.node, Literal) and not same.any():
        _refuse_impossible(left._replace(column=cells), right)
    return same


def _refuse_impossible(side: Operand, literal: Operand) -> None:
    """A value that no row has may just be absent from this file. Refuse only a sure mistake."""
    column, wanted = side.column, cell_text(literal.column, 0)
    never = f"`{label(side.node)}` is never {to_text(literal.node)}"
    is_word = isinstance(label_value(wanted), str)
    if not wanted.strip() or folded(wanted) in USUAL_GAPS:
        help = f"write `{to_text(side.node)} is missing`"
        raise mistake(f"{never}: that is read as a gap", literal.node.span, help)
    if column.kind != "text":
        if is_word:
            raise mistake(f"{never}: it is {_KINDS[column.kind]}", literal.node.span)
    elif len(column.labels) <= _FEW_LABELS:
        labels = list(column.labels)
        if literal.string is None and len(_words(column)) == len(labels):
            raise mistake(f"{never}: it is text", literal.node.span, f"it has {listed(labels)}")
        if meant := _misspelled(wanted, labels):
            raise mistake(never, literal.node.span, f'did you mean "{meant}"?')


def _misspelled(word: str, labels: list[str]) -> str | None:
    """The one label that `word` is a slip for. `male` is none for `female`, nor `q1` for `q2`."""
    word, spelled = folded(word), {folded(text): text for text in labels}
    near = get_close_matches(word, spelled, n=2, cutoff=0.8)
    if len(spelled) < 2 or len(near) != 1 or word in spelled:
        return None
    prefixed = word.endswith(near[0]) or near[0].endswith(word)
    renumbered = _NUMBERING.findall(word) != _NUMBERING.findall(near[0])
    return None if prefixed or renumbered else spelled[near[0]]


def _words(column: Column) -> list[str]:
    """Labels that are not numbers, which sort last."""
    return [text for text in column.labels[-_FEW_LABELS:] if isinstance(label_value(text), str)]
