import json

import numpy as np
import pytest

from tests.cli.project import CURVE, LINE, parabola

pytestmark = pytest.mark.usefixtures("no_pages")


def run_as(project, folder, spec):
    project.write("a.eval", spec)
    project.ok("run", "a.eval", "--out", folder)


def changes(project):
    return json.loads(project.ok("diff", "old", "new", "--json"))


def diff(project, old, new):
    run_as(project, "old", old)
    run_as(project, "new", new)
    return changes(project)


@pytest.fixture
def rich_table(project):
    """Groups, times and classes, which go with x² and a little with z."""
    random = np.random.default_rng(1)
    x, z = random.uniform(-1, 1, (2, 300))
    y = 3 * x**2 + z / 2 + random.normal(0, 0.4, 300)
    lines = [
        f"{x[n]:.5f},{z[n]:.5f},{y[n]:.5f},g{n % 50},{n},{'=no' if y[n] < 1 else 'yes'},"
        f"{'abc'[int(np.clip(y[n], 0, 2))]}"
        for n in range(300)
    ]
    project.write("a.csv", "\n".join(["x,z,y,site,day,two,three", *lines]))


@pytest.mark.usefixtures("rich_table")
@pytest.mark.parametrize(
    "protocol",
    [
        "predict y from x",
        "predict y from x; keep together site",
        "predict y from x; order by day; metric mae",
        "predict y from x; split none",
        "predict y from x; split none; keep together site; metric r2",
        "predict y from x; split none; order by day",
        "predict two from x",
        'predict two from x; metric auc; positive "=no"',
        "predict two from x; metric auc; split none",
        "predict three from x; metric log-loss",
    ],
)
def test_the_difference_is_what_compare_gives_within_one_spec(project, protocol):
    old, new = "model a = poly degree 1", "model b = poly degree 2"
    if "split none" in protocol:  # so that all three specs nest, in the same outer folds
        old, new = "model a = poly degree 0..1", "model b = poly degree 2..3"
    [score] = diff(project, f"{protocol}; {old}", f"{protocol}; {new}")["scores"]
    run_as(project, "both", f"{protocol}; {old}; {new}; compare b a")
    [expected] = project.results("both")["comparisons"]
    for name in ("difference", "low", "high", "p", "rows"):
        assert score[name] == pytest.approx(expected[name], rel=1e-8)
    assert score["verdict"] == ("better" if expected["better"] == "b" else "unclear")


def test_it_tells_what_changed_in_words(project):
    run_as(project, "old", CURVE)
    run_as(project, "new", LINE)
    text = project.ok("diff", "old", "new")
    for part in (
        "Worse, by more than noise.",
        "Paired on the 40 test rows that both share",
        "`curve` at `degree 2` → `line`",
        "new, `test-reused`",
        "- model curve = poly degree 1..3\n  + model line = linear",
    ):
        assert part in text
    assert "**Worse, by more than noise.**" in project.ok("diff", "old", "new", "--markdown")
    assert "Nothing changed." in project.ok("diff", "old", "old")


def test_a_new_seed_is_told_as_a_reshuffle(project):
    found = diff(project, LINE, f"{LINE}seed 1")
    assert found["rows"]["reshuffled"]
    assert found["rows"]["shared"] + found["rows"]["moved"] == 40
    assert "The split was reshuffled" in project.ok("diff", "old", "new")


def test_appended_rows_are_no_reshuffle(project):
    run_as(project, "old", CURVE)
    project.write("a.csv", project.read("a.csv") + parabola(20, seed=1))
    run_as(project, "new", CURVE)
    found = changes(project)
    assert found["data"]["changed"]
    assert not found["plan"]["changed"]
    assert not found["rows"]["reshuffled"]
    assert found["rows"]["shared"] >= 34


def test_a_new_column_reshuffles_and_rows_are_matched_by_place(project):
    run_as(project, "old", LINE)
    header, *lines = project.read("a.csv").splitlines()
    project.write(
        "a.csv", "\n".join([f"w,{header}", *(f"{n % 7},{v}" for n, v in enumerate(lines))])
    )
    run_as(project, "new", LINE)
    rows = changes(project)["rows"]
    assert rows["reshuffled"]
    assert rows["by_position"]
    assert "`id COLUMN`" in project.ok("diff", "old", "new")


@pytest.mark.usefixtures("rich_table")
def test_turning_the_positive_class_changes_no_ranking(project):
    spec = "predict two from z; metric auc"
    [score] = diff(project, spec, f'{spec}; positive "=no"')["scores"]
    assert score["verdict"] == "same"


def test_saved_grades_are_paired_by_id_whatever_the_order_of_the_file(project):
    (project.folder / "a.csv").unlink()
    spec = 'id question\nhypothesis bot = grades ok in "bot.csv"'
    project.write("bot.csv", "question,ok\n" + "".join(f"q{n},{int(n < 30)}\n" for n in range(50)))
    run_as(project, "old", spec)
    lines = [f"q{n},{int(2 <= n < 42)}\n" for n in reversed(range(50))]
    project.write("bot.csv", "question,ok\n" + "".join(lines))
    run_as(project, "new", spec)
    [score] = changes(project)["scores"]
    # 12 gained and 2 lost: McNemar's corrected z is 9/√14, and twice its normal tail is 0.016157.
    assert (score["difference"], score["verdict"]) == (0.2, "better")
    assert score["p"] == pytest.approx(0.016157, rel=1e-4)


def test_the_hypothesis_that_moved_comes_first(project):
    spec = 'data "g.csv"\nid q\nhypothesis kept = grades a\nhypothesis bot = grades b'
    for folder, right in (("old", 45), ("new", 20)):
        lines = [f"q{n},{n % 2},{int(n < right)}\n" for n in range(50)]
        project.write("g.csv", "q,a,b\n" + "".join(lines))
        run_as(project, folder, spec)
    text = project.ok("diff", "old", "new")
    assert text.index("Worse") < text.index("the change is −0.5") < text.index("No change")


def test_counts_are_compared_as_separate_samples(project):
    hypothesis = "hypothesis h = {} errors in 100"
    [score] = diff(project, hypothesis.format(40), hypothesis.format(10))["scores"]
    assert (score["difference"], score["paired"], score["verdict"]) == (-0.3, False, "better")


def test_other_targets_and_drafts_are_not_compared(project):
    [score] = diff(project, LINE, "predict z from x")["scores"]
    assert (score["verdict"], score["reason"]) == ("unknown", "they predict different things")
    project.ok("run", "a.eval", "--draft")
    assert "a draft has no test scores" in project.ok("diff", "new", "a.draft")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("results.json", "<<<<<<< HEAD", "is not JSON"),
        ("results.json", "[]", "not a report folder"),
        ("results.json", '{"format": 1}', "damaged at `draft`"),
        ("results.json", '{"format": 2}', "newer"),
        ("rows.csv", "row,key,part,fold,target\n1,oops,test,,1", "`rows.csv` is damaged"),
        ("rows.csv", "", "`rows.csv` is damaged"),
    ],
)
def test_a_damaged_report_is_refused(project, name, text, cause):
    run_as(project, "old", LINE)
    project.write(f"old/{name}", text)
    done = project("diff", "old", "old")
    assert done.status == 2
    assert cause in done.err


@pytest.mark.parametrize("paths", [[".", "."], ["a.csv", "."], ["no", "ne"], ["."]])
def test_what_is_no_report_is_refused(project, paths):
    done = project("diff", *paths)
    assert done.status == 2
    assert "report folder" in done.err
