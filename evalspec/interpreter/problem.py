"""A spec bound to its data: the plan, and the rows to carry it out on."""

from dataclasses import dataclass, field
from pathlib import Path

from evalspec.arrays import Integers
from evalspec.data.table import Column, Table
from evalspec.expressions import Expression
from evalspec.interpreter.binding.features import Term
from evalspec.interpreter.binding.hypotheses import Brought
from evalspec.interpreter.binding.questions import Questions
from evalspec.interpreter.splits.folds import Folds
from evalspec.interpreter.splits.sample import Sample
from evalspec.plan import Plan
from evalspec.results.evaluation import DataSummary, Finding
from evalspec.spec import Spec


@dataclass(frozen=True, eq=False)
class Problem:
    spec: Spec
    plan: Plan
    summary: DataSummary
    questions: Questions
    hypotheses: dict[str, Brought]
    # These run over the used rows in file order, in which `Sample.rows` are positions.
    suspects: tuple[Column, ...]  # columns that may be groups, codes or times
    row_numbers: Integers  # among the file's data rows
    series: Table  # the rows that `lag` counts; none without it
    training: Sample  # every row outside the test set
    test: Sample
    folds: tuple[Folds, ...] = ()  # of each repeat, over `training`
    outer: Folds | None = None  # of nested cross-validation
    fold_labels: tuple[str, ...] = ()
    target: Expression | None = None
    terms: dict[str, tuple[Term, ...]] = field(default_factory=dict)  # by model
    subgroups: dict[Expression, Column] = field(default_factory=dict)  # as labels of the used rows
    findings: tuple[Finding, ...] = ()  # those that need no fit
    data_path: Path | None = None
    origin: object = None  # the path or frame that was read
    inputs: tuple[Path, ...] = ()
