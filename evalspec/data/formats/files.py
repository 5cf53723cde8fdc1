"""Opening a data file. Its content says what it is, since suffixes are often wrong."""

import re
import zlib
from pathlib import Path

from evalspec.data.formats.memory import require_room
from evalspec.data.formats.sheet import Sheet
from evalspec.decoding import decode
from evalspec.diagnostics import Span, mistake, suggest
from evalspec.spec import ReadOptions

# The bytes, their text, the cells and the typed columns, all held at once.
_BYTES_IN_MEMORY = 6
_CHUNK = 1 << 24

_GZIP, _ZIP, _PARQUET = b"\x1f\x8b", b"PK\x03\x04", b"PAR1"
_UNREAD = {
    b"\xd0\xcf\x11\xe0": "an old `.xls` workbook, or one with a password",
    b"%PDF-": "a PDF document",
    b"SQLite format": "an SQLite database",
    b"ARROW1": "an Arrow file",
    b"\xfd7zXZ": "compressed with xz",
    b"\x28\xb5\x2f\xfd": "compressed with zstd",
    b"BZh91AY": "compressed with bzip2",
}
_RESAVE = "save the table as CSV, `.xlsx`, Parquet or JSON Lines"
_START = 4096
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19]")


def read_file(path: Path, name: str, span: Span | None, options: ReadOptions) -> Sheet:
    try:
        return _by_content(path, name, span, options)
    except FileNotFoundError:
        beside = [item.name for item in path.parent.glob("*")]
        help = suggest(path.name, beside) or "a path in a spec is relative to the spec's folder"
        raise mistake(f"there is no file `{name}`", span, help) from None
    except OSError as error:
        if path.is_dir():
            raise mistake(f"`{name}` is a folder", span, "name one data file in it") from None
        cause = (error.strerror or str(error)).lower()
        raise mistake(f"cannot read `{name}`: {cause}", span) from None


def _by_content(path: Path, name: str, span: Span | None, options: ReadOptions) -> Sheet:
    with path.open("rb") as file:
        require_room(0, name, span)
        start = file.peek(16)
        if start.startswith(_PARQUET):
            from evalspec.data.formats.parquet import read_parquet

            return read_parquet(path, name, span)
        if start.startswith(_ZIP):
            from evalspec.data.formats.workbook import read_workbook

            return read_workbook(file, name, span, options)
        for mark, what in _UNREAD.items():
            if start.startswith(mark):
                raise mistake(f"`{name}` is {what}, which cannot be read", span, _RESAVE)
        require_room(_BYTES_IN_MEMORY * path.stat().st_size, name, span)
        raw = path.read_bytes() if file.seekable() else file.read()  # which copies after a peek
    if raw.startswith(_GZIP):
        raw = _unpacked(raw, name, span)
    content, encoding = _as_utf8(raw, name, span, options)
    del raw
    _refuse_other_text(content[:_START], name, span)
    if re.match(rb'\s*(\[\s*)?\{\s*"', content) or {".jsonl", ".ndjson"} & set(path.suffixes):
        from evalspec.data.formats.json_lines import read_json_lines

        return read_json_lines(content.decode(), name, options)
    from evalspec.data.formats.delimited import read_delimited

    notes = () if encoding.lower().startswith(("utf-8", "utf8")) else (f"encoded as {encoding}",)
    return read_delimited(content, name, options, notes)


def _as_utf8(raw: bytes, name: str, span: Span | None, options: ReadOptions) -> tuple[bytes, str]:
    if options.encoding is None and raw.isascii() and b"\0" not in raw:
        return raw, "utf-8"  # two copies would add a third to the time of a large file
    help = 'name its encoding in `data`, as in `encoding "cp1250"`'
    try:
        text, encoding = decode(raw, options.encoding)
    except LookupError:
        raise mistake(f"there is no encoding `{options.encoding}`", options.span, help) from None
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise mistake(
            f"line {line} is not text in {error.encoding}", Span(name, line), help
        ) from None
    except UnicodeError:
        message = f"`{name}` is not text in UTF-8, UTF-16 or Windows-1252"
        raise mistake(message, span, f"{help}, or {_RESAVE}") from None
    return text.encode(errors="replace"), encoding


def _refuse_other_text(start: bytes, name: str, span: Span | None) -> None:
    if len(_CONTROL.findall(start)) > max(len(start) / 50, 1):
        raise mistake(f"`{name}` is not a text file", span, _RESAVE)
    if re.match(rb"\s*<(\?xml|!doctype|html|table)\b", start, re.IGNORECASE):
        raise mistake(f"`{name}` is a web page or XML, which cannot be read", span, _RESAVE)
    if start.startswith(b"version https://git-lfs"):
        raise mistake(f"`{name}` is a Git LFS pointer", span, "fetch the data with `git lfs pull`")


def _unpacked(packed: bytes, name: str, span: Span | None) -> bytes:
    """A gzip file's stated size is not to be trusted, so the need is checked as it grows."""
    import gzip
    from io import BytesIO

    chunks, source = [], BytesIO(packed)
    try:
        with gzip.open(source) as file:
            while chunk := file.read(_CHUNK):
                chunks.append(chunk)
                share = source.tell() / len(packed)
                require_room(_BYTES_IN_MEMORY * file.tell() / share, name, span)
    except EOFError, zlib.error, gzip.BadGzipFile:
        message = f"`{name}` is a damaged or unfinished gzip file"
        raise mistake(message, span, "copy or download it again") from None
    return b"".join(chunks)
