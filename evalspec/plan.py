"""What will be done: a spec bound to its data, with every default resolved."""

from dataclasses import dataclass, field

from evalspec.diagnostics import Span
from evalspec.expressions import Value, value_text
from evalspec.phrases import exact
from evalspec.spec import Task, Threshold
from evalspec.vocabulary import CRITERIA

Params = dict[str, Value]

# The splits under which no row is held back.
NO_TEST_SET = ("none", "all")


@dataclass(frozen=True)
class Learner:
    """A family with its candidates: all that a fit needs beside its rows."""

    family: str
    # Every parameter of the family has a value in each. An `estimator` has only those written.
    grid: tuple[Params, ...]
    estimator: str | None = None  # the dotted name of the class
    log_scale: bool = False
    seed: int = 0


@dataclass(frozen=True)
class ModelPlan:
    name: str
    learner: Learner
    features: tuple[str, ...]
    shown: tuple[str, ...]  # the parameters that were written, or are swept by default
    swept: tuple[str, ...]  # those of them with more than one value
    simplicity: tuple[int, ...]  # the candidates, simplest first
    declared: bool = True  # the added baselines are reported but cannot win
    counted: bool = False  # whether it has a parameter count, for the criteria
    probabilities: bool = True  # whether its outputs for classes are more than a vote
    span: Span | None = field(default=None, compare=False, repr=False)

    def params(self, candidate: int) -> Params:
        return {name: self.learner.grid[candidate][name] for name in self.shown}


@dataclass(frozen=True)
class Protocol:
    """How rows are split, and how a candidate is selected."""

    split: str  # "80/20", "60/20/20", "none", "given", or "all" when every row is scored
    method: str | None  # as `spec.Select.method`; None without models
    folds: int = 0
    repeats: int = 1
    fold_column: str | None = None
    one_se: bool = False
    outer_folds: int = 0  # of nested cross-validation
    stratified: bool = False
    group: str | None = None  # the `keep together` column
    copies_together: bool = False
    order: str | None = None  # the `order by` column
    identity: tuple[str, ...] = ()  # the columns that tell rows apart

    @property
    def selection(self) -> str | None:
        """The way to select, as a spec writes it."""
        if self.method == "cv":
            repeated = f" repeated {self.repeats}" if self.repeats > 1 else ""
            return f"{self.folds}-fold cv{repeated}"
        return f"folds in {self.fold_column}" if self.method == "folds" else self.method


@dataclass(frozen=True)
class Plan:
    title: str
    seed: int
    target: str | None  # None for counts and grades
    target_guessed: bool
    task: Task | None
    classes: tuple[str, ...]
    positive: str | None
    features: tuple[str, ...]
    models: tuple[ModelPlan, ...]
    hypotheses: tuple[str, ...]
    protocol: Protocol
    metrics: tuple[str, ...]  # the first selects and compares
    threshold: Threshold | None
    level: float
    sections: tuple[str, ...]
    train: int
    validation: int
    test: int
    estimated_on: str  # "test", "cv" or "nested cv"
    # What decides the test predictions. Wording, sections, requirements and rows gained leave
    # it as it is, so the ledger counts looks by it.
    key: str
    # The names that stand for a rank, from 0: `winner`, and those of h1, h2… that are used.
    aliases: dict[str, int] = field(default_factory=dict)

    @property
    def declared(self) -> list[ModelPlan]:
        """The models that can win: all but the added baselines."""
        return [model for model in self.models if model.declared]

    @property
    def candidates(self) -> int:
        return sum(len(model.learner.grid) for model in self.declared)

    @property
    def fits(self) -> int:
        """Candidates times training sets, as a plain loop would fit them."""
        protocol = self.protocol
        selection = protocol.folds * protocol.repeats + 1
        return self.candidates * selection * (protocol.outer_folds + 1)

    @property
    def metric(self) -> str:
        return self.metrics[0]

    @property
    def criterion(self) -> str | None:
        return self.protocol.method if self.protocol.method in CRITERIA else None

    @property
    def ranks(self) -> int:
        """How far down the ranking the spec's names reach."""
        return max(self.aliases.values(), default=0) + 1

    @property
    def has_test_set(self) -> bool:
        """Whether rows are held back, for a draft to keep shut and the ledger to guard."""
        return self.protocol.split not in NO_TEST_SET


def setting_text(value: Value) -> str:
    """As a spec writes it, but a computed step of a range has only four digits."""
    if not isinstance(value, float):
        return value_text(value)
    return exact(value if float(exact(value)) == value else float(f"{value:.4g}"))
