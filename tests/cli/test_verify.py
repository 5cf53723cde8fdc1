import json

import pytest

from tests.cli.project import CURVE, LINE


@pytest.fixture(autouse=True)
def report(project, no_pages):
    project.ok("run", "a.eval")


def scaled(value, factor):
    if isinstance(value, dict):
        return {key: scaled(item, factor) for key, item in value.items()}
    if isinstance(value, list):
        return [scaled(item, factor) for item in value]
    return value * factor if isinstance(value, float) else value


def scale_last_cells(project, name, factor, lines):
    text = project.read(name).splitlines()
    for n in lines:
        start, _, cell = text[n].rpartition(",")
        text[n] = f"{start},{float(cell) * factor!r}"
    project.write(name, "\n".join(text) + "\n")


def test_a_true_report_passes_with_no_cache_and_nothing_written(project, monkeypatch):
    monkeypatch.setattr("evalspec.store.cache.DiskCache", None)
    before = project.files()
    assert "verified" in project.ok("verify", "a.eval")
    assert project.files() == before


def test_another_machines_rounding_and_line_ends_are_no_difference(project):
    project.write("a.report/results.json", json.dumps(scaled(project.results(), 1 + 1e-10)))
    scale_last_cells(project, "a.report/rows.csv", 1 + 1e-12, range(1, 201))
    project.write("a.report/rows.csv", project.read("a.report/rows.csv").replace("\n", "\r\n"))
    project.ok("verify", "a.eval")


def test_later_looks_and_new_wording_are_no_difference(project):
    project.write("b.eval", f'data "a.csv"\n{CURVE}')
    project.ok("run", "b.eval")
    project.write("a.eval", f'title "New"\n{LINE}')
    done = project("verify", "a.eval", "b.eval")
    assert done.status == 0
    assert "wording has changed" in done.err


def test_one_edited_result_is_named(project):
    results = project.results()
    results["estimates"]["mse"]["high"] *= 0.9999
    project.write("a.report/results.json", json.dumps(results))
    done = project("verify", "a.eval")
    assert done.status == 1
    assert done.out.count("results.json") == 1
    assert "`estimates.mse.high`" in done.out


def test_one_edited_prediction_is_named(project):
    scale_last_cells(project, "a.report/rows.csv", 1.0001, [7])
    done = project("verify", "a.eval")
    assert done.status == 1
    assert ".prediction` of row 7 is" in done.out


def test_one_edited_data_cell_is_a_difference(project):
    scale_last_cells(project, "a.csv", 1 + 1e-12, [7])
    done = project("verify", "a.eval")
    assert done.status == 1
    assert "the data (`a.csv`) is not what the report was made from" in done.out


def test_an_edited_page_is_a_difference(project):
    project.write("a.report/report.md", "Flawless. " + project.read("a.report/report.md"))
    done = project("verify", "a.eval")
    assert done.status == 1
    assert "`report.md` was edited" in done.out


def test_another_plan_is_told_by_its_lines_and_never_scored(project, forbid_fits):
    project.write("a.eval", CURVE)
    forbid_fits()
    done = project("verify", "a.eval")
    assert done.status == 1
    assert "the spec has `model curve = poly degree 1..3`" in done.out


def test_no_number_is_told_of_a_plan_that_the_ledger_lacks(project):
    (project.folder / "evalspec.ledger").unlink()
    project.ok("verify", "a.eval")
    project.write("a.report/results.json", json.dumps(scaled(project.results(), 2)))
    done = project("verify", "a.eval")
    assert done.status == 1
    assert not any(letter.isdigit() for letter in done.out)
    assert "evalspec.ledger" not in project.files()
