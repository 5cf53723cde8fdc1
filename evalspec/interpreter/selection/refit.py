"""A learner's fit to all the training rows, made when it is first needed."""

from collections.abc import Sequence
from time import perf_counter

from evalspec.arrays import Floats
from evalspec.data.dataset import Dataset
from evalspec.interpreter.selection.forecast import Forecast, blank_outputs
from evalspec.interpreter.selection.memo import Memo
from evalspec.interpreter.splits.folds import Folds
from evalspec.models import fitting
from evalspec.models.joined import narrowed
from evalspec.models.path import Description, Health, Path
from evalspec.plan import Learner
from evalspec.runtime import Runtime

# Sharing work costs blocks × training sets, so many folds go a batch at a time.
BATCH = 32


def fit_batch(
    learner: Learner, data: Dataset, folds: Folds, first: int, whole: bool
) -> list[Path] | None:
    """The fits to a batch of folds and, if `whole`, to all rows; None if no work is shared."""
    unions = folds.unions(range(first, min(first + BATCH, folds.count)), whole)
    return fitting.fit_unions(data, unions, learner) if unions else None


class Refit:
    def __init__(self, learner: Learner, data: Dataset, folds: Folds, runtime: Runtime) -> None:
        self.learner, self.data, self._folds, self._runtime = learner, data, folds, runtime
        self.parts = fitting.independent_parts(learner)
        self.paths: dict[int, Path] = {}  # by part
        self.seconds = 0.0  # that the paths took

    def share(self, path: Path) -> None:
        """Take a path that holds every candidate, from fits that shared their work."""
        self.parts, self.paths = [list(range(len(self.learner.grid)))], {0: path}

    def predict(self, data: Dataset, candidates: Sequence[int]) -> Floats:
        what = ("refit", self.learner, self._folds.digest, list(candidates))
        memo = Memo(self._runtime.cache, [self.data, data], *what)
        if known := memo.get():
            return known["outputs"]
        started, outputs = perf_counter(), blank_outputs(len(candidates), len(data), data.classes)
        for path, places, own in self._locate(candidates):
            outputs[places] = Forecast.of(path, len(own), data).outputs(own)
        # A rerun without this would have to fit again, however quick the predictions are.
        memo.put({"outputs": outputs}, self.seconds + perf_counter() - started)
        return outputs

    def describe(self, candidates: Sequence[int]) -> list[Description]:
        described = {
            place: path.describe(candidate)
            for path, places, own in self._locate(candidates)
            for place, candidate in zip(places, own)
        }
        return [described[place] for place in range(len(candidates))]

    def health(self) -> list[Health]:
        located = self._locate(range(len(self.learner.grid)))
        states = {
            place: s for path, places, _ in located for place, s in zip(places, path.health())
        }
        return [states[candidate] for candidate in range(len(states))]

    def _locate(self, candidates: Sequence[int]) -> list[tuple[Path, list[int], list[int]]]:
        started = perf_counter()
        # By the same route as during selection, so that the cache changes no digit.
        if not self.paths and not self._folds.one_row_each:
            shared = fit_batch(self.learner, self.data, self._folds, 0, whole=True)
            if shared:
                self.share(shared[-1])
        located = []
        for number, part in enumerate(self.parts):
            within = {candidate: own for own, candidate in enumerate(part)}
            if places := [i for i, candidate in enumerate(candidates) if candidate in within]:
                if number not in self.paths:
                    self.paths[number] = fitting.fit(self.data, narrowed(self.learner, part))
                located.append(
                    (self.paths[number], places, [within[candidates[i]] for i in places])
                )
        self.seconds += perf_counter() - started
        return located
