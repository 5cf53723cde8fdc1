"""The statements that ask: `report`, `compare`, `require` and `forbid`."""

from math import inf

from evalspec.diagnostics import mistake, suggest
from evalspec.language import formulas, literals
from evalspec.language.glossary import STATEMENTS
from evalspec.language.layout import one_line
from evalspec.language.names import Names
from evalspec.language.protocol_statements import metric
from evalspec.language.trees import Phrase, Token
from evalspec.language.words import known_word
from evalspec.spec import Amount, Beats, Bound, Compare, Requirement, Spec, Word
from evalspec.vocabulary import COMPARISON_METHODS, FINDINGS, INTERVAL_METHODS, METRICS, SECTIONS


def interval(phrase: Phrase) -> tuple[float, Word | None]:
    """The level and the method of `ci`."""
    level = Spec.level
    if written := phrase.part():
        amount = literals.amount(written)
        level = amount.value
        if not (amount.percent and 0.01 <= level < 1):
            number = literals.number(written.parts()[0])
            meant = 100 * number if number < 1 else number
            raise mistake(
                "the level of an interval is a percentage, from 1% to below 100%",
                amount.span,
                f"write `ci {meant if 50 <= meant < 100 else 95:g}%`",
            )
    word = phrase.token("METHOD")
    if word and word.text.lower() in SECTIONS:
        raise mistake(
            f"`{word.text}` is a section, not a method", word.span, "put a comma before it"
        )
    return level, known_word(word, INTERVAL_METHODS, "interval method") if word else None


def section(token: Token, after_slice: bool) -> Word:
    word = token.text.lower()
    if word in METRICS:
        raise mistake(f"`{word}` is a metric, not a section", token.span, f"write `metric {word}`")
    if word in ("roc", "confusion", "confusion-matrix", "residuals"):
        raise mistake(
            f"there is no section `{word}` to ask for",
            token.span,
            "remove it: every report shows that where it applies",
        )
    if after_slice and not suggest(word, SECTIONS):
        raise mistake(
            f"there is no section `{token.text}`",
            token.span,
            "each column for subgroups needs its own `by`, as in `report by a, by b`",
        )
    return known_word(token, SECTIONS, "section")


def compare(statement: Phrase, names: Names) -> Compare:
    tokens = statement.tokens("NAME")
    if len(tokens) == 1:
        raise mistake(
            "`compare` needs at least two names",
            statement.span,
            f"write `compare {tokens[0].text} baseline`, or `compare all`",
        )
    word = statement.token("METHOD")
    method = known_word(word, COMPARISON_METHODS, "comparison method") if word else None
    return Compare(names.distinct(tokens, ranks=True), method, span=statement.span)


def requirement(statement: Phrase, names: Names) -> Requirement:
    forbid = statement.first.type == "FORBID"
    phrase, each = statement.parts()[0], statement.part("column")
    claim: Bound | Beats | Word
    if phrase.rule == "bound":
        claim = _bound(phrase, names)
    elif phrase.rule == "finding":
        claim = _finding(phrase.first, forbid, each)
    else:
        a, b = names.distinct(phrase.tokens("SUBJECT", "NAME"))
        margin = literals.amount(written) if (written := phrase.part()) else None
        if margin and margin.value < 0:
            raise mistake(
                "a margin cannot be negative",
                margin.span,
                "to allow a small loss, write it like `new trails old by under 1%`",
            )
        claim = Beats(a, b, margin, phrase.rule == "trails", span=phrase.span)
    column = literals.column(each) if each else None
    return Requirement(one_line(statement), forbid, claim, column, span=statement.span)


def _finding(token: Token, forbid: bool, each: Phrase | None) -> Word:
    word = token.text.lower()
    if word in METRICS or (not forbid and word not in FINDINGS):
        help = STATEMENTS["require"].help
        raise mistake(f"`{token.text}` alone is not a claim", token.span, help)
    code = known_word(token, FINDINGS, "finding", {"leak": "target-leak", "leakage": "target-leak"})
    if not forbid:
        raise mistake("a finding cannot be required", token.span, f"write `forbid {word}`")
    if each:
        raise mistake("a finding is about the whole evaluation", each.span, "remove `for each`")
    return code


def _bound(phrase: Phrase, names: Names) -> Bound:
    word = metric(phrase.first)
    [sign] = phrase.tokens("COMPARISON", "EQUALS")
    operator, amount = formulas.operator(sign), literals.amount(phrase.parts()[0])
    if operator in ("==", "!="):
        raise mistake(
            "an interval cannot show that a metric is exactly some value",
            sign.span,
            "use `>`, `>=`, `<` or `<=`",
        )
    check_percent(amount, word.text)
    low, high, value = METRICS[word.text].low, METRICS[word.text].high, amount.value
    if not low <= value <= high or (operator, value) in (("<", low), (">", high)):
        extent = f"lies between {low:g} and {high:g}"
        if inf in (-low, high):
            extent = f"is at least {low:g}" if high == inf else f"is at most {high:g}"
        help = "give a bound that it can reach"
        if high == 1 and 1 < value <= 100 and not amount.percent:
            help = f"did you mean `{value:g}%`?"
        elif low <= value <= high:
            help += f", or use `{operator}=`"
        raise mistake(
            f"`{word.text}` {extent}, "
            f"so `{operator} {literals.written(phrase.parts()[0])}` tests nothing",
            amount.span,
            help,
        )
    subject = names.distinct(phrase.tokens("NAME"))
    return Bound(word, subject[0] if subject else None, operator, amount, span=phrase.span)


def check_percent(amount: Amount, name: str) -> None:
    """Grades may be rates, which only the data can tell."""
    if amount.percent and METRICS[name].high != 1 and name != "grade":
        raise mistake(
            f"`%` is for metrics between 0 and 1, and `{name}` has units",
            amount.span,
            f"give the amount in the units of `{name}`, without `%`",
        )
