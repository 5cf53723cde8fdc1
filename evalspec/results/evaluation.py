"""The results of a run. The report words and draws these, and computes nothing."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from evalspec.arrays import Floats, Integers
from evalspec.plan import ModelPlan, Params, Plan
from evalspec.results.rows import RowRecord
from evalspec.spec import Spec
from evalspec.stats.estimates import Difference, Estimate, Textbook

Estimates = dict[str, Estimate]  # by metric, in the plan's order
Outcome = Literal["pass", "fail", "undecided"]


@dataclass(frozen=True)
class Finding:
    code: str
    seen: str  # what was seen, with numbers. `Backticks` mark names and spec text
    advice: str  # the line of spec or the action that deals with it

    @property
    def message(self) -> str:
        return f"{self.seen} {self.advice}"


class ColumnSummary(NamedTuple):
    name: str
    kind: str  # "number", "text" or "date"
    gaps: int
    role: str  # "target", "feature", "id", "group", "order", "split", "hypothesis" or "unused"


@dataclass(frozen=True)
class DataSummary:
    source: str | None  # the file's name, "simulated" or "the data"; None for counts
    reading: tuple[str, ...]  # how it was read: the separator, the lines skipped
    columns: tuple[ColumnSummary, ...]
    rows_read: int
    rows_used: int
    dropped: dict[str, int]  # by reason, such as "filtered out"
    class_counts: dict[str, int]  # in a draft, without the test rows
    groups: int  # 0 when rows are independent
    fingerprint: str  # of the content of every input


@dataclass(frozen=True)
class Candidate:
    params: Params
    train: float | None  # the first metric on the training rows, with none held out
    score: float | None  # the selection score: the first metric held out, or the criterion
    se: float | None
    status: str = "ok"  # or "separated", "not-converged", "failed"
    message: str = ""
    # What sections add: aic, aicc, bic, mdl, vc, cv, true, bias2, variance, noise.
    extras: dict[str, float | None] = field(default_factory=dict)


@dataclass(frozen=True)
class ModelResult:
    plan: ModelPlan
    candidates: tuple[Candidate, ...]  # in the order written
    selected: int | None  # None when every candidate failed
    fold_scores: tuple[float | None, ...]  # of the selected candidate; none without folds
    estimates: Estimates  # empty in a draft
    threshold: float | None = None
    coefficients: dict[str, float] | None = None  # of the selected candidate, if it has any
    losses: tuple[float, ...] = ()  # of gradient descent, from before the first step

    @property
    def name(self) -> str:
        return self.plan.name


@dataclass(frozen=True)
class HypothesisResult:
    name: str
    form: str  # "counts", "predictions", "probability", "scores" or "grades"
    estimates: Estimates
    textbook: Textbook | None = None


@dataclass(frozen=True)
class Comparison:
    a: str
    b: str
    metric: str
    difference: Difference  # its interval is not adjusted
    p_adjusted: float | None
    better: str | None
    textbook: Textbook | None = None


@dataclass(frozen=True)
class Slice:
    column: str
    value: str
    rows: int
    estimates: Estimates  # the winner's
    by_name: dict[str, Estimates]  # of every declared model and hypothesis
    small: bool  # too few rows to say much


@dataclass(frozen=True)
class Evidence:
    """The interval on which a claim was judged, overall or in one subgroup."""

    metric: str
    subject: str  # a name, or "a − b"
    estimate: Estimate
    bound: float
    outcome: Outcome
    subgroup: str | None = None
    rows_needed: int | None = None  # scored rows that would decide it, if the estimate held


@dataclass(frozen=True)
class Verdict:
    text: str
    outcome: Outcome
    evidence: tuple[Evidence, ...] = ()  # none for a finding, or in a draft


@dataclass(frozen=True, eq=False)
class Residuals:
    """Held-out predictions of a number: at most 1,000 rows, the largest errors among them."""

    actual: Floats
    predicted: Floats
    rows: int  # how many were scored


@dataclass(frozen=True, eq=False)
class FittedCurve:
    """The winner over its one numeric feature, with at most 1,000 training rows."""

    feature: str
    x: Floats
    y: Floats
    grid: Floats
    fitted: Floats


@dataclass(frozen=True, eq=False)
class Roc:
    label: str  # the class, against the rest
    false_positive_rate: Floats  # at most 200 points
    true_positive_rate: Floats


@dataclass(frozen=True, eq=False)
class Behaviour:
    """How one model or hypothesis did, row by row."""

    name: str
    on: str  # "test", "cv", "nested cv" or, in a draft, "held-out training"
    residuals: Residuals | None = None
    curve: FittedCurve | None = None
    confusion: Integers | None = None  # actual × predicted, in the order of `Plan.classes`
    roc: tuple[Roc, ...] = ()


@dataclass(frozen=True, eq=False)
class Results:
    spec: Spec
    plan: Plan
    data: DataSummary
    winner: str | None  # None among several hypotheses, where nothing is selected
    estimates: Estimates  # the winner's; under `split none`, of selecting and fitting together
    models: dict[str, ModelResult]
    hypotheses: dict[str, HypothesisResult]
    rows: RowRecord
    aliases: dict[str, str] = field(default_factory=dict)  # what `winner`, h1, h2… stand for
    comparisons: tuple[Comparison, ...] = ()
    against_baseline: Comparison | None = None  # the winner's, outside Holm's adjustment
    possibly_best: tuple[str, ...] = ()  # of three or more compared: not ruled out as best
    slices: tuple[Slice, ...] = ()
    requirements: tuple[Verdict, ...] = ()
    findings: tuple[Finding, ...] = ()
    behaviours: tuple[Behaviour, ...] = ()  # the winner's, or else each hypothesis's
    sections: dict[str, Any] = field(default_factory=dict)  # by name; see `results.sections`
    noise: float | None = None  # of simulated data: the first metric of the truth itself
    draft: bool = False
    looks: int = 0  # distinct plans scored on these test rows

    @property
    def is_shut(self) -> bool:
        """Whether a test set has been kept unopened."""
        return self.draft and self.plan.has_test_set


def gravest(outcomes: Collection[Outcome]) -> Outcome:
    if "fail" in outcomes:
        return "fail"
    return "undecided" if "undecided" in outcomes else "pass"
