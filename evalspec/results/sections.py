"""What each optional section found. `stored` gives its piece of `results.json`.

In arrays, NaN is undefined.
"""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from numpy.typing import NDArray

from evalspec.arrays import Floats
from evalspec.plan import Params
from evalspec.results.stored import Stored, interval
from evalspec.stats.decomposition import Parts
from evalspec.stats.estimates import Difference, Estimate

Role = Literal["underfit", "simpler", "selected", "more flexible", "overfit"]
Outlook = Literal["levelled", "improving", "unclear"]


class Exhibit(NamedTuple):
    """A candidate that gets a picture of its own."""

    model: str
    candidate: int
    params: Params
    role: Role


@dataclass(frozen=True, eq=False)
class Canvas:
    """A grid over one or two numeric features, with a sample of the training rows."""

    features: tuple[str, ...]
    axes: tuple[Floats, ...]
    points: Floats  # rows × features
    target: NDArray[Any]
    truth: Floats | None  # along the one axis: the true mean, or chance of the positive class


@dataclass(frozen=True, eq=False)
class Picture:
    exhibit: Exhibit
    canvas: Canvas
    # Along one axis: numbers, or points × probabilities. Over two, y × x: numbers or classes.
    fitted: NDArray[Any]
    held_out: float  # the first metric, whatever selected


@dataclass(frozen=True, eq=False)
class Fits:
    pictures: tuple[Picture, ...]

    def stored(self) -> Stored:
        shown = (picture.exhibit for picture in self.pictures)
        return {"fits": [{"model": e.model, "params": e.params, "role": e.role} for e in shown]}


@dataclass(frozen=True, eq=False)
class Darts:
    """One candidate's fits, along a canvas or else at a few rows.

    For classes the values are chances: of the positive class, or of the row's own.
    """

    exhibit: Exhibit
    canvas: Canvas | None
    fits: Floats  # some of the fits × points
    mean: Floats  # of all the fits
    aim: Floats | None  # the truth if it is known; else, at rows, their target


@dataclass(frozen=True, eq=False)
class BiasVariance:
    parts: dict[str, list[Parts]]  # by model and candidate
    darts: tuple[Darts, ...]
    fits: dict[str, int]  # by model
    points: int
    drawn: Literal["simulation", "rows", "groups"]  # what the training sets were drawn from
    noise_known: bool
    unused: tuple[str, ...] = ()  # variables behind the truth that some model does not see

    def stored(self) -> Stored:
        most = max(self.fits.values(), default=0)
        return {
            "bias_variance": {"fits": most, "points": self.points, "drawn": self.drawn},
            "models": {name: {"bias_variance_fits": fits} for name, fits in self.fits.items()},
        }


@dataclass(frozen=True, eq=False)
class Curve:
    rows: list[int]  # in a training set, on average over the folds
    train: Floats
    score: Floats
    se: Floats
    halfway: int  # the point with about half the rows
    fits: int  # at each size
    unscored: int  # sizes left out, since the candidate has no score there
    met: bool  # whether the two curves have come together
    outlook: Outlook


@dataclass(frozen=True, eq=False)
class LearningCurves:
    curves: dict[str, Curve]
    fresh: bool  # whether the training sets were simulated anew, and not cut from the folds

    def stored(self) -> Stored:
        def of(curve: Curve) -> Stored:
            points = zip(curve.rows, curve.train, curve.score, curve.se)
            names = ("rows", "train", "score", "se")
            return {
                "learning_curve": [dict(zip(names, point)) for point in points],
                "learning_outlook": curve.outlook,
            }

        return {"models": {name: of(curve) for name, curve in self.curves.items()}}


class Pick(NamedTuple):
    candidate: int
    params: Params


