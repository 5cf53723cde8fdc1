"""One statement in its canonical form. Numbers, ranges and brackets stay as they were written."""

from collections.abc import Iterator
from typing import NamedTuple

from evalspec.expressions import column_text, value_text
from evalspec.language import literals
from evalspec.language.formulas import operator
from evalspec.language.scanner import keywords
from evalspec.language.trees import Phrase, Token

_AS_WRITTEN = ("COLUMN", "LABEL", "NAME", "NEW_NAME", "SUBJECT", "PARAMETER", "NUMBER")
_TIGHT_BEFORE = ("COMMA", "RPAREN", "RBRACKET", "PERCENT", "DOTS", "CARET", "FOLD", "FOLDS")
_TIGHT_AFTER = ("LPAREN", "LBRACKET", "DOTS", "CARET", "FUNCTION", "DISTRIBUTION")
_OPTIONAL_COMMAS = ("data", "model", "hypothesis", "compare")


class Piece(NamedTuple):
    """A token's canonical text, with the space before it. It is empty for a habit to drop."""

    token: Token
    text: str


def one_line(statement: Phrase) -> str:
    return "".join(piece.text for piece in pieces(statement))


def pieces(statement: Phrase) -> Iterator[Piece]:
    leaves = list(statement.leaves())
    own_parameters = any(t.text.lower() == "estimator" for t in statement.tokens("FAMILY"))
    tight = True
    for index, (phrase, token) in enumerate(leaves):
        before = leaves[index - 1][1]
        after = leaves[(index + 1) % len(leaves)][1]
        if _is_dropped(phrase, token, before, after):
            yield Piece(token, "")
            continue
        text = _spelling(phrase, token)
        if token.type == "PARAMETER" and not own_parameters:
            text = text.lower()
        if statement.rule == "positive" and index and token.type != "STRING":
            # A label such as -1 is two tokens, and becomes one string.
            label = value_text(literals.written(statement.children[1]))
            text = label if token is statement.last else ""
        in_split = statement.rule == "split" and token.type == "SLASH"
        tight |= in_split or (token.type in _TIGHT_BEFORE and phrase.rule != "given_folds")
        if token.type == before.type == "METRIC_NAME":
            text = ", " + text
        elif text and not tight:
            text = " " + text
        yield Piece(token, text)
        is_sign = token.type == "MINUS" and phrase.rule != "binary" and bool(text)
        tight = in_split or is_sign or token.type in _TIGHT_AFTER


def _is_dropped(phrase: Phrase, token: Token, before: Token, after: Token) -> bool:
    match token.type:
        case "COMMA" if after.type in ("NAME", "PARAMETER") and after.text.lower() in keywords():
            return False  # in `C 1..9, step 2`, only the comma makes `step` a parameter
        case "COMMA":
            trailing = after.type == "RBRACKET"
            return trailing or before.type == "ROWS" or phrase.rule in _OPTIONAL_COMMAS
        case "EQUALS":
            return phrase.rule in ("setting", "option")
        case "MINUS":
            return phrase.rule == "k_fold"
        case "CV":
            return phrase.first is not token
        case "PERCENT":
            return after.type in ("SLASH", "SPLIT")
    return token.type in ("TIMES", "RULE", "OUT")


def _spelling(phrase: Phrase, token: Token) -> str:
    match token.type, phrase.rule:
        case "STRING", _:
            return value_text(literals.unquoted(token))
        case "QUOTED", "column":
            return column_text(literals.unquoted(token))
        case "QUOTED", _:
            return token.text
        case "COMPARISON" | "CARET" | "STAR", _:
            return operator(token)
        case "EQUALS", "binary":
            return "=="
        case "DOTS", _:
            return ".."
        case "FOLD" | "FOLDS", "k_fold":
            return "-fold cv"
        case "ONE_SE", _:
            return "one-se rule"
        case "CI", _ if not phrase.part():
            return "ci 95%"
        case "OF", "counts":
            return "in"
        case "ERROR" | "ERRORS", _:
            return "error" if phrase.first.text == "1" else "errors"
        case "SUBJECT", "bound" | "finding":
            return token.text.lower()
    return token.text if token.type in _AS_WRITTEN else token.text.lower()
