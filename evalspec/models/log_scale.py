"""`on log scale`: fit the target's logarithm, and predict in the target's own units.

The exponential of a mean logarithm falls short of the mean. Duan's smearing factor makes that
good: it is the mean, over the training rows, of the exponentials of the residuals.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from evalspec.arrays import Floats, blocks
from evalspec.data.dataset import Dataset
from evalspec.models.joined import chosen
from evalspec.models.path import Description, Health, Path


def logged(data: Dataset) -> Dataset:
    return replace(data, target=np.log(data.target))


@dataclass(frozen=True, eq=False)
class Smeared:
    path: Path
    factors: Floats  # one for each candidate

    @classmethod
    def learn(cls, path: Path, training: Sequence[Dataset]) -> Smeared:
        """`training` holds, in pieces, the logged rows that `path` was fitted to."""
        totals = np.zeros(len(path.health()))
        for piece in training:
            for rows in blocks(len(piece), len(totals)):
                block = piece.take(rows)
                totals += np.exp(block.target - path.predict(block)).sum(axis=1)
        return cls(path, totals / sum(map(len, training)))

    def predict(self, data: Dataset, candidates: Sequence[int] | None = None) -> Floats:
        factors = self.factors[chosen(candidates, len(self.factors))]
        outputs = np.exp(self.path.predict(data, candidates)) * factors[:, None]
        outputs[np.isinf(outputs)] = np.nan
        return outputs

    def health(self) -> Sequence[Health]:
        return self.path.health()

    def describe(self, candidate: int) -> Description:
        return self.path.describe(candidate)
