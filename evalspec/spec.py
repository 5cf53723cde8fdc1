"""What was written: a checked spec. It needs no data, and leaves every default open."""

import typing
from dataclasses import dataclass, field, replace
from pathlib import Path

from evalspec.expressions import Call, ColumnRef, Expression, Literal, Node, Value, lags

Task = typing.Literal["regression", "classification"]


@dataclass(frozen=True)
class Word(Node):
    """A metric, method, section, finding or name. Keywords are held in lower case."""

    text: str


@dataclass(frozen=True)
class File(Node):
    path: str  # relative to the spec


@dataclass(frozen=True)
class ReadOptions(Node):
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    dates: str | None = None
    missing: tuple[str, ...] | None = None
    columns: tuple[str, ...] | None = None
    # No spec writes this. Rows to predict keep a row of empty cells, so that the answers line up.
    empty_rows: bool = False


@dataclass(frozen=True)
class Variable(Node):
    name: str
    distribution: str  # "uniform", "normal" or "bernoulli"
    arguments: tuple[Expression, ...]


@dataclass(frozen=True)
class Simulation(Node):
    rows: int
    variables: tuple[Variable, ...]


@dataclass(frozen=True)
class Features(Node):
    all: bool = True
    excepted: tuple[ColumnRef, ...] = ()
    listed: tuple[Expression, ...] = ()
    # `all except a, b` has no brackets and so brings b in, though it may be meant to leave it out.
    open_except: bool = field(default=False, compare=False, repr=False)


@dataclass(frozen=True)
class Predict(Node):
    target: Expression
    task: Task | None = None
    features: Features | None = None


@dataclass(frozen=True)
class Filter(Node):
    keep: bool
    condition: Expression


@dataclass(frozen=True)
class Split(Node):
    """Shares that add up to 1. `split none` is (1, 0, 0)."""

    train: float
    validation: float
    test: float

    @property
    def shares(self) -> tuple[float, float, float]:
        return self.train, self.validation, self.test


@dataclass(frozen=True)
class Select(Node):
    method: str  # "cv", "loocv", "folds", "validation" or one of `vocabulary.CRITERIA`
    folds: int | None = None
    repeats: int = 1
    column: ColumnRef | None = None
    one_se: bool = False


@dataclass(frozen=True)
class Threshold(Node):
    """A probability or, with `metric`, the recall or precision to reach."""

    value: float
    metric: str | None = None


@dataclass(frozen=True)
class Setting(Node):
    parameter: str
    values: tuple[Value, ...]  # ranges spelled out, in the order written


@dataclass(frozen=True)
class Model(Node):
    name: str
    family: str
    settings: tuple[Setting, ...] = ()
    estimator: Word | None = None  # the dotted name of the class
    log_scale: bool = False
    features: Features | None = None


@dataclass(frozen=True)
class Hypothesis(Node):
    """A model trained elsewhere: counts, or per-row expressions over the data or over `file`."""

    name: str
    counts: tuple[int, int] | None = None  # errors, rows
    predictions: Expression | None = None
    probability: Expression | None = None
    scores: Expression | None = None
    grades: Expression | None = None
    file: File | None = None

    @property
    def expressions(self) -> list[Expression]:
        written = (self.predictions, self.probability, self.scores, self.grades)
        return [expression for expression in written if expression is not None]


@dataclass(frozen=True)
class Compare(Node):
    names: tuple[Word, ...]  # empty for `compare all`
    method: Word | None = None


@dataclass(frozen=True)
class Amount(Node):
    value: float  # 1% is 0.01
    percent: bool = False


@dataclass(frozen=True)
class Bound(Node):
    """`accuracy [of a] > 90%`."""

    metric: Word
    subject: Word | None
    operator: str
    amount: Amount


@dataclass(frozen=True)
class Beats(Node):
    """`a beats b [by margin]` or, when `trails`, `a trails b by under margin`."""

    a: Word
    b: Word
    margin: Amount | None = None
    trails: bool = False


@dataclass(frozen=True)
class Requirement(Node):
    text: str  # in canonical form, with `require` or `forbid`
    forbid: bool
    claim: Bound | Beats | Word  # a Word is the code of a finding
    each: ColumnRef | None = None


@dataclass(frozen=True)
class Spec:
    text: str = field(default="", compare=False, repr=False)
    path: Path | None = field(default=None, compare=False)  # None for text given from Python
    title: str | None = None
    notes: tuple[str, ...] = ()
    seed: int = 0
    data: File | None = None
    read_options: ReadOptions = ReadOptions()
    simulation: Simulation | None = None
    predict: Predict | None = None
    positive: Literal | None = None
    filters: tuple[Filter, ...] = ()
    drop_missing: bool = False
    drop_duplicates: bool = False
    id: ColumnRef | None = None
    group: ColumnRef | None = None
    order: ColumnRef | None = None
    split: Split | None = None
    test: File | Expression | None = None
    validation: File | Expression | None = None
    select: Select | None = None
    metrics: tuple[Word, ...] = ()
    threshold: Threshold | None = None
    models: tuple[Model, ...] = ()
    hypotheses: tuple[Hypothesis, ...] = ()
    level: float = 0.95
    interval_method: Word | None = None
    sections: tuple[Word, ...] = ()
    slices: tuple[Expression, ...] = ()
    comparisons: tuple[Compare, ...] = ()
    requirements: tuple[Requirement, ...] = ()

    @property
    def fits_models(self) -> bool:
        """A spec with no model and no hypothesis gets `linear` or `logistic`."""
        return bool(self.models or not self.hypotheses)

    @property
    def lags(self) -> list[Call]:
        """Every use of `lag`. A condition on rows can have none."""
        expressions = [self.predict.target] if self.predict else []
        for owner in (self.predict, *self.models):
            if owner and owner.features:
                expressions += owner.features.listed
        for hypothesis in self.hypotheses:
            expressions += hypothesis.expressions
        return [call for expression in (*expressions, *self.slices) for call in lags(expression)]

    @property
    def joined_read_options(self) -> ReadOptions:
        """A hypothesis's file spells its cells as the data does, but has its own layout."""
        return replace(self.read_options, separator=None, sheet=None, columns=None)

    @property
    def folder(self) -> Path:
        return self.path.parent if self.path else Path()
