"""Syntax errors in plain words, with a way out for the slips that people make most."""

import re
from dataclasses import replace

from evalspec import limits
from evalspec.diagnostics import Diagnostic, suggest
from evalspec.expressions import RESERVED
from evalspec.families import FAMILIES
from evalspec.language.glossary import STATEMENTS, TERMINALS
from evalspec.language.scanner import keywords
from evalspec.language.trees import Token
from evalspec.phrases import listing, shortened
from evalspec.vocabulary import METRICS, SECTIONS

_MOST_ALTERNATIVES = 4
_AFTER_NAME = re.compile(r"[,;#<>=!)\]]| (?:from|as|in|is|and|or|not)\b")
_QUOTES = "\"'“”„‘’‚«»"

# Statements that people bring from other tools.
_FOREIGN = {
    "group": "write `keep together COLUMN` to keep each group on one side of every split, "
    "or `report by COLUMN` for the metrics of each subgroup",
    **dict.fromkeys(("load", "read", "import", "file"), STATEMENTS["data"].help),
    **dict.fromkeys(("target", "features"), STATEMENTS["predict"].help),
    "from": "`from` goes on the line of its `predict` or `model`",
    **dict.fromkeys(("filter", "where"), "write it like `keep rows where year > 75`"),
    **dict.fromkeys(("fit", "train", *FAMILIES), STATEMENTS["model"].help),
    "sort": STATEMENTS["order"].help,
    "assert": STATEMENTS["require"].help,
    **dict.fromkeys(("plot", "show", "print"), STATEMENTS["report"].help),
}

_FOR_FROM = ("~", "using", "with", "given", "by", "on")

_SIGNS = {
    "&": "write `and`",
    "|": "write `or`",
    "!": "write `not`, or `!=` to compare",
    "\\": "a statement goes on to the next line after a comma or inside brackets",
}


def too_deep(token: Token) -> Diagnostic:
    return Diagnostic(
        f"this expression nests more than {limits.NESTING} deep, which is the limit",
        token.span,
        "use fewer brackets and operators, or compute it as a column of the data",
    )


def unfinished(token: Token) -> Diagnostic:
    """For a comma with nothing after it, or a bracket that stays open."""
    if token.type == "COMMA":
        return Diagnostic("nothing follows this comma", token.span, "remove it, or finish the list")
    closing = ")" if token.type == "LPAREN" else "]"
    return Diagnostic(f"this `{token.text}` is never closed", token.span, f"add the `{closing}`")


def unexpected(token: Token, before: list[Token], accepted: set[str]) -> Diagnostic:
    """For a `token` that is none of the terminals `accepted` after those `before` it."""
    if not before:
        return _unknown_statement(token)
    if token.type == "STRAY" and token.text in _QUOTES + "`":
        mark = "backtick" if token.text == "`" else "quote"
        return Diagnostic(f"this {mark} is never closed", token.span, "close it on the same line")
    if unquoted := _unquoted_text(token, before, accepted):
        return unquoted
    usage = STATEMENTS[before[0].text.lower()].help
    last, expected = f"`{shortened(before[-1].text)}`", _expected(accepted)
    if token.type == "END":
        span = replace(before[-1].span, column=before[-1].end, length=1)
        return Diagnostic(f"expected {expected or 'more'} after {last}", span, usage)
    found = f"`{shortened(token.text)}`"
    message = f"{found} cannot follow {last}"
    if expected and "END" not in accepted:
        message = f"expected {expected} after {last}, but found {found}"
    return Diagnostic(message, token.span, _hint(token, before, accepted) or usage)


def _unknown_statement(token: Token) -> Diagnostic:
    word = token.text.lower()
    if word == "group":
        return Diagnostic("`group by` could mean two things", token.span, _FOREIGN[word])
    if token.type != "NAME":
        return Diagnostic(
            f"a statement cannot start with `{shortened(token.text)}`",
            token.span,
            "start with a keyword such as `model`; a comment starts with `#`, "
            "and a line goes on only after a comma or inside brackets",
        )
    return Diagnostic(
        f"there is no statement `{shortened(token.text)}`",
        token.span,
        _FOREIGN.get(word)
        or suggest(word, STATEMENTS)
        or "a statement starts with a keyword such as `data`, `predict`, `model` or `report`",
    )


def _unquoted_text(token: Token, before: list[Token], accepted: set[str]) -> Diagnostic | None:
    """A path or a title that lacks its quotes."""
    keyword = before[0].text.lower()
    lead = 2 if keyword in ("test", "validate") else 1
    if keyword not in ("data", "test", "validate", "title", "note") or len(before) < lead:
        return None
    first = [*before, token][lead]
    if first.type in ("STRING", "ROWS", "END") or "STRING" not in accepted:
        return None
    text = re.split("[;#]", first.source[first.column - 1 :])[0].strip()
    if keyword not in ("title", "note") and not re.fullmatch(r"[^\"'\[]*\.[a-zA-Z]+", text):
        return None
    start = " ".join(t.text for t in before[:lead])
    return Diagnostic(
        f"`{start}` takes text in quotes",
        replace(first.span, length=len(text)),
        f'write `{start} "{shortened(text)}"`',
    )


