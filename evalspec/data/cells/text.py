"""Text columns: each distinct label is stored once, whatever its case and outer spaces."""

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
    tidy = _tidied(spellings)
    keys = tidy.str.to_lowercase()
    numbers = keys.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False).fill_nan(None)
    frame = pl.DataFrame({"label": tidy, "key": keys, "number": numbers}).with_row_index()
    frame = frame.filter(~(keys.is_in(gaps.words) | numbers.is_in(gaps.numbers).fill_null(False)))
    frame = (frame if frame["number"].count() else frame.drop("number")).rechunk()
    frame = frame[_alphabetical(frame["key"])] if len(frame) > _FEW_LABELS else frame.sort("key")
    if "number" in frame:
        frame = frame.sort("number", nulls_last=True, maintain_order=True)
    frame = frame.with_columns(code=frame["key"].rle_id())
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


def _alphabetical(keys: pl.Series) -> Integers:
    """The order of many texts. Eight bytes as a number sort ten times as fast, and settle most."""
    ends = zip(str(keys.min()).encode(), str(keys.max()).encode())
    shared = next((at for at, (low, high) in enumerate(ends) if low != high), 0)
    lengths = keys.str.len_bytes().to_numpy()
    start = min(shared, max(int(lengths.max()) - 8, 0))
    padded = keys if lengths.min() >= start + 8 else keys + "\0" * 8
    octets = padded.cast(pl.Binary).bin.slice(start, 8)
    words = octets.bin.reinterpret(dtype=pl.UInt64, endianness="big").to_numpy()
    order = np.argsort(words)
    same = np.diff(words[order]) == 0
    tied = np.flatnonzero(np.append(same, False) | np.append(False, same))
    order[tied] = order[tied][keys.gather(order[tied]).arg_sort().to_numpy()]
    return order


def _distinct(cells: pl.Series) -> tuple[pl.Series, Integers]:
    """Spellings, and each cell's position among them. Nearly distinct cells are their own."""
    if 2 * cells.approx_n_unique() > len(cells):  # type: ignore[operator]
        return cells, np.arange(len(cells))
    spellings = cells.drop_nulls().unique()
    positions = cells.cast(pl.Enum(spellings)).to_physical().cast(pl.Int32)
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
