"""The ledger: one line for each plan that has been scored on a test set.

Each line is a JSON object that stands alone and carries the format's number, so any union of
ledgers is a ledger. That is what a merge in git gives, in any order and with repeats.
"""

import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from evalspec.diagnostics import Span, mistake
from evalspec.plan import Plan
from evalspec.results.stored import FORMAT
from evalspec.store.disk import explained, locked, replace_file, require_writable
from evalspec.store.json_text import encoded
from evalspec.store.versions import refuse_newer

NAME = "evalspec.ledger"

_CONFLICT = re.compile(r"[<=>|]{7}")
_DRAFT = "`--draft` runs without the ledger"


class Look(NamedTuple):
    data: str  # the file, relative to the ledger
    target: str
    plan: str


@dataclass(frozen=True)
class Entry:
    """A plan's place in the ledger beside its spec."""

    path: Path
    look: Look
    line: str

    def is_recorded(self) -> bool:
        return self.look in read(self.path)

    def looks(self) -> int:
        """How many plans will have been scored on these test rows once this one has."""
        return sum(look[:2] == self.look[:2] for look in {self.look, *read(self.path)})

    def check(self) -> None:
        """Refuse now what `record` would refuse after the fits."""
        if not self.is_recorded():
            require_writable(self.path, _DRAFT)

    def record(self, notify: Callable[[str], None]) -> int:
        """Add the line unless it is there, and count the looks."""
        with explained("write", self.path, _DRAFT), locked(self.path.resolve().parent):
            lines = read(self.path)
            if self.look not in lines:
                text = "".join(sorted(f"{line}\n" for line in (*lines.values(), self.line)))
                replace_file(self.path, [text.encode()])
                self._prepare_git(notify)
            return self.looks()

    def _prepare_git(self, notify: Callable[[str], None]) -> None:
        from evalspec.store.git import merge_by_union

        with suppress(OSError):  # the look is recorded; at worst a merge asks for help
            if done := merge_by_union(self.path):
                notify(done)


def entry_for(plan: Plan, spec: Path, data: Path | None) -> Entry | None:
    """Where this plan is recorded; nowhere without a data file and a test set."""
    if not (data and plan.target and plan.has_test_set):
        return None
    look = Look(Path(os.path.relpath(data, spec.parent)).as_posix(), plan.target, plan.key)
    families = sorted({model.learner.family for model in plan.declared})
    fields = {"format": FORMAT, **look._asdict(), "seed": plan.seed, "families": families}
    return Entry(spec.with_name(NAME), look, encoded(fields, indent=None).decode().strip())


def read(path: Path) -> dict[Look, str]:
    """Each look with its line. A ledger that does not exist yet has none."""
    with explained("read", path):
        content = path.read_bytes() if path.exists() else b""
    lines = re.split(r"\r?\n", content.decode("utf-8-sig", errors="surrogateescape"))
    return {
        _parse(Span(str(path), number, source=line)): line.strip()
        for number, line in enumerate(lines, 1)
        if line.strip()
    }


def _parse(place: Span) -> Look:
    if _CONFLICT.match(place.source):
        raise mistake(
            "the ledger has the markers of a merge conflict",
            place,
            "delete the marker lines and keep the lines of both sides; "
            f"`{NAME} merge=union` in `.gitattributes` has git do so",
        )
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        fields = json.loads(place.source.encode())
        refuse_newer(fields["format"], "this line of the ledger", place)
        look = Look(*(fields[name] for name in Look._fields))
        if fields["format"] == FORMAT and all(isinstance(part, str) and part for part in look):
            return look
    raise mistake(
        "this line of the ledger is damaged",
        place,
        f"restore it with `git restore {NAME}`; deleting the line forgets one look at a test set",
    )
