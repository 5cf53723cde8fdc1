"""What must hold for any text. The tests try a few hundred texts, and the fuzzer far more."""

from evalspec.diagnostics import EvalspecError
from evalspec.expressions import to_text
from evalspec.language.formatter import format_spec
from evalspec.language.parser import analyse, parse
from evalspec.language.source import plain_text
from evalspec.language.syntax import statements


def yields_a_spec_or_a_diagnostic(text):
    analysis = analyse(text)
    assert analysis.parsed or analysis.diagnostics
    for diagnostic in analysis.diagnostics:
        assert str(diagnostic).startswith("error: ")
        span = diagnostic.span
        if span and span.line:
            assert diagnostic.help
            assert span.source == analysis.spec.text.split("\n")[span.line - 1]
            assert 1 <= span.column <= len(span.source) + 1


def formats_without_loss(text):
    try:
        formatted = format_spec(text)
    except EvalspecError:
        assert not analyse(text).parsed
        return
    assert format_spec(formatted) == formatted
    assert _comments(formatted) == _comments(text)
    before, after = analyse(text), analyse(formatted)
    assert before.spec == after.spec
    assert len(before.diagnostics) == len(after.diagnostics)


def expressions_spell_back(text):
    for row_filter in analyse(text).spec.filters:
        again = parse(f"keep rows where {to_text(row_filter.condition)}")
        assert again.filters[0].condition == row_filter.condition


def _comments(text):
    found = statements(plain_text(text, "spec"), "spec")
    return [comment.text.rstrip() for statement in found for comment in statement.comments]


PROPERTIES = (yields_a_spec_or_a_diagnostic, formats_without_loss, expressions_spell_back)
