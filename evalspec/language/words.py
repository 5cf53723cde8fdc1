"""Words that must come from a known set: families, metrics, sections and the like."""

from collections.abc import Collection, Mapping

from evalspec.diagnostics import mistake, suggest
from evalspec.language.trees import Token
from evalspec.phrases import choices, shortened
from evalspec.spec import Word


def known_word(
    token: Token, known: Collection[str], what: str, aliases: Mapping[str, str] | None = None
) -> Word:
    """The word in lower case. `aliases` are what other tools call things, to suggest ours."""
    word = token.text.lower()
    if word in known:
        return Word(word, span=token.span)
    alias = (aliases or {}).get(word.replace("_", "-"))
    raise mistake(
        f"there is no {what} `{shortened(token.text)}`",
        token.span,
        (f"did you mean `{alias}`?" if alias in known else suggest(word, known))
        or f"choose from {choices(known)}",
    )
