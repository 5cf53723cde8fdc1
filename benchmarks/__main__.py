"""Measure evalspec's speed and memory, and write the tables into docs/benchmarks.md."""

import argparse
import compileall
import os
import re
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks import page

PARTS = ("ratios", "budgets", "cliffs", "memory", "survey")
# These hold back BLAS, or make every start recompile the libraries.
HANDICAPS = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "PYTHONDONTWRITEBYTECODE")


def arguments():
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--seed", type=int, default=0, help="another seed gives fresh data")
    parser.add_argument(
        "--only", metavar="PATTERN", help="just the rows that match; the page stays as it is"
    )
    given = parser.parse_args()
    if unknown := set(given.parts) - set(PARTS):
        parser.error(f"there is no part named {min(unknown)}")
    return given


def measure(name, seed, only):
    """A part has `HEADER`, and `ROWS`, which maps a label to the function that measures it."""
    import numpy as np

    part = import_module(f"benchmarks.{name}")
    print(f"\n{name}\n{page.line(part.HEADER)}")
    rows = []
    for label, row in part.ROWS.items():
        if re.search(only or "", label):
            with tempfile.TemporaryDirectory() as folder:
                os.environ["EVALSPEC_CACHE"] = str(Path(folder, "cache"))
                rows.append([label, *row(np.random.default_rng(seed), Path(folder))])
            print(page.line(rows[-1]), flush=True)
    if not only:
        page.publish(name, part.HEADER, rows, seed)


def main():
    given = arguments()
    if any(name in os.environ for name in HANDICAPS):
        fair = {name: value for name, value in os.environ.items() if name not in HANDICAPS}
        return subprocess.call([sys.executable, "-m", "benchmarks", *sys.argv[1:]], env=fair)
    # The libraries are compiled as they are imported, by the first of each command's repeats.
    compileall.compile_dir(page.ROOT / "evalspec", quiet=1)
    for name in given.parts or PARTS:
        measure(name, given.seed, given.only)
    return 0


if __name__ == "__main__":
    sys.exit(main())
