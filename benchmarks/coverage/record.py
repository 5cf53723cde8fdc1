"""What is counted over the replications of one cell, and how it is shown."""

from dataclasses import dataclass, field
from math import nan, sqrt
from statistics import fmean, median

LEVEL = 0.95


@dataclass
class Record:
    """The intervals of one method. A replication that gave none is left out, and counted."""

    covered: list[bool] = field(default_factory=list)
    widths: list[float] = field(default_factory=list)
    rejected: list[bool] = field(default_factory=list)
    missing: int = 0

    def add(self, low, high, truth):
        if low is None or high is None or not low <= high:
            self.missing += 1
            return
        self.covered.append(bool(low <= truth <= high))
        self.widths.append(high - low)
        self.rejected.append(not low <= 0 <= high)

    @property
    def coverage(self):
        return 100 * fmean(self.covered) if self.covered else nan

    @property
    def error(self):
        """The Monte Carlo standard error of the coverage."""
        return sqrt(self.coverage * (100 - self.coverage) / max(len(self.covered), 1))

    @property
    def width(self):
        return median(self.widths) if self.widths else nan

    @property
    def rejections(self):
        return 100 * fmean(self.rejected) if self.rejected else nan


@dataclass
class Beside:
    """The default method beside the usual one."""

    ours: Record = field(default_factory=Record)
    usual: Record = field(default_factory=Record)
    flagged: list[bool] = field(default_factory=list)

    def add(self, found, usual, truth):
        self.ours.add(found.low, found.high, truth)
        self.usual.add(*usual, truth)
        self.flagged.append(found.weak is not None)

    def shown(self, quantity, form):
        if not self.ours.covered:
            return ""
        ours, usual = (getattr(record, quantity) for record in (self.ours, self.usual))
        return f"{ours:{form}}" + (f" ({usual:{form}})" if self.usual.covered else "")


@dataclass
class Cell:
    case: str
    metric: str
    method: str = ""  # where it is not the default
    estimate: Beside = field(default_factory=Beside)
    equal: Beside = field(default_factory=Beside)  # the difference of two equal models
    unequal: Beside = field(default_factory=Beside)

    @property
    def falls_short(self):
        coverages = (self.estimate.ours.coverage, self.unequal.ours.coverage)
        return any(one < 93 for one in coverages) or self.equal.ours.rejections > 7

    def row(self):
        metric = f"{self.metric} by `{self.method}`" if self.method else self.metric
        return [
            self.case,
            f"**{metric}**" if self.falls_short else metric,
            self.estimate.shown("coverage", ".1f"),
            f"{self.estimate.ours.error:.1f}",
            self.estimate.shown("width", ".2g"),
            f"{100 * fmean(self.estimate.flagged):.0f}",
            f"{100 * self.estimate.ours.missing / len(self.estimate.flagged):.0f}",
            self.unequal.shown("coverage", ".1f"),
            self.equal.shown("rejections", ".1f"),
            self.unequal.shown("rejections", ".0f"),
        ]


def table(cells):
    header = [
        "Case",
        "Metric",
        "Covers",
        "±",
        "Width",
        "Flagged",
        "None",
        "Difference covers",
        "Size",
        "Power",
    ]
    rule = ["---"] * 2 + ["---:"] * (len(header) - 2)
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *map(Cell.row, cells)))
