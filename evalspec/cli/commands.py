"""The commands, their options and their help. Each imports what it needs when it runs."""

from __future__ import annotations

from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, NoReturn

from typer import Argument, Exit, Option, Typer

from evalspec import __version__
from evalspec.api.options import Options
from evalspec.cli.status import Status, guarded
from evalspec.cli.terminal import say

app = Typer(
    name="evalspec",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Exit status: 0 done; 1 a requirement failed, or a check found a difference; "
    "2 a mistake in the spec, data or command; 3 a requirement is undecided; 70 a bug in evalspec.",
)

Spec = Annotated[Path, Argument(metavar="SPEC", hidden=True)]
Specs = Annotated[list[Path], Argument(metavar="SPEC", hidden=True)]
Data = Annotated[Path | None, Option(metavar="FILE", help="Use this file in place of the spec's.")]
Out = Annotated[
    Path | None,
    Option(
        metavar="DIR", help="The report folder; with several specs, the folder of their reports."
    ),
]
Jobs = Annotated[int | None, Option(metavar="N", help="Use N cores, and not all of them.")]
Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="Fit on this Dask scheduler.")]
NoCache = Annotated[bool, Option("--no-cache", help="Neither reuse nor keep finished fits.")]
Modules = Annotated[
    list[str] | None,
    Option(metavar="MODULE", help="Let `estimator` import this module. May be repeated."),
]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Print only what went wrong.")]


class Form(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"
    JSON = "json"


def _examples(*lines: str) -> str:
    return "\n  ".join(["\b\nExamples:", *(f"evalspec {line}" for line in lines)])


def _finish(work: Callable[[], Status]) -> NoReturn:
    raise Exit(guarded(work).value)


def _show_version(asked: bool) -> None:
    if asked:
        say(f"evalspec {__version__}")
        raise Exit


@app.callback()
def about(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Which model, how good is it really, and is the difference real?

    Start with `evalspec init DATA`, and then `evalspec run` the spec that it writes.
    """


@app.command(epilog=_examples("init cars.csv --target mpg", "init"))
def init(
    data: Annotated[
        Path | None, Argument(metavar="DATA", help="A table. Left out, the data is simulated.")
    ] = None,
    target: Annotated[str | None, Option(metavar="COLUMN", help="The column to predict.")] = None,
) -> None:
    """Write a commented starter spec beside a data file."""
    from evalspec.cli import editing

    _finish(lambda: editing.init(data, target))


@app.command(epilog=_examples("check cars.eval"))
def check(
    specs: Specs, data: Data = None, allow_import: Modules = None, quiet: Quiet = False
) -> None:
    """Find every mistake that needs no fit, and show the plan."""
    from evalspec.cli import runs

    _finish(lambda: runs.check(specs, data, allow_import or [], quiet))


@app.command(epilog=_examples("run cars.eval", "run cars.eval --draft --data cars-2025.csv"))
def run(
    specs: Specs,
    data: Data = None,
    out: Out = None,
    as_json: Annotated[bool, Option("--json", help="Print results.json on stdout.")] = False,
    draft: Annotated[
        bool, Option("--draft", help="Keep the test set shut, and write NAME.draft.")
    ] = False,
    jobs: Jobs = None,
    cluster: Cluster = None,
    no_cache: NoCache = False,
    allow_import: Modules = None,
    quiet: Quiet = False,
) -> None:
    """Run specs, print the answer and write the report."""
    from evalspec.cli.runs import Run

    options = Options(jobs, cluster, not no_cache, allow_import or [])
    _finish(Run(specs, options, data, out, draft, as_json, quiet))


@app.command(epilog=_examples("watch cars.eval"))
def watch(
    spec: Spec,
    data: Data = None,
    out: Out = None,
    jobs: Jobs = None,
    no_cache: NoCache = False,
    allow_import: Modules = None,
) -> None:
    """Run a draft whenever the spec or its data is saved."""
    from evalspec.cli import watching
    from evalspec.cli.runs import Run

    options = Options(jobs, None, not no_cache, allow_import or [])
    _finish(lambda: watching.watch(Run([spec], options, data, out, draft=True)))


@app.command(epilog=_examples("predict cars.eval new-cars.csv --out predictions.csv"))
def predict(
    spec: Spec,
    new_data: Annotated[Path, Argument(metavar="NEW_DATA", help="The rows to predict.")],
    data: Data = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write here, not to stdout.")] = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    no_cache: NoCache = False,
    allow_import: Modules = None,
) -> None:
    """Refit the winner on all rows, and predict new ones as CSV."""
    from evalspec.cli import runs

    options = Options(jobs, cluster, not no_cache, allow_import or [])
    _finish(lambda: runs.predict(spec, new_data, data, out, options))


@app.command(epilog=_examples("verify cars.eval"))
def verify(
    specs: Specs,
    data: Data = None,
    out: Out = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    allow_import: Modules = None,
    quiet: Quiet = False,
) -> None:
    """Recompute a saved report, and say what differs."""
    from evalspec.cli import reviewing

    options = Options(jobs, cluster, False, allow_import or [])
    _finish(lambda: reviewing.verify(specs, data, out, options, quiet))


@app.command(
    epilog=_examples("diff old.report cars.report", "diff --since main cars.eval --format markdown")
)
def diff(
    paths: Annotated[list[Path], Argument(metavar="PATH", hidden=True)],
    since: Annotated[
        str | None, Option(metavar="REV", help="Compare with the report at this git revision.")
    ] = None,
    form: Annotated[Form, Option("--format", help="How to print it.")] = Form.TEXT,
    markdown: Annotated[bool, Option("--markdown", help="Short for --format markdown.")] = False,
    as_json: Annotated[bool, Option("--json", help="Short for --format json.")] = False,
) -> None:
    """Say what changed, and if the score moved beyond noise.

    Give two report folders, OLD and NEW, or else --since and one spec.
    """
    from evalspec.cli import reviewing

    form = Form.JSON if as_json else Form.MARKDOWN if markdown else form
    _finish(lambda: reviewing.diff(paths, since, form.value))


@app.command(epilog=_examples("fmt cars.eval", "fmt --check specs/*.eval"))
def fmt(
    specs: Specs,
    only_check: Annotated[
        bool, Option("--check", help="Change nothing; exit 1 if a file would change.")
    ] = False,
) -> None:
    """Rewrite specs in the canonical form, keeping comments."""
    from evalspec.cli import editing

    _finish(lambda: editing.fmt(specs, only_check))


@app.command(epilog=_examples("lsp"))
def lsp(
    stdio: Annotated[bool, Option("--stdio", hidden=True)] = True,  # some editors always pass it
) -> None:
    """Serve an editor, by the Language Server Protocol on stdio."""
    from evalspec.cli import editing

    _finish(editing.lsp)
