"""`verify` and `diff`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from evalspec.api import reviewing
from evalspec.api.options import Options
from evalspec.cli.progress import progress_bar
from evalspec.cli.runs import destination
from evalspec.cli.status import Status, each
from evalspec.cli.terminal import emit, note, say
from evalspec.diagnostics import mistake, printable
from evalspec.report import changes as wording
from evalspec.store.json_text import encoded


def verify(
    specs: Sequence[Path], data: Path | None, out: Path | None, options: Options, quiet: bool
) -> Status:
    def one(spec: Path) -> Status:
        folder = destination(spec, specs, out)
        with progress_bar(not quiet) as progress:
            found = reviewing.verify(replace(options, progress=progress), spec, data, folder)
        if found.differences:
            say(f"{folder} differs from what {spec} gives:")
            say("\n".join(f"  {printable(difference)}" for difference in found.differences))
            say(f"To bring it up to date: evalspec run {spec}")
            return Status.FAILED
        if not quiet:
            say(f"{folder} is verified: its numbers are what {spec} gives.")
            if found.reworded:
                note("the spec's wording has changed since; `evalspec run` updates the report")
        return Status.DONE

    return each(specs, one)


def diff(paths: Sequence[Path], since: str | None, form: str) -> Status:
    is_spec = any(path.suffix == ".eval" and not path.is_dir() for path in paths)
    if len(paths) != (2 if since is None else 1) or (since is None and is_spec):
        raise mistake(
            "`diff` takes two report folders, or `--since` and one spec",
            help="write `evalspec diff OLD NEW` or `evalspec diff --since REV SPEC`",
        )
    if since is None:
        changes = reviewing.between(*paths)
    else:
        changes, stale = reviewing.since(since, paths[0])
        if stale:
            note(f"{stale} has changed since its report was written; run the spec to include that")
    if form == "json":
        emit([encoded(changes.stored())])
    elif form == "markdown":
        emit([wording.as_markdown(changes).encode()])
    else:
        say(wording.as_text(changes))
    return Status.DONE
