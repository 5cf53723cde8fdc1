"""`run`, `check` and `predict`: what they print, write and exit with."""

import csv
import json

import pytest

from tests.cli.project import CURVE, LINE

GATE = "hypothesis h = 12 errors in 40\nrequire error < {}\n"  # 30%, from 17% to 47%


def test_a_run_prints_the_answer_and_writes_only_the_report_and_the_ledger(project):
    done = project("run", "a.eval")
    assert (done.status, done.err) == (0, "")
    assert "line" in done.out
    assert done.out.endswith("Report: a.report/report.html\n")
    written = {name for name in project.files() if not name.endswith(".svg")}
    inside = ("", "/figures", "/report.html", "/report.md", "/results.json", "/rows.csv")
    assert written == {"a.csv", "a.eval", "evalspec.ledger", *(f"a.report{n}" for n in inside)}


@pytest.mark.usefixtures("no_pages")
class TestOptions:
    def test_json_leaves_stdout_to_the_results(self, project):
        done = project("run", "a.eval", "--json")
        assert done.out == project.read("a.report/results.json")
        assert "Report: " in done.err

    def test_quiet_tells_only_what_went_wrong(self, project):
        assert project("run", "a.eval", "--quiet") == (0, "", "")
        project.write("gate.eval", GATE.format("10%"))
        assert project("run", "gate.eval", "-q") == (
            1,
            "",
            "gate.eval: fail: require error < 10%\n",
        )

    def test_data_and_out_name_other_places(self, project):
        project.write("short.csv", "".join(project.read("a.csv").splitlines(True)[:101]))
        project.ok("run", "a.eval", "--data", "short.csv", "--out", "deep/er")
        assert project.results("deep/er")["data"]["rows_read"] == 100
        assert "a.report" not in project.files()

    def test_out_may_be_the_users_own_folder(self, project):
        before = project.files()
        for _ in range(2):
            project.ok("run", "a.eval", "--out", ".")
        assert project.files().items() > before.items()
        assert project.results(".")["selection"]["winner"] == "line"

    def test_several_specs_have_a_folder_and_a_json_item_each(self, project):
        project.write("gate.eval", GATE.format("60%"))
        done = project("run", "a.eval", "missing.eval", "gate.eval", "--out", "all", "--json")
        assert done.status == 2
        reports = [project.results("all/a.report"), None, project.results("all/gate.report")]
        assert json.loads(done.out) == reports

    def test_two_specs_never_share_a_folder(self, project):
        project.write("other/a.eval", GATE.format("60%"))
        done = project("run", "a.eval", "other/a.eval", "--out", "all")
        assert done.status == 2
        assert "two of the specs would write `all/a.report`" in done.err

    @pytest.mark.parametrize(
        ("bounds", "status"),
        [(["60%"], 0), (["30%", "60%"], 3), (["30%", "10%", "60%"], 1), (["10%", "oops"], 2)],
    )
    def test_the_gravest_status_wins(self, project, bounds, status):
        for n, bound in enumerate(bounds):
            project.write(f"{n}.eval", GATE.format(bound))
        assert project("run", *(f"{n}.eval" for n in range(len(bounds)))).status == status
        assert project.results("0.report")["requirements"]

    def test_rows_are_in_file_order_and_give_the_estimate(self, project):
        project.ok("run", "a.eval")
        data = list(csv.DictReader(project.read("a.csv").splitlines()))
        rows = list(csv.DictReader(project.read("a.report/rows.csv").splitlines()))
        assert [row["row"] for row in rows] == [str(n) for n in range(1, 201)]
        assert [float(row["target"]) for row in rows] == [float(row["y"]) for row in data]
        tested = [row for row in rows if row["part"] == "test"]
        errors = [(float(row["target"]) - float(row["line.prediction"])) ** 2 for row in tested]
        assert project.results()["estimates"]["mse"]["value"] == pytest.approx(sum(errors) / 40)

    def test_a_mistake_leaves_the_earlier_report(self, project):
        project.ok("run", "a.eval")
        project.write("a.eval", "predict y from xx\nmodel linear\nselect by 1-fold cv\n")
        before = project.files()
        done = project("run", "a.eval")
        assert (done.status, done.out) == (2, "")
        assert done.err.index("a.eval:1:16") < done.err.index("a.eval:3:")
        assert project.files() == before