def _expected(accepted: set[str]) -> str | None:
    if {"COLUMN", "LPAREN"} <= accepted:
        return "a column or an expression"
    if {"NUMBER", "NONE", "STRING"} <= accepted:
        return "a value"
    if "NUMBER" in accepted or "FOLD" in accepted:
        accepted = accepted - {"MINUS", "FOLDS", "EQUALS"}
    if "PLUS" in accepted:
        accepted = accepted & {"COMMA", "RPAREN"}
    phrases = {f"`{word}`" for word, terminal in keywords().items() if terminal in accepted}
    phrases |= {TERMINALS[terminal] for terminal in accepted & TERMINALS.keys()}
    return listing(sorted(phrases), "or") if 0 < len(phrases) <= _MOST_ALTERNATIVES else None


def _hint(token: Token, before: list[Token], accepted: set[str]) -> str | None:
    keyword, last, word = before[0].text.lower(), before[-1], token.text.lower()
    if word in _SIGNS:
        return _SIGNS[word]
    if word in RESERVED and "COLUMN" in accepted:
        if word == "all" and last.type == "COMMA":
            return "`all` comes first in a list of features"
        return f"`{word}` is a reserved word; a column of that name goes in backticks"
    if token.type == "NAME":
        fitting = [text for text, terminal in keywords().items() if terminal in accepted]
        if near := suggest(word, [text for text in fitting if len(text) > 2]):
            return near
        if "END" in accepted and word in STATEMENTS:
            return "start each statement on a new line, or after `;`"
    if keyword == "drop" and len(before) == 1:
        return STATEMENTS["drop"].help + "; to leave out a column, write `from all except COLUMN`"
    if accepted == {"NEW_NAME"}:
        return f"a name is one word of letters, digits, `_` and `-`; {STATEMENTS[keyword].help}"
    if keyword == "hypothesis" and last.type == "IN" and token.type == "NAME":
        return 'a file goes in quotes, as in `in "grades.csv"`'
    if keyword == "predict" and word in _FOR_FROM and "FROM" in accepted:
        return "name the features after `from`, as in `predict y from a, b`"
    if keyword == "report" and (joined := f"{last.text.lower()}-{word}") in SECTIONS:
        return f"write `{joined}`"
    if keyword in ("require", "forbid") and len(before) == 3 and last.type == "COMPARISON":
        return _rivalry_hint(keyword, before[1], token)
    if keyword == "model" and "FROM" not in (t.type for t in before):
        return _setting_hint(token, last, accepted)
    if keyword == "model" and word == "on":
        return "`on log scale` comes before `from`"
    return _expression_hint(token, last, accepted)


def _rivalry_hint(keyword: str, first: Token, second: Token) -> str | None:
    if second.type != "NAME":
        return None
    a, b = shortened(first.text), shortened(second.text)
    a = "winner" if a.lower() in METRICS else a
    return f"to set one against the other, write `{keyword} {a} beats {b}` or `{b} beats {a}`"


def _setting_hint(token: Token, last: Token, accepted: set[str]) -> str | None:
    if token.type == "LPAREN" and last.type == "FAMILY":
        return "parameters follow the family without brackets, as in `model poly degree 2`"
    if token.type == "NAME" and "STRING" in accepted:
        return f'a parameter takes numbers, or text in quotes such as `"{shortened(token.text)}"`'
    if last.type in ("NUMBER", "COMMA") or token.type == "LPAREN":
        return "write values like `3`, `[1, 2, 4]`, `1..20`, `0.1..1 step 0.1` or `0.01..10 log 4`"
    if token.text == "." and last.type == "PARAMETER":
        return 'a class goes in quotes, as in `model estimator "sklearn.svm.SVC"`'
    return None


def _expression_hint(token: Token, last: Token, accepted: set[str]) -> str | None:
    if token.type == "TILDE":
        return "name the features after `from`, as in `predict y from a, b`"
    if token.type in ("COMPARISON", "EQUALS") and "AND" in accepted:
        return "join two comparisons with `and`, as in `1 < x and x < 5`"
    if token.type == "STRING" and "COLUMN" in accepted:
        return "a column goes in backticks, not in quotes"
    if last.type == "IN" and "LBRACKET" in accepted:
        return "list the values in square brackets, as in `x in [1, 2]`"
    if last.type in ("IS", "NOT") and "MISSING" in accepted:
        return "write `is missing` or `is not missing`, or compare with `==`"
    if token.type == "NAME" and "RBRACKET" not in accepted and {"NONE", "STRING"} <= accepted:
        return f'text goes in quotes, as in `"{shortened(token.text)}"`'
    if last.type == "NUMBER" and "STAR" in accepted and token.column == last.end:
        return "multiply with `*`; a name that starts with a digit, or has signs, goes in backticks"
    if last.type == "COLUMN" and token.type in ("NAME", "NUMBER", "STRAY", "MINUS", "PERCENT"):
        commas = ", and commas go between columns" if "COMMA" in accepted else ""
        name = _AFTER_NAME.split(last.source[last.column - 1 :], maxsplit=1)[0].strip()
        return f"a name with spaces or signs goes in backticks, as in `{shortened(name)}`{commas}"
    return None
