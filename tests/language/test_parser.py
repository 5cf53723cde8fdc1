"""What each statement means. The expected values are written out from docs/language.md."""

from pathlib import Path

import pytest

from evalspec import spec as s
from evalspec.expressions import Binary, Call, ColumnRef, Literal, Node
from evalspec.language.parser import analyse, parse
from evalspec.language.scanner import keywords

X, Y = ColumnRef("x"), ColumnRef("y")
RESERVED = {"all", "pi", "not", "true", "false", "none"}


def test_the_one_line_spec():
    text = "model poly degree 1..20; select by 10-fold cv; report ci 95%; compare h1 h2"
    assert parse(text) == s.Spec(
        models=(s.Model("poly", "poly", (s.Setting("degree", tuple(range(1, 21))),)),),
        select=s.Select("cv", 10),
        comparisons=(s.Compare((s.Word("h1"), s.Word("h2"))),),
    )


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("", {}),
        ("# only a comment\n;;", {}),
        ('title "a # b; c"', {"title": "a # b; c"}),
        ("note 'a'; note \"b\\n\"", {"notes": ("a", "b\\n")}),
        ("seed 7", {"seed": 7}),
        ('data "a.csv"', {"data": s.File("a.csv")}),
        (r'data separator "\t"', {"read_options": s.ReadOptions(separator="\t")}),
        (
            'data decimal "," sheet 2024 missing ["n/d", -200] columns [a, b-c, `d e`]',
            {
                "read_options": s.ReadOptions(
                    decimal=",", sheet="2024", missing=("n/d", "-200"), columns=("a", "b-c", "d e")
                )
            },
        ),
        (
            "simulate 5 rows x ~ uniform(-1, 1), y ~ bernoulli(x)",
            {
                "simulation": s.Simulation(
                    5,
                    (
                        s.Variable("x", "uniform", (Literal(-1), Literal(1))),
                        s.Variable("y", "bernoulli", (X,)),
                    ),
                )
            },
        ),
        ("predict y as class", {"predict": s.Predict(Y, "classification")}),
        (
            "predict y as number from x, LOG(x)",
            {"predict": s.Predict(Y, "regression", s.Features(False, (), (X, Call("log", (X,)))))},
        ),
        (
            "predict y from all except [x, y]",
            {"predict": s.Predict(Y, None, s.Features(True, (X, Y)))},
        ),
        ("positive 1", {"positive": Literal("1")}),
        ("positive Yes", {"positive": Literal("Yes")}),
        ("drop rows where x = y", {"filters": (s.Filter(False, Binary("==", X, Y)),)}),
        ("keep rows where x", {"filters": (s.Filter(True, X),)}),
        ("drop missing; drop duplicates", {"drop_missing": True, "drop_duplicates": True}),
        ("id x; keep together y; order by x", {"id": X, "group": Y, "order": X}),
        ("split 70/30", {"split": s.Split(0.7, 0, 0.3)}),
        ("split 33.3/33.3/33.4", {"split": s.Split(0.333, 0.333, 0.334)}),
        (
            "split none; select by validation",
            {"split": s.Split(1, 0, 0), "select": s.Select("validation")},
        ),
        ('test on "t.csv"; validate on rows where x', {"test": s.File("t.csv"), "validation": X}),
        ("select by 5-fold cv repeated 3", {"select": s.Select("cv", 5, 3)}),
        ("select by cv with one-se rule", {"select": s.Select("cv", one_se=True)}),
        ("select by folds in x", {"select": s.Select("folds", column=X)}),
        ("select by AICc", {"select": s.Select("aicc")}),
        ("metric AUC, log-loss", {"metrics": (s.Word("auc"), s.Word("log-loss"))}),
        ("threshold 0.3", {"threshold": s.Threshold(0.3)}),
        ("threshold for recall 80%", {"threshold": s.Threshold(0.8, "recall")}),
        (
            "model M = linear on log scale from x",
            {"models": (s.Model("M", "linear", (), None, True, s.Features(False, (), (X,))),)},
        ),
        ("hypothesis h = 28 correct in 40", {"hypotheses": (s.Hypothesis("h", (12, 40)),)}),
        (
            "hypothesis gpt-4o = predictions x probability y",
            {"hypotheses": (s.Hypothesis("gpt-4o", predictions=X, probability=Y),)},
        ),
        (
            'id y; hypothesis h = grades x in "g.csv"',
            {"id": Y, "hypotheses": (s.Hypothesis("h", grades=X, file=s.File("g.csv")),)},
        ),
        ("report ci 99.9% wilson", {"level": 0.999, "interval_method": s.Word("wilson")}),
        ("report fits, by x; report fits", {"sections": (s.Word("fits"),), "slices": (X,)}),
        ("compare all by t", {"comparisons": (s.Compare((), s.Word("t")),)}),
    ],
)
def test_statement(text, fields):
    assert parse(text) == s.Spec(**fields)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("knn k=5", [5]),
        ("knn k 1e2", [100]),
        ("knn k [9, 1..3]", [9, 1, 2, 3]),
        ("knn k 1..10 step 4", [1, 5, 9]),
        ("knn k 1..4 log 7", [1, 2, 3, 4]),
        ("knn k 1...3", [1, 2, 3]),
        ("ridge lambda 0.1..0.5 step 0.1", [0.1, 0.2, 0.3, 0.4, 0.5]),
        ("ridge lambda 1e-3..1e3 log 7", [0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0]),
        ("ridge lambda [0, 2]", [0.0, 2.0]),
        ("tree depth [none, 2]", [None, 2]),
        ("poly interactions [true, FALSE]", [True, False]),
        ('estimator "a.B" max_Features [1, 1.0, true, "all"]', [1, 1.0, True, "all"]),
        ('estimator "a.B" step -1..1', [-1, 0, 1]),
    ],
)
def test_values_and_their_types(text, values):
    [setting] = parse(f"model {text}").models[0].settings
    assert list(map(repr, setting.values)) == list(map(repr, values))


