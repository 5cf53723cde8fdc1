"""What a column's name and first values hint at: a group, a code or a time."""

import re

from evalspec.arrays import Floats
from evalspec.data.table import Column, Table

ENTITY = {
    "id", "subject", "subj", "patient", "participant", "person", "user", "customer", "client",
    "student", "household", "family", "account", "device", "session", "speaker", "author",
    "site", "school", "hospital", "clinic", "cluster", "group", "batch", "animal", "store",
}  # fmt: skip
CODE = {
    "zip", "zipcode", "postcode", "postal", "code", "type", "category", "region", "origin",
    "state", "country", "district", "department",
}  # fmt: skip
TIME = {"t", "time", "timestamp", "date", "datetime", "day", "week", "period", "step", "instant"}


def words_of(name: str) -> set[str]:
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}
    return words | {word.removesuffix("id") for word in words if len(word) > 5}


def is_whole(values: Floats) -> bool:
    return not any((part % 1 > 0).any() for part in (values[:16], values))


def is_timed(column: Column) -> bool:
    words = words_of(column.name)
    return column.kind == "date" or (column.kind == "number" and bool(words) and words <= TIME)


def suspects(table: Table, roles: dict[int, str]) -> tuple[Column, ...]:
    """The columns that may be groups, codes or times. The rest of the table can be let go."""
    return tuple(
        column
        for position, column in enumerate(table.columns)
        if roles.get(position, "feature") == "feature"
        and column.name
        and (is_timed(column) or is_whole(column.values[:100]))
    )
