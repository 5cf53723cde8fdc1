"""Numbers, strings and column names, as values."""

from fractions import Fraction
from math import isinf

from evalspec.diagnostics import mistake
from evalspec.expressions import ColumnRef, Value
from evalspec.language.trees import Phrase, Token
from evalspec.phrases import shortened
from evalspec.spec import Amount, File

LITERALS = ("STRING", "TRUE", "FALSE", "NONE")
_CONSTANTS = {"TRUE": True, "FALSE": False, "NONE": None}


def literal(node: Phrase | Token) -> Value:
    if isinstance(node, Phrase) or node.type == "NUMBER":
        return number(node)
    return unquoted(node) if node.type == "STRING" else _CONSTANTS[node.type]


def unquoted(token: Token) -> str:
    """What a string, a name in backticks or a bare word says."""
    if token.type == "QUOTED":
        return token.text[1:-1].replace("``", "`")
    return token.text[1:-1] if token.type == "STRING" else token.text


def written(node: Phrase | Token) -> str:
    """A number or a word as it was written, without any quotes."""
    if isinstance(node, Token):
        return unquoted(node)
    return "".join(token.text for _, token in node.leaves())


def number(node: Phrase | Token) -> int | float:
    """An int if it is written with digits alone."""
    text = written(node).replace("_", "")
    if isinf(value := float(text)):
        raise mistake(f"`{shortened(text)}` is too large", node.span, "numbers go up to 1e308")
    digits = text.removeprefix("-")
    if not digits.isdigit():
        return value
    return int(digits.lstrip("0") or 0) * (-1 if value < 0 else 1)


def exact(value: int | float) -> Fraction:
    """The decimal that was written, so that three steps of 0.1 make 0.3."""
    return Fraction(repr(value))


def whole(phrase: Phrase, what: str, least: int, help: str) -> int:
    value = number(phrase)
    if value != int(value) or value < least:
        raise mistake(
            f"{what} must be a whole number of at least {least}, not {value}", phrase.span, help
        )
    if value >= 2**63:
        raise mistake(f"{what} is too large", phrase.span, help)
    return int(value)


def amount(phrase: Phrase) -> Amount:
    value, percent = number(phrase.parts()[0]), phrase.last.type == "PERCENT"
    return Amount(float(exact(value) / 100 if percent else value), percent, span=phrase.span)


def column(phrase: Phrase) -> ColumnRef:
    return ColumnRef(unquoted(phrase.first), span=phrase.span)


def file(token: Token) -> File:
    path = unquoted(token)
    if not path.strip():
        raise mistake("the path is empty", token.span, 'name a file, as in `"cars.csv"`')
    if "://" in path:
        raise mistake(
            "a spec reads local files only", token.span, "download the file, and give its path"
        )
    return File(path, span=token.span)
