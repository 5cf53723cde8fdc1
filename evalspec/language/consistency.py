"""Statements that are each sound, but do not go together."""

from collections.abc import Iterator, Mapping

from evalspec.diagnostics import Diagnostic, EvalspecError, Span
from evalspec.expressions import Node
from evalspec.families import FAMILIES
from evalspec.language.question_statements import check_percent
from evalspec.phrases import choices
from evalspec.spec import Beats, Model, Spec
from evalspec.vocabulary import CRITERIA, METRICS

# The place of each kind of statement that was written, sound or not, by its first keyword.
Written = Mapping[str, Span]

_WITHOUT_MODELS = ("calibration", "sampling")


def conflicts(spec: Spec, written: Written) -> Iterator[Diagnostic]:
    yield from _sources(spec, written)
    yield from _parts(spec, written)
    yield from _criteria(spec)
    yield from _under_order(spec) if spec.order else _without_order(spec, written)
    yield from _margins(spec)
    if spec.hypotheses and "model" not in written:
        yield from _without_models(spec, written)


def _sources(spec: Spec, written: Written) -> Iterator[Diagnostic]:
    if spec.simulation and "data" in written:
        yield Diagnostic(
            "a spec has either `data` or `simulate`, and this one has both",
            spec.simulation.span,
            "remove one of them",
            (written["data"],),
        )
    for section in spec.sections:
        if section.text == "optimism" and "simulate" not in written:
            yield Diagnostic(
                "`optimism` needs the true error, which only simulated data has",
                section.span,
                "use `simulate` in place of `data`, or remove `optimism`",
            )
    for hypothesis in spec.hypotheses:
        if hypothesis.file and "id" not in written:
            yield Diagnostic(
                f"the rows of `{hypothesis.file.path}` cannot be matched up without an id",
                hypothesis.file.span,
                "add `id COLUMN`, naming a column that every file has",
            )


def _parts(spec: Spec, written: Written) -> Iterator[Diagnostic]:
    split = spec.split
    if split is None:
        return
    if spec.test is not None:
        clash = "both choose the test rows" if split.test else "disagree on having a test set"
        yield Diagnostic(
            f"`split` and `test on` {clash}", split.span, "remove one of them", (written["test"],)
        )
    elif spec.validation is not None and split.validation:
        yield Diagnostic(
            "`split` and `validate on` both choose the validation rows",
            split.span,
            "give two shares, as in `split 80/20`, or remove `validate on`",
            (written["validate"],),
        )
    select, two_parts = spec.select, split.test and not split.validation
    if select and select.method == "validation" and two_parts and "validate" not in written:
        yield Diagnostic(
            "`select by validation` needs validation rows, and the split has none",
            select.span,
            "write `split 60/20/20`, or `select by 10-fold cv`",
            (written["split"],),
        )


def _criteria(spec: Spec) -> Iterator[Diagnostic]:
    obstacles = [(model, why) for model in spec.models if (why := _obstacle(model))]
    if spec.select and spec.select.method in CRITERIA:
        for model, why in obstacles:
            yield Diagnostic(
                f"`{spec.select.method}` cannot score `{model.name}`: {why}",
                spec.select.span,
                "write `select by 10-fold cv`, which works for every model",
                tuple(filter(None, [model.span])),
            )
    fitted = [model for model in spec.models if model.family != "baseline"]
    for section in spec.sections:
        if section.text == "criteria" and obstacles and len(obstacles) == len(fitted):
            model, why = obstacles[0]
            counted = [name for name, family in FAMILIES.items() if family.counted]
            yield Diagnostic(
                f"the criteria cannot score `{model.name}`: {why}",
                section.span,
                f"remove `criteria` and rely on cv, or add a {choices(counted)} model",
            )


def _obstacle(model: Model) -> str | None:
    if not FAMILIES[model.family].counted and model.family != "baseline":
        return f"`{model.family}` has no honest count of its parameters"
    if any(setting.parameter == "steps" for setting in model.settings):
        return "a fit that is stopped after some `steps` has no honest count of its parameters"
    if model.log_scale:
        return "its likelihood is `on log scale`, not in the target's units"
    return None


def _under_order(spec: Spec) -> Iterator[Diagnostic]:
    select, help = spec.select, "write `select by 10-fold cv`, whose folds then train on the past"
    if select and select.method == "loocv":
        yield Diagnostic("under `order by`, `loocv` would train on the future", select.span, help)
    if select and select.repeats > 1:
        message = "under `order by` the folds follow time, so `repeated` has nothing to vary"
        yield Diagnostic(message, select.span, help)
    resampled = [spec.interval_method, *(compare.method for compare in spec.comparisons)]
    if not spec.simulation:
        resampled += spec.sections
    for word in resampled:
        if word and word.text in ("bootstrap", "bias-variance"):
            yield Diagnostic(
                "under `order by`, a bootstrap would break up the order of the rows",
                word.span,
                f"remove `{word.text}`; the default intervals allow for time",
            )


def _without_order(spec: Spec, written: Written) -> Iterator[Diagnostic]:
    if "order" in written:
        return
    for call in spec.lags:
        yield Diagnostic(
            "`lag` needs to know which rows are earlier",
            call.span,
            "add `order by COLUMN`, naming the date or time",
        )


def _margins(spec: Spec) -> Iterator[Diagnostic]:
    if not spec.metrics:
        return
    name = spec.metrics[0].text
    for requirement in spec.requirements:
        claim = requirement.claim
        if not (isinstance(claim, Beats) and claim.margin):
            continue
        try:
            check_percent(claim.margin, name)
        except EvalspecError as error:
            yield from error.diagnostics
        if METRICS[name].is_share and claim.margin.value >= 1:
            yield Diagnostic(
                f"`{name}` lies between 0 and 1, so a margin must be below 1",
                claim.margin.span,
                "write it like `1%` or `0.01`",
            )


def _without_models(spec: Spec, written: Written) -> Iterator[Diagnostic]:
    """With nothing to train, these would be ignored."""
    idle: list[tuple[str, Node | None]] = [
        ("`select by`", spec.select),
        ("`split`", spec.split if spec.split and spec.split.test else None),
        ("`validate on`", spec.validation),
        ("`threshold for`", spec.threshold if spec.threshold and spec.threshold.metric else None),
        ("`from`", spec.predict.features if spec.predict else None),
        *((f"`{word.text}`", word) for word in spec.sections if word.text not in _WITHOUT_MODELS),
    ]
    for what, node in idle:
        if node is not None:
            yield Diagnostic(
                f"{what} is for models that are trained here, and this spec has only hypotheses",
                node.span,
                "remove it, or add a `model`",
            )
    if spec.test is not None:
        yield Diagnostic(
            "a spec with only hypotheses scores every row, so it has no test set",
            written["test"],
            "choose the rows with `data` or `keep rows where`, or add a `model`",
        )
    if all(hypothesis.counts for hypothesis in spec.hypotheses):
        for node in (*spec.slices, *(requirement.each for requirement in spec.requirements)):
            if node is not None:
                yield Diagnostic(
                    "counts have no rows to put into subgroups",
                    node.span,
                    "declare a hypothesis for each subgroup, or give each row's `predictions`",
                )
