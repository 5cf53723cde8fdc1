"""`report fits`: a few candidates, drawn over the training rows."""

from evalspec.diagnostics import mistake
from evalspec.expressions import to_text
from evalspec.interpreter.problem import Problem
from evalspec.interpreter.sections.exhibits import canvas, drawn_over, exhibits
from evalspec.interpreter.sections.run import Run
from evalspec.phrases import count
from evalspec.results.sections import Fits, Picture
from evalspec.stats.scoring import classify


def check(problem: Problem) -> None:
    datasets = {name: problem.training.datasets[name] for name in problem.terms}
    if any(drawn_over(problem, name) for name in datasets):
        return
    name = max(datasets, key=lambda name: len(datasets[name].features))
    features = datasets[name].features
    categories = [feature.name for feature in features if feature.levels]
    if not 1 <= len(features) <= 2:
        has = count(len(features), "feature")
    else:
        has = f"the category `{categories[0]}`" if categories else "a constant one"
    numeric = [t.expression for t, f in zip(problem.terms[name], features) if not f.levels]
    example = f", as in `from {to_text(numeric[0])}`" if numeric else ""
    raise mistake(
        f"`fits` draws a model over one or two numeric features, and `{name}` has {has}",
        help=f"give a model one or two numeric features{example}, or write `report importance`",
    )


def explain(run: Run) -> Fits:
    drawn = {t.model.name: t for t in run.tuned if drawn_over(run.problem, t.model.name)}
    shown = exhibits(run.problem.plan, list(drawn.values()))
    canvases = {name: canvas(run.problem, name) for name in {exhibit.model for exhibit in shown}}
    pictures = []
    for exhibit in shown:
        tuned, (ground, grid) = drawn[exhibit.model], canvases[exhibit.model]
        (fitted,) = tuned.refit.predict(grid, [exhibit.candidate])
        if len(ground.axes) == 2:
            if grid.classes:
                fitted = classify(fitted, tuned.threshold(exhibit.candidate))
            fitted = fitted.reshape(len(ground.axes[1]), len(ground.axes[0]))
        held_out = float(tuned.held_out_scores[exhibit.candidate])
        pictures.append(Picture(exhibit, ground, fitted, held_out))
    return Fits(tuple(pictures))
