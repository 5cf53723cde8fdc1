"""Results of every shape that the report must handle, from small simulated tables."""

from functools import cache

import numpy as np

import evalspec
from evalspec.interpreter.binding.bind import bind
from evalspec.interpreter.evaluation import evaluate
from evalspec.report.files import render

LONG = "a_very_long_name_that_goes_on_and_on_and_never_seems_to_come_to_an_end_at_all"
HOSTILE_TITLE = "<script>alert(1)</script> {{ 7*7 }} *b* [x](y) \x1b[31m"
HOSTILE_COLUMN = "<b>x</b> $\\frac$ | @octocat"
HOSTILE_LABELS = ["<img src=x onerror=alert(1)>", "$a$ | www.example.org", '日本語 _हिन्दी_ id="q"']


def numbers(rows=160):
    rng = np.random.default_rng(1)
    x, z = rng.uniform(0, 10, rows), rng.normal(size=rows)
    return {
        "day": np.arange(rows) // 2,
        "site": rng.choice(["north", "south", "islet"], rows, p=[0.5, 0.44, 0.06]),
        "z": z,
        "x": x,
        "y": 30 - 4 * x + 0.3 * x**2 + z + rng.normal(0, 1.5, rows),
    }


def two_classes(rows=300):
    table = numbers(rows)
    return table | {"y": np.where(table["y"] > 21, "yes", "no")}


def labelled(labels, rows, column="x"):
    rng = np.random.default_rng(2)
    classes = np.arange(rows) % len(labels)
    return {column: classes + rng.normal(0, 0.7, rows), "y": np.array(labels)[classes]}


def saved(rows=200):
    rng = np.random.default_rng(3)
    y = rng.integers(0, 2, rows)
    said = {
        name: 1 / (1 + np.exp(-(2 * y - 1) * skill - rng.normal(size=rows)))
        for name, skill in {"pa": 1.4, "pb": 1.2, "pc": 0.6, "pd": 0.1}.items()
    }
    grades = {"ga": rng.random(rows) < 0.7, "gb": rng.random(rows) < 0.85}
    grades = {name: values.astype(int) for name, values in grades.items()}
    return {"site": rng.choice(["north", "south"], rows), **said, **grades, "y": y}


SPECS = {
    "headline": (
        'title "Does it bend?"; predict y from x\n'
        "model poly degree 1..20; select by 10-fold cv; report ci 95%; compare h1 h2",
        numbers,
    ),
    "guessed": ("model linear; report coefficients", numbers),
    "models": (
        'note "A note for the reader."; predict y from x, z, site\n'
        "model ridge; model knn k 1..9; model poly degree 1..3 lambda [0.01, 1, 100]\n"
        "compare all; report coefficients, by site; require rmse < 2; forbid target-leak",
        numbers,
    ),
    "nested": ("predict y from x; model poly degree 1..4; split none; compare h1 h2", numbers),
    "cross-validated": ("predict y from x, z; model linear; split none; metric r2", numbers),
    "criterion": ("predict y from x; model poly degree 0..8; select by bic", numbers),
    "validation": (
        "predict y from x; model knn k 1..20; select by validation with one-se rule",
        numbers,
    ),
    "time": ("predict y from x, z; order by day; model ridge lambda [1, 10]", numbers),
    "groups": ("predict y from x, z; keep together day; model linear", numbers),
    "descent": ("predict y from x, z; model linear steps 1..200 rate 0.05", numbers),
    "failing": ("predict y from x, z; model linear steps 400 rate [0.05, 1000]", numbers),
    "simulated": (
        "simulate 60 rows x ~ uniform(0, 1), y ~ normal(sin(2*pi*x), 0.3)\n"
        "predict y; model poly degree 0..14",
        None,
    ),
    "classes": (
        "predict y from x, z; model logistic lambda 1; model poly degree 1..3 lambda 1\n"
        "metric recall, precision, auc; threshold for recall 80%; report by site\n"
        "require recall > 60% for each site; compare winner baseline",
        two_classes,
    ),
    "strings": (
        'predict y from x, z; model svm = estimator "sklearn.svm.SVC" kernel ["rbf", "linear"]\n'
        "select by 3-fold cv",
        two_classes,
    ),
    "crowded": (
        f"predict y; model {LONG} = knn k 1..200; select by 3-fold cv; compare winner baseline",
        lambda: labelled([f"{LONG}_{i}" for i in range(30)], 600, LONG),
    ),
    "hostile": (
        f'title "{HOSTILE_TITLE}"; note "1. ``` #12 :smile:"; predict y; model knn k 1..5\n'
        "report by y",
        lambda: labelled(HOSTILE_LABELS, 120, HOSTILE_COLUMN),
    ),
    "sections": (
        "predict y from x, z; model poly degree 1..4; model knn k [1, 9]; report fits, criteria\n"
        "report bias-variance, learning-curve, importance, sampling",
        numbers,
    ),
    "class sections": (
        "simulate 80 rows x ~ uniform(0, 1), y ~ bernoulli(x); predict y; model knn k [1, 9]\n"
        "select by 3-fold cv; report fits, bias-variance, calibration, sampling, optimism",
        None,
    ),
    "textbook": ("hypothesis h = 12 errors in 40", None),
    "counts": (
        "hypothesis a = 30 errors in 100; hypothesis b = 20 errors in 100; compare a b\n"
        "require error of b < 25%",
        None,
    ),
    "hypotheses": (
        "predict y; compare all; report by site\n"
        + "\n".join(f"hypothesis {name} = probability p{name}" for name in "abcd"),
        saved,
    ),
    "grades": (
        "hypothesis old = grades ga; hypothesis new = grades gb; compare new old\n"
        "require new beats old; forbid old beats new",
        saved,
    ),
    "undefined": (
        "predict y as number; hypothesis h = predictions p; metric r2, mse",
        lambda: {"p": np.linspace(4, 6, 30), "y": np.full(30, 5.0)},
    ),
}


def run(text, data=None, draft=False):
    return evaluate(bind(evalspec.parse(text), data), draft=draft)


@cache
def results(name, draft=False):
    text, table = SPECS[name]
    return run(text, table and table(), draft)


@cache
def files(name, draft=False):
    return render(results(name, draft))
