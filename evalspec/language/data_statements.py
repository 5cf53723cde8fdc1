"""The statements that say which data there is, and what to predict from it."""

from collections import Counter
from typing import Any

from evalspec.diagnostics import mistake, suggest
from evalspec.expressions import DISTRIBUTIONS, ColumnRef, Literal, columns_of
from evalspec.language import formulas, literals
from evalspec.language.gathering import Mistakes
from evalspec.language.glossary import OPTIONS, STATEMENTS
from evalspec.language.trees import Phrase
from evalspec.language.words import known_word
from evalspec.spec import Filter, Predict, ReadOptions, Simulation, Task, Variable

_OPTION_ALIASES = {"sep": "separator", "delimiter": "separator", "na": "missing"}
_OPTION_ALIASES |= {"na-values": "missing", "names": "columns", "header": "columns"}


def words(statement: Phrase) -> str:
    return literals.unquoted(statement.last)


def seed(statement: Phrase) -> int:
    return literals.whole(statement.parts()[0], "the seed", 0, STATEMENTS["seed"].help)


def named_column(statement: Phrase) -> ColumnRef:
    return literals.column(statement.parts()[0])


def positive(statement: Phrase) -> Literal:
    """Always text, since labels are matched by value."""
    label = statement.children[1]
    return Literal(literals.written(label), span=label.span)


def read_options(statement: Phrase) -> ReadOptions:
    mistakes = Mistakes()
    options: dict[str, Any] = {}
    for option in statement.parts():
        with mistakes.gathered():
            name = known_word(option.first, OPTIONS, "option", _OPTION_ALIASES).text
            if name in options:
                raise mistake(f"the option `{name}` is given twice", option.span, "remove one")
            options[name] = _option(name, option)
        if mistakes.full:
            break
    mistakes.raise_any()
    return ReadOptions(**options, span=statement.span)


def _option(name: str, option: Phrase) -> str | tuple[str, ...]:
    [value] = option.items("STRING")
    cells = option.part("cells")
    items = cells.items("STRING", "QUOTED", "LABEL") if cells else [value]
    texts = tuple(map(literals.written, items))
    if name == "missing":
        return texts
    if name == "columns":
        counts = Counter(text.strip() for text in texts)
        twice = [text for text, count in counts.items() if count > 1]
        fault = f"names `{twice[0]}` twice" if twice else None
        fault = fault if cells and texts else "takes a list of names"
    else:
        fault = "takes one value, not a list" if cells else _fault(name, texts[0])
    if fault:
        raise mistake(f"`{name}` {fault}", value.span, OPTIONS[name].help)
    if name == "columns":
        return texts
    return "\t" if (name, texts[0]) == ("separator", r"\t") else texts[0]


def _fault(option: str, text: str) -> str | None:
    if option == "separator" and text != r"\t" and (len(text) != 1 or text.isalnum()):
        return "must be one character, other than a letter or digit"
    if option == "separator" and text == '"':
        return "cannot be the quote that surrounds cells"
    if option == "decimal" and text not in (",", "."):
        return "must be a comma or a point"
    if option == "dates" and "%" not in text:
        return "needs codes such as %d, %m and %Y"
    if option == "sheet" and not text:
        return "needs a name"
    if option == "encoding":
        try:
            b"text".decode(text, "ignore")
        except LookupError, ValueError:
            return "names no known encoding"
    return None


def simulation(statement: Phrase) -> Simulation:
    mistakes = Mistakes()
    count, *phrases = statement.parts()
    with mistakes.gathered():
        rows = literals.whole(count, "the number of rows", 1, STATEMENTS["simulate"].help)
    earlier: dict[str, str] = {}
    variables = []
    for phrase in phrases:
        name = literals.column(phrase.parts()[0])
        with mistakes.gathered():
            if _key(name.name) in earlier:
                raise mistake(f"`{name.name}` is drawn twice", name.span, "give each its own name")
            variables.append(_variable(name.name, phrase, earlier))
        earlier[_key(name.name)] = name.name
        if mistakes.full:
            break
    mistakes.raise_any()
    return Simulation(rows, tuple(variables), span=statement.span)


def _key(name: str) -> str:
    return name.strip().casefold()


def _variable(name: str, phrase: Phrase, earlier: dict[str, str]) -> Variable:
    [word] = phrase.tokens("DISTRIBUTION")
    distribution, arguments = formulas.applied(
        word, phrase.parts()[1:], DISTRIBUTIONS, "distribution"
    )
    for argument in arguments:
        formulas.refuse_lag(argument, "`simulate`", "rows are drawn independently")
        for used in columns_of(argument):
            if _key(used.name) not in earlier:
                raise mistake(
                    f"there is no variable `{used.name}` before `{name}`",
                    used.span,
                    suggest(used.name, earlier.values())
                    or "a variable can use only those that are drawn before it",
                )
    if fault := _impossible(distribution, [formulas.constant(a) for a in arguments]):
        example = DISTRIBUTIONS[distribution].example
        raise mistake(fault, arguments[-1].span, f"the form is `{example}`")
    return Variable(name, distribution, arguments, span=phrase.span)


def _impossible(distribution: str, constants: list[int | float | None]) -> str | None:
    match distribution, constants:
        case "uniform", [int() | float() as low, int() | float() as high] if low >= high:
            return f"the upper bound must be above the lower one, and {high} is not above {low}"
        case "normal", [_, int() | float() as spread] if spread < 0:
            return f"a standard deviation cannot be negative, and this one is {spread}"
        case "bernoulli", [int() | float() as chance] if not 0 <= chance <= 1:
            return f"a probability lies between 0 and 1, and this one is {chance}"
    return None


def predict(statement: Phrase) -> Predict:
    mistakes = Mistakes()
    with mistakes.gathered():
        target = formulas.of_columns(formulas.expression(statement.parts()[0]), "the target")
    with mistakes.gathered():
        listed = statement.part("features")
        features = formulas.features(listed) if listed else None
    mistakes.raise_any()
    task: Task | None = None
    if word := statement.token("NUMBER_TASK", "CLASS"):
        task = "classification" if word.type == "CLASS" else "regression"
    return Predict(target, task, features, span=statement.span)


def row_filter(statement: Phrase) -> Filter:
    condition = formulas.condition(statement.parts()[0])
    return Filter(statement.first.type == "KEEP", condition, span=statement.span)
