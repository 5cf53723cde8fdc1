"""Spec files however they are saved, and the stated limits at their edges."""

import codecs
import zipfile

import pytest

from evalspec.decoding import decode
from evalspec.diagnostics import EvalspecError
from evalspec.language.formatter import format_spec
from evalspec.language.parser import analyse, parse
from evalspec.language.source import read_source

NESTED = {
    "brackets": lambda n: "(" * n + "x" + ")" * n,
    "calls": lambda n: "abs(" * n + "x" + ")" * n,
    "sums": lambda n: "x" + " + x" * n,
    "nested sums": lambda n: "x + (" * n + "x" + ")" * n,
    "powers": lambda n: "x" + "^x" * n,
    "signs": lambda n: "-" * n + "x",
}


@pytest.mark.parametrize("nested", NESTED.values(), ids=NESTED)
def test_nesting(nested):
    deepest = f"predict y from {nested(100)}"
    assert parse(format_spec(deepest)) == parse(deepest)
    for depth in (101, 3000):
        [found] = analyse(f"predict y from {nested(depth)}\nseed 1").diagnostics
        assert "more than 100 deep" in found.message


@pytest.mark.parametrize(
    "text",
    [
        "model knn k 1..100001",
        "model ridge lambda 0..1e300 step 1e-300",
        "model ridge lambda 1..2 log 1e18",
        "model boosting rounds 1..1000 depth 1..101",
        "model knn k 1..60000; model forest trees 1..60000",
    ],
)
def test_too_many_candidates(text):
    [found] = analyse(text).diagnostics
    assert "more than 100,000 candidates" in found.message


def test_as_many_candidates_as_allowed():
    assert len(parse("model boosting rounds 1..1000 depth 1..100").models[0].settings) == 2


def test_size(tmp_path):
    path = tmp_path / "a.eval"
    path.write_text("#" * 1_000_000)
    assert parse(read_source(path)).models == ()
    path.write_text("#" * 1_000_001)
    with pytest.raises(EvalspecError, match="at most 1 MB"):
        read_source(path)
    with pytest.raises(EvalspecError, match="at most 1 MB"):
        parse(path.read_text())


@pytest.mark.parametrize("line", ["1,2,3\n", "model ploy\n", "metric a, b, c\n"])
def test_a_hopeless_file_gets_a_bounded_answer(line):
    assert len(analyse(line * 1000).diagnostics) == 30


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_encodings(tmp_path, encoding):
    path = tmp_path / "a.eval"
    path.write_bytes("title “Café – €5”\r\nmodel linear\r\n".encode(encoding))
    assert parse(read_source(path)).title == "Café – €5"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_accent_at_the_end_of_a_long_file_decides_the_encoding(encoding):
    text = "a,1\n" * 100_000 + "café,2\n"
    assert decode(text.encode(encoding)) == (text, encoding)


def test_a_named_encoding_is_obeyed():
    assert decode("Łódź".encode("cp1250"), "cp1250") == ("Łódź", "cp1250")
    assert decode(codecs.BOM_UTF8 + b"a", "utf-8") == ("a", "utf-8")


def test_an_archive_gets_one_line(tmp_path):
    path = tmp_path / "log.eval"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("header.json", "{}")
    with pytest.raises(EvalspecError) as raised:
        read_source(path)
    assert str(raised.value) == f"error: `{path}` is a binary file, not the text of a spec"


@pytest.mark.parametrize(("name", "words"), [("a.eval", "there is no file"), ("", "cannot read")])
def test_no_file_to_read(tmp_path, name, words):
    with pytest.raises(EvalspecError, match=words):
        read_source(tmp_path / name)
