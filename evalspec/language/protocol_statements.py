"""The statements that say how to split, select and measure."""

from evalspec import limits
from evalspec.diagnostics import mistake
from evalspec.expressions import Expression
from evalspec.language import formulas, literals
from evalspec.language.gathering import each
from evalspec.language.glossary import PROTOCOLS, STATEMENTS
from evalspec.language.trees import Phrase, Token
from evalspec.language.words import known_word
from evalspec.spec import File, Select, Split, Threshold, Word
from evalspec.vocabulary import METRICS

_METRIC_ALIASES = {
    "mean-squared-error": "mse",
    "root-mean-squared-error": "rmse",
    "mean-absolute-error": "mae",
    "r-squared": "r2",
    "r²": "r2",
    "acc": "accuracy",
    "error-rate": "error",
    "sensitivity": "recall",
    "f1-score": "f1",
    "roc": "auc",
    "roc-auc": "auc",
    "pr-auc": "average-precision",
    "cross-entropy": "log-loss",
    "neg-mean-squared-error": "mse",
    "neg-root-mean-squared-error": "rmse",
    "neg-mean-absolute-error": "mae",
    "neg-brier-score": "brier",
}

_PROTOCOL_ALIASES = {"loo": "loocv", "leave-one-out": "loocv", "holdout": "validation"}
_PROTOCOL_ALIASES |= dict.fromkeys(("cross-validation", "k-fold", "kfold"), "10-fold cv")

_SELF_DECEPTIONS = {
    "test": "selecting on the test set would make its score too good to be true",
    "train": "selecting on the training rows would always pick the most complex candidate",
}


def split(statement: Phrase) -> Split:
    if statement.token("NONE"):
        return Split(1, 0, 0, span=statement.span)
    shares = [literals.exact(literals.number(part.parts()[0])) for part in statement.parts()]
    help = STATEMENTS["split"].help
    if len(shares) not in (2, 3):
        raise mistake(f"`split` takes two or three shares, not {len(shares)}", statement.span, help)
    if min(shares) <= 0 or max(shares) >= 100:
        raise mistake("each share of a split must be above 0 and below 100", statement.span, help)
    if sum(shares) != 100:
        if sum(shares) == 1:
            help = f"write `split {'/'.join(f'{float(100 * share):g}' for share in shares)}`"
        raise mistake(
            f"the shares of a split must add up to 100, not {float(sum(shares)):.10g}",
            statement.span,
            help,
        )
    train, *validation, test = (float(share / 100) for share in shares)
    return Split(train, sum(validation), test, span=statement.span)


def given_rows(statement: Phrase) -> File | Expression:
    """What follows `test on` or `validate on`."""
    path = statement.token("STRING")
    return literals.file(path) if path else formulas.condition(statement.parts()[0])


def select(statement: Phrase) -> Select:
    method, folds, repeats, column = "cv", None, 1, None
    if word := statement.token("PROTOCOL"):
        method = _protocol(word)
    elif given := statement.part("given_folds"):
        method, column = "folds", literals.column(given.parts()[0])
    elif count := statement.parts()[0].part():
        folds = literals.whole(
            count,
            "the number of folds",
            2,
            "each fold is scored by a fit to the others; write `select by 10-fold cv`, "
            "or `select by loocv` for folds of one row",
        )
    if repeated := statement.part("repeats"):
        help = "write it like `select by 10-fold cv repeated 5`"
        if method != "cv":
            raise mistake("only k-fold cv has random folds to repeat", repeated.span, help)
        repeats = literals.whole(repeated.parts()[0], "the number of repeats", 1, help)
        if repeats > limits.REPEATS:
            raise mistake(f"the limit is {limits.REPEATS:,} repeats", repeated.span, help)
    rule = statement.part("one_se")
    if rule and method not in ("cv", "loocv", "folds", "validation"):
        raise mistake(
            f"`{method}` has no standard error for the one-se rule to use",
            rule.span,
            "remove the rule, or write `select by 10-fold cv with one-se rule`",
        )
    return Select(method, folds, repeats, column, bool(rule), span=statement.span)


def _protocol(token: Token) -> str:
    word = token.text.lower()
    if reason := _SELF_DECEPTIONS.get(word.removesuffix("ing")):
        raise mistake(reason, token.span, "write `select by 10-fold cv` or `select by validation`")
    if word in METRICS:
        raise mistake(
            f"`{word}` is a metric, and `select by` takes a way to estimate one",
            token.span,
            f"write `metric {word}` and `select by 10-fold cv`: the first metric selects",
        )
    return known_word(token, ["10-fold cv", *PROTOCOLS], "way to select", _PROTOCOL_ALIASES).text


def metric(token: Token) -> Word:
    return known_word(token, METRICS, "metric", _METRIC_ALIASES)


def metrics(statement: Phrase) -> tuple[Word, ...]:
    return tuple(dict.fromkeys(each(metric, statement.tokens("METRIC_NAME"))))


def threshold(statement: Phrase) -> Threshold:
    amount = literals.amount(statement.parts()[0])
    token = statement.token("METRIC_NAME")
    goal = metric(token).text if token else None
    help = STATEMENTS["threshold"].help
    if token and goal not in ("recall", "precision"):
        raise mistake("a threshold can be chosen for `recall` or `precision`", token.span, help)
    if not (0 < amount.value < 1 or (goal and amount.value == 1)):
        if not amount.percent and 1 < amount.value <= 100:
            help = f"did you mean `{amount.value:g}%`?"
        what = f"the {goal} to reach" if goal else "a threshold is a probability, so it"
        raise mistake(f"{what} must lie between 0 and 1", amount.span, help)
    return Threshold(amount.value, goal, span=statement.span)
