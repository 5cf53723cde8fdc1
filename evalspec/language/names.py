"""The names of models and hypotheses: which are declared, and what a question refers to."""

import re
from itertools import islice

from evalspec.diagnostics import Diagnostic, EvalspecError, mistake, suggest
from evalspec.language.gathering import Mistakes
from evalspec.language.model_statements import declared_name
from evalspec.language.syntax import Statement
from evalspec.language.trees import Token
from evalspec.phrases import choices, shortened
from evalspec.spec import Word

_RANK = re.compile("h[1-9][0-9]{0,8}")
_RESERVED = ("winner", "all", "by", "last-value")
_MOST_SHOWN = 12


class Names:
    """Read from tokens, so that a declaration with a mistake in it still declares its name."""

    def __init__(self, statements: list[Statement]) -> None:
        self.declarations: dict[str, Token] = {}
        keywords = {statement.tokens[0].type for statement in statements if statement.tokens}
        for statement in statements:
            if found := [t for t in statement.tokens[1:2] if t.type in ("NEW_NAME", "FAMILY")]:
                self.declarations.setdefault(found[0].text.lower(), found[0])
        self.has_models = "MODEL" in keywords or "HYPOTHESIS" not in keywords
        self.has_ranks = not any(map(_RANK.fullmatch, self.declarations))
        self.known = {key: declared_name(token) for key, token in self.declarations.items()}
        built_in = ["winner", "baseline"]
        if "ORDER" in keywords:
            built_in.append("last-value")
        if not keywords & {"MODEL", "HYPOTHESIS"}:
            built_in += ["linear", "logistic"]
        self.known |= {name: name for name in built_in}
        # What a statement with a syntax error would have declared is unknown.
        self.complete = not any(
            statement.error and statement.tokens[0].type in ("MODEL", "HYPOTHESIS", "NAME")
            for statement in statements
        )

    def check_declaration(self, token: Token, family: str | None) -> None:
        name = token.text.lower()
        if name in _RESERVED or (name == "baseline" and family != "baseline"):
            raise mistake(f"the name `{name}` is reserved", token.span, "choose another name")
        if (first := self.declarations[name]) is not token:
            help = "give each its own name"
            if token.type == "FAMILY":
                help += f", as in `model second = {name}`"
            raise EvalspecError(
                Diagnostic(
                    f"the name `{token.text}` is used twice", token.span, help, (first.span,)
                )
            )

    def distinct(self, tokens: list[Token], ranks: bool = False) -> tuple[Word, ...]:
        """The names as they were declared. With `ranks`, h1, h2, … may stand for the best."""
        mistakes = Mistakes()
        words: dict[str, Word] = {}
        for token in tokens:
            with mistakes.gathered():
                name = self._resolve(token, ranks)
                if name in words:
                    raise mistake(
                        f"`{name}` cannot be compared with itself", token.span, "name each once"
                    )
                words[name] = Word(name, span=token.span)
            if mistakes.full:
                break
        mistakes.raise_any()
        return tuple(words.values())

    def _resolve(self, token: Token, ranks: bool) -> str:
        name = token.text.lower()
        if name in self.known or not self.complete:
            return self.known.get(name, name)
        shown = list(islice(self.known.values(), _MOST_SHOWN))
        help = f"choose from {choices(shown)}"
        if name == "last-value":
            help = "`last-value` needs `order by`, to say which row came last"
        elif name in ("vs", "versus", "and", "with", "to"):
            help = f"leave out `{name}`, and give only the names"
        elif not _RANK.fullmatch(name):
            help = suggest(name, islice(self.known.values(), 200)) or help
        elif not self.has_ranks:
            help = f"h1, h2, … stand for ranks only if the spec declares no such name; {help}"
        elif not self.has_models:
            help = f"h1, h2, … rank models, and this spec has none; {help}"
        elif not ranks:
            help = f"h1, h2, … work only in `compare`; {help}"
        else:
            return name
        message = f"there is no model or hypothesis named `{shortened(token.text)}`"
        raise mistake(message, token.span, help)
