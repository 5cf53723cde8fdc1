"""Runs the study. With no argument it rewrites every table of docs/coverage.md."""

import argparse
import re
import sys
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.coverage.cases import TABLES
from benchmarks.coverage.record import table

PAGE = Path(__file__).resolve().parents[2] / "docs" / "coverage.md"


def publish(name, text):
    marked = re.compile(rf"(<!-- {name} -->\n).*?(<!-- end -->)", re.DOTALL)
    page = PAGE.read_text(encoding="utf-8")
    PAGE.write_text(marked.sub(lambda at: f"{at[1]}\n{text}\n\n{at[2]}", page), encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.coverage", description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"any of: {', '.join(TABLES)}")
    parser.add_argument("--case", default="", help="only the cases whose name has this text")
    parser.add_argument("--replications", type=int)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    if unknown := set(given.tables) - set(TABLES):
        parser.error(f"there is no table named {', '.join(sorted(unknown))}")
    as_published = not (given.case or given.replications or given.seed)
    for name in given.tables or TABLES:
        cells = []
        for case in TABLES[name]:
            if given.case in case.name:
                print(f"{name}: {case.name}", file=sys.stderr)
                cells += case.run(given.replications or case.replications, given.seed)
        if cells:
            print(f"\n{name}\n\n{table(cells)}", flush=True)
        if as_published:
            publish(name, table(cells))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
