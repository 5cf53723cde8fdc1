"""Each mistake is reported once, at its place, with a way out."""

from pathlib import Path

import pytest

from evalspec.diagnostics import EvalspecError
from evalspec.language.parser import analyse, parse

# The spec, the text under the caret, and words from the message or its help.
SYNTAX = [
    ("modle linear", "modle", "did you mean `model`?"),
    ("comparex a b", "comparex", "did you mean `compare`?"),
    ("group by x", "group", "`keep together COLUMN`"),
    ("group by x", "group", "`report by COLUMN`"),
    ("// why", "/", "a comment starts with `#`"),
    ("data cars.csv", "cars.csv", 'write `data "cars.csv"`'),
    ("test on ../t.csv", "../t.csv", 'write `test on "../t.csv"`'),
    ("title Fuel economy", "Fuel economy", 'write `title "Fuel economy"`'),
    ('data "cars.csv', '"', "never closed"),
    ("predict `a", "`", "backtick is never closed"),
    ("predict fixed acidity from x", "acidity", "backticks, as in `fixed acidity`"),
    ("id education-num", "-", "backticks, as in `education-num`"),
    ("predict y ~ x", "~", "after `from`"),
    ("predict y using x", "using", "after `from`"),
    ("plot fits", "plot", "`report "),
    ("report bias variance", "variance", "write `bias-variance`"),
    ("require new > old", "old", "`require new beats old`"),
    ("require mse < baseline", "baseline", "`require winner beats baseline`"),
    ("model poly(degree=2)", "(", "without brackets"),
    ("model logistic C 1", "C", "1 / C"),
    ("metric neg_mean_squared_error", "neg_mean_squared_error", "did you mean `mse`?"),
    ('hypothesis h = grades "a.csv"', '"a.csv"', 'grades COLUMN in "FILE"'),
    ("predict y form x", "form", "did you mean `from`?"),
    ("predict y from", "", "expected a column or an expression after `from`"),
    ("predict all", "all", "reserved"),
    ("predict y from a, all", "all", "comes first"),
    ("predict y from a,", ",", "nothing follows this comma"),
    ("predict y from a,\nmodel linear", ",", "nothing follows this comma"),
    ("predict y from log(a\nmodel linear", "(", "add the `)`"),
    ("predict y from [a,\n  b]", "[", "expected a column"),
    ("predict y seed 3", "seed", "new line"),
    ("drop x", "x", "all except"),
    ("keep rows where a && b", "&", "write `and`"),
    ("keep rows where 1 < x < 3", "<", "join two comparisons"),
    ("keep rows where x in (1, 2)", "(", "square brackets"),
    ("model poly degree 1:5", ":", "`1..20`"),
    ("model poly degree 1, 2", "2", "`[1, 2, 4]`"),
    ("model linear from x on log scale", "on", "comes before `from`"),
    ('model estimator "a.B" kernel rbf', "rbf", '`"rbf"`'),
    ("hypothesis gpt-3.5 = scores x", "gpt-3", "a name is one word"),
    ("hypothesis h = grades ok in bot.csv", "bot", "a file goes in quotes"),
    ("model a = poly 3\ncompare a baseline", "3", "write it like"),
    ("order date\npredict y from lag(y, 1)", "date", "expected `by`"),
    ("require winner beat baseline", "beat", "did you mean `beats`?"),
]

DATA = [
    ("seed 1.5", "1.5", "whole number"),
    ("seed 1e999", "1e999", "too large"),
    ('data "https://example.org/a.csv"', '"https://example.org/a.csv"', "local files"),
    ('data ""', '""', "empty"),
    ('data sep ";"', "sep", "did you mean `separator`?"),
    ('data separator "tab"', '"tab"', "one character"),
    ('data decimal ";"', '";"', "a comma or a point"),
    ('data encoding "rot13"', '"rot13"', "no known encoding"),
    ('data dates "dd/mm"', '"dd/mm"', "%d"),
    ("data columns [a, a]", "[a, a]", "`a` twice"),
    ('data sheet "a" sheet "b"', 'sheet "b"', "given twice"),
    ("simulate 0 rows x ~ bernoulli(1)", "0", "at least 1"),
    ("simulate 9 rows x ~ normal(0)", "normal", "takes 2 arguments"),
    ("simulate 9 rows x ~ normal(0, -1)", "-1", "cannot be negative"),
    ("simulate 9 rows x ~ uniform(1, 0)", "0", "upper bound"),
    ("simulate 9 rows x ~ bernoulli(1.5)", "1.5", "between 0 and 1"),
    ("simulate 9 rows y ~ bernoulli(x), x ~ bernoulli(1)", "x", "before `y`"),
    ("simulate 9 rows x ~ bernoulli(1), X ~ bernoulli(1)", "X", "drawn twice"),
    ('data "a"; simulate 9 rows x ~ bernoulli(1)', "simulate 9 rows x ~ bernoulli(1)", "both"),
    ('predict "y"', '"y"', "backticks, not in quotes"),
    ("predict y from 2020", "2020", "must use a column"),
    ("predict lg(y)", "lg", "did you mean `log`?"),
    ("predict y from x - mean(x)", "mean", "one row at a time"),
    ("predict min(y)", "min", "2 or more arguments"),
    ("keep rows where x == none", "none", "is missing"),
    ("keep rows where d > 2020-01-31", "2020-01-31", 'write `"2020-01-31"`'),
    ("predict y from lag(y, 1)", "lag(y, 1)", "order by"),
    ("order by t; predict y from lag(y, -1)", "-1", "look back"),
    ("order by t; keep rows where lag(y, 1) > 0", "lag(y, 1)", "condition on rows"),
]

