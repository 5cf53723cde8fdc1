"""Any small table with any valid spec gives a report or a diagnostic."""

import json
import warnings

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import evalspec

CELLS = [
    st.floats(-10, 10),
    st.floats(-10, 10) | st.none(),
    st.sampled_from([0.0, 1.0]),
    st.integers(0, 4),
    st.sampled_from([1e-150, 1.0, 3e9, -1e150]),
    st.sampled_from(["p", "q", "r", None]),
    st.just(1.0),
]
MODELS = [
    "linear", "poly degree 0..4", "poly degree 2 lambda [0, 1] interactions true", "ridge", "lasso",
    "logistic", "logistic lambda [0.1, 10]", "stepwise", "knn", "knn k 9", "tree depth 1..3",
    "forest trees 2", "boosting rounds [1, 3]", "linear on log scale", "poly degree 2 steps [1, 9]",
    "baseline", "linear from category(a)",
]  # fmt: skip
CHOICES = [
    ["predict y", "predict y as class", "predict y as number", "predict y from a", ""],
    ["", "", "split none", "split 60/20/20", "test on rows where n > 9",
     "validate on rows where n < 4"],
    ["", "", "select by loocv", "select by 2-fold cv repeated 2", "select by validation",
     "select by bic", "select by folds in g", "select by cv with one-se rule"],
    ["", "", "", "keep together g", "order by n", "order by g",
     "order by n; keep together g", "id n"],
    ["", "", "", "", "metric r2", "metric mae", "metric auc", "metric f1, log-loss",
     "metric average-precision", "threshold for recall 80%", "metric precision; threshold 0.9"],
    ["", "", "drop missing", "drop duplicates", "keep rows where n > 2",
     "hypothesis h = predictions b"],
    ["", "compare all", "compare h1 h2", "report by g", "require winner beats baseline for each g"],
    ["", "", "", "report coefficients", "report criteria", "report fits", "report learning-curve",
     "report importance", "report calibration", "report sampling", "report bias-variance"],
]  # fmt: skip


@st.composite
def tables(draw):
    rows = draw(st.integers(1, 30))
    cells = {name: draw(st.sampled_from(CELLS)) for name in "aby"}
    return {"n": list(range(rows)), "g": [row // 3 for row in range(rows)]} | {
        name: draw(st.lists(cell, min_size=rows, max_size=rows)) for name, cell in cells.items()
    }


@st.composite
def specs(draw):
    models = draw(st.lists(st.sampled_from(MODELS), max_size=2))
    lines = [f"model m{number} = {model}" for number, model in enumerate(models)]
    return "\n".join(lines + [draw(st.sampled_from(choice)) for choice in CHOICES]) + "\n"


def attempt(spec, table, draft=False):
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        try:
            result = evalspec.run(spec, table, draft=draft, cache=False)
        except evalspec.EvalspecError as error:
            assert str(error).startswith("error: ")
            return None
        stored = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    for estimate in stored["estimates"].values():
        if estimate["low"] is not None and estimate["high"] is not None:
            assert estimate["low"] <= estimate["value"] <= estimate["high"]
    return result


@settings(
    max_examples=150, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck)
)
@given(specs(), tables(), st.booleans())
def test_a_run_gives_results_or_a_diagnostic(spec, table, draft):
    attempt(spec, table, draft)
