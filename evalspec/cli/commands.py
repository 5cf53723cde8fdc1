"""The commands, their options and their help. Each imports what it needs when it runs."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click
from click import argument, option

from evalspec import __version__
from evalspec.api.options import Options
from evalspec.cli.status import Status
from evalspec.cli.terminal import say
from evalspec.diagnostics import mistake

Function = Callable[..., Any]

PATH = click.Path(path_type=Path, readable=False)  # our own messages say what is wrong with one

_spec = argument("spec", type=PATH)
_specs = argument("specs", metavar="SPEC...", nargs=-1, required=True, type=PATH)
_data = option("--data", metavar="FILE", type=PATH, help="Use this file in place of the spec's.")
_out = option(
    "--out",
    metavar="DIR",
    type=PATH,
    help="The report folder; with several specs, the folder of their reports.",
)
_jobs = option("--jobs", metavar="N", type=int, help="Use N cores, and not all of them.")
_cluster = option("--cluster", metavar="ADDRESS", help="Fit on this Dask scheduler's workers.")
_no_cache = option("--no-cache", is_flag=True, help="Neither reuse nor keep finished fits.")
_allow_import = option(
    "--allow-import",
    metavar="MODULE",
    multiple=True,
    help="Let `estimator` import this module. May be repeated.",
)
_quiet = option("--quiet", "-q", is_flag=True, help="Print only what went wrong.")


class _Commands(click.Group):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name.endswith(".eval") and not ctx.resilient_parsing:
            raise mistake("a command comes first", help=f"write `evalspec run {cmd_name}`")
        return super().get_command(ctx, cmd_name)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 100},
    epilog="Exit status: 0 for success; 1 for a failed requirement or check; 2 for a mistake in "
    "what was given; 3 for an undecided requirement; 70 for a bug in evalspec.",
)
@click.version_option(__version__, message="evalspec %(version)s")
def evalspec() -> None:
    """Which model, how good is it really, and is the difference real?

    Start with `evalspec init DATA`, and then `evalspec run` the spec that it writes.
    """


def _command(*examples: str) -> Callable[[Function], click.Command]:
    return evalspec.command(epilog="\n  ".join(["\b\nExamples:", *examples]))


@_command("evalspec init cars.csv --target mpg", "evalspec init")
@argument("data", type=PATH, required=False)
@option("--target", metavar="COLUMN", help="The column to predict.")
def init(data: Path | None, target: str | None) -> Status:
    """Write a commented starter spec beside a data file.

    With no file, write example.eval, on simulated data.
    """
    from evalspec.cli import editing

    return editing.init(data, target)


@_command("evalspec check cars.eval")
@_specs
@_data
@_allow_import
@_quiet
def check(**given: Any) -> Status:
    """Find every mistake that needs no fit, and show the plan."""
    from evalspec.cli import runs

    return runs.check(**given)


@_command("evalspec run cars.eval", "evalspec run cars.eval --draft --data cars-2025.csv")
@_specs
@_data
@_out
@option("--json", "as_json", is_flag=True, help="Print results.json on stdout.")
@option("--draft", is_flag=True, help="Keep the test set shut, and write NAME.draft.")
@_jobs
@_cluster
@_no_cache
@_allow_import
@_quiet
def run(**given: Any) -> Status:
    """Run specs, print the answer and write the report."""
    from evalspec.cli.runs import Run

    return Run(options=_take_options(given), **given)()


@_command("evalspec watch cars.eval")
@_spec
@_data
@_out
@_jobs
@_no_cache
@_allow_import
def watch(spec: Path, **given: Any) -> Status:
    """Run a draft whenever the spec or its data is saved."""
    from evalspec.cli import watching
    from evalspec.cli.runs import Run

    return watching.watch(Run([spec], _take_options(given), draft=True, **given))


@_command("evalspec predict cars.eval new-cars.csv --out predictions.csv")
@_spec
@argument("new_data", type=PATH)
@_data
@option("--out", metavar="FILE", type=PATH, help="Write to this file, and not to stdout.")
@_jobs
@_cluster
@_no_cache
@_allow_import
def predict(**given: Any) -> Status:
    """Refit the winner on all rows, and predict new ones as CSV."""
    from evalspec.cli import runs

    return runs.predict(options=_take_options(given), **given)


@_command("evalspec verify cars.eval")
@_specs
@_data
@_out
@_jobs
@_cluster
@_allow_import
@_quiet
def verify(**given: Any) -> Status:
    """Recompute a saved report, and say what differs."""
    from evalspec.cli import reviewing

    return reviewing.verify(options=_take_options(given), **given)


@_command("evalspec diff old.report cars.report", "evalspec diff --since main cars.eval --markdown")
@argument("paths", metavar="OLD NEW | --since REV SPEC", nargs=-1, type=PATH)
@option("--since", metavar="REV", help="Compare with the spec's report at this git revision.")
@option("--format", "form", type=click.Choice(["text", "markdown", "json"]), default="text")
@option("--markdown", is_flag=True, help="Short for --format markdown.")
@option("--json", "as_json", is_flag=True, help="Short for --format json.")
def diff(
    paths: Sequence[Path], since: str | None, form: str, markdown: bool, as_json: bool
) -> Status:
    """Say what changed, and if the score moved beyond noise."""
    from evalspec.cli import reviewing

    return reviewing.diff(paths, since, "json" if as_json else "markdown" if markdown else form)


@_command("evalspec fmt cars.eval", "evalspec fmt --check specs/*.eval")
@_specs
@option("--check", "only_check", is_flag=True, help="Change nothing; exit 1 if a file would.")
def fmt(**given: Any) -> Status:
    """Rewrite specs in the canonical form, keeping comments."""
    from evalspec.cli import editing

    return editing.fmt(**given)


@_command("evalspec lsp")
@option("--stdio", is_flag=True, hidden=True, expose_value=False)  # some editors always pass it
def lsp() -> Status:
    """Serve an editor, by the Language Server Protocol on stdio."""
    from evalspec.cli import editing

    return editing.lsp()


@_command('eval "$(evalspec completion bash)"', "evalspec completion fish | source")
@argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> Status:
    """Print the script with which a shell completes commands."""
    from click.shell_completion import get_completion_class

    completer = get_completion_class(shell)
    assert completer is not None
    say(completer(evalspec, {}, "evalspec", "_EVALSPEC_COMPLETE").source())
    return Status.DONE


def _take_options(given: dict[str, Any]) -> Options:
    jobs, cluster = given.pop("jobs"), given.pop("cluster", None)
    return Options(jobs, cluster, not given.pop("no_cache", True), given.pop("allow_import"))
