"""A user's folder, with the command run in it."""

import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

from evalspec.cli.main import dispatch

COMMAND = [sys.executable, "-m", "evalspec"]
LINE = "predict y from x\nmodel line = linear\n"
CURVE = "predict y from x\nmodel curve = poly degree 1..3\n"


def parabola(rows=200, seed=0):
    """CSV lines of y = 3x² with a little noise, which a line cannot fit. `z` is unrelated."""
    random = np.random.default_rng(seed)
    x, z = random.uniform(-1, 1, (2, rows))
    y = 3 * x**2 + random.normal(0, 0.2, rows)
    return "".join(f"{a:.6f},{b:.6f},{c:.6f}\n" for a, b, c in zip(x, z, y))


class Done(NamedTuple):
    status: int
    out: str
    err: str


class Project:
    def __init__(self, folder, capsys):
        self.folder, self._capsys = folder, capsys

    def __call__(self, *arguments):
        """The command in this process, which spares each test the imports."""
        return Done(dispatch(list(map(str, arguments))), *self._capsys.readouterr())

    def ok(self, *arguments):
        done = self(*arguments)
        assert done.status == 0, done.out + done.err
        return done.out

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, encoding="utf-8")

    def read(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def results(self, folder="a.report"):
        return json.loads(self.read(f"{folder}/results.json"))

    def ledger(self):
        return self.read("evalspec.ledger").splitlines()

    def files(self):
        return snapshot(self.folder)

    def git(self, *arguments):
        who = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        done = subprocess.run(["git", *who, *arguments], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--message", "Evaluate")


def snapshot(folder: Path):
    """Every file with its bytes, and every folder."""
    paths = (path for path in folder.rglob("*") if ".git" not in path.parts)
    return {p.relative_to(folder).as_posix(): p.is_file() and p.read_bytes() for p in paths}
