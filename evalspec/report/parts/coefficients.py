"""The fitted coefficients, in the data's own units."""

from evalspec.phrases import count, listing
from evalspec.plan import Plan
from evalspec.report.document import Block, Paragraph, Section, Table
from evalspec.report.numbers import number
from evalspec.report.text import code
from evalspec.report.wording import fitted
from evalspec.results.evaluation import ModelResult, Results

_OPEN_ROWS = 30


def section(results: Results) -> Section:
    models = [model for model in results.models.values() if model.plan.declared]
    without = listing(code(model.name) for model in models if not model.coefficients)
    blocks: list[Block] = [
        Paragraph(
            f"A coefficient is the change in {_response(results.plan)} when its term rises by one "
            "and the others stay as they are.",
            "It describes the fit, and need not be a cause.",
            f"To compute with them, take the digits in {code('results.json')}.",
            f"There are none for {without}." if without else "",
        )
    ]
    blocks += [_table(model, model.coefficients) for model in models if model.coefficients]
    return Section("Coefficients", blocks)


def _response(plan: Plan) -> str:
    if plan.task == "regression":
        return f"the predicted {code(plan.target or '')}"
    return (
        "a class's log-odds" if plan.positive is None else f"the log-odds of {code(plan.positive)}"
    )


def _table(model: ModelResult, coefficients: dict[str, float]) -> Table:
    rows = [[code(term), number(value, 4)] for term, value in coefficients.items() if value]
    caption = f"The coefficients of {fitted(model)}"
    if model.plan.learner.log_scale:
        caption += ", which are for the logarithm of the target"
    if zeros := len(coefficients) - len(rows):
        caption += f", without {count(zeros, 'term')} at zero"
    return Table(f"{caption}.", ["Term", "Coefficient"], rows, folded=len(rows) > _OPEN_ROWS)
