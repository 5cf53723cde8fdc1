"""The statements that declare a model or a hypothesis."""

from math import prod

from evalspec import limits, phrases
from evalspec.diagnostics import Diagnostic, EvalspecError, mistake
from evalspec.expressions import Expression, Literal
from evalspec.families import FAMILIES
from evalspec.language import formulas, literals
from evalspec.language.gathering import Mistakes
from evalspec.language.glossary import STATEMENTS
from evalspec.language.sweeps import Sweep, sweep
from evalspec.language.trees import Phrase, Token
from evalspec.language.words import known_word
from evalspec.phrases import shortened
from evalspec.spec import Hypothesis, Model, Setting, Word

_FAMILY_ALIASES = {
    **dict.fromkeys(("ols", "lm", "regression", "linear-regression"), "linear"),
    **dict.fromkeys(("logit", "logistic-regression"), "logistic"),
    **dict.fromkeys(("rf", "random-forest", "randomforest"), "forest"),
    **dict.fromkeys(("gbm", "xgboost", "lightgbm", "gradient-boosting"), "boosting"),
    **dict.fromkeys(("nn", "network", "neural-network"), "mlp"),
    **dict.fromkeys(("cart", "decision-tree"), "tree"),
    **dict.fromkeys(("svm", "svc", "svr"), "estimator"),
    "polynomial": "poly",
}

_PARAMETER_ALIASES = {
    "alpha": "lambda",
    "n-neighbors": "k",
    "max-depth": "depth",
    "max-leaf-nodes": "leaves",
    "min-samples-leaf": "min-leaf",
    "learning-rate": "rate",
}


def model(statement: Phrase, room: int) -> Model:
    """`room` is how many more candidates the spec may have."""
    mistakes = Mistakes()
    [word] = statement.tokens("FAMILY")
    with mistakes.gathered():
        family = known_word(word, FAMILIES, "model family", _FAMILY_ALIASES).text
        estimator = _estimator(family, word, statement.token("STRING"))
        settings = _settings(family, statement, room)
    with mistakes.gathered():
        written = statement.part("features")
        features = formulas.features(written) if written else None
    mistakes.raise_any()
    log_scale = statement.part("log_scale")
    if log_scale and not FAMILIES[family].numbers:
        raise mistake(
            f"`{family}` predicts classes, which have no logarithm",
            log_scale.span,
            "remove `on log scale`",
        )
    name = declared_name(statement.tokens("NEW_NAME", "FAMILY")[0])
    return Model(name, family, settings, estimator, bool(log_scale), features, span=statement.span)


def declared_name(token: Token) -> str:
    return token.text.lower() if token.type == "FAMILY" else token.text


def _estimator(family: str, word: Token, path: Token | None) -> Word | None:
    help = 'write it like `model estimator "sklearn.svm.SVC" C [1, 10]`'
    if family != "estimator":
        if path:
            raise mistake("only `estimator` takes the name of a class", path.span, help)
        return None
    if not path:
        raise mistake("`estimator` needs the name of a class", word.span, help)
    dotted = literals.unquoted(path)
    if "." not in dotted or not all(part.isidentifier() for part in dotted.split(".")):
        raise mistake(f"`{shortened(dotted)}` is not a module and a class in it", path.span, help)
    return Word(dotted, span=path.span)


def _settings(family: str, statement: Phrase, room: int) -> tuple[Setting, ...]:
    mistakes = Mistakes()
    sweeps: dict[str, Sweep] = {}
    places: dict[str, Token] = {}
    for setting in statement.parts("setting"):
        with mistakes.gathered():
            token = setting.first
            name = token.text if family == "estimator" else _parameter(family, token)
            if (first := places.setdefault(name, token)) is not token:
                help = "give all its values in one list, as in `[1, 2, 4]`"
                raise EvalspecError(
                    Diagnostic(f"`{name}` is given twice", token.span, help, (first.span,))
                )
            sweeps[name] = sweep(name, setting, FAMILIES[family].parameter(name))
        if mistakes.full:
            break
    if "rate" in places and "steps" not in places and FAMILIES[family].parameter("steps"):
        mistakes.add(
            "`rate` applies only to training by gradient descent",
            places["rate"].span,
            "add `steps 1..500`, or remove `rate` for the exact fit",
        )
    mistakes.raise_any()
    if prod(min(swept.size, room + 1) for swept in sweeps.values()) > room:
        raise mistake(
            f"with this model the spec has more than {limits.CANDIDATES:,} candidates, "
            "which is the limit",
            statement.span,
            "try fewer values, as in `1..1000 step 50` or `0.001..1000 log 20`",
        )
    return tuple(swept.spelled_out() for swept in sweeps.values())


def _parameter(family: str, token: Token) -> str:
    names = [parameter.name for parameter in FAMILIES[family].parameters]
    if not names:
        raise mistake(f"`{family}` has no parameters", token.span, "remove it and its values")
    if token.text.lower() == "to":
        raise mistake("a range is written with two dots", token.span, "write it like `1..20`")
    if token.text.lower() == "c" and "lambda" in names:
        help = "write `lambda`, which is 1 / C: a larger one is a stronger penalty"
        raise mistake(f"there is no `{family}` parameter `{token.text}`", token.span, help)
    aliases = _PARAMETER_ALIASES | {"n-estimators": "rounds" if "rounds" in names else "trees"}
    return known_word(token, names, f"`{family}` parameter", aliases).text


def hypothesis(statement: Phrase) -> Hypothesis:
    name, span = statement.tokens("NEW_NAME")[0].text, statement.span
    if counts := statement.part("counts"):
        return Hypothesis(name, _counts(counts), span=span)
    outputs: dict[str, Expression] = {}
    for output in statement.parts():
        kind = output.first.text.lower()
        if kind in outputs:
            raise mistake(f"`{kind}` is given twice", output.span, "declare a hypothesis for each")
        outputs[kind] = given = formulas.expression(output.parts()[0])
        if kind != "predictions" and isinstance(given, Literal) and isinstance(given.value, str):
            raise mistake(
                f"`{kind}` takes a column, and not text in quotes",
                given.span,
                f'write `{kind} COLUMN`, or `{kind} COLUMN in "FILE"`',
            )
    if ("grades" in outputs and len(outputs) > 1) or {"probability", "scores"} <= outputs.keys():
        raise mistake(
            f"one hypothesis cannot have {phrases.names(outputs)}",
            span,
            "give `grades` alone, or `predictions` with `probability` or with `scores`",
        )
    path = statement.token("STRING")
    return Hypothesis(
        name,
        predictions=outputs.get("predictions"),
        probability=outputs.get("probability"),
        scores=outputs.get("scores"),
        grades=outputs.get("grades"),
        file=literals.file(path) if path else None,
        span=span,
    )


def _counts(phrase: Phrase) -> tuple[int, int]:
    correct = phrase.token("CORRECT")
    what = "correct rows" if correct else "errors"
    help = f"write it like `{STATEMENTS['hypothesis'].examples[0]}`, with the number of rows last"
    count = literals.whole(phrase.parts()[0], f"the number of {what}", 0, help)
    rows = literals.whole(phrase.parts()[1], "the number of rows", 1, help)
    if count > rows:
        raise mistake(f"there cannot be {count} {what} in {rows} rows", phrase.span, help)
    return (rows - count if correct else count), rows
