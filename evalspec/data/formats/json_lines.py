"""JSON Lines: one object a line. One array of objects is read alike."""

from __future__ import annotations

import json
import re
from itertools import chain
from typing import Any

import numpy as np

from evalspec.data.formats.files import SMALLER
from evalspec.data.formats.sheet import Sheet, row_numbers
from evalspec.data.formats.values import object_cells
from evalspec.diagnostics import Span, mistake
from evalspec.limits import require_memory
from evalspec.spec import ReadOptions

_FORM = 'each line must be one whole object, such as {"x": 1, "y": "a"}'


def read_json_lines(text: str, name: str, options: ReadOptions) -> Sheet:
    require_memory(10.0 * len(text), f"reading `{name}`", SMALLER)
    if text.lstrip().startswith("["):
        records, unit = _parsed(text, 1, name), "row"
        lines = row_numbers(len(records))
    else:
        filled = {n: line for n, line in enumerate(re.split("\r\n?|\n", text), 1) if line.strip()}
        records, unit = [_parsed(line, n, name) for n, line in filled.items()], "line"
        lines = np.fromiter(filled, np.int32)
    for line, record in zip(lines, records):
        if not isinstance(record, dict):
            raise mistake(f"{unit} {line} is not a JSON object", Span(name, int(line)), _FORM)
    headers = list(dict.fromkeys(chain.from_iterable(records)))
    require_memory(16.0 * len(records) * len(headers), f"reading `{name}`", SMALLER)
    cells = [object_cells([r.get(key) for r in records], options.decimal) for key in headers]
    return Sheet(name, headers, cells, lines, unit)


def _parsed(text: str, line: int, name: str) -> Any:
    # polars' reader refuses the `NaN` that Python writes, and picks each column's type itself.
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line += error.lineno - 1
        span = Span(name, line, error.colno, source=text.split("\n")[error.lineno - 1])
        raise mistake(f"line {line} is not JSON: {error.msg.lower()}", span, _FORM) from None
    except (RecursionError, ValueError):
        message = f"line {line} is nested too deeply, or has too long a number"
        raise mistake(message, Span(name, line), _FORM) from None
