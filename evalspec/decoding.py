"""Bytes to text, for specs and data files alike."""

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")


def decode(raw: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text without its byte-order mark, and the encoding used.

    Raises UnicodeError if the bytes are not text, or not text in the given `encoding`.
    """
    encoding = encoding or _detect(raw)
    return raw.decode(encoding).removeprefix("\ufeff"), encoding


def _detect(raw: bytes) -> str:
    # Plain ASCII leaves nothing to detect, and chardet costs more than parsing it does.
    if raw.isascii() and b"\0" not in raw:
        return "utf-8"
    import chardet

    found = chardet.detect(
        raw, include_encodings=_ENCODINGS, max_bytes=len(raw), compat_names=False
    )["encoding"]
    if found is None:
        raise UnicodeError("the bytes are not text")
    return found
