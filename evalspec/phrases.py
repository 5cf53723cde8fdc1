"""Counts, lists and names, as messages, findings and reports all word them."""

from collections.abc import Collection, Iterable, Sequence

_LONGEST_CELL = 40
_MOST_CELLS = 12


def count(number: int, noun: str) -> str:
    """`1 row`, `1,200 rows`, `3 classes`."""
    plural = noun + ("es" if noun.endswith("s") else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def exact(value: float) -> str:
    """A number that someone wrote, such as a parameter or a bound, without trailing zeros."""
    return f"{value + 0:.6g}".replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")


def listing(items: Iterable[str], last: str = "and", most: int = 8) -> str:
    """`a, b and c`, or `a, b and 7 more` beyond `most`."""
    shown = list(items)
    if len(shown) > most:
        shown[most - 1 :] = [f"{len(shown) - most + 1:,} more"]
    return f"{', '.join(shown[:-1])} {last} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def ticked(text: str) -> str:
    """Spec text in backticks. They are doubled, as in Markdown, if it has some of its own."""
    return f"`` {text} ``" if "`" in text else f"`{text}`"


def names(texts: Iterable[str], last: str = "and", most: int = 8) -> str:
    """A `listing` with each in backticks."""
    return listing(map(ticked, texts), last, most)


def choices(words: Collection[str]) -> str:
    """All the words that may be written."""
    return names(words, "or", most=len(words))


def shortened(text: str, most: int = 60) -> str:
    return text if len(text) <= most else f"{text[:most]}…"


def quoted(cell: str) -> str:
    """Text from a table, which may be of any length."""
    return f"`{shortened(cell, _LONGEST_CELL)}`"


def listed(cells: Sequence[str]) -> str:
    """The first few of a table's headers or labels."""
    more = f" and {len(cells) - _MOST_CELLS:,} more" if len(cells) > _MOST_CELLS else ""
    return ", ".join(map(quoted, cells[:_MOST_CELLS])) + more
