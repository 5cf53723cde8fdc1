"""A file is read or refused with a reason, however little memory there is."""

import gzip
import io
import os
import subprocess
import sys
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from openpyxl import Workbook

from evalspec import limits
from tests.data.tables import read, refusal

CAPPED = """
import resource, sys
from evalspec.data.reading import read_table
from evalspec.diagnostics import EvalspecError
resource.setrlimit(resource.RLIMIT_AS, (int(sys.argv[2]) * 10**6,) * 2)
try:
    print(len(read_table(sys.argv[1])), "rows")
except EvalspecError as error:
    print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
@pytest.mark.parametrize("megabytes", [300, 600, 900, 1200, 4000])
def test_a_cap_on_address_space_never_aborts_the_process(tmp_path, megabytes):
    path = tmp_path / "t.csv"
    path.write_text("a,b,c,d\n" + "0.25,red,17,2.5\n1.5,blue,3,4\n" * 500_000)
    command = [sys.executable, "-c", CAPPED, path, str(megabytes)]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(command, capture_output=True, text=True, env=environment, check=True)
    assert "1000000 rows" in done.stdout or (megabytes < 4000 and "needs about" in done.stdout)


def workbook(rows):
    empty, changed = io.BytesIO(), io.BytesIO()
    book = Workbook()
    book.active.append(["a", "b"])
    book.save(empty)
    with ZipFile(empty) as source, ZipFile(changed, "w", ZIP_DEFLATED) as target:
        for name in source.namelist():
            target.writestr(
                name, source.read(name).replace(b"</sheetData>", rows + b"</sheetData>")
            )
    return changed.getvalue()


FAR = b'<row r="%d"><c r="XFD%d"><v>1</v></c></row>'
BOMBS = {
    "empty lines": lambda: gzip.compress(b"a,b\n" + b"\n" * 30_000_000, 1),
    "columns": lambda: gzip.compress(b"a" + b"," * 1_000_000),
    "empty objects": lambda: gzip.compress(b'{"a": 1}\n' + b"{}\n" * 5_000_000, 1),
    "bare tags": lambda: workbook(b"<row>" + b"<c/>" * 5_000_000 + b"</row>"),
    "far cells": lambda: workbook(b"".join(FAR % (row, row) for row in range(2, 20_000))),
}


@pytest.mark.parametrize("bomb", BOMBS)
def test_a_small_file_that_would_fill_memory_is_refused(tmp_path, monkeypatch, bomb):
    monkeypatch.setattr(limits, "available_memory", lambda: 1e9)
    assert "needs about" in refusal(read, tmp_path, BOMBS[bomb]())


def test_a_row_beyond_the_last_of_a_sheet(tmp_path):
    assert "damaged workbook" in refusal(read, tmp_path, workbook(FAR % (2 * 10**9, 1)))
