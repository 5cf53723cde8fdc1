"""The ledger and drafts, through the commands."""

import json

import pytest

import evalspec
from tests.cli.project import CURVE, LINE, parabola

pytestmark = pytest.mark.usefixtures("no_pages")


def looks(project, spec):
    project.write("a.eval", spec)
    project.ok("run", "a.eval")
    results = project.results()
    reused = "test-reused" in [finding["code"] for finding in results["findings"]]
    assert reused == (results["split"]["looks"] > 1)
    return results["split"]["looks"]


def test_only_a_new_plan_is_a_new_look(project):
    assert looks(project, LINE) == 1
    assert looks(project, f'title "Other words"\n{LINE}report coefficients\nrequire mse < 99') == 1
    project.write("a.csv", project.read("a.csv") + parabola(20, seed=1))
    assert looks(project, LINE) == 1
    assert looks(project, CURVE) == 2
    assert looks(project, f"{CURVE}seed 1") == 3
    assert looks(project, LINE) == 3
    assert looks(project, "predict z from x") == 1
    assert len(project.ledger()) == 4
    assert project.ledger() == sorted(project.ledger())


def test_python_records_a_spec_file_under_the_same_name_as_the_command(project):
    evalspec.run(project.folder / "a.eval")
    recorded = project.ledger()
    assert json.loads(recorded[0])["data"] == "a.csv"
    project.ok("run", "a.eval", "--data", project.folder / "a.csv")
    assert project.ledger() == recorded


def test_there_is_no_line_without_a_look_at_a_files_test_rows(project):
    project.write("none.eval", f'data "a.csv"\n{LINE}split none')
    project.write("made.eval", "simulate 50 rows x ~ normal(0, 1), y ~ normal(x, 1)")
    project.write("given.eval", 'data "a.csv"\npredict y\nhypothesis h = predictions x')
    project.ok("run", "none.eval", "made.eval", "given.eval")
    project.ok("run", "a.eval", "--draft")
    evalspec.run(f'data "a.csv"\n{LINE}')
    assert "evalspec.ledger" not in project.files()


def test_a_draft_does_not_depend_on_the_test_rows_targets(project):
    spec = f"id z\n{CURVE}compare curve baseline\nrequire mse < 1\n"
    project.write("a.eval", spec)
    shown = project.ok("run", "a.eval", "--draft")
    rows, results = project.read("a.draft/rows.csv"), project.results("a.draft")
    lines = project.read("a.csv").splitlines()
    for row in rows.splitlines():
        if row.split(",")[2] == "test":
            n = int(row.split(",")[0])
            lines[n] = f"{lines[n].rpartition(',')[0]},{n}"
    project.write("a.csv", "\n".join(lines))
    assert project.ok("run", "a.eval", "--draft") == shown
    assert project.read("a.draft/rows.csv") == rows
    again = project.results("a.draft")
    assert again["data"].pop("fingerprint") != results["data"].pop("fingerprint")
    assert again == results


def test_the_look_is_recorded_even_if_the_report_then_fails(project, monkeypatch):
    monkeypatch.setattr("evalspec.report.files.render", None)
    done = project("run", "a.eval")
    assert (done.status, done.out) == (70, "")
    assert len(project.ledger()) == 1


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("<<<<<<< HEAD", "merge conflict"),
        ('{"format": 1, "data": "a.csv", "tar', "damaged"),
        ('{"format": 1, "data": "a.csv", "target": "y", "plan": 3}', "damaged"),
        ("[]", "damaged"),
        ('{"format": 2}', "newer"),
    ],
)
def test_damage_is_refused_before_any_fit_with_nothing_changed(project, forbid_fits, line, cause):
    project.ok("run", "a.eval")
    project.write("evalspec.ledger", f"{project.ledger()[0]}\n{line}\n")
    before = project.files()
    forbid_fits()
    for name in ("run", "check", "verify"):
        done = project(name, "a.eval")
        assert done.status == 2
        assert cause in done.err
        assert "evalspec.ledger:2" in done.err
    assert project.files() == before
