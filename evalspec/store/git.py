"""The little that evalspec asks of git."""

import subprocess
from pathlib import Path

from evalspec.diagnostics import mistake


def commit_of(revision: str, spec: Path) -> str:
    """The commit that `revision` names in the spec's repository. It is never read as an option."""
    if _git(spec.parent, "rev-parse", "--is-inside-work-tree") != b"true\n":
        raise mistake(
            f"`{spec}` is not in a git repository, or git is not installed",
            help="compare two report folders with `evalspec diff OLD NEW`",
        )
    named = _object(spec.parent, revision)
    commit = named and _object(spec.parent, f"{named}^{{commit}}")
    if not commit:
        raise mistake(
            f"git knows no revision `{revision}`",
            help="name a branch, a tag or a commit; a shallow clone needs `git fetch` first",
        )
    return commit


def committed(commit: str, folder: Path, name: str) -> bytes | None:
    """The file `name`, relative to `folder`, as a checkout of that commit would give it."""
    prefix = _git(folder, "rev-parse", "--show-prefix") or b""
    path = prefix.decode(errors="surrogateescape").removesuffix("\n") + name
    return _git(folder, "cat-file", "--filters", f"{commit}:{path}")


def merge_by_union(file: Path) -> str | None:
    """Have git keep the lines of both branches when it merges this file. Says what that took."""
    folder, rule = file.parent, f"{file.name} merge=union"
    if not any((above / ".git").exists() for above in file.resolve().parents):
        return None
    setting = _git(folder, "check-attr", "merge", "--", file.name) or b""
    if not setting.endswith(b": unspecified\n"):
        return None
    shared = folder / ".gitattributes"
    try:
        with shared.open("x", newline="") as new:
            new.write(f"{rule}\n")
        return f"wrote `{shared}`, so that git can merge the ledger; commit the two together"
    except FileExistsError:
        # That file is the user's. Git keeps another, for the rules of one clone.
        place = _git(folder, "rev-parse", "--git-path", "info/attributes") or b""
        local = folder / place.decode(errors="surrogateescape").removesuffix("\n")
        local.parent.mkdir(exist_ok=True)
        with local.open("a", newline="") as rules:
            rules.write(f"\n{rule}\n")
        return (
            f"added `{rule}` to `{local}`, so that git can merge the ledger in this clone; "
            f"add that line to `{shared}` for the others"
        )


def _object(folder: Path, name: str) -> str | None:
    if name.startswith(("-", "^")):
        return None
    found = _git(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", name)
    return found.decode().strip() if found else None


def _git(folder: Path, *arguments: str) -> bytes | None:
    """What git prints, or None if it fails."""
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, capture_output=True, stdin=subprocess.DEVNULL
        )
    except OSError:
        return None
    return done.stdout if done.returncode == 0 else None
