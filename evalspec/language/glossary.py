"""The statements, options and terminals in plain words, for messages and editors."""

from typing import NamedTuple

from evalspec.phrases import choices
from evalspec.vocabulary import CRITERIA


class Usage(NamedTuple):
    meaning: str
    examples: tuple[str, ...]

    @property
    def help(self) -> str:
        return f"write it like {choices(self.examples)}"


def _usage(meaning: str, *examples: str) -> Usage:
    return Usage(meaning, examples)


STATEMENTS = {
    "title": _usage("the report's title", 'title "Fuel economy"'),
    "note": _usage("a remark for the report", 'note "Prices are in euros."'),
    "seed": _usage("the one source of randomness", "seed 7"),
    "data": _usage(
        "the data file, and how to read it", 'data "cars.csv"', 'data "cars.csv" separator ";"'
    ),
    "simulate": _usage(
        "made-up data with a known truth",
        "simulate 50 rows x ~ uniform(0, 1), y ~ normal(2 * x, 0.3)",
    ),
    "predict": _usage(
        "the target and the features", "predict y from a, b", "predict y from all except [a, b]"
    ),
    "positive": _usage("the class that counts as positive", 'positive "Yes"'),
    "keep": _usage(
        "the rows to use, or the groups that no split may cut",
        "keep rows where year > 75",
        "keep together patient",
    ),
    "drop": _usage(
        "the rows to leave out", "drop rows where price <= 0", "drop missing", "drop duplicates"
    ),
    "id": _usage("the column that identifies a row", "id customer"),
    "order": _usage("the column that puts the rows in time order", "order by date"),
    "split": _usage(
        "the shares of training, validation and test rows",
        "split 80/20",
        "split 60/20/20",
        "split none",
    ),
    "test": _usage("a given test set", "test on rows where year > 80", 'test on "test.csv"'),
    "validate": _usage(
        "a given validation set", "validate on rows where year == 80", 'validate on "valid.csv"'
    ),
    "select": _usage(
        "how the best candidate is chosen",
        "select by 10-fold cv",
        "select by bic",
        "select by 5-fold cv repeated 3 with one-se rule",
    ),
    "metric": _usage("what to measure; the first selects and compares", "metric rmse, mae"),
    "threshold": _usage(
        "the least probability that counts as positive",
        "threshold 0.3",
        "threshold for recall 80%",
    ),
    "model": _usage(
        "a family of models, and the values to try",
        "model poly degree 1..10",
        "model near = knn k [1, 5, 25] from a, b",
    ),
    "hypothesis": _usage(
        "a model that was trained elsewhere",
        "hypothesis old = 12 errors in 40",
        "hypothesis new = predictions guess",
    ),
    "report": _usage(
        "the level of the intervals, more sections, or subgroups",
        "report ci 95%, learning-curve",
        "report by region",
    ),
    "compare": _usage("whether the differences are real", "compare a b", "compare all"),
    "require": _usage(
        "a claim that the whole interval must support",
        "require accuracy > 90%",
        "require new beats old",
        "require new trails old by under 1%",
    ),
    "forbid": _usage(
        "a claim or a finding that fails the run", "forbid target-leak", "forbid old beats new"
    ),
}

OPTIONS = {
    "separator": _usage("the character between cells", 'separator ";"', r'separator "\t"'),
    "decimal": _usage("the decimal mark", 'decimal ","', 'decimal "."'),
    "encoding": _usage("the text's encoding", 'encoding "cp1250"', 'encoding "utf-8"'),
    "sheet": _usage("the sheet of a workbook", 'sheet "2024"'),
    "dates": _usage("how dates are written", 'dates "%d/%m/%Y"'),
    "missing": _usage("the spellings of a missing value", 'missing ["-200", "n/d"]'),
    "columns": _usage("names for a file that has no header", "columns [a, b, c]"),
}

PROTOCOLS = {
    "loocv": "leave-one-out cross-validation",
    "validation": "the score on a validation set",
    **CRITERIA,
}

BUILT_IN_NAMES = {
    "winner": "the model with the best selection score",
    "baseline": "the training mean, or the most frequent class",
    "last-value": "the latest earlier value of the target, under `order by`",
}

# Every terminal but the keywords, which speak for themselves.
TERMINALS = {
    "COLUMN": "a column",
    "QUOTED": "a column",
    "FUNCTION": "a function",
    "DISTRIBUTION": "a distribution",
    "FAMILY": "a model family",
    "LABEL": "a word",
    "METHOD": "a method",
    "METRIC_NAME": "a metric",
    "NAME": "the name of a model or hypothesis",
    "NEW_NAME": "`NAME =`",
    "OPTION": "an option",
    "PARAMETER": "a parameter",
    "PROTOCOL": "a way to select",
    "SECTION": "a section",
    "SUBJECT": "a metric, a name or a finding",
    "IN_FILE": "`in`",
    "NUMBER": "a number",
    "STRING": "text in quotes",
    "COMPARISON": "a comparison such as `>`",
    "CARET": "`^`",
    "DOTS": "`..`",
    "STAR": "`*`",
    "PLUS": "`+`",
    "MINUS": "`-`",
    "SLASH": "`/`",
    "EQUALS": "`=`",
    "TILDE": "`~`",
    "PERCENT": "`%`",
    "COMMA": "a comma",
    "LPAREN": "`(`",
    "RPAREN": "`)`",
    "LBRACKET": "`[`",
    "RBRACKET": "`]`",
    "END": "the end of the statement",
}
