"""Text columns: each distinct label is stored once, whatever its case and outer spaces."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from evalspec.arrays import Integers
from evalspec.data.cells.gaps import Gaps
from evalspec.data.formats.values import unmistakable
from evalspec.data.labels import GAP, as_labels
from evalspec.data.table import Column

_FEW_LABELS = 4096


class ManyLabels(Sequence[str]):
    """Labels that become Python strings only as they are asked for."""

    def __init__(self, series: pl.Series) -> None:
        self.series = series

    def __len__(self) -> int:
        return len(self.series)

    def __getitem__(self, index: Any) -> Any:
        return self.series[index].to_list() if isinstance(index, slice) else self.series[int(index)]

    def __iter__(self) -> Any:
        return iter(self.series)


def label_series(labels: Sequence[str]) -> pl.Series:
    return labels.series if isinstance(labels, ManyLabels) else pl.Series(labels, dtype=pl.String)


def as_text(column: Column, decimal: str | None) -> pl.Series:
    """A typed column's cells as a file would spell them."""
    labelled = as_labels(column)
    labels = labelled.labels
    if column.kind == "number":
        labels = [unmistakable(label, decimal) for label in labels]
    return label_series(labels).extend_constant(None, 1).gather(labelled.values)


def text_column(name: str, cells: pl.Series, gaps: Gaps) -> Column:
    """Each label takes its most frequent spelling. Numbers sort first, by value."""
    spellings, positions = _distinct(cells)
    frame = pl.DataFrame({"label": _tidied(spellings)}).with_row_index()
    key, number = pl.col("key"), pl.col("number")
    frame = frame.with_columns(key=pl.col("label").str.to_lowercase()).with_columns(
        number=key.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False).fill_nan(None)
    )
    frame = frame.filter(~key.is_in(gaps.words), ~number.is_in(gaps.numbers).fill_null(False))
    frame = frame.sort([number, key] if frame["number"].count() else key, nulls_last=True)
    frame = frame.with_columns(code=key.rle_id())
    codes = np.full(len(spellings) + 1, GAP, np.int32)
    codes[frame["index"].to_numpy()] = frame["code"].to_numpy()
    if codes.max() + 1 < len(frame):
        counts = np.bincount(positions)[frame["index"].to_numpy()]
        frame = (
            frame.with_columns(count=counts).group_by("code", "key", "label").agg(pl.sum("count"))
        )
        frame = frame.sort("code", "count", "label", descending=[False, True, False])
        frame = frame.filter(pl.col("code").is_first_distinct())
    labels = frame["key" if frame["key"].is_in(["false", "true"]).all() else "label"]
    kept = tuple(labels) if len(labels) <= _FEW_LABELS else ManyLabels(labels.rechunk())
    return Column(name, "text", codes[positions], kept)


def _distinct(cells: pl.Series) -> tuple[pl.Series, Integers]:
    """Spellings, and each cell's position among them. Nearly distinct cells are their own."""
    if 2 * cells.approx_n_unique() > len(cells):  # type: ignore[operator]
        return cells, np.arange(len(cells))
    spellings = cells.drop_nulls().unique()
    positions = cells.cast(pl.Enum(spellings)).to_physical().cast(pl.Int64)
    return spellings, positions.fill_null(len(spellings)).to_numpy()


def _tidied(spellings: pl.Series) -> pl.Series:
    """Without what cannot be seen, and with `1` for `1.0`."""
    spellings = spellings.str.strip_chars()
    if spellings.str.contains("[^ -~]").any():
        spellings = spellings.str.normalize("NFC").str.replace_all("[\u00a0\u202f]", " ")
        spellings = spellings.str.strip_chars(" \0\u200b\ufeff")
    if spellings.str.contains(".0", literal=True).any():
        spellings = spellings.str.replace(r"^(-?[0-9]+)\.0+$", "${1}")
    return spellings
