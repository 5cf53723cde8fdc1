"""`init`, `fmt` and `lsp`: the commands that help to write a spec."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from shlex import quote

from evalspec.api.options import Options
from evalspec.cli.progress import progress_bar
from evalspec.cli.status import Status, each
from evalspec.cli.terminal import say
from evalspec.diagnostics import mistake
from evalspec.language.formatter import format_spec
from evalspec.language.source import read_source
from evalspec.store.disk import explained, locked, replace_file


def init(data: Path | None, target: str | None) -> Status:
    from evalspec.api.starting import write_starter

    with progress_bar() as progress:
        path = write_starter(Options(cache=False, progress=progress), data, target)
    say(
        f"Wrote {path}. Read it, then try it with the test set shut, and run it once you are happy:"
    )
    say(f"\n  evalspec run {quote(str(path))} --draft\n  evalspec run {quote(str(path))}")
    return Status.DONE


def fmt(specs: Sequence[Path], only_check: bool) -> Status:
    def one(spec: Path) -> Status:
        text = read_source(spec)
        formatted = format_spec(text, spec)
        with explained("write", spec):
            content = spec.read_bytes()
            # Git gives a Windows checkout CRLF, which is no reason to reformat.
            wanted = formatted.encode().replace(b"\n", b"\r\n" if b"\r\n" in content else b"\n")
            if content == wanted:
                return Status.DONE
            if not only_check:
                with locked(spec.resolve().parent):
                    replace_file(spec, [wanted])
        say(f"{'Would reformat' if only_check else 'Reformatted'} {spec}")
        return Status.FAILED if only_check else Status.DONE

    return each(specs, one)


def lsp() -> Status:
    if find_spec("pygls") is None:
        raise mistake(
            "the language server needs the extra `lsp`, which is not installed",
            help='in your clone of evalspec, run `pip install ".[lsp]"`',
        )
    from evalspec.lsp.server import serve

    serve()
    return Status.DONE
