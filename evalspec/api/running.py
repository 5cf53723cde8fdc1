"""Checking and running a spec, with the ledger kept."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evalspec.api.loading import SpecSource, bound, load
from evalspec.api.options import Options
from evalspec.api.result import Result

if TYPE_CHECKING:
    from evalspec.interpreter.problem import Problem
    from evalspec.store.ledger import Entry


def run(
    spec: SpecSource,
    data: Any = None,
    *,
    draft: bool = False,
    jobs: int | None = None,
    cluster: str | None = None,
    cache: bool = True,
    allow_import: Sequence[str] = (),
) -> Result:
    """Run a spec, given as a path, as text, or as `evalspec.parse` gives it.

    Args:
        data: In place of the spec's data: a path, a data frame, or a dict of arrays.
        draft: Keep the test set shut.
        jobs: How many cores to use; all of them by default.
        cluster: The address of a Dask scheduler to do the fits.
        cache: Whether to reuse and keep finished fits.
        allow_import: Modules outside scikit-learn from which `estimator` may take a class.

    Raises:
        EvalspecError: For any mistake in the spec or the data.

    A spec file's look at the test set is recorded in the ledger beside it. Nothing else is
    written there until `Result.save`.
    """
    modules = [allow_import] if isinstance(allow_import, str) else allow_import
    return run_with(Options(jobs, cluster, cache, modules, more_runs=True), spec, data, draft)


def run_with(
    options: Options, source: SpecSource, data: Any, draft: bool, folder: Path | None = None
) -> Result:
    """`run`, which first makes sure that the report could be saved in `folder`."""
    spec = load(source, data)
    from evalspec.interpreter.evaluation import evaluate, with_looks

    with options.runtime() as runtime:
        problem = bound(spec, data, options.allow_import)
        entry = None if draft else ledger_entry(problem, spec.path)
        if entry:
            entry.check()
        if folder:
            from evalspec.store.folder import check_folder

            check_folder(folder)
        results = evaluate(problem, runtime, draft)
    if entry:
        results = with_looks(results, entry.record(options.notify))
    return Result(results, options.render)


def check(path: Path, data: Path | None, allow_import: Sequence[str]) -> str:
    """Raise every mistake that needs no fit, or else tell the plan."""
    spec = load(path, data)
    from evalspec.report.summary import plan_summary

    problem = bound(spec, data, allow_import)
    told = plan_summary(problem.plan, problem.summary, problem.findings).rstrip("\n")
    entry = ledger_entry(problem, path)
    if entry is None:
        return told
    if entry.is_recorded():
        return f"{told}\n\nThis plan is in the ledger, so a run is no new look at the test set."
    return (
        f"{told}\n\nA run will be look {entry.looks()} at this test set; `--draft` keeps it shut."
    )


def ledger_entry(problem: Problem, spec: Path | None) -> Entry | None:
    if spec is None:
        return None
    from evalspec.store.ledger import entry_for

    return entry_for(problem.plan, spec, problem.data_path)
