"""JSON Lines: one object a line. One array of objects is read alike."""

import json
from contextlib import suppress
from itertools import chain, compress
from typing import Any

from evalspec.arrays import Integers
from evalspec.data.formats.memory import TEXT_CELL, require_room
from evalspec.data.formats.sheet import Sheet, row_numbers
from evalspec.data.formats.values import object_cells
from evalspec.diagnostics import Span, mistake
from evalspec.spec import ReadOptions

_OBJECT_BYTES = 150
_FORM = 'each line must be one whole object, such as {"x": 1, "y": "a"}'


def read_json_lines(text: str, name: str, options: ReadOptions) -> Sheet:
    require_room(10.0 * len(text) + _OBJECT_BYTES * (text.count("{") + text.count("\n")), name)
    if text.lstrip().startswith("["):
        records, unit = _parsed(text, 1, name), "row"
        lines = row_numbers(len(records))
    else:
        texts = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        filled = list(map(bool, map(str.strip, texts)))
        lines, unit = row_numbers(len(texts))[filled], "line"
        records = _records(list(compress(texts, filled)), lines, name)
    if set(map(type, records)) - {dict}:
        line = next(int(n) for n, record in zip(lines, records) if not isinstance(record, dict))
        raise mistake(f"{unit} {line} is not a JSON object", Span(name, line), _FORM)
    headers = list(dict.fromkeys(chain.from_iterable(records)))
    require_room(TEXT_CELL * len(records) * len(headers), name)
    cells = [object_cells([r.get(key) for r in records], options.decimal) for key in headers]
    return Sheet(name, headers, cells, lines, unit)


def _records(texts: list[str], lines: Integers, name: str) -> list[Any]:
    """All lines in one call. Only to find the one at fault are they parsed one by one."""
    with suppress(RecursionError, ValueError):
        records: list[Any] = json.loads("[" + ",\n".join(texts) + "]")
        if len(records) == len(texts):
            return records
    return [_parsed(text, int(line), name) for text, line in zip(texts, lines)]


def _parsed(text: str, line: int, name: str) -> Any:
    # polars' reader refuses the `NaN` that Python writes, and picks each column's type itself.
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line += error.lineno - 1
        span = Span(name, line, error.colno, source=text.split("\n")[error.lineno - 1])
        raise mistake(f"line {line} is not JSON: {error.msg.lower()}", span, _FORM) from None
    except RecursionError, ValueError:
        message = f"line {line} is nested too deeply, or has too long a number"
        raise mistake(message, Span(name, line), _FORM) from None