@pytest.mark.parametrize("out", ["a.csv", "a.csv/below", "mine", "loop"])
def test_a_place_that_cannot_take_the_report_is_refused_before_any_fit(project, forbid_fits, out):
    project.write("mine/report.md", "My own report")
    (project.folder / "loop").symlink_to("loop")
    before = project.files()
    forbid_fits()
    done = project("run", "a.eval", "--out", out)
    assert done.status == 2
    assert "`--out`" in done.err
    assert project.files() == before


@pytest.mark.parametrize("command", ["run", "check", "verify"])
@pytest.mark.parametrize("spec", [".", "a.csv", "nowhere.eval"])
def test_what_is_no_spec_gets_one_message(project, command, spec):
    done = project(command, spec)
    assert (done.status, done.err.count("error:")) == (2, 1)


def test_a_bug_is_status_70_with_a_traceback_only_on_request(project, forbid_fits, monkeypatch):
    forbid_fits()
    monkeypatch.delenv("EVALSPEC_DEBUG")
    done = project("run", "a.eval")
    assert done.status == 70
    assert "bug in evalspec" in done.err
    assert "Traceback" not in done.err
    monkeypatch.setenv("EVALSPEC_DEBUG", "1")
    assert "Traceback" in project("run", "a.eval").err


def test_check_shows_the_plan_and_neither_fits_nor_writes(project, forbid_fits):
    before = project.files()
    forbid_fits()
    out = project.ok("check", "a.eval")
    assert "10-fold" in out
    assert "look 1 at this test set" in out
    assert project("check", "--quiet", "a.eval") == (0, "", "")
    assert project.files() == before


def test_predict_prints_csv_and_records_no_look(project):
    project.write("a.eval", CURVE)
    project.write("new.csv", "z,x\n0,0\n0,1\n")
    header, *cells = project.ok("predict", "a.eval", "new.csv").split()
    assert header == "prediction"
    assert list(map(float, cells)) == pytest.approx([0, 3], abs=0.15)
    assert "evalspec.ledger" not in project.files()


def test_predict_replaces_only_its_own_output(project):
    project.write("new.csv", "x\n0\n")
    project.write("notes.txt", "mine")
    (project.folder / "link.csv").symlink_to("a.csv")
    for _ in range(2):
        assert project.ok("predict", "a.eval", "new.csv", "--out", "out.csv") == ""
    before = project.files()
    assert before["out.csv"].startswith(b"prediction\n")
    for out in ("a.csv", "a.eval", "new.csv", "link.csv", "notes.txt", ".", "no/p.csv", "p.xlsx"):
        assert project("predict", "a.eval", "new.csv", "--out", out).status == 2
    assert project.files() == before


@pytest.mark.parametrize(
    ("typed", "way_out"),
    [
        ("a.eval", "`evalspec run a.eval`"),
        ("run a", "did you mean `a.eval`?"),
        ("run a.", "did you mean `a.eval`?"),
        ("check a.report", "did you mean `a.eval`?"),
        ("verify a.report", "such as `a.eval`"),
        ("diff main a.eval", "--since REV SPEC"),
    ],
)
def test_a_slip_on_the_command_line_gets_the_way_out(project, typed, way_out):
    (project.folder / "a.report").mkdir()
    done = project(*typed.split())
    assert done.status == 2
    assert way_out in done.err


def test_fmt_rewrites_and_check_only_tells(project):
    project.write("b.eval", "PREDICT y   from x # why\n")
    assert project("fmt", "--check", "a.eval", "b.eval") == (1, "Would reformat b.eval\n", "")
    assert project("fmt", "a.eval", "b.eval") == (0, "Reformatted b.eval\n", "")
    assert project.read("b.eval").split() == ["predict", "y", "from", "x", "#", "why"]
    assert project("fmt", "--check", "b.eval").status == 0


def test_fmt_keeps_windows_line_ends_and_a_spec_that_does_not_parse(project):
    (project.folder / "a.eval").write_bytes(LINE.replace("\n", "\r\n").encode())
    project.write("b.eval", "model  = =\n")
    before = project.files()
    assert project("fmt", "a.eval", "b.eval").status == 2
    assert project.files() == before


def test_lsp_without_its_extra_names_the_install_command(project, monkeypatch):
    monkeypatch.setattr("evalspec.cli.editing.find_spec", lambda name: None)
    done = project("lsp")
    assert done.status == 2
    assert 'pip install ".[lsp]"' in done.err


@pytest.mark.parametrize(
    "command", ["init", "check", "run", "watch", "predict", "verify", "diff", "fmt", "lsp"]
)
def test_each_commands_help_has_an_example(project, command):
    assert f"evalspec {command}" in project.ok(command, "--help").partition("Examples:")[2]