PROTOCOL = [
    ("split 80/30", "split 80/30", "add up to 100"),
    ("split 0.8/0.2", "split 0.8/0.2", "write `split 80/20`"),
    ("split 100/0", "split 100/0", "`split none`"),
    ("split 80", "split 80", "two or three"),
    ('split none; test on "t"', "split none", "disagree"),
    ('split 80/20; test on "t"', "split 80/20", "both choose"),
    ('split 60/20/20; validate on "v"', "split 60/20/20", "both choose"),
    ("split 80/20; select by validation", "select by validation", "60/20/20"),
    ("select by test", "test", "too good to be true"),
    ("select by train", "train", "most complex"),
    ("select by rmse", "rmse", "write `metric rmse`"),
    ("select by 1-fold cv", "1", "at least 2"),
    ("select by cv repeated 1001", "repeated 1001", "1,000 repeats"),
    ("select by loocv repeated 2", "repeated 2", "only k-fold"),
    ("select by aic with one-se rule", "with one-se rule", "no standard error"),
    ("model tree; select by aic", "select by aic", "10-fold cv"),
    ("model linear steps 5; select by bic", "select by bic", "`steps`"),
    ("model linear on log scale; select by bic", "select by bic", "log scale"),
    ("model knn; report criteria", "criteria", "no honest count"),
    ("order by t; select by loocv", "select by loocv", "the future"),
    ("order by t; select by cv repeated 2", "select by cv repeated 2", "follow time"),
    ("order by t; report ci bootstrap", "bootstrap", "order of the rows"),
    ("order by t; compare all by bootstrap", "bootstrap", "order of the rows"),
    ("order by t; report bias-variance", "bias-variance", "bootstrap"),
    ("metric rsme", "rsme", "did you mean `rmse`?"),
    ("metric roc_auc", "roc_auc", "did you mean `auc`?"),
    ("threshold 30", "30", "did you mean `30%`?"),
    ("threshold for f1 80%", "f1", "`recall` or `precision`"),
]

MODELS = [
    ("model ploy degree 2; compare ploy baseline", "ploy", "did you mean `poly`?"),
    ("model poly degre 2", "degre", "did you mean `degree`?"),
    ("model ridge alpha 2", "alpha", "did you mean `lambda`?"),
    ("model baseline k 2", "k", "no parameters"),
    ("model poly degree 1 to 5", "to", "two dots"),
    ("model poly degree 1..1000000000", "1000000000", "from 0 to 100"),
    ("model knn k 1.5", "1.5", "whole number"),
    ("model knn k true", "true", "whole number"),
    ("model knn k none", "none", "whole number"),
    ("model ridge lambda -1", "-1", "at least 0"),
    ("model boosting rate 0", "0", "above 0"),
    ("model poly interactions 1", "1", "`true` or `false`"),
    ("model knn k []", "k []", "no values"),
    ("model knn k [1..3, 2]", "2", "twice"),
    ("model knn k 1 k 2", "k", "given twice"),
    ("model knn k 5..1", "5..1", "write `1..5`"),
    ("model knn k 1..5 step 0.5", "0.5", "whole number"),
    ("model ridge lambda 1..5 step 0", "0", "above 0"),
    ("model ridge lambda 0.1..1", "0.1..1", "needs a spacing"),
    ("model ridge lambda 0..1 log 5", "0..1 log 5", "above 0"),
    ("model linear rate 0.1", "rate", "add `steps"),
    ("model logistic on log scale", "on log scale", "classes"),
    ("model estimator", "estimator", "name of a class"),
    ('model estimator "SVC"', '"SVC"', "a module and a class"),
    ('model knn "a.B"', '"a.B"', "only `estimator`"),
    ("model knn; model knn", "knn", "model second = knn"),
    ("model a = knn; hypothesis A = scores x", "A", "used twice"),
    ("model winner = knn", "winner", "reserved"),
    ("model baseline = knn", "baseline", "reserved"),
    ("hypothesis all = scores x", "all", "reserved"),
    ("hypothesis h = 41 errors in 40", "41 errors in 40", "cannot be 41"),
    ("hypothesis h = 0 errors in 0", "0", "at least 1"),
    ("hypothesis h = scores x scores y", "scores y", "given twice"),
    ("hypothesis h = grades x scores y", "hypothesis h = grades x scores y", "`grades` alone"),
    ('hypothesis h = grades x in "g.csv"', '"g.csv"', "add `id COLUMN`"),
    ("hypothesis h = scores x; select by cv", "select by cv", "only hypotheses"),
    ("hypothesis h = scores x; split 80/20", "split 80/20", "only hypotheses"),
    ("hypothesis h = scores x; predict y from z", "z", "only hypotheses"),
    ("hypothesis h = scores x; report fits", "fits", "only hypotheses"),
    ('hypothesis h = scores x; test on "t"', 'test on "t"', "every row"),
    ("hypothesis h = 1 error in 9; report by g", "g", "no rows"),
]

