"""What the report says. Numbers come from the sources named, or from the results it was given."""

from dataclasses import replace

import numpy as np
import pytest
from markdown_it import MarkdownIt

import evalspec
from evalspec.diagnostics import width
from evalspec.interpreter.binding.bind import bind
from evalspec.interpreter.evaluation import with_looks
from evalspec.report import pages
from evalspec.report.charts import Line, Rule
from evalspec.report.files import render
from evalspec.report.outline import document
from evalspec.report.summary import plan_summary, summary
from evalspec.results.evaluation import Finding
from tests.report import gallery


def markdown(results):
    return pages.markdown(document(results))


def opening(results):
    return markdown(results).partition("Contents:")[0]


def chart(results, name):
    return next(chart for chart in document(results).charts() if chart.name == name)


def flat(text):
    return " ".join(text.split())


def test_the_answer_has_the_threshold_and_the_metrics_that_the_spec_names():
    random = np.random.default_rng(0)
    x = random.normal(size=500)
    table = {"x": x, "y": x + random.normal(size=500) > 0}
    result = evalspec.run("predict y; metric auc, recall; threshold 0.3", table)
    text, recall = flat(str(result)), result.estimates["recall"].value
    assert "when its probability is at least 0.3" in text
    assert f"recall is {100 * recall:.1f}% (95% interval" in text
    assert "recall" not in str(evalspec.run("predict y", table))


