"""Expressions and lists of features, from their parse trees."""

import re
from collections.abc import Mapping

from evalspec.diagnostics import mistake
from evalspec.expressions import (
    FUNCTIONS,
    Binary,
    Call,
    Expression,
    Function,
    Literal,
    Membership,
    Pi,
    Unary,
    columns_of,
    lags,
    to_text,
    walk,
)
from evalspec.language.gathering import each
from evalspec.language.literals import LITERALS, column, literal, written
from evalspec.language.trees import Phrase, Token
from evalspec.language.words import known_word
from evalspec.phrases import count, shortened
from evalspec.spec import Features

_OPERATORS = {"=": "==", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "**": "^", "×": "*"}
_ALIASES = {"ln": "log", "sigmoid": "logistic", "factor": "category", "c": "category"}
_ALIASES |= {"shift": "lag", "gaussian": "normal", "binomial": "bernoulli"}
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_SUMMARIES = ("mean", "median", "sum", "sd", "std", "var", "scale", "rank", "count")


def operator(token: Token) -> str:
    return _OPERATORS.get(token.text, token.text.lower())


def expression(phrase: Phrase) -> Expression:
    span, parts = phrase.span, phrase.parts()
    match phrase.rule:
        case "column":
            return column(phrase)
        case "constant" if phrase.first.type == "PI":
            return Pi(span=span)
        case "constant":
            return _literal(phrase.first)
        case "group":
            return expression(parts[0])
        case "call":
            return _call(phrase)
        case "membership":
            values = tuple(map(_literal, parts[1].items(*LITERALS)))
            return Membership(expression(parts[0]), values, bool(phrase.token("NOT")), span=span)
        case "is_missing":
            test = "is not missing" if phrase.token("NOT") else "is missing"
            return Unary(test, expression(parts[0]), span=span)
        case "prefix":
            operand = expression(parts[0])
            if phrase.first.type == "MINUS" and (value := constant(operand)) is not None:
                return Literal(-value, span=span)
            return Unary(operator(phrase.first), operand, span=span)
    if phrase.first.type == "NUMBER" and _DATE.fullmatch(date := written(phrase)):
        raise mistake("this would subtract, and it looks like a date", span, f'write `"{date}"`')
    sign = next(child for child in phrase.children if isinstance(child, Token))
    left, right = each(expression, parts)
    return Binary(operator(sign), left, right, span=span)


def constant(expression: Expression) -> int | float | None:
    """Its value, if it is a plain number."""
    value = expression.value if isinstance(expression, Literal) else None
    return None if isinstance(value, bool | str) else value


def of_columns(built: Expression, what: str) -> Expression:
    """The expression, which must not be the same in every row."""
    if columns_of(built):
        return built
    quoted = any(isinstance(n, Literal) and isinstance(n.value, str) for n in walk(built))
    raise mistake(
        f"{what} must use a column, and `{shortened(to_text(built))}` has none",
        built.span,
        "a column goes in backticks, not in quotes"
        if quoted
        else "a column with such a name goes in backticks",
    )


def condition(phrase: Phrase) -> Expression:
    """What follows `where`."""
    built = of_columns(expression(phrase), "a condition")
    refuse_lag(built, "a condition on rows", "it decides which rows `lag` would count back through")
    return built


def refuse_lag(built: Expression, place: str, reason: str) -> None:
    if calls := lags(built):
        raise mistake(
            f"`lag` cannot be used in {place}, since {reason}",
            calls[0].span,
            "use `lag` in the features of `predict` or `model`",
        )


def features(phrase: Phrase) -> Features:
    excepted = phrase.part("excepted")
    built = each(expression, [part for part in phrase.parts() if part is not excepted])
    return Features(
        phrase.first.type == "ALL",
        tuple(dict.fromkeys(map(column, excepted.parts()))) if excepted else (),
        tuple(dict.fromkeys(of_columns(feature, "a feature") for feature in built)),
        open_except=bool(built and excepted and not excepted.token("LBRACKET")),
        span=phrase.span,
    )


def applied(
    name: Token, arguments: list[Phrase], table: Mapping[str, Function], what: str
) -> tuple[str, tuple[Expression, ...]]:
    """A function or a distribution, and as many arguments as it takes."""
    word = known_word(name, table, what, _ALIASES).text
    function = table[word]
    if not function.fewest <= len(arguments) <= function.most:
        takes = count(function.fewest, "argument")
        if function.most > function.fewest:
            takes = f"{function.fewest} or more arguments"
        raise mistake(
            f"`{word}` takes {takes}, not {len(arguments)}",
            name.span,
            f"write `{function.example}`: {function.meaning}",
        )
    return word, each(expression, arguments)


def _call(phrase: Phrase) -> Call:
    name = phrase.first
    if name.text.lower() in _SUMMARIES:
        raise mistake(
            f"there is no function `{name.text}`",
            name.span,
            "an expression sees one row at a time, so that it cannot leak; "
            "models scale their features and fill gaps themselves",
        )
    function, arguments = applied(name, phrase.parts(), FUNCTIONS, "function")
    if function == "lag" and not (isinstance(rows := constant(arguments[1]), int) and rows >= 1):
        raise mistake(
            "`lag` must look back a whole number of rows, at least 1",
            arguments[1].span,
            "write it like `lag(sales, 7)`",
        )
    return Call(function, arguments, span=phrase.span)


def _literal(node: Phrase | Token) -> Literal:
    value = literal(node)
    if value is None:
        raise mistake(
            "`none` is not a value that a row can have",
            node.span,
            'write `x is missing` to test for a gap, or `"none"` for that label',
        )
    return Literal(value, span=node.span)
