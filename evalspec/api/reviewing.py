"""Whether a saved report is true, and what changed between two."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from evalspec.api.loading import bound, load
from evalspec.api.options import Options
from evalspec.api.result import Result
from evalspec.api.running import ledger_entry
from evalspec.diagnostics import EvalspecError
from evalspec.interpreter.diff.changes import changed_lines, changes
from evalspec.language.formatter import format_spec
from evalspec.language.source import read_source
from evalspec.results.changes import Changes
from evalspec.results.evaluation import Results
from evalspec.results.stored import Stored
from evalspec.store import mismatches, saved
from evalspec.store.folder import report_folder
from evalspec.store.marks import RESULTS, ROWS, edited_pages
from evalspec.store.rows import csv_pieces, read_cells

_SHOWN = 10


class Verification(NamedTuple):
    differences: list[str]
    reworded: bool  # whether the spec's text is other than the report quotes


def verify(options: Options, path: Path, data: Path | None, folder: Path) -> Verification:
    """Recompute the report in `folder`. No test number is told of a plan that the ledger lacks."""
    from evalspec.interpreter.evaluation import evaluate

    spec, files = load(path, data), saved.in_folder(folder)
    stored = files.stored()
    removed, added = changed_lines(stored["spec"], format_spec(spec.text).splitlines())
    found = []
    with options.runtime() as runtime:
        problem = bound(spec, data, options.allow_import)
        entry = None if stored["draft"] else ledger_entry(problem, path)
        may_tell = entry is None or entry.is_recorded()
        if problem.summary.fingerprint != stored["data"]["fingerprint"]:
            names = ", ".join(f"`{file.name}`" for file in problem.inputs) or "simulated"
            had, has = stored["data"]["rows_read"], problem.summary.rows_read
            counts = f"; it had {had:,} rows and has {has:,}" if had != has else ""
            found.append(f"the data ({names}) is not what the report was made from{counts}")
        if problem.plan.key != stored["plan"]["key"]:
            found.append("the plan is not the report's, so nothing was recomputed")
            found += [f"the report has `{line}`" for line in removed[:_SHOWN]]
            found += [f"the spec has `{line}`" for line in added[:_SHOWN]]
            return Verification(found, reworded=bool(removed or added))
        results = evaluate(problem, runtime, stored["draft"])
    numbers = _numbers(results, files, stored)
    if numbers and not may_tell:
        # Even which numbers differ would tell something of the test set.
        found.append("the numbers differ; they are not shown, since the ledger lacks this plan")
    else:
        found += numbers
    found += [f"`{name}` was edited after it was written" for name in edited_pages(folder)]
    return Verification(found, reworded=bool(removed or added))


def _numbers(results: Results, files: saved.Files, stored: Stored) -> list[str]:
    record = results.rows
    in_results = mismatches.in_results(stored, Result(results).to_dict(), _scale(results))
    rows = b"".join(csv_pieces(record.columns, record.file_order()))
    in_rows = [] if rows == files.rows else mismatches.in_rows(files.cells(), read_cells(rows))
    # Other data moves nearly every number. A few show how far, and the rows' keys show where.
    most = _SHOWN if results.data.fingerprint == stored["data"]["fingerprint"] else 3
    lines = []
    for name, found in ((RESULTS, in_results), (ROWS, in_rows)):
        lines += [f"{name}: {m.where} is {m.saved}, recomputed {m.fresh}" for m in found[:most]]
        if len(found) > most:
            lines.append(f"{name}: and {len(found) - most:,} more")
    return lines


def _scale(results: Results) -> float:
    if results.plan.task != "regression":
        return 1.0
    return float(np.nanmax(np.abs(results.rows.columns["target"].values), initial=0.0)) or 1.0


def between(old: Path, new: Path) -> Changes:
    return changes(saved.in_folder(old).report(), saved.in_folder(new).report())


def since(revision: str, spec: Path) -> tuple[Changes, str | None]:
    """From the report at a revision to the one beside the spec, and what has outdated that one."""
    folder = report_folder(spec)
    text = format_spec(read_source(spec), spec)
    old = saved.at_revision(revision, spec).report()
    new = saved.in_folder(folder).report()
    return changes(old, new), _outdated_by(spec, text, new.stored)


def _outdated_by(spec: Path, text: str, stored: Stored) -> str | None:
    if any(changed_lines(stored["spec"], text.splitlines())):
        return f"`{spec}`"
    with suppress(EvalspecError):  # a diff needs no data
        now, then = bound(load(spec)).summary, stored["data"]
        if now.source == then["source"] and now.fingerprint != then["fingerprint"]:
            return f"the data of `{spec}`"
    return None
