"""Replacing a report folder, whole or not at all, and never at the cost of a user's file."""

import os
import shutil
import sys
from collections.abc import Iterable, Mapping
from contextlib import nullcontext, suppress
from pathlib import Path

from evalspec.diagnostics import mistake
from evalspec.store.disk import PARTIAL, explained, locked, real, require_writable, write_new
from evalspec.store.marks import RESULTS, ROWS, our_files

_ALWAYS_WRITTEN = ("report.html", "report.md", ROWS, RESULTS)
_ELSEWHERE = "name another folder with `--out`"
# From the C headers. macOS calls the second RENAME_SWAP, and gives it the same value.
_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


def report_folder(spec: Path, draft: bool = False) -> Path:
    if os.path.isdir(spec):  # noqa: PTH112 (this one never raises)
        example = spec.with_suffix(".eval") if spec.suffix in (".report", ".draft") else "cars.eval"
        raise mistake(f"`{spec}` is a folder", help=f"name a spec, such as `{example}`")
    return spec.with_suffix(".draft" if draft else ".report")


def check_folder(folder: Path) -> None:
    """Refuse now what `write_folder` would refuse after the fits."""
    with explained("write", folder, _ELSEWHERE):
        parent = real(folder).parent
        with locked(parent) if parent.exists() else nullcontext():
            _refuse_clashes(folder, _ALWAYS_WRITTEN, our_files(folder))
            require_writable(folder, _ELSEWHERE)


def write_folder(folder: Path, files: Mapping[str, Iterable[bytes]]) -> None:
    """Put these files, given by name and in pieces, in place of the report that is there.

    All are written aside first. A folder that holds only our files is then exchanged for the new
    one in a single step. In any other, the files are renamed one by one.
    """
    with explained("write", folder):
        place = real(folder)
        place.parent.mkdir(parents=True, exist_ok=True)
        with locked(place.parent):
            beside, inside = place.parent / f".{place.name}{PARTIAL}", place / PARTIAL
            for left_by_a_kill in (beside, inside):
                shutil.rmtree(left_by_a_kill, ignore_errors=True)
            old = our_files(place)
            _refuse_clashes(folder, files, old)
            whole = _can_move(place, old)
            scratch = beside if whole else inside
            try:
                new = _write_aside(scratch, files)
                if not place.exists():
                    new.rename(place)
                elif not (whole and _can_move(place, old) and _exchange(new, place)):
                    _rename_each(place, old, new, list(files))
            finally:
                shutil.rmtree(scratch, ignore_errors=True)


def _refuse_clashes(folder: Path, names: Iterable[str], ours: list[str]) -> None:
    if folder.exists() and not folder.is_dir():
        raise mistake(f"`{folder}` is a file, and a report is a folder", help=_ELSEWHERE)
    figures = folder / "figures"
    in_the_way = [folder / name for name in names if name not in ours]
    if figures.is_symlink() or not figures.is_dir():
        in_the_way.append(figures)
    if path := next(filter(os.path.lexists, in_the_way), None):
        raise mistake(
            f"the report would replace `{path}`, which evalspec did not write",
            help=f"move it, or {_ELSEWHERE}",
        )


def _can_move(place: Path, ours: list[str]) -> bool:
    """Whether the folder holds nothing of the user's, and nobody here stands in it."""
    if not place.exists():
        return True
    held = (path.relative_to(place).as_posix() for path in place.rglob("*"))
    return (
        all(name in ours or name == "figures" for name in held)
        and not Path.cwd().is_relative_to(place)
        and not os.path.ismount(place)
        and os.access(place.parent, os.W_OK)
    )


def _write_aside(scratch: Path, files: Mapping[str, Iterable[bytes]]) -> Path:
    new = scratch / "new"
    new.mkdir(parents=True)
    (scratch / ".gitignore").write_text("*\n")  # in case a kill leaves it behind
    for name, pieces in files.items():
        (new / name).parent.mkdir(exist_ok=True)
        write_new(new / name, pieces)
    return new


def _exchange(new: Path, place: Path) -> bool:
    """Swap two folders in one step, where the system can."""
    if sys.platform not in ("linux", "darwin"):
        return False
    import ctypes

    shutil.copymode(place, new)
    libc = ctypes.CDLL(None)
    first, second = os.fsencode(new), os.fsencode(place)
    if hasattr(libc, "renameat2"):
        return libc.renameat2(_AT_FDCWD, first, _AT_FDCWD, second, _RENAME_EXCHANGE) == 0
    return hasattr(libc, "renamex_np") and libc.renamex_np(first, second, _RENAME_EXCHANGE) == 0


def _rename_each(place: Path, old: list[str], new: Path, names: list[str]) -> None:
    """`results.json` leaves first and comes last, so a folder that has one is whole."""
    moves = [(place / name, new.with_name(f"old-{n}")) for n, name in enumerate(reversed(old))]
    moves += [(new / name, place / name) for name in sorted(names, key=RESULTS.__eq__)]
    begun = []
    try:
        for source, target in moves:
            target.parent.mkdir(exist_ok=True)
            begun.append((source, target))
            source.replace(target)
    except BaseException:
        for source, target in reversed(begun):
            if not source.exists():
                target.replace(source)
        raise
    finally:
        with suppress(OSError):
            (place / "figures").rmdir()  # only if it is empty
