"""Where a saved report differs from a fresh one by more than two machines would."""

import json
import re
from collections.abc import Iterator
from math import isclose
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from evalspec.arrays import Flags
from evalspec.results.stored import Stored

# Iterative fits stop within about 1e-8 of each other; no edit worth making is as small as this.
_RELATIVE = 1e-6
# What is zero but for rounding, as a share of the size of the numbers it was made from.
_DUST = 1e-12

_WORDING = ("title", "spec")
_LOOKS = "test-reused"
_DIGITS = re.compile(r"[-−]?\d[\d.,]*(?:e[-+]?\d+)?")


class Mismatch(NamedTuple):
    where: str
    saved: str
    fresh: str


def in_results(saved: Stored, fresh: Stored, scale: float) -> list[Mismatch]:
    """Wording, fingerprint and looks aside. `scale` is the size of the target's values."""
    dust = _DUST * min(scale * scale, scale, 1000)
    return list(_walk(_comparable(saved), _comparable(fresh), "", dust))


def in_rows(saved: pl.DataFrame, fresh: pl.DataFrame) -> list[Mismatch]:
    """The first cell that differs in each column."""
    if saved.columns != fresh.columns:
        return [Mismatch("the header", ",".join(saved.columns), ",".join(fresh.columns))]
    if saved.height != fresh.height:
        return [Mismatch("the number of rows", f"{saved.height:,}", f"{fresh.height:,}")]
    found = []
    for old, new in zip(saved.iter_columns(), fresh.iter_columns()):
        rows = np.flatnonzero(_differ(old, new))
        if len(rows):
            first = int(rows[0])
            more = f" and {len(rows) - 1:,} more" if len(rows) > 1 else ""
            where = f"`{old.name}` of row {fresh['row'][first]}{more}"
            found.append(Mismatch(where, old[first] or "blank", new[first] or "blank"))
    return found


def _differ(saved: pl.Series, fresh: pl.Series) -> Flags:
    differ = saved.ne_missing(fresh).to_numpy()
    if not differ.any() or saved.name in ("row", "key", "fold", "outer", "group"):
        return differ
    old, new = (texts.cast(pl.Float64, strict=False).to_numpy() for texts in (saved, fresh))
    present = new[np.isfinite(new)]
    # Predictions with a large offset still have to agree in what varies.
    spread = float(np.ptp(np.percentile(present, [5, 95]))) if len(present) else 0.0
    allowed = _RELATIVE * np.minimum(np.abs(new), spread) + 1e-9 * spread + 1e-10 * np.abs(new)
    return differ & ~(np.abs(old - new) <= allowed)


def _comparable(stored: Stored) -> Stored:
    findings = [found for found in stored["findings"] if found["code"] != _LOOKS]
    return {key: value for key, value in stored.items() if key not in _WORDING} | {
        "data": {**stored["data"], "fingerprint": None},
        "split": {**stored["split"], "looks": None},
        # Their numbers are rounded, so the last digit may flip.
        "findings": [
            {**found, "message": _DIGITS.sub("#", found["message"])} for found in findings
        ],
        "requirements": [r for r in stored["requirements"] if r["text"] != f"forbid {_LOOKS}"],
    }


def _walk(saved: Any, fresh: Any, path: str, dust: float) -> Iterator[Mismatch]:
    if isinstance(saved, dict) and isinstance(fresh, dict):
        for key in {**fresh, **saved}:
            yield from _walk(saved.get(key, ...), fresh.get(key, ...), f"{path}.{key}", dust)
    elif isinstance(saved, list) and isinstance(fresh, list):
        for n in range(max(len(saved), len(fresh))):
            old, new = (items[n] if n < len(items) else ... for items in (saved, fresh))
            yield from _walk(old, new, f"{path}[{n}]", dust)
    elif not _agree(saved, fresh, dust):
        yield Mismatch(f"`{path[1:]}`", _shown(saved), _shown(fresh))


def _agree(saved: Any, fresh: Any, dust: float) -> bool:
    if isinstance(fresh, float) and type(saved) in (int, float):
        return abs(saved) < 1e308 and isclose(saved, fresh, rel_tol=_RELATIVE, abs_tol=dust)
    return saved == fresh


def _shown(value: Any) -> str:
    text = "nothing" if value is ... else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 80 else f"{text[:79]}…"
