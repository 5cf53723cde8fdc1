"""How the winner was chosen: each model's best candidate, and its score fold by fold."""

from evalspec.phrases import count
from evalspec.plan import Plan
from evalspec.report import wording
from evalspec.report.charts import HELD_OUT, TRAINING, Axis, Chart, Mark, Points
from evalspec.report.document import MOST_ROWS, Block, Figure, Paragraph, Section, Table
from evalspec.report.estimate_charts import MOST_INTERVALS, direction, focused, metric_axis
from evalspec.report.numbers import column
from evalspec.report.parts import candidates, selection_curves
from evalspec.report.text import capital, code, strong
from evalspec.results.evaluation import ModelResult, Results

_MOST_FOLD_COLUMNS = 10


def section(results: Results) -> Section | None:
    if not results.plan.declared:
        return None
    blocks: list[Block | None] = [
        Paragraph(*_explanation(results.plan)),
        models_table(results),
        *selection_curves.blocks(results),
        _folds(results),
        *selection_curves.descents(results),
    ]
    return Section("Selection", [block for block in blocks if block])


def models_table(results: Results) -> Table:
    plan, models = results.plan, list(results.models.values())
    chosen = [None if m.selected is None else m.candidates[m.selected] for m in models]
    header, numbers = candidates.number_columns(plan, chosen)
    rows = [
        [
            strong(code(model.name)) if model.name == results.winner else code(model.name),
            _selected(model),
            f"{len(model.candidates):,}",
            *cells,
        ]
        for model, cells in zip(models, numbers)
    ]
    better = direction(plan.metric) if wording.score_metric(plan) else "the lowest criterion wins"
    caption = f"Each model's selected candidate, with the winner in bold; {better}."
    return Table(caption, ["Model", "Setting", "Tried", *header], rows, "ll")


def _selected(model: ModelResult) -> str:
    if model.selected is None:
        return "every candidate failed"
    setting = wording.selected_setting(model)
    return code(setting) if setting else ""


def _explanation(plan: Plan) -> list[str]:
    protocol, several = plan.protocol, plan.candidates > 1
    each = "Each candidate, a model with one setting of its parameters," if several else "The model"
    how = {
        "validation": f"was scored on {count(plan.validation, 'validation row')} that it never saw",
        **dict.fromkeys(
            ("cv", "loocv", "folds"),
            f"was scored by {wording.selection_phrase(protocol)}: every part of the training rows "
            f"was predicted by a fit to {'the earlier' if protocol.order else 'the other'} parts",
        ),
    }.get(
        protocol.method or "",
        f"was fitted to the training rows and scored by {wording.selection_phrase(protocol)}, "
        "which charges for each parameter",
    )
    if not several:
        return [f"{each} {how}."]
    rule = "Each model took the simplest candidate that was within a standard error of its best."
    return [
        f"{each} {how}.",
        rule if protocol.one_se else "",
        "The best of several scores is partly luck, so these scores choose a winner but do not "
        "say how good it is.",
    ]


def _folds(results: Results) -> Figure | None:
    """Each model's selected candidate: its folds, if there are any, beside its training score."""
    plan, metric = results.plan, results.plan.metric
    shown = [
        (m, m.candidates[m.selected]) for m in results.models.values() if m.selected is not None
    ]
    shown = shown[:MOST_INTERVALS]
    folds = [(i, s) for i, (m, _) in enumerate(shown) for s in m.fold_scores[:MOST_ROWS]]
    if not shown or not (folds or wording.score_metric(plan)):
        return None
    at, scores = list(range(len(shown))), [c.score for _, c in shown]
    training = [c.train for _, c in shown]
    marks: list[Mark] = [
        Points(training, [i + 0.2 for i in at], "s", label="training", colour=TRAINING),
    ]
    if folds:
        marks += [
            Points(
                [s for _, s in folds],
                [i - 0.1 for i, _ in folds],
                label="one fold",
                colour=HELD_OUT,
            ),
        ]
    if wording.score_metric(plan):
        label = "all folds" if folds else "held out"
        marks.append(Points(scores, [i - 0.1 for i in at], "D", label=label, colour="ink"))
    axis = focused(metric_axis(metric), metric, [*training, *(s for _, s in folds)], scores)
    alt = f"The {wording.metric_label(metric)} of each model, held out and in training."
    chart = Chart("selection-scores", alt, axis, Axis(categories=[m.name for m, _ in shown]), marks)
    takeaway = _spread(results) or "A training score is measured on rows that the fit has seen."
    caption = [takeaway, "A model that does far better in training than held out is overfitting."]
    return Figure([chart], caption, _fold_table(plan, [m for m, _ in shown if m.fold_scores]))


def _spread(results: Results) -> str:
    winner, metric = results.models.get(results.winner or ""), results.plan.metric
    scores = [score for score in winner.fold_scores if score is not None] if winner else []
    if not winner or not scores:
        return ""
    return (
        f"From fold to fold, the {wording.metric_label(metric)} of {code(winner.name)} runs from "
        f"{column(scores, metric).between(min(scores), max(scores))}."
    )


def _fold_table(plan: Plan, models: list[ModelResult]) -> Table | None:
    models = models[:_MOST_FOLD_COLUMNS]
    if not models:
        return None
    rounded = column((s for m in models for s in m.fold_scores[:MOST_ROWS]), plan.metric)
    scores = list(zip(*(model.fold_scores for model in models)))
    rows = [[f"{fold:,}", *map(rounded, row)] for fold, row in enumerate(scores[:MOST_ROWS], 1)]
    caption = capital(f"the {wording.metric_label(plan.metric)} in each fold")
    if len(scores) > MOST_ROWS:
        caption += f" (the first {MOST_ROWS} of {len(scores):,})"
    return Table(caption, ["Fold", *(code(model.name) for model in models)], rows)
