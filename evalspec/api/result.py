"""What a run gives back. Nothing is worded, drawn or written until it is asked for."""

# So that `inspect.signature` works on these methods, whose types are not imported until used.
from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evalspec.api.renderer import Render, render_here

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.figure import Figure

    from evalspec.results.evaluation import Estimates, Outcome, Results


class Result:
    """The outcome of `evalspec.run`. It prints as the summary, and a notebook shows the report."""

    def __init__(self, results: Results, render: Render = render_here) -> None:
        self._results = results
        self._render = render

    @property
    def winner(self) -> str | None:
        """The name of the model with the best selection score."""
        return self._results.winner

    @property
    def estimates(self) -> Estimates:
        """The winner's, by metric, each with its `value`, `low` and `high`."""
        return self._results.estimates

    @property
    def outcome(self) -> Outcome:
        """The worst outcome of any requirement. Claims that a draft cannot judge do not count."""
        from evalspec.results.evaluation import gravest

        outcomes = {verdict.outcome for verdict in self._results.requirements}
        if self._results.is_shut:
            outcomes.discard("undecided")
        return gravest(outcomes)

    @property
    def candidates(self) -> pl.DataFrame:
        """One row for each candidate of each model, with its parameters and scores."""
        from evalspec.api import frames

        return frames.candidates(self.to_dict())

    @property
    def comparisons(self) -> pl.DataFrame:
        """One row for each pair that the spec compares."""
        from evalspec.api import frames

        return frames.comparisons(self.to_dict())

    @property
    def rows(self) -> pl.DataFrame:
        """What `rows.csv` holds: each row's part, fold, target and held-out predictions."""
        from evalspec.store.rows import frame

        record = self._results.rows
        return frame(record.columns, record.file_order())

    @property
    def figures(self) -> dict[str, Figure]:
        """The report's figures by name, newly drawn."""
        from evalspec.report.files import figures

        return figures(self._results)

    def to_dict(self) -> dict[str, Any]:
        """What `results.json` holds."""
        from evalspec.language.formatter import format_spec
        from evalspec.results.stored import to_dict

        return to_dict(self._results, format_spec(self._results.spec.text))

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write the report folder, in place of an earlier report there, and give its path."""
        from evalspec.store.folder import write_folder
        from evalspec.store.json_text import encoded
        from evalspec.store.marks import RESULTS, ROWS, marked
        from evalspec.store.rows import csv_pieces

        record = self._results.rows
        files: dict[str, Iterable[bytes]] = {
            name: [marked(name, text)] for name, text in self._render(self._results).items()
        }
        files[ROWS] = csv_pieces(record.columns, record.file_order())
        files[RESULTS] = [encoded(self.to_dict())]
        write_folder(Path(folder), files)
        return Path(folder)

    def __repr__(self) -> str:
        from evalspec.report.summary import summary

        return summary(self._results).rstrip("\n")

    def _repr_html_(self) -> str:
        from evalspec.report.files import fragment

        return fragment(self._results)
