import shutil

import numpy as np
import pytest

from tests.cli.project import parabola

pytestmark = pytest.mark.usefixtures("no_pages")


def started(project, table, *options):
    """The statements of the starter for a table, once they have run as they stand."""
    project.write("b.csv", table)
    project.ok("init", "b.csv", *options)
    assert "evalspec.ledger" not in project.files()
    project.ok("fmt", "--check", "b.eval")
    project.ok("run", "b.eval")
    return [line for line in project.read("b.eval").splitlines() if not line.startswith("#")]


def with_column(name, cells, rows=120):
    lines = parabola(rows).splitlines()
    return "\n".join([f"{name},x,z,y", *(f"{cells(n)},{line}" for n, line in enumerate(lines))])


def test_without_a_file_it_writes_an_example_that_runs(project):
    project.ok("init")
    project.ok("run", "example.eval")
    assert project.results("example.report")["selection"]["winner"] == "curve"
    assert project.results("example.report")["findings"] == []


def test_the_models_suit_the_target(project):
    lines = started(project, with_column("the kind", lambda n: "ab"[n % 2]), "--target", "The Kind")
    assert "predict `the kind` from all" in lines
    assert any(line.startswith("model logistic") for line in lines)


def test_the_suggestions_for_a_rare_class_and_subgroups_run(project):
    rows = enumerate(parabola(300).splitlines())
    lines = [f"{'ab'[n % 2]},{line},{'no' if n % 5 else 'yes'}" for n, line in rows]
    started(project, "\n".join(["site,x,z,y,left", *lines]))
    text = project.read("b.eval")
    assert "Only 20.0% of" in text
    for statement in ("metric auc", "threshold for recall", "report by site"):
        assert f"# {statement}" in text
        text = text.replace(f"# {statement}", statement)
    project.write("b.eval", text)
    project.ok("run", "b.eval")


def test_a_small_table_gets_no_test_set(project):
    started(project, "x,z,y\n" + parabola(30))
    assert project.results("b.report")["split"]["test"] == 0


def test_an_id_is_declared_and_never_guessed_as_the_target(project):
    lines = [f"{line},c{n}" for n, line in enumerate(parabola(120).splitlines())]
    statements = started(project, "\n".join(["x,z,y,customer_id", *lines]))
    assert {"id customer_id", "predict y from all"} <= set(statements)


@pytest.mark.parametrize("gap", ["n/d", "-999"])
def test_an_unusual_gap_is_declared_beside_the_usual_ones(project, gap):
    cells = {3: gap, 5: gap, 8: gap, 9: "NA", 11: "-"}
    [data, *_] = started(project, with_column("w", lambda n: cells.get(n, n % 50 + 0.5)))
    assert f'"{gap}"' in data
    assert "5 in `w`" in str(project.results("b.report")["findings"])


def test_numbers_with_a_label_among_them_become_a_category(project):
    statements = started(project, with_column("doors", lambda n: "5+" if n % 30 == 0 else n % 4))
    assert "predict y from all, category(doors)" in statements


def test_a_column_that_cannot_be_read_is_left_out_with_the_reason(project):
    statements = started(project, with_column("cost", lambda n: f"{'$€'[n % 2]}{n}"))
    assert "predict y from all except cost" in [s.replace("[", "").rstrip("]") for s in statements]
    assert "one unit" in project.read("b.eval")


def test_a_file_without_a_header_gets_names(project):
    started(project, parabola(120))
    assert project.results("b.report")["data"]["rows_read"] == 120


def test_a_suspected_leak_groups_and_time_are_suggested_in_comments(project):
    random = np.random.default_rng(0)
    level, trait = random.normal(0, 5, (2, 40))
    rows = [
        (
            n % 40,
            np.datetime64("2024-01-01") + np.timedelta64(n, "D"),
            level[n % 40] + random.normal(),
        )
        for n in random.permutation(400)
    ]
    lines = [f"p{g},{day},{trait[g]:.3f},{2 * y:.4f},{y:.4f}" for g, day, y in rows]
    started(project, "\n".join(["patient,day,trait,twice,y", *lines]))
    text = project.read("b.eval")
    assert "\n# keep together patient\n" in text
    assert "\n# order by day\n" in text
    assert "`twice`" in text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["a.csv"], "`a.eval` exists already"),
        (["b.csv", "--target", "yy"], "no column named `yy`"),
        (["ragged.csv"], "line 3"),
        (["nowhere.csv"], "there is no file"),
        (["."], "is a folder"),
        (["--target", "y"], "needs a data file"),
    ],
)
def test_a_mistake_is_explained_and_nothing_is_written(project, arguments, cause):
    project.write("b.csv", project.read("a.csv"))
    project.write("ragged.csv", "x,z,y\n1,2,3\n4,5\n" + parabola())
    before = project.files()
    done = project("init", *arguments)
    assert done.status == 2
    assert cause in done.err
    assert project.files() == before


@pytest.mark.parametrize(
    "name",
    ["misc/PlayTennis.csv", "misc/gdp_per_capita.csv", "esl/prostate.data", "nist/Longley.csv"],
)
def test_public_tables_get_a_spec_that_runs(project, shared, name):
    table = shutil.copy(shared / "data" / name, f"b.{name.rpartition('.')[2]}")
    project.ok("init", table)
    project.ok("run", "b.eval")
