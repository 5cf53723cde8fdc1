"""`run`, `check` and `predict`."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from evalspec.api import running
from evalspec.api.loading import load
from evalspec.api.options import Options
from evalspec.api.predicting import predictions
from evalspec.api.renderer import renderer
from evalspec.cli.progress import progress_bar
from evalspec.cli.status import Status, each
from evalspec.cli.terminal import emit, note, say, tell
from evalspec.diagnostics import mistake
from evalspec.store.disk import explained, locked, replace_file
from evalspec.store.folder import report_folder
from evalspec.store.json_text import encoded

_STATUS = {"pass": Status.DONE, "fail": Status.FAILED, "undecided": Status.UNDECIDED}


@dataclass
class Run:
    """One `evalspec run`, of one spec or several."""

    specs: Sequence[Path]
    options: Options
    data: Path | None = None
    out: Path | None = None
    draft: bool = False
    as_json: bool = False
    quiet: bool = False
    _stored: dict[Path, dict[str, Any]] = field(default_factory=dict)

    def __call__(self) -> Status:
        files = {spec for spec in self.specs if os.path.isfile(spec)}  # noqa: PTH113
        folders = Counter(destination(s, self.specs, self.out) for s in files)
        if shared := [folder for folder, specs in folders.items() if specs > 1]:
            raise mistake(
                f"two of the specs would write `{shared[0]}`",
                help="rename one, or run them separately",
            )
        status = each(self.specs, self._one)
        if self.as_json and len(self.specs) > 1:
            emit([encoded([self._stored.get(spec) for spec in self.specs])])
        elif self._stored:
            emit([encoded(self._stored[self.specs[0]])])
        return status

    def _one(self, path: Path) -> Status:
        show = tell if self.as_json else say
        if len(self.specs) > 1 and not self.quiet:
            show(heading(path, self.specs))
        notes: list[str] = []
        spec = load(path, self.data)
        folder = destination(path, self.specs, self.out, self.draft)
        with renderer(self.options.jobs) as render, progress_bar(not self.quiet) as progress:
            options = replace(self.options, progress=progress, notify=notes.append, render=render)
            result = running.run_with(options, spec, self.data, self.draft, folder)
            progress("writing the report", 0, 0)
            result.save(folder)
        if self.as_json:
            self._stored[path] = result.to_dict()
        if not self.quiet:
            show(f"{result}\n\nReport: {folder / 'report.html'}")
            for text in notes:
                note(text)
        elif result.outcome != "pass":
            for requirement in result.to_dict()["requirements"]:
                if requirement["outcome"] != "pass":
                    tell(f"{path}: {requirement['outcome']}: {requirement['text']}")
        return _STATUS[result.outcome]


def destination(spec: Path, specs: Sequence[Path], out: Path | None, draft: bool = False) -> Path:
    """The report folder: `out` itself for one spec, and a folder inside it for each of several."""
    usual = report_folder(spec, draft)
    return usual if out is None else out if len(specs) == 1 else out / usual.name


def heading(spec: Path, specs: Sequence[Path]) -> str:
    return f"== {spec}" if spec is specs[0] else f"\n== {spec}"


def check(
    specs: Sequence[Path], data: Path | None, allow_import: Sequence[str], quiet: bool
) -> Status:
    def one(spec: Path) -> Status:
        if len(specs) > 1 and not quiet:
            say(heading(spec, specs))
        plan = running.check(spec, data, allow_import)
        if not quiet:
            say(plan)
        return Status.DONE

    return each(specs, one)


def predict(
    spec: Path, new_data: Path, data: Path | None, out: Path | None, options: Options
) -> Status:
    notes: list[str] = []
    with progress_bar() as progress:
        options = replace(options, progress=progress, notify=notes.append)
        pieces = predictions(options, spec, new_data, data, out)
    for text in notes:
        note(text)
    if out is None:
        emit(pieces)
    else:
        with explained("write", out), locked(out.resolve().parent):
            replace_file(out, pieces)
    return Status.DONE
