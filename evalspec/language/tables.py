"""The grammar's LALR tables. Run this module to rebuild them after a change to the grammar.

Building them takes several times as long as loading them, so they are kept beside the grammar as
JSON, with its checksum. Tables that are out of date are never used.
"""

import json
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any
from zlib import crc32

from lark import Lark
from lark.grammar import Rule
from lark.lexer import TerminalDef

from evalspec.language.trees import Phrase

GRAMMAR = files("evalspec.grammar") / "evalspec.lark"
TABLES = files("evalspec.grammar") / "tables.json"


def checksum() -> int:
    return crc32(GRAMMAR.read_text("utf-8").encode())


def build() -> dict[str, Any]:
    built = Lark(GRAMMAR.read_text("utf-8"), parser="lalr", lexer="basic")
    data, memo = built.memo_serialize([TerminalDef, Rule])
    return {"checksum": checksum(), "data": data, "memo": memo}


@cache
def grammar() -> Lark:
    tables = json.loads(TABLES.read_bytes(), object_hook=_with_integer_keys)
    if tables["checksum"] != checksum():
        tables = build()
    tables["data"]["options"]["tree_class"] = Phrase
    return Lark.load(tables)


def _with_integer_keys(mapping: dict[str, Any]) -> dict[Any, Any]:
    return {int(key) if key.isdigit() else key: value for key, value in mapping.items()}


if __name__ == "__main__":
    Path(str(TABLES)).write_text(json.dumps(build(), separators=(",", ":")) + "\n")
