"""`report coefficients`. Every selected fit describes itself, so there is only a check."""

from evalspec.diagnostics import mistake
from evalspec.families import FAMILIES
from evalspec.interpreter.problem import Problem

# Stepwise has coefficients too, though its search leaves their number no honest count.
_WITH_COEFFICIENTS = [*(name for name, family in FAMILIES.items() if family.counted), "stepwise"]


def check(problem: Problem) -> None:
    declared = problem.plan.declared
    if not any(model.learner.family in _WITH_COEFFICIENTS for model in declared):
        family = "logistic" if problem.plan.classes else "linear"
        raise mistake(
            f"`{declared[0].name}` has no coefficients"
            + (", nor has any other" if len(declared) > 1 else ""),
            help=f"write `report importance`, which works for any model, or add `model {family}`",
        )
