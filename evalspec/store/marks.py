"""How evalspec knows its own files from a user's, and whether one was edited by hand.

Each page and figure ends in a comment with its name and a checksum. So a copy under another name
is the user's, and the evidence travels with the file through commits and merges.
"""

import re
from hashlib import sha256
from pathlib import Path

RESULTS = "results.json"
ROWS = "rows.csv"

_PAGES = (".html", ".md", ".svg")
_MARK = re.compile(rb"^.*Written by evalspec as (\S+), checksum ([0-9a-f]{12}).*", re.MULTILINE)
_GENERATOR = re.compile(rb'"generator"\s*:\s*"evalspec"')
_ROWS_HEADER = re.compile(rb'(?:\xef\xbb\xbf)?"?row"?,"?key"?,"?part"?,"?fold\b')


def marked(name: str, text: str) -> bytes:
    content = text.encode(errors="replace").rstrip()
    words = f"Written by evalspec as {name}, checksum {_checksum(content)}"
    comment = f'\n[//]: # "{words}"' if name.endswith(".md") else f"<!-- {words} -->"
    return content + f"\n{comment}\n".encode()


def our_files(folder: Path) -> list[str]:
    """The names of the files in a report folder that evalspec wrote, `results.json` last."""
    found = [*folder.glob("report.*"), *folder.glob("figures/*.svg")]
    names = sorted(path.relative_to(folder).as_posix() for path in found)
    return [name for name in (*names, ROWS, RESULTS) if _is_ours(folder / name, name)]


def edited_pages(folder: Path) -> list[str]:
    """Our pages and figures whose content is no longer what was written."""
    edited = []
    for name in our_files(folder):
        if name.endswith(_PAGES):
            content = (folder / name).read_bytes()
            mark = _last_mark(content)
            if mark and _checksum(content.replace(mark[0], b"")) != mark[2].decode():
                edited.append(name)
    return edited


def _is_ours(path: Path, name: str) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    if name == ROWS:
        with path.open("rb") as file:
            return bool(_ROWS_HEADER.match(file.read(100)))
    if name == RESULTS:
        return bool(_GENERATOR.search(path.read_bytes()))
    mark = _last_mark(path.read_bytes()) if name.endswith(_PAGES) else None
    return mark is not None and mark[1] == name.encode()


def _last_mark(content: bytes) -> re.Match[bytes] | None:
    words = content.rfind(b"Written by evalspec as ")
    return None if words < 0 else _MARK.match(content, content.rfind(b"\n", 0, words) + 1)


def _checksum(content: bytes) -> str:
    # Git and commit hooks change line ends and trailing spaces.
    return sha256(content.translate(None, b" \t\r\n")).hexdigest()[:12]
