"""The mistakes in an open spec, as the editor shows them."""

from lsprotocol import types

from evalspec.diagnostics import Diagnostic, Span
from evalspec.lsp.columns import data_mistakes
from evalspec.lsp.document import Document


def diagnose(document: Document, uri: str) -> list[types.Diagnostic]:
    spec, found, parsed = document.analysis
    mistakes = [*found, *(data_mistakes(spec) if parsed else ())]
    return [_shown(mistake, document, uri) for mistake in mistakes]


def _shown(mistake: Diagnostic, document: Document, uri: str) -> types.Diagnostic:
    places = [span for span in (mistake.span, *mistake.also) if span]
    here = [span for span in places if span.file == document.file]
    elsewhere = "".join(f"{span}: " for span in places if span.line and span not in here)
    data = document.analysis.spec.data
    first, *others = here or [(data and data.span) or Span(document.file)]
    return types.Diagnostic(
        document.range(first),
        elsewhere + mistake.message + (f"\nhelp: {mistake.help}" if mistake.help else ""),
        types.DiagnosticSeverity.Error,
        source="evalspec",
        related_information=[
            types.DiagnosticRelatedInformation(
                types.Location(uri, document.range(span)), "see also"
            )
            for span in others
        ],
    )
