"""Text to statements. Each is parsed alone, so that one mistake does not hide or cause another."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from evalspec import limits
from evalspec.diagnostics import Diagnostic
from evalspec.language import syntax_errors
from evalspec.language.cursor import Cursor
from evalspec.language.glossary import STATEMENTS
from evalspec.language.scanner import Scanner
from evalspec.language.trees import Phrase, Token

_OPENING = ("LPAREN", "LBRACKET")
_CLOSING = ("RPAREN", "RBRACKET")
# More than any expression within the limit needs. It cuts short a long run of `-` or `^`.
_DEEPEST_STACK = 10 * limits.NESTING


@dataclass
class Statement:
    """A statement with its `tree` or its `error`, a lone comment, or a text's blank end."""

    tokens: list[Token] = field(default_factory=list)
    comments: list[Token] = field(default_factory=list)
    tree: Phrase | None = None
    error: Diagnostic | None = None


def statements(text: str, file: str) -> Iterator[Statement]:
    scanner = Scanner(text, file)
    while not scanner.finished:
        yield _statement(scanner)


def accepted_after(tokens: list[Token]) -> set[str]:
    """The terminals that can follow these tokens; none if they hold a mistake."""
    cursor = Cursor()
    return cursor.accepts() if all(map(cursor.feed, tokens)) else set()


def _statement(scanner: Scanner) -> Statement:
    statement, cursor = Statement(), Cursor()
    tokens = statement.tokens
    brackets: list[Token] = []
    while not scanner.finished:
        token = scanner.next(cursor)
        if token.type == "COMMENT":
            statement.comments.append(token)
            continue
        if token.type == "END" and not tokens:
            if statement.comments:
                break
            continue
        if token.text == "\n" and _goes_on(tokens, brackets) and not scanner.finished:
            continue
        if not cursor.feed(token):
            _give_up(statement, token, brackets, scanner)
            break
        if token.type == "END":
            tree = cursor.finish()
            statement.error = _too_deep(tree)
            statement.tree = None if statement.error else tree
            break
        tokens.append(token)
        _track(brackets, token)
        if len(brackets) > limits.NESTING or cursor.depth > _DEEPEST_STACK:
            statement.error = syntax_errors.too_deep(token)
            _skip(statement, brackets, scanner)
            break
    return statement


def _goes_on(tokens: list[Token], brackets: list[Token]) -> bool:
    return bool(brackets) or tokens[-1].type == "COMMA"


def _track(brackets: list[Token], token: Token) -> None:
    if token.type in _OPENING:
        brackets.append(token)
    elif token.type in _CLOSING and brackets:
        brackets.pop()


def _opens_statement(token: Token) -> bool:
    return token.text.lower() in STATEMENTS


def _give_up(statement: Statement, token: Token, brackets: list[Token], scanner: Scanner) -> None:
    """Word the mistake at `token`, and move on to the next statement."""
    tokens = statement.tokens
    earlier = [t for t in tokens if t.line < token.line]
    leader = next((t for t in tokens if t.line == token.line), token)
    if earlier and _opens_statement(leader):
        # A stray comma or an open bracket has pulled in the next statement.
        left_open = [bracket for bracket in brackets if bracket.line < token.line]
        statement.tokens = earlier
        statement.error = syntax_errors.unfinished((left_open or earlier)[-1])
        scanner.go_to(leader)
    elif token.type == "END":
        if brackets or tokens[-1].type == "COMMA":
            statement.error = syntax_errors.unfinished((brackets or tokens)[-1])
        else:
            statement.error = syntax_errors.unexpected(token, tokens, accepted_after(tokens))
    else:
        statement.error = syntax_errors.unexpected(token, tokens, accepted_after(tokens))
        tokens.append(token)
        _track(brackets, token)
        _skip(statement, brackets, scanner)


def _skip(statement: Statement, brackets: list[Token], scanner: Scanner) -> None:
    tokens = statement.tokens
    while not scanner.finished:
        token = scanner.next(())
        if token.type == "COMMENT":
            statement.comments.append(token)
        elif token.type == "END":
            if token.text == ";" or not _goes_on(tokens, brackets):
                return
        elif token.column == 1 and _opens_statement(token):
            scanner.go_to(token)
            return
        else:
            tokens.append(token)
            _track(brackets, token)


def _too_deep(tree: Phrase) -> Diagnostic | None:
    """A chain of operators nests as deep as it is long, and later stages recurse through it."""
    pending = [(tree, 0)]
    while pending:
        phrase, depth = pending.pop()
        depth += phrase.rule in ("binary", "prefix", "call", "membership", "is_missing")
        if depth > limits.NESTING:
            return syntax_errors.too_deep(phrase.first)
        pending += [(part, depth) for part in phrase.parts()]
    return None
