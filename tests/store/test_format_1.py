"""Files as the first release wrote them, which every later one must open. Never regenerate them."""

import json
import shutil
from pathlib import Path

import pytest

import evalspec
from evalspec.api.reviewing import between
from evalspec.store import ledger
from evalspec.store.marks import edited_pages, our_files

SAMPLE = Path(__file__).with_name("format_1")


def test_two_reports_open_and_compare():
    changes = between(SAMPLE / "old", SAMPLE / "new")
    old, new = (json.loads((SAMPLE / n / "results.json").read_bytes()) for n in ("old", "new"))
    errors = [report["estimates"]["error"]["value"] for report in (old, new)]
    [move] = changes.moves
    assert changes.overlap.shared == new["split"]["test"]
    assert move.difference.value == pytest.approx(errors[1] - errors[0])


def test_a_report_is_still_known_as_ours():
    assert our_files(SAMPLE / "new") == ["report.md", "rows.csv", "results.json"]
    assert edited_pages(SAMPLE / "new") == []


def test_the_ledger_opens_and_a_rerun_is_no_new_look(tmp_path):
    assert len(ledger.read(SAMPLE / ledger.NAME)) == 2
    copy = shutil.copytree(SAMPLE, tmp_path / "copy")
    assert evalspec.run(copy / "signs.eval").to_dict()["split"]["looks"] == 2
