"""Colours for a spec, as semantic tokens. They follow the parser, so a column `model` is plain."""

from lsprotocol import types

from evalspec.language.scanner import keywords
from evalspec.lsp.document import Document

_TERMINALS = {
    "keyword": ("IN_FILE", *keywords().values()),
    "comment": ("COMMENT",),
    "string": ("STRING", "LABEL"),
    "number": ("NUMBER", "PERCENT"),
    "variable": ("COLUMN", "QUOTED"),
    "function": ("FUNCTION", "DISTRIBUTION"),
    "type": ("FAMILY", "NAME", "NEW_NAME"),
    "parameter": ("PARAMETER", "OPTION"),
    "enumMember": ("METRIC_NAME", "METHOD", "PROTOCOL", "SECTION", "SUBJECT"),
    "operator": (
        "COMPARISON",
        "EQUALS",
        "PLUS",
        "MINUS",
        "STAR",
        "SLASH",
        "CARET",
        "DOTS",
        "TILDE",
    ),
}
_KINDS = {name: kind for kind, names in enumerate(_TERMINALS.values()) for name in names}

LEGEND = types.SemanticTokensLegend(list(_TERMINALS), [])


def highlight(document: Document) -> types.SemanticTokens:
    tokens = [t for s in document.statements for t in s.tokens + s.comments if t.type in _KINDS]
    units = document.codec.client_num_units
    data: list[int] = []
    line = column = 1
    for token in sorted(tokens, key=lambda token: (token.line, token.column)):
        # Each token is placed from the one before it.
        start = column if token.line == line else 1
        gap = token.source[start - 1 : token.column - 1]
        text = token.source[token.column - 1 : token.end - 1]
        data += [token.line - line, units(gap), units(text), _KINDS[token.type], 0]
        line, column = token.line, token.column
    return types.SemanticTokens(data)
