"""Text columns: each distinct label is stored once, whatever its case and outer spaces."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import polars as pl

from evalspec.data.cells.gaps import Gaps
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


def as_text(column: Column, decimal: str | None = None) -> pl.Series:
    """A typed column's cells as a file would spell them."""
    labelled = as_labels(column)
    labels = label_series(labelled.labels)
    if column.kind == "number" and decimal:
        labels = labels.str.replace(".", decimal, literal=True)
    return labels.extend_constant(None, 1).gather(labelled.values)


def text_column(name: str, cells: pl.Series, gaps: Gaps) -> Column:
    """Each label takes its most frequent spelling. Numbers sort first, by value."""
    label, key = pl.col("label"), pl.col("key")
    trimmed = pl.col("cell").str.strip_chars().str.normalize("NFC")
    number = key.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False).fill_nan(None)
    spellings = (
        cells.alias("cell")
        .drop_nulls()
        .value_counts()
        .lazy()
        .with_columns(label=trimmed.str.replace(r"^(-?[0-9]+)\.0+$", "${1}"))
        .with_columns(key=label.str.to_lowercase())
        .with_columns(number=number)
        .filter(~key.is_in(gaps.words), ~pl.col("number").is_in(gaps.numbers).fill_null(False))
        .collect()
    )
    if spellings["key"].n_unique() < len(spellings):
        spellings = spellings.with_columns(pl.col("count").sum().over("label"))
        spellings = spellings.sort("count", "label", descending=[True, False])
    spellings = spellings.sort("number", "key", nulls_last=True, maintain_order=True)
    codes = spellings["key"].rle_id().cast(pl.Int32)
    chosen = spellings.filter(codes.is_first_distinct())
    labels = chosen["key" if chosen["key"].is_in(["false", "true"]).all() else "label"]
    values = cells.replace_strict(spellings["cell"], codes, default=GAP, return_dtype=pl.Int32)
    kept = tuple(labels) if len(labels) <= _FEW_LABELS else ManyLabels(labels)
    return Column(name, "text", values.to_numpy(), kept)
