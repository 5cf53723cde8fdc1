"""What is refused, what stays shut, and what must not change a number."""

import numpy as np
import pytest

import evalspec
from evalspec.interpreter.binding.bind import bind
from evalspec.interpreter.evaluation import evaluate
from evalspec.interpreter.selection import memo
from evalspec.models import fitting
from tests.sections.running import SINE, stored

THREE = "simulate 50 rows a ~ normal(0, 1), b ~ normal(0, 1), c ~ normal(0, 1), y ~ normal(a, 1)"
GUIDES = "bias-variance, learning-curve, fits, criteria, importance, calibration"


def classes(count=2):
    random = np.random.default_rng(0)
    y = np.arange(120) % count
    return {
        "id": np.arange(120),
        "x": y + random.normal(size=120),
        "y": y,
        "g": np.arange(120) // 4,
    }


@pytest.mark.parametrize(
    ("spec", "said"),
    [
        (f"{THREE}; report fits", "`linear` has 3 features"),
        (f"{SINE}; report calibration", "`y` is a number"),
        (f"{SINE}; model knn; report coefficients", "`knn` has no coefficients"),
        (f"{SINE}; model knn; report criteria", "cannot score `knn`"),
        (f"{SINE}; model baseline; report importance", "no model has a feature"),
        (f"{THREE}; order by c; report sampling", "break up their order"),
        (f"{THREE}; test on rows where c > 0; report optimism", "cannot follow `test on`"),
        ("hypothesis h = 1 errors in 9; report calibration", "no target"),
        ('data "none.csv"; report optimism', "only simulated data"),
        ("simulate 10 rows x ~ normal(3, 1), y ~ normal(0, x)", "in further rows"),
        ("simulate 6 rows x ~ normal(0, 1), y ~ normal(x, 1); predict y as class", "no further"),
    ],
)
def test_refused_before_any_fit(spec, said):
    with pytest.raises(evalspec.EvalspecError, match=said) as refusal:
        bind(evalspec.parse(spec))
    assert all(found.span and found.help for found in refusal.value.diagnostics)


def test_test_rows_guide_nothing():
    spec = f"predict y from x; id id; test on rows where id >= 90; report {GUIDES}"
    data, changed = classes(), classes()
    changed["x"][90:] *= -5
    a, b = stored(spec, data), stored(spec, changed)
    assert a["models"]["logistic"].pop("estimates") != b["models"]["logistic"].pop("estimates")
    assert a["models"]["logistic"] == b["models"]["logistic"]


def test_a_draft_describes_no_estimate():
    assert stored(f"{SINE}; report sampling", draft=True)["sampling"] == {}


def test_jobs_and_the_cache_change_nothing_and_a_rerun_refits_nothing(monkeypatch):
    monkeypatch.setattr(memo, "_WORTH_SECONDS", -1)
    monkeypatch.setattr(
        "evalspec.store.cache.DiskCache.put", lambda _, k, v, s: kept.update({k: v})
    )
    monkeypatch.setattr("evalspec.store.cache.DiskCache.get", lambda _, k: kept.get(k))
    kept = {}
    spec = f"{SINE}; model tree depth 1..3; report bias-variance, learning-curve, importance, fits"
    alone = stored(spec)["models"]
    assert stored(spec, jobs=2, cache=True)["models"] == alone
    real = fitting.fit

    def only_constants(data, learner):
        assert learner.family != "tree"
        return real(data, learner)

    monkeypatch.setattr(fitting, "fit", only_constants)
    assert stored(f'title "New"; {spec}', cache=True)["models"] == alone


def test_one_neighbour_is_never_the_underfit():
    # Among equal features it has the worst training error too.
    data = {"x": np.arange(200) % 4, "y": np.random.default_rng(0).normal(size=200)}
    shown = stored("predict y; model knn k [1, 40]; report fits", data)["fits"]
    assert [(one["params"]["k"], one["role"]) for one in shown] == [
        (40, "selected"),
        (1, "overfit"),
    ]


def test_features_made_from_one_column_are_drawn_over_it():
    spec = "simulate 200 rows x ~ uniform(-1, 1), y ~ normal(x ^ 2, 0.001)"
    result = evalspec.run(f"{spec}; predict y from x, x ^ 2, x ^ 3; report fits")
    curves = [
        line.get_xydata()
        for name, figure in result.figures.items()
        if name.startswith("fit")
        for line in figure.axes[0].lines
        if len(line.get_xdata()) > 100 and line.get_linestyle() == "-"
    ]
    assert curves
    for x, y in map(np.transpose, curves):
        assert y == pytest.approx(x**2, abs=0.002)


def test_darts_among_several_classes_follow_the_own_class():
    data = classes(3)
    data["x"] = data["y"] + data["x"] / 100
    spec = evalspec.parse("predict y as class from x; model knn k 1; report bias-variance")
    (darts,) = evaluate(bind(spec, data)).sections["bias-variance"].darts
    assert darts.mean.tolist() == [1] * 12


@pytest.mark.parametrize(
    ("spec", "count"),
    [
        (f"predict y from x; keep together g; metric auc; report {GUIDES}, sampling", 2),
        (f"predict y from x; model logistic; metric f1; split none; report {GUIDES}, sampling", 3),
        ("predict x from y, lag(x, 1); order by id; report learning-curve, importance, fits", 2),
        ("predict x from g; select by loocv; metric r2; report learning-curve, importance", 2),
        ("predict y from x; select by validation; report learning-curve, calibration", 2),
        (f"{THREE}; predict y from lag(a, 1); order by c; report bias-variance", 0),
        ("hypothesis a = 0 errors in 9; hypothesis b = 5 errors in 5; report sampling", 0),
    ],
)
def test_every_protocol_is_reported(spec, count, tmp_path):
    result = evalspec.run(spec, classes(count) if count else None, jobs=1, cache=False)
    text = (result.save(tmp_path / "report") / "report.md").read_text()
    kinds = {"learning-curve": "learning", "fits": "fits", "bias-variance": "darts"}
    kinds |= {name: name for name in ("importance", "calibration", "sampling")}
    for name in set(result.to_dict()["plan"]["sections"]) & set(kinds):
        assert f"figures/{kinds[name]}-" in text
    assert " nan" not in text and "None" not in text
