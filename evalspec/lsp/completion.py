"""What can be written at the cursor: whatever the parser accepts there."""

import re

from lsprotocol import types

from evalspec.expressions import column_text
from evalspec.language.syntax import accepted_after
from evalspec.language.trees import Token
from evalspec.lsp.document import Document
from evalspec.lsp.meanings import meanings

_KINDS = {
    "COLUMN": types.CompletionItemKind.Field,
    "FUNCTION": types.CompletionItemKind.Function,
    "DISTRIBUTION": types.CompletionItemKind.Function,
    "FAMILY": types.CompletionItemKind.Class,
    "PARAMETER": types.CompletionItemKind.Property,
    "OPTION": types.CompletionItemKind.Property,
    "NAME": types.CompletionItemKind.Variable,
}


def complete(document: Document, position: types.Position) -> list[types.CompletionItem]:
    line, cursor = document.locate(position)
    text = document.lines[line - 1]
    start, before, accepted = _context(document, line, text[:cursor])
    quoted = text[start:cursor].startswith("`")
    # An editor that pairs backticks has already put in the closing one.
    end = cursor + (quoted and text[cursor:].startswith("`"))
    replaced = types.Range(document.position(line, start), document.position(line, end))
    given = {token.text.lower() for token in before if token.type in ("PARAMETER", "OPTION")}
    items = []
    for terminal in sorted(accepted & {"COLUMN"} if quoted else accepted - {"QUOTED"}):
        for word, meaning in meanings(terminal, before, document).items():
            if terminal in ("PARAMETER", "OPTION") and word in given:
                continue
            is_keyword = terminal in (word.upper().replace("-", "_"), "NUMBER_TASK")
            other = types.CompletionItemKind["Keyword" if is_keyword else "EnumMember"]
            written = column_text(word) if terminal == "COLUMN" else word
            items.append(
                types.CompletionItem(
                    word,
                    kind=_KINDS.get(terminal, other),
                    detail=meaning or None,
                    filter_text=f"`{word}" if quoted else word,
                    text_edit=types.TextEdit(replaced, written),
                )
            )
    return items


def _context(document: Document, line: int, typed: str) -> tuple[int, list[Token], set[str]]:
    """Where the unfinished word starts, the tokens before it, and the terminals that it may be."""
    # A hyphen is a minus sign before a column, and else part of the word.
    starts = [_start_of(typed, r"\w*"), _start_of(typed, r"[\w-]*")]
    if typed.count("`") % 2:
        starts = [typed.rindex("`")]
    for start in starts:
        statement = document.statements_before(line, start)[-1]
        if any(comment.line == line for comment in statement.comments):
            return start, [], set()
        accepted = accepted_after(statement.tokens)
        if accepted & {"COLUMN", "FOLD"}:
            break
    return start, statement.tokens, accepted


def _start_of(typed: str, pattern: str) -> int:
    return len(typed) - len(re.findall(f"^{pattern}", typed[::-1])[0])
