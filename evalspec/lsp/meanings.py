"""The words that each terminal of the grammar can be, with what they mean."""

from collections.abc import Mapping

from evalspec import phrases, vocabulary
from evalspec.expressions import DISTRIBUTIONS, FUNCTIONS, Function
from evalspec.families import FAMILIES, Family, Parameter
from evalspec.language.glossary import BUILT_IN_NAMES, OPTIONS, PROTOCOLS, STATEMENTS, Usage
from evalspec.language.names import Names
from evalspec.language.scanner import keywords
from evalspec.language.sweeps import describe
from evalspec.language.trees import Token
from evalspec.lsp.columns import columns
from evalspec.lsp.document import Document


def meanings(terminal: str, before: list[Token], document: Document) -> Mapping[str, str]:
    """`before` holds the earlier tokens of the statement."""
    opening = before[0].type if before else None
    match terminal:
        case "COLUMN" | "QUOTED":
            return columns(document.analysis.spec)
        case "FUNCTION":
            return _functions(FUNCTIONS)
        case "DISTRIBUTION":
            return _functions(DISTRIBUTIONS)
        case "FAMILY":
            return {name: _family(family) for name, family in FAMILIES.items()}
        case "PARAMETER":
            named = [FAMILIES.get(t.text.lower()) for t in before if t.type == "FAMILY"]
            return {p.name: _parameter(p) for f in named if f for p in f.parameters}
        case "OPTION":
            return {name: _usage(usage) for name, usage in OPTIONS.items()}
        case "METRIC_NAME" if opening == "THRESHOLD":
            return {name: _metrics()[name] for name in ("recall", "precision")}
        case "METRIC_NAME":
            return _metrics()
        case "METHOD" if opening == "COMPARE":
            return vocabulary.COMPARISON_METHODS
        case "METHOD":
            return vocabulary.INTERVAL_METHODS
        case "PROTOCOL":
            return PROTOCOLS
        case "SECTION":
            return vocabulary.SECTIONS
        case "NAME" if opening in ("COMPARE", "REQUIRE", "FORBID"):
            return _names(document)
        case "SUBJECT":
            findings = vocabulary.FINDINGS if opening == "FORBID" else {}
            return _names(document) | _metrics() | findings
    words = [word for word, its_terminal in keywords().items() if its_terminal == terminal]
    return {word: "" if before else _usage(STATEMENTS[word]) for word in words}


def _usage(usage: Usage) -> str:
    return f"{usage.meaning}; {usage.help}"


def _functions(table: Mapping[str, Function]) -> dict[str, str]:
    return {name: f"`{function.example}`: {function.meaning}" for name, function in table.items()}


def _family(family: Family) -> str:
    taken = [parameter.name for parameter in family.parameters]
    return family.meaning + (f"; it takes {phrases.names(taken)}" if taken else "")


def _parameter(parameter: Parameter) -> str:
    text = f"{parameter.meaning}: {describe(parameter)}"
    if parameter.sweep:
        return f"{text}; left out, a range of values is tried"
    default = parameter.default
    return text if default is None else f"{text}; `{str(default).lower()}` by default"


def _metrics() -> dict[str, str]:
    return {
        name: f"{metric.meaning}; {'higher' if metric.higher_is_better else 'lower'} is better"
        for name, metric in vocabulary.METRICS.items()
    }


def _names(document: Document) -> dict[str, str]:
    names = Names(document.statements)
    return {
        name: f"declared on line {names.declarations[key].line}"
        if key in names.declarations
        else BUILT_IN_NAMES.get(name, "the model of a spec that declares none")
        for key, name in names.known.items()
    }
