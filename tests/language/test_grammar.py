"""The grammar, its saved tables and its glossary stay in step."""

import json
import random
import subprocess
import sys
from pathlib import Path

from lark import Lark
from lark.lexer import Lexer

from evalspec.expressions import FUNCTIONS
from evalspec.families import FAMILIES
from evalspec.language import tables
from evalspec.language.cursor import Cursor
from evalspec.language.glossary import OPTIONS, STATEMENTS, TERMINALS
from evalspec.language.parser import parse
from evalspec.language.scanner import keywords
from evalspec.language.syntax import accepted_after, statements
from evalspec.vocabulary import METRICS, SECTIONS
from tests.language import writing

WORDS = {t.name for t in tables.grammar().terminals if t.pattern.value.endswith("{0,20}")}


class NoLexer(Lexer):
    def __init__(self, _):
        pass

    def lex(self, *_):
        return iter(())


def test_the_tables_are_up_to_date():
    saved = json.loads(tables.TABLES.read_bytes())
    assert saved["checksum"] == tables.checksum(), "run `python -m evalspec.language.tables`"


def test_an_edited_grammar_wins_over_the_saved_tables(tmp_path, monkeypatch):
    edited = tmp_path / "evalspec.lark"
    edited.write_text(tables.GRAMMAR.read_text("utf-8").replace('"seed"i', '"pip"i'), "utf-8")
    monkeypatch.setattr(tables, "GRAMMAR", edited)
    assert tables.grammar.__wrapped__().get_terminal("SEED").pattern.value == "pip"


def test_the_grammar_has_no_conflict():
    Lark(tables.GRAMMAR.read_text("utf-8"), parser="lalr", lexer=NoLexer, strict=True)


def test_at_each_place_a_word_can_be_only_one_thing():
    assert {"FAMILY", "PARAMETER"} <= WORDS
    for seed in range(3):
        text = "\n".join(writing.statements(random.Random(seed)))
        for statement in statements(text, "spec"):
            cursor = Cursor()
            for token in statement.tokens[:20]:
                assert cursor.feed(token)
                accepted = cursor.accepts()
                assert len(accepted & (WORDS | {"COLUMN"})) <= 1
                assert {t.name for t in tables.grammar().terminals if t.name in cursor} == accepted


def test_every_terminal_has_a_phrase():
    names = {terminal.name for terminal in tables.grammar().terminals}
    assert names - set(keywords().values()) - {"SPACE", "COMMENT"} == set(TERMINALS)


def test_every_statement_is_in_the_glossary():
    assert {keywords()[word] for word in STATEMENTS} == accepted_after([])


def test_the_glossary_s_examples_parse():
    for usage in STATEMENTS.values():
        for example in usage.examples:
            assert next(statements(example, "spec")).tree
    for usage in OPTIONS.values():
        for example in usage.examples:
            parse(f"data {example}")


def test_parsing_and_formatting_load_no_numerical_library():
    script = (
        "import sys; from evalspec.language.formatter import format_spec; format_spec('model knn');"
        "print(*{'numpy', 'scipy', 'polars', 'chardet'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "\n"


def test_the_reference_names_every_word_of_the_language():
    page = (Path(__file__).parents[2] / "docs" / "language.md").read_text("utf-8")
    parameters = [p.name for family in FAMILIES.values() for p in family.parameters]
    words = [*STATEMENTS, *OPTIONS, *FAMILIES, *parameters, *FUNCTIONS, *METRICS, *SECTIONS]
    assert [word for word in words if f"`{word}" not in page] == []
