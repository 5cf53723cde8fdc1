"""From a name in a spec to a column of the table."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import replace
from weakref import WeakKeyDictionary

from evalspec.data.table import Table
from evalspec.diagnostics import EvalspecError, Mistakes, Span, mistake, suggest
from evalspec.expressions import ColumnRef, Expression, column_text, columns_of
from evalspec.phrases import listed

# A spec may name each of 50,000 columns, so a table's names are indexed once.
_indexes: WeakKeyDictionary[Table, dict[str, list[int]]] = WeakKeyDictionary()


def folded(text: str) -> str:
    """A name or label without what does not tell two apart: letter case and outer spaces."""
    return unicodedata.normalize("NFC", text.strip()).lower().replace("\u00a0", " ")


def find(table: Table, ref: ColumnRef) -> int:
    """The position of the column with this name, exactly or else ignoring case and spaces."""
    near = _index(table).get(_loosely(ref.name), [])
    found = [i for i in near if table.columns[i].name == ref.name.strip()] or near
    if len(found) == 1:
        return found[0]
    if not found:
        raise _unknown(table, ref)
    first = table.columns[found[0]]
    names = [table.columns[i].name for i in found]
    if first.fault and names.count(first.name) > 1:
        raise EvalspecError(first.fault)
    raise mistake(
        f"`{ref.name}` could be any of the columns {listed(names)}",
        ref.span,
        "write the name exactly as the header has it",
    )


def check_columns(table: Table, expression: Expression) -> None:
    mistakes = Mistakes()
    for ref in columns_of(expression):
        with mistakes.gathered():
            find(table, ref)
    mistakes.raise_any()


def _loosely(name: str) -> str:
    return " ".join(folded(name).split())


def _index(table: Table) -> dict[str, list[int]]:
    if (index := _indexes.get(table)) is None:
        index = defaultdict(list)
        for position, column in enumerate(table.columns):
            index[_loosely(column.name)].append(position)
        _indexes[table] = index
    return index


def _unknown(table: Table, ref: ColumnRef) -> EvalspecError:
    names = [column.name for column in table.columns if column.name]
    if ref.span and (unquoted := _unquoted_header(ref.name, ref.span, names)):
        name, span = unquoted
        help = f"write it with the backticks: {column_text(name)}"
        return mistake(f"the column name `{name}` needs backticks", span, help)
    help = suggest(ref.name, names) or f"{table.name} has the columns {listed(names)}"
    if 2 * sum(bool(re.fullmatch(r"[-+.,\d]+", name)) for name in names) >= len(names):
        help += "; if the file has no header, name its columns with `columns [a, b, c]`"
    return mistake(f"there is no column named `{ref.name}`", ref.span, help)


def _unquoted_header(part: str, span: Span, names: list[str]) -> tuple[str, Span] | None:
    """The header, such as `education-num`, of which the parser took this name to be a part."""
    line, part = span.source.lower(), part.lower()
    for name in sorted(names, key=len, reverse=True):
        whole = name.lower()
        if part in whole and whole != part and column_text(name) != name:
            for match in re.finditer(re.escape(part), whole):
                column = span.column - match.start()
                if column > 0 and line.startswith(whole, column - 1):
                    return name, replace(span, column=column, length=len(name))
    return None