def test_only_an_estimator_keeps_the_case_of_its_parameters():
    svm, tree = parse(
        'model estimator "a.SVC" C 1 max_iter 9\nMODEL Tree Depth 2 MIN-LEAF 3'
    ).models
    assert svm.estimator == s.Word("a.SVC")
    assert [x.parameter for x in svm.settings] == ["C", "max_iter"]
    assert (tree.name, [x.parameter for x in tree.settings]) == ("tree", ["depth", "min-leaf"])


def test_requirements():
    text = """model New = linear; model old = knn
    REQUIRE accuracy of new≥90 % for each x
    forbid old beats new by 0.5; require new trails old by under 1%; forbid target-leak"""
    new, old = s.Word("New"), s.Word("old")
    assert parse(text).requirements == (
        s.Requirement(
            "require accuracy of new >= 90% for each x",
            False,
            s.Bound(s.Word("accuracy"), new, ">=", s.Amount(0.9, True)),
            X,
        ),
        s.Requirement("forbid old beats new by 0.5", True, s.Beats(old, new, s.Amount(0.5))),
        s.Requirement(
            "require new trails old by under 1%",
            False,
            s.Beats(new, old, s.Amount(0.01, True), True),
        ),
        s.Requirement("forbid target-leak", True, s.Word("target-leak")),
    )


@pytest.mark.parametrize("word", sorted(keywords().keys() - RESERVED - {"one-se"}))
def test_a_keyword_works_as_a_column(word):
    spec = parse(
        f"predict {word} from all except {word}, {word} + {word}; id {word}; report by {word}\n"
        f"keep rows where not {word} in [1] and {word} is missing; select by folds in {word}\n"
        f"model linear from {word}; hypothesis h = predictions {word} probability {word}"
    )
    assert spec.predict.target == spec.id == spec.hypotheses[0].probability == ColumnRef(word)


@pytest.mark.parametrize("name", ["größe", "価格", "मूल्य", "cafe\u0301", "_x1"])
def test_columns_in_any_script(name):
    assert parse(f"predict {name}").predict.target == ColumnRef(name)


def test_what_a_word_processor_does_to_a_spec():
    typed = "\ufefftitle “Bob’s – cars”\rmodel\u00a0tree min–leaf 2\r\nkeep rows where x ≥ −1"
    plain = 'title "Bob’s – cars"\nmodel tree min-leaf 2\nkeep rows where x >= -1'
    assert parse(typed) == parse(plain)


def test_a_statement_goes_on_after_a_comma_or_inside_brackets():
    assert parse("predict y from x, # first\n\n log(\nx\n)") == parse("predict y from x, log(x)")


@pytest.mark.parametrize(
    "text",
    [
        "model poly degree 2 interactions true steps 1..9 rate 0.5",
        "model baseline; model linear; select by aic",
        "order by t; predict y from lag(y, 1); compare winner last-value",
        'split 80/20; validate on "v.csv"; select by validation',
        "compare linear baseline",
        "hypothesis h = scores x; split none; report sampling, by g",
        "require r2 > 80%; require accuracy >= 100%; require grade > 3",
        "report ci 90%; report ci 90%",
        "model tree; model linear; report criteria",
    ],
)
def test_statements_that_go_together(text):
    assert analyse(text).diagnostics == ()


def test_only_an_except_without_brackets_is_open():
    assert parse("predict y from all except a, b").predict.features.open_except
    assert not parse("predict y from all except [a], b").predict.features.open_except


def _nodes(value):
    if isinstance(value, Node):
        yield value
    if isinstance(value, Node | s.Spec | tuple):
        for part in value if isinstance(value, tuple) else vars(value).values():
            yield from _nodes(part)


def test_every_node_knows_its_place():
    text = """data "a.csv" decimal ","; id i; positive 1; split 80/20; threshold 0.2
    predict y from all except a, log(b) * -2; drop rows where c in [1] or not d is missing
    model e = estimator "a.B" C 1; hypothesis h = scores pi * s in "h.csv"; select by folds in f
    metric auc; report ci 90% delong, fits, by g; compare e h by delong
    require auc of e > 50% for each g; forbid e beats h by 1%; forbid tie"""
    spec = parse(text, Path("a.eval"))
    for node in _nodes(spec):
        span = node.span
        assert (span.file, span.source) == ("a.eval", text.split("\n")[span.line - 1])
        if isinstance(node, ColumnRef):
            assert span.source[span.column - 1 :][: span.length] == node.name


def test_sound_statements_survive_a_mistake():
    spec, diagnostics, parsed = analyse("model ploy\nmodel linear\nseed 3")
    assert (spec.seed, len(spec.models), len(diagnostics), parsed) == (3, 1, 1, True)


@pytest.mark.parametrize("text", ["model poly 3", "predict lg(y)", 'data "a" decimal "x"'])
def test_a_spec_that_lost_its_foundation_is_not_checked_against_data(text):
    assert not analyse(text).parsed
