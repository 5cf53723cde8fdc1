import pytest

from evalspec.diagnostics import EvalspecError
from evalspec.language.formatter import format_spec


@pytest.mark.parametrize(
    ("written", "canonical"),
    [
        ("MODEL Near=KNN K=5", "model Near = knn k 5"),
        ("model tree depth[ 1 ,2, ], min–leaf 1 ... 9", "model tree depth [1, 2] min-leaf 1..9"),
        ("model ridge lambda 1e-3..1e3  LOG 50", "model ridge lambda 1e-3..1e3 log 50"),
        ("model estimator 'a.B' C=-1", 'model estimator "a.B" C -1'),
        ("keep rows where `x`=-1 AND(y<>2)", "keep rows where x == -1 and (y != 2)"),
        ("predict LOG( y )from x ** 2,`a b`", "predict log(y) from x^2, `a b`"),
        ("compare a, b", "compare a b"),
        ("positive 1", 'positive "1"'),
        ("report ci wald", "report ci 95% wald"),
        ("split 80% / 20%", "split 80/20"),
        ("metric RMSE mae", "metric rmse, mae"),
        ("select by 5 folds with one-se", "select by 5-fold cv with one-se rule"),
        ("select by FOLDS in f", "select by folds in f"),
        ("hypothesis h=3 error out of 9", "hypothesis h = 3 errors in 9"),
        ('title “Say "hi"”', "title 'Say \"hi\"'"),
        ("model ploy", "model ploy"),
    ],
)
def test_habits_are_tidied(written, canonical):
    assert format_spec(written) == canonical + "\n"


@pytest.mark.parametrize(
    "text", ['model estimator "a.B" C 1..9, step 2', "model linear, on 1", "compare a b, by t"]
)
def test_a_comma_stays_where_it_keeps_a_word_from_being_a_keyword(text):
    assert format_spec(text) == text + "\n"


def test_comments_and_paragraphs_stay():
    written = (
        "\n\n  # top  \r\nseed 1;id x;# both\n\n\n\npredict y from a,#first\n# alone\nb #last\n#end"
    )
    assert format_spec(written) == (
        "# top\nseed 1\nid x  # both\n\n"
        "predict y from a,  #first\n    # alone\n    b  #last\n#end\n"
    )


def test_only_long_statements_take_several_lines():
    assert format_spec("predict y from a,\n b") == "predict y from a, b\n"
    names = [f"feature_{n}" for n in range(10, 20)]
    assert format_spec(f"predict y from {','.join(names)}") == (
        f"predict y from {', '.join(names[:7])},\n    {', '.join(names[7:])}\n"
    )


def test_an_empty_spec_stays_empty():
    assert format_spec("\n;\n") == ""


def test_a_syntax_error_stops_it():
    with pytest.raises(EvalspecError, match="never closed"):
        format_spec("model knn k [1")
