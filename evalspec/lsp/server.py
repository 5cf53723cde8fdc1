"""The language server: the protocol's requests, each passed to the module that answers it."""

from asyncio import to_thread
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from evalspec import __version__
from evalspec.diagnostics import EvalspecError
from evalspec.language.formatter import format_spec
from evalspec.lsp.completion import complete
from evalspec.lsp.diagnosis import diagnose
from evalspec.lsp.document import Document
from evalspec.lsp.highlighting import LEGEND, highlight
from evalspec.lsp.hover import hover

# Whatever may read data runs in a thread, so that a large file holds up no other request.
server = LanguageServer("evalspec", __version__, types.TextDocumentSyncKind.Full)


def serve() -> None:
    """Answer an editor on standard input and output, until it says to stop."""
    server.start_io()


def _document(uri: str) -> Document:
    opened, path = server.workspace.get_text_document(uri), to_fs_path(uri)
    return Document(opened.source, Path(path) if path else None, opened.position_codec)


async def _publish(uri: str) -> None:
    opened = server.workspace.get_text_document(uri)
    version = opened.version
    found = await to_thread(diagnose, _document(uri), uri)
    if opened.version == version and opened in server.workspace.text_documents.values():
        server.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(uri, found, version)
        )


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
async def did_open(params: types.DidOpenTextDocumentParams) -> None:
    await _publish(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
async def did_change(params: types.DidChangeTextDocumentParams) -> None:
    await _publish(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
async def did_save(params: types.DidSaveTextDocumentParams) -> None:
    await _publish(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def did_close(params: types.DidCloseTextDocumentParams) -> None:
    cleared = types.PublishDiagnosticsParams(params.text_document.uri, [])
    server.text_document_publish_diagnostics(cleared)


@server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=["`"]))
async def completion(params: types.CompletionParams) -> list[types.CompletionItem]:
    return await to_thread(complete, _document(params.text_document.uri), params.position)


@server.feature(types.TEXT_DOCUMENT_HOVER)
async def hovering(params: types.HoverParams) -> types.Hover | None:
    return await to_thread(hover, _document(params.text_document.uri), params.position)


@server.feature(types.TEXT_DOCUMENT_FORMATTING)
def formatting(params: types.DocumentFormattingParams) -> list[types.TextEdit]:
    document = _document(params.text_document.uri)
    try:
        formatted = format_spec(document.text)
    except EvalspecError:
        return []  # the syntax error is already on show
    return [] if formatted == document.text else [types.TextEdit(document.whole, formatted)]


@server.feature(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, LEGEND)
def semantic_tokens(params: types.SemanticTokensParams) -> types.SemanticTokens:
    return highlight(_document(params.text_document.uri))
