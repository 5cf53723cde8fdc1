"""Whatever a user writes comes out as the same text. markdown-it-py is the independent reader."""

import re
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from evalspec.diagnostics import width
from evalspec.report import markup
from evalspec.report.text import code, shorten, strong

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [
    *"`*_\\|<>[]()!#&~$@:-+=.1a é日",
    "<b>",
    "&amp;",
    "http://x.org",
    "www.",
    "```",
    ":smile:",
]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join).filter(str.strip)
seeded = settings(max_examples=400, derandomize=True, deadline=None, database=None)


class Read(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text, self.prose = [], "", ""
        self.feed(str(html))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data
        self.prose += "" if self.get_starttag_text() == "<code>" and self.lasttag else data

    def handle_endtag(self, tag):
        self.lasttag = None


def squeezed(text):
    return "".join(text.split())


@seeded
@given(TEXTS, st.sampled_from([str, code, lambda text: f"the {strong(code(text))} is"]))
def test_text_stays_text_in_a_paragraph(text, marked):
    for html in (MARKDOWN.render(markup.markdown_line(marked(text))), markup.html(marked(text))):
        read = Read(html)
        assert set(read.tags) <= {"p", "code", "strong"}
        assert squeezed(read.text) in (squeezed(text), squeezed(f"the {text} is"))


@seeded
@given(TEXTS, st.sampled_from([str, code]))
def test_text_stays_in_its_table_cell(text, marked):
    read = Read(MARKDOWN.render(f"| a | b |\n|--|--|\n| {markup.markdown(marked(text))} | z |"))
    assert squeezed(read.text) == squeezed(f"ab{text}z")


@seeded
@given(TEXTS, st.sampled_from([str, code]))
def test_what_github_would_bring_to_life_is_in_code(text, marked):
    read = Read(MARKDOWN.render(markup.markdown_line(marked(text))))
    assert not re.search(r"[$@]|://|www\.|#\d|:smile:", read.prose)


def test_control_characters_are_gone_and_joiners_stay():
    assert markup.html("a\x1b[0m\nb\u202e می\u200cرود") == "a\ufffd[0m b\ufffd می\u200cرود"


def test_a_name_with_underscores_is_left_readable():
    assert markup.markdown("bill_length_mm") == "bill_length_mm"


@pytest.mark.parametrize("text", ["abcdefghij" * 5 + "_17", "日本語" * 9 + "_17"])
def test_a_shortened_name_keeps_both_ends(text):
    short = shorten(text, 14)
    assert width(short) <= 14
    assert short.startswith(text[:2])
    assert short.endswith("_17")
