"""A finished selection and assessment, as the sections see it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from evalspec.interpreter.assessment.judge import Judge
from evalspec.interpreter.problem import Problem
from evalspec.interpreter.selection.select import Selection
from evalspec.interpreter.selection.tuning import Tuned
from evalspec.runtime import Runtime

Extras = dict[str, list[dict[str, float]]]  # by model, candidate and name; NaN is undefined


@dataclass(frozen=True, eq=False)
class Run:
    problem: Problem
    selection: Selection | None  # None with hypotheses alone
    # The final estimates, which a draft lacks. Nothing that guides a choice may read them.
    judge: Judge | None
    runtime: Runtime

    @property
    def tuned(self) -> list[Tuned]:
        """The declared models that have a selected candidate, best first."""
        if self.selection is None:
            return []
        names = dict.fromkeys(entry.model for entry in self.selection.ranked)
        return [self.selection.tuned[name] for name in names]

    def map[Shared, Unit, Outcome](
        self,
        step: str,
        work: Callable[[Shared, Unit], Outcome],
        shared: Shared,
        units: Sequence[Unit],
        holds_gil: bool,
    ) -> Iterator[tuple[int, Outcome]]:
        """As `Executor.map`, telling of the progress."""
        outcomes = self.runtime.executor.map(work, shared, units, holds_gil)
        for done, outcome in enumerate(outcomes, 1):
            self.runtime.progress(step, done, len(units))
            yield outcome