QUESTIONS = [
    ("report ci 0.95", "0.95", "write `ci 95%`"),
    ("report ci 100%", "100%", "below 100%"),
    ("report ci 95% wlad", "wlad", "did you mean `wald`?"),
    ("report ci 95% fits", "fits", "comma"),
    ("report ci 90%; report ci 95%", "ci 95%", "given twice"),
    ("report learning-curves", "learning-curves", "did you mean `learning-curve`?"),
    ("report by a, b", "b", "its own `by`"),
    ("report auc", "auc", "write `metric auc`"),
    ("report optimism", "optimism", "`simulate`"),
    ("model curve = poly; compare curv baseline", "curv", "did you mean `curve`?"),
    ("compare winner", "compare winner", "two names"),
    ("compare h1 H1", "H1", "itself"),
    ("compare h1 vs h2", "vs", "leave out `vs`"),
    ("model h1 = knn; compare h1 h2", "h2", "only if the spec declares no such name"),
    ("hypothesis a = scores x; compare a h1", "h1", "has none"),
    ("require h1 beats baseline", "h1", "only in `compare`"),
    ("compare winner last-value", "last-value", "needs `order by`"),
    ("require error < 20", "20", "did you mean `20%`?"),
    ("require accuracy > 100%", "100%", "use `>=`"),
    ("require mse > -1", "-1", "at least 0"),
    ("require rmse < 5%", "5%", "has units"),
    ("require accuracy = 1", "=", "exactly"),
    ("metric mae; require winner beats baseline by 1%", "1%", "has units"),
    ("metric auc; require winner beats baseline by 2", "2", "below 1"),
    ("require winner beats baseline by -1", "-1", "trails"),
    ("require accuracy", "accuracy", "not a claim"),
    ("require tie", "tie", "write `forbid tie`"),
    ("forbid target-leek", "target-leek", "did you mean `target-leak`?"),
    ("forbid tie for each g", "g", "whole evaluation"),
]


@pytest.mark.parametrize(("text", "marked", "words"), SYNTAX + DATA + PROTOCOL + MODELS + QUESTIONS)
def test_mistake(text, marked, words):
    [found] = analyse(text).diagnostics
    assert found.span.source[found.span.column - 1 :][: found.span.length] == marked
    assert words in f"{found.message}\n{found.help}"


def test_independent_mistakes_come_together_in_order():
    text = "seed 1\nmodel ploy\npredict y from\nmetric rsme\nseed 2\n"
    with pytest.raises(EvalspecError) as raised:
        parse(text, Path("cars.eval"))
    assert (
        str(raised.value)
        == """\
error: there is no model family `ploy`
 --> cars.eval:2:7
  |
2 | model ploy
  |       ^^^^
help: did you mean `poly`?

error: expected a column or an expression after `from`
 --> cars.eval:3:15
  |
3 | predict y from
  |               ^
help: write it like `predict y from a, b` or `predict y from all except [a, b]`

error: there is no metric `rsme`
 --> cars.eval:4:8
  |
4 | metric rsme
  |        ^^^^
help: did you mean `rmse`?

error: `seed` is given twice
 --> cars.eval:5:1
  |
5 | seed 2
  | ^^^^^^
 --> cars.eval:1:1
  |
1 | seed 1
  | ^^^^^^
help: remove one of them"""
    )


def test_an_open_bracket_does_not_hide_later_mistakes():
    found = analyse("model knn k [1, 2\nmetric rsme\nmodel poly degre 1 lambda -1").diagnostics
    assert [(d.span.line, d.span.column) for d in found] == [(1, 13), (2, 8), (3, 12), (3, 27)]