def test_the_file_of_each_hypothesis_is_named(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text("q,ok\nq1,1\nq2,0\nq3,1\n")
    spec = 'id q; hypothesis old = grades ok in "a.csv"; hypothesis new = grades ok in "b.csv"'
    (tmp_path / "gate.eval").write_text(spec)
    folder = evalspec.run(tmp_path / "gate.eval").save(tmp_path / "report")
    assert "`old` in `a.csv` and `new` in `b.csv`" in (folder / "report.md").read_text("utf-8")


def test_the_answer_has_the_winner_its_estimate_and_the_baseline():
    results = gallery.results("headline")
    mse, degree = results.estimates["mse"], results.models["poly"].selected + 1
    for text in (opening(results).replace("**", ""), flat(summary(results))):
        assert f"`poly` with `degree {degree}`" in text
        assert f"is {mse.value:.1f} (95% interval {mse.low:.1f} to {mse.high:.1f}); lower" in text
        assert "That beats the baseline" in text
        assert f"`h1` (`poly degree {degree}`)" in text


@pytest.mark.parametrize(
    ("better", "said"),
    [("baseline", "That is worse than the"), (None, "not enough data to tell whether that beats")],
)
def test_the_answer_does_not_flatter_a_winner_that_fails_to_beat_the_baseline(better, said):
    results = gallery.results("headline")
    against = replace(results.against_baseline, better=better)
    assert said in opening(replace(results, against_baseline=against))


def test_a_guessed_target_is_the_first_thing_said():
    problem = bind(evalspec.parse("model linear"), gallery.numbers())
    planned = plan_summary(problem.plan, problem.summary, problem.findings)
    for text in (summary(gallery.results("guessed")), planned):
        assert text.startswith("The spec names no target, so the last column, `y`, was taken.")


@pytest.mark.parametrize("name", ["classes", "hypotheses"])
def test_the_positive_class_is_printed(name):
    results = gallery.results(name)
    assert f"(positive class `{results.plan.positive}`)" in summary(results)


@pytest.mark.parametrize(
    ("code", "beside"),
    [("target-leak", True), ("looks-grouped", True), ("looks-ordered", True), ("tie", False)],
)
def test_a_finding_that_could_void_the_estimate_stands_beside_it(code, beside):
    results = replace(gallery.results("headline"), findings=(Finding(code, "`z` is odd.", "Act."),))
    assert ("`z` is odd." in opening(results)) == beside
    assert "`z` is odd. Act." in flat(summary(results))


def test_more_than_one_look_is_said_at_the_top():
    results = gallery.results("headline")
    assert "looked at **3 times**" in opening(with_looks(results, 3))
    assert "looked at" not in markdown(with_looks(results, 1))


def test_no_test_row_reaches_a_draft():
    text = "id n; predict y from x; test on rows where n >= 120; model poly degree 1..3"
    table = gallery.numbers() | {"n": np.arange(160)}
    changed = table | {"y": np.where(table["n"] >= 120, table["y"] + 1, table["y"])}
    first, second = (gallery.run(text, data, draft=True) for data in (table, changed))
    assert render(first) == render(replace(second, data=first.data))
    assert "the test set is shut" in opening(first)
    assert "the test set is shut" in summary(first)


@pytest.mark.parametrize(
    ("name", "step"),
    [
        ("textbook", "p = 12/40 = 0.300"),
        ("textbook", "√(0.300 × 0.700 / 40) = 0.0725"),
        ("textbook", "0.300 ± 1.96 × 0.0725 = 0.300 ± 0.142`, which is **0.158 to 0.442**"),
        ("textbook", "is 8.40, so **the conditions hold**"),
        ("textbook", "| 0.166 to 0.465 |"),
        ("counts", "√(0.300 × 0.700 / 100 + 0.200 × 0.800 / 100) = 0.0608"),
        ("counts", "**−0.019 to 0.219**"),
        ("counts", "separate samples"),
    ],
)
def test_the_textbook_interval_is_worked_as_in_mitchell(name, step):
    """Machine Learning, sections 5.2.2 and 5.5; the exact limits are those of R's binom.test."""
    assert step in gallery.files(name)["report.md"]


def test_nested_predictions_are_not_credited_to_one_of_several_models():
    text = "predict y from x; model linear; model poly degree 2; split none"
    report = markdown(gallery.run(text, gallery.numbers()))
    assert "the largest miss of `winner`" in report
    assert "`winner` is whichever model won in each fold" in report


def test_the_textbook_interval_is_called_unreliable_where_it_is():
    text = markdown(gallery.run("hypothesis h = 1 errors in 20"))
    assert "**the conditions do not hold**" in text
    assert "impossible" in text


def test_comparisons_name_their_test_their_adjustment_and_who_may_be_best():
    text = gallery.files("hypotheses")["report.md"]
    assert "`mcnemar`" in text
    assert "scored on the same rows" in text
    assert "Holm" in text
    assert "`a` and `b` cannot be ruled out as best." in text


@pytest.mark.parametrize("pair", ["new old", "old new"])
def test_the_better_one_is_named_first_whichever_way_round_they_are_compared(pair):
    text = f"hypothesis old = grades ga; hypothesis new = grades gb; compare {pair}"
    assert "`new` is better than `old`" in summary(gallery.run(text, gallery.saved()))


def test_an_open_requirement_says_how_many_rows_would_decide_it():
    results = gallery.results("counts")
    needed = results.requirements[0].evidence[0].rows_needed
    assert f"about {-(-needed // 10) * 10} scored rows would decide it" in flat(summary(results))
    assert "that interval includes 25%" in flat(summary(results))


def test_a_small_subgroup_is_marked():
    assert "| `islet` (few rows) |" in gallery.files("classes")["report.md"]


def test_the_selection_curve_of_simulated_data_has_the_true_error_and_the_noise_floor():
    results = gallery.results("simulated")
    marks = {mark.label: mark for mark in chart(results, "selection-poly").marks}
    assert isinstance(marks["true"], Line)
    assert marks["true"].y == [c.extras["true"] for c in results.models["poly"].candidates]
    assert isinstance(marks["noise floor"], Rule)
    assert marks["noise floor"].y == pytest.approx(0.3**2)


def test_a_grid_is_drawn_through_its_selected_candidate():
    results = gallery.results("models")
    model = results.models["poly"]
    chosen = model.candidates[model.selected]
    line = [c.score for c in model.candidates if c.params["lambda"] == chosen.params["lambda"]]
    marks = {mark.label: mark for mark in chart(results, "selection-poly").marks}
    assert list(marks["held out"].y) == line
    assert list(marks["selected"].y) == [chosen.score]


def test_the_confusion_matrix_has_actual_classes_as_rows():
    table = {"said": list("aaab"), "y": list("abbb")}
    text = markdown(gallery.run("predict y; hypothesis h = predictions said", table))
    assert "| `a` | **1** | 0 |\n| `b` | 2 | **1** |" in text
    assert "to predict `a` for `b`, in 2 rows" in text


def test_a_huge_sweep_keeps_the_report_small():
    text = "predict y from x, z; model ridge lambda 1e-3..1e3 log 3000; select by 2-fold cv"
    files = render(gallery.run(text, gallery.numbers(40)))
    assert "The best 50 of the 3,000 candidates" in files["report.md"]
    assert len(files["report.html"]) < 100_000


def test_a_terminal_table_lines_up_wide_characters():
    names = ["日本語", "b", "longer_name"]
    text = "; ".join(f"hypothesis {name} = {i + 5} errors in 50" for i, name in enumerate(names))
    rows = [line for line in summary(gallery.run(text)).splitlines() if line.startswith("  ")]
    assert len(rows) == 4
    assert len({width(row) for row in rows}) == 1


def test_advice_keeps_the_backticks_that_a_spec_needs(tmp_path):
    x = np.random.default_rng(0).normal(size=200)
    result = evalspec.run("predict y", {"sale price": x, "z": x[::-1], "y": 2 * x})
    result.save(tmp_path / "report")
    advice = "all except [`sale price`]"
    assert advice in (tmp_path / "report/report.html").read_text(encoding="utf-8")
    assert advice in MarkdownIt().render((tmp_path / "report/report.md").read_text("utf-8"))
