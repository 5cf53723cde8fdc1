"""Small tables for the tests of the data layer."""

import pytest

from evalspec.data.labels import cell_text
from evalspec.data.reading import read_table
from evalspec.diagnostics import EvalspecError
from evalspec.spec import ReadOptions


def read(folder, content, name="t.csv", **options):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(path, ReadOptions(**options), name)


def refusal(action, *arguments, **options):
    with pytest.raises(EvalspecError) as caught:
        action(*arguments, **options)
    return str(caught.value)


def texts(column):
    return [cell_text(column, row) for row in range(len(column.values))]


def contents(table):
    """Each column's kind and cells, for tables without a fault."""
    assert not any(column.fault for column in table.columns)
    return {column.name: (column.kind, texts(column)) for column in table.columns}


def typed(cells, **options):
    return read_table({"v": cells}, ReadOptions(**options)).columns[0]
