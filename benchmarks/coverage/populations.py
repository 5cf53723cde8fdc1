"""Large populations of predictions, whose metrics are the truth that samples must cover.

Each has three models: `a`, its equal `twin`, and one that is `worse`.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import signal, special

from evalspec.stats.predictions import Predictions, Sampling

ROWS = 400_000
NOISES = {
    "normal": lambda z: z,
    "t5": lambda z: _student(z, 5),
    "t3": lambda z: _student(z, 3),
    "skewed": lambda z: -special.log_ndtr(-z) - 1,
    "lognormal": lambda z: (np.exp(z) - np.exp(0.5)) / np.sqrt(np.e * (np.e - 1)),
    "outliers": lambda z: z * np.where(np.arange(len(z)) % 100 == 0, 10, 1),
}


def _student(z, df):
    return special.stdtrit(df, special.ndtr(z)) * np.sqrt((df - 2) / df)


@dataclass(frozen=True)
class Independent:
    def normal(self, random):
        return random.normal(size=ROWS)

    def sample(self, random, size):
        return random.choice(ROWS, size, replace=False), Sampling()


@dataclass(frozen=True)
class Grouped:
    """Groups whose sizes cycle through `sizes`. A sample's size counts groups."""

    sizes: tuple[int, ...]
    correlation: float

    def normal(self, random):
        sizes = np.tile(self.sizes, ROWS // sum(self.sizes))
        shared = np.repeat(random.normal(size=len(sizes)), sizes)
        own = random.normal(size=len(shared))
        return np.sqrt(self.correlation) * shared + np.sqrt(1 - self.correlation) * own

    def sample(self, random, size):
        cycle = random.choice(ROWS // sum(self.sizes), size, replace=False)
        place = random.integers(len(self.sizes), size=size)
        sizes = np.array(self.sizes)[place]
        starts = cycle * sum(self.sizes) + np.cumsum(self.sizes)[place] - sizes
        rows = np.repeat(starts - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())
        return rows, Sampling(groups=np.repeat(np.arange(size), sizes))


@dataclass(frozen=True)
class Ordered:
    """A first-order autoregression. A sample is a stretch of it."""

    correlation: float

    def normal(self, random):
        shocks = random.normal(size=ROWS) * np.sqrt(1 - self.correlation**2)
        return signal.lfilter([1], [1, -self.correlation], shocks)

    def sample(self, random, size):
        times = np.arange(size)
        return random.integers(ROWS - size) + times, Sampling(times=times)


INDEPENDENT = Independent()


class Models(NamedTuple):
    a: Predictions
    twin: Predictions
    worse: Predictions


@dataclass(frozen=True)
class Numbers:
    """A signal of variance 4, noise of variance 1, and each model's own error."""

    noise: str = "normal"

    def draw(self, random, rows):
        mean = 2 * rows.normal(random)
        target = mean + NOISES[self.noise](rows.normal(random))
        return Models(
            *(
                Predictions(target, predicted=(mean + error * rows.normal(random))[None])
                for error in (0.3, 0.3, 0.55)
            )
        )


@dataclass(frozen=True)
class Classes:
    """Calibrated probabilities from noisy evidence, most of whose noise the models share."""

    shares: tuple[float, ...]
    separation: float  # between two classes, in standard deviations

    def draw(self, random, rows):
        cuts = special.ndtri(np.cumsum(self.shares)[:-1])
        target = np.searchsorted(cuts, rows.normal(random))
        truth = target[:, None] == np.arange(len(self.shares))

        def noise():
            return np.stack([rows.normal(random) for _ in self.shares], axis=1)

        def model(separation):
            lift = separation / np.sqrt(2)
            evidence = lift * truth + np.sqrt(0.7) * common + np.sqrt(0.3) * noise()
            probability = special.softmax(lift * evidence + np.log(self.shares), axis=1)
            return Predictions(target, len(self.shares), probability=probability[None])

        common = noise()
        return Models(*(model(self.separation * part) for part in (1, 1, 0.75)))
