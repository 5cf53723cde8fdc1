"""Parts of `results.json` as polars frames."""

from typing import Any

import polars as pl

from evalspec.results.stored import Stored

_COMPARISON = {
    **dict.fromkeys(("a", "b", "metric"), pl.String),
    **dict.fromkeys(("difference", "low", "high", "p", "p_adjusted"), pl.Float64),
    **dict.fromkeys(("method", "better"), pl.String),
}


def candidates(stored: Stored) -> pl.DataFrame:
    names, parameters, scores = [], [], []
    for name, model in stored["models"].items():
        for candidate in model["candidates"]:
            params = candidate.pop("params")
            names.append(name)
            parameters.append(params)
            scores.append({"selected": params == model["selected"], "status": "ok", **candidate})
    scored = _columns(scores)
    # An estimator's parameter may be called `model` or `score` too.
    swept = {
        f"params.{name}" if name == "model" or name in scored else name: values
        for name, values in _columns(parameters).items()
    }
    return pl.DataFrame({"model": pl.Series(names, dtype=pl.String), **swept, **scored})


def comparisons(stored: Stored) -> pl.DataFrame:
    return pl.from_dicts(stored["comparisons"], schema=_COMPARISON)


def _columns(rows: list[dict[str, Any]]) -> dict[str, pl.Series]:
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: pl.Series([row.get(name) for row in rows], strict=False) for name in names}
