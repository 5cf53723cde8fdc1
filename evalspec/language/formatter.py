"""The canonical form of a spec: a statement a line, with habits tidied and every comment kept."""

from pathlib import Path

from evalspec.diagnostics import EvalspecError
from evalspec.language.layout import pieces
from evalspec.language.parser import until_hopeless
from evalspec.language.source import UNNAMED, plain_text
from evalspec.language.syntax import Statement, statements
from evalspec.language.trees import Phrase, Token

WIDTH = 100
_INDENT = "    "


def format_spec(text: str, path: Path | None = None) -> str:
    """Only a syntax error stops it: other mistakes are laid out like the rest."""
    file = str(path or UNNAMED)
    found = list(until_hopeless(statements(plain_text(text, file), file)))
    if errors := [statement.error for statement in found if statement.error]:
        raise EvalspecError(*errors)
    lines: list[str] = []
    last_line = 0
    for statement in found:
        written = statement.tokens + statement.comments
        if not written:
            continue
        first_line = written[0].line
        if lines and first_line > last_line + 1:
            lines.append("")
        if statement.tree:
            lines += _lines(statement, statement.tree)
        elif first_line == last_line:  # a comment after `;`
            lines[-1] += "  " + _comment(written[0])
        else:
            lines.append(_comment(written[0]))
        last_line = max(token.line for token in written)
    return "".join(line + "\n" for line in lines)


def _comment(token: Token) -> str:
    return token.text.rstrip()


def _lines(statement: Statement, tree: Phrase) -> list[str]:
    """Lines break where a comment was written, and after a comma when they grow too long."""
    comments = statement.comments[::-1]
    lines: list[str] = []
    chunks = [""]  # a line may break between them
    laid_out = list(pieces(tree))
    for index, (token, text) in enumerate(laid_out):
        following = laid_out[index + 1].token.line if index + 1 < len(laid_out) else None
        here = []
        while comments and (following is None or comments[-1].line < following):
            here.append(comments.pop())
        if here and token.type == "COMMA":
            text = ","  # even an optional one, since it lets the statement go on
        if text.startswith(", "):
            chunks[-1] += ","
            chunks.append("")
            text = text[1:]
        chunks[-1] += text
        if text == ",":
            chunks.append("")
        if here or following is None:
            lines += _wrapped(chunks, indented=bool(lines))
            chunks = [""]
        for comment in here:
            if comment.line == token.line and lines[-1].strip() and comment is here[0]:
                lines[-1] += "  " + _comment(comment)
            else:
                lines.append(_INDENT + _comment(comment))
    return [line for line in lines if line.strip()]


def _wrapped(chunks: list[str], indented: bool) -> list[str]:
    lines = [(_INDENT if indented else "") + chunks[0].lstrip()]
    for chunk in filter(None, chunks[1:]):
        if len(lines[-1]) + len(chunk) > WIDTH:
            lines.append(_INDENT + chunk.lstrip())
        else:
            lines[-1] += chunk
    return lines
