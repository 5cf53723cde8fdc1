"""A real client, talking to `evalspec lsp` over standard input and output."""

import asyncio
import sys

import pytest
from lsprotocol import types
from pygls.lsp.client import LanguageClient

PATIENCE = 120  # seconds before a silent server counts as hung


class Editor:
    def __init__(self, loop):
        self.loop = loop
        self.client = LanguageClient("test", "1")
        self.published = asyncio.Queue()
        self.version = 0
        self.uri = None

        @self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def receive(params):
            self.published.put_nowait(params)

    def wait(self, request, *arguments):
        async def answer():
            return await asyncio.wait_for(request(*arguments), PATIENCE)

        return self.loop.run_until_complete(answer())

    def notify(self, notification, params):
        async def send():
            notification(params)

        self.wait(send)

    def open(self, uri):
        self.uri = uri
        item = types.TextDocumentItem(uri, "evalspec", self.version, "")
        self.notify(self.client.text_document_did_open, types.DidOpenTextDocumentParams(item))

    def type(self, text):
        """Replace the text, and return the diagnostics for it."""
        self.version += 1
        change = types.DidChangeTextDocumentParams(
            types.VersionedTextDocumentIdentifier(self.version, self.uri),
            [types.TextDocumentContentChangeWholeDocument(text)],
        )
        self.notify(self.client.text_document_did_change, change)
        while (published := self.wait(self.published.get)).version != self.version:
            pass
        return list(published.diagnostics)

    @property
    def document(self):
        return types.TextDocumentIdentifier(self.uri)

    def point(self, text):
        """Type the text without its `|`, and return where that was."""
        before, after = text.split("|")
        self.type(before + after)
        units = len(before.split("\n")[-1].encode("utf-16-le")) // 2
        return types.Position(before.count("\n"), units)

    def complete(self, text):
        params = types.CompletionParams(self.document, self.point(text))
        items = self.wait(self.client.text_document_completion_async, params)
        return {item.label: item for item in items}

    def hover(self, text):
        params = types.HoverParams(self.document, self.point(text))
        answer = self.wait(self.client.text_document_hover_async, params)
        return answer and answer.contents.value

    def format(self):
        params = types.DocumentFormattingParams(self.document, types.FormattingOptions(4, True))
        return list(self.wait(self.client.text_document_formatting_async, params))

    def colours(self):
        params = types.SemanticTokensParams(self.document)
        return list(self.wait(self.client.text_document_semantic_tokens_full_async, params).data)


@pytest.fixture(scope="module")
def connected():
    loop = asyncio.new_event_loop()
    editor = Editor(loop)
    client = editor.client
    command = "from evalspec.cli.main import main; main()"
    editor.wait(client.start_io, sys.executable, "-c", command, "lsp")
    started = editor.wait(
        client.initialize_async, types.InitializeParams(types.ClientCapabilities())
    )
    editor.legend = started.capabilities.semantic_tokens_provider.legend.token_types
    editor.notify(client.initialized, types.InitializedParams())
    yield editor
    editor.wait(client.shutdown_async, None)
    editor.notify(client.exit, None)
    editor.wait(client.stop)
    loop.close()


@pytest.fixture
def editor(connected, tmp_path):
    """Editing cars.eval, beside cars.csv."""
    rows = "".join(f"{n},{n * n},{n % 7}\n" for n in range(30))
    (tmp_path / "cars.csv").write_text("horsepower,net price,mpg\n" + rows)
    connected.open((tmp_path / "cars.eval").as_uri())
    return connected
