"""What the word under the cursor means."""

from lsprotocol import types

from evalspec.language.literals import unquoted
from evalspec.lsp.document import Document
from evalspec.lsp.meanings import meanings


def hover(document: Document, position: types.Position) -> types.Hover | None:
    line, offset = document.locate(position)
    for statement in document.statements:
        for index, token in enumerate(statement.tokens):
            if token.line == line and token.column <= offset + 1 < token.end:
                before = statement.tokens[:index]
                known = meanings(token.type, before, document)
                word = unquoted(token).strip().casefold()
                meaning = next((m for w, m in known.items() if w.casefold() == word), None)
                if meaning == "":  # a keyword inside a statement is explained by that statement
                    [meaning] = meanings(before[0].type, [], document).values()
                if meaning is None:
                    return None
                text = types.MarkupContent(types.MarkupKind.PlainText, meaning)
                return types.Hover(text, document.range(token.span))
    return None