@dataclass(frozen=True)
class Criteria:
    """By `cv` or criterion. One that is undefined for every candidate picks nothing."""

    picks: dict[str, dict[str, Pick]]  # by model first
    winners: dict[str, str]

    def stored(self) -> Stored:
        return {
            "criteria": {
                way: {"model": model, "params": self.picks[model][way].params}
                for way, model in self.winners.items()
            }
        }


@dataclass(frozen=True)
class Importance:
    # By model and feature, largest first: how much worse the first metric gets.
    losses: dict[str, dict[str, Difference]]
    rows: int

    def stored(self) -> Stored:
        return {
            "models": {
                model: {
                    "importance": [
                        {"feature": feature, "value": loss.value, **interval(loss)}
                        for feature, loss in losses.items()
                    ]
                }
                for model, losses in self.losses.items()
            }
        }


class Bin(NamedTuple):
    predicted: float  # the mean probability of its rows
    observed: Estimate  # how often it came true
    off: bool  # whether they differ by more than chance, allowing for the number of bins


class Reliability(NamedTuple):
    bins: tuple[Bin, ...]
    error: float  # the mean distance between predicted and observed, weighted by rows


@dataclass(frozen=True)
class Calibration:
    models: dict[str, Reliability]
    hypotheses: dict[str, Reliability]

    def stored(self) -> Stored:
        def of(found: Reliability) -> Stored:
            bins = [
                {"predicted": predicted, "observed": seen.value, **interval(seen), "off": off}
                for predicted, seen, off in found.bins
            ]
            return {"calibration": {"error": found.error, "bins": bins}}

        return {
            kind: {name: of(found) for name, found in getattr(self, kind).items()}
            for kind in ("models", "hypotheses")
        }


@dataclass(frozen=True, eq=False)
class Distribution:
    """Of a metric over test sets of one size, with the normal curve of the same mean and spread."""

    rows: int
    edges: Floats
    chances: Floats  # of each bar; a far tail is left off
    x: Floats
    normal: Floats  # at `x`, on the scale of the bars; empty if there is no spread
    sd: float


class Level(NamedTuple):
    z: float
    normal: tuple[float, float]  # the value ± z standard deviations
    estimate: Estimate  # by the method that the report uses


@dataclass(frozen=True, eq=False)
class Variation:
    metric: str
    value: float
    source: Literal["binomial", "rows", "groups"]  # what was resampled, unless it is exact
    distribution: Distribution
    smaller: tuple[Distribution, ...]  # of a mean loss over fewer rows
    levels: tuple[Level, ...]


@dataclass(frozen=True, eq=False)
class SamplingError:
    variations: dict[str, Variation]  # of the winner and each hypothesis; none in a draft

    def stored(self) -> Stored:
        def of(found: Variation) -> Stored:
            return {
                "metric": found.metric,
                "value": found.value,
                "distribution": found.source,
                "sd": found.distribution.sd,
                "levels": [
                    {**interval(estimate), "z": z, "normal_low": low, "normal_high": high}
                    for z, (low, high), estimate in found.levels
                ],
            }

        return {"sampling": {name: of(found) for name, found in self.variations.items()}}


@dataclass(frozen=True, eq=False)
class Flattery:
    """How much better than the true score one kind of score looks."""

    mean_score: float
    mean: Estimate
    median: float
    share: float  # of the draws in which it looks better
    flatters: bool  # whether that is more than chance
    edges: Floats  # the same for every kind
    chances: Floats


@dataclass(frozen=True, eq=False)
class Optimism:
    draws: int  # in which every score is defined
    test_rows: int
    true: float  # the mean over the draws
    kinds: dict[str, Flattery]  # "train", "selection" and "test"; none if the draws are too few

    def stored(self) -> Stored:
        kinds = {
            name: {
                "mean": kind.mean_score,
                "optimism": {"value": kind.mean.value, **interval(kind.mean)},
                "median_optimism": kind.median,
                "share_optimistic": kind.share,
            }
            for name, kind in self.kinds.items()
        }
        return {"optimism": {"draws": self.draws, "true": self.true, **kinds}}
