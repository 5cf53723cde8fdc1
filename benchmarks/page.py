"""Figures as text, and their place in docs/benchmarks.md."""

import platform
from importlib.metadata import version
from pathlib import Path

ROOT = Path(__file__).parent.parent
PAGE = ROOT / "docs" / "benchmarks.md"
LIBRARIES = ("numpy", "polars", "scikit-learn", "pandas")


def figure(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def duration(seconds):
    return f"{figure(seconds * 1000)} ms" if seconds < 1 else f"{figure(seconds)} s"


def times(ratio):
    return f"{ratio:,.0f}×" if ratio >= 20 else f"{ratio:.1f}×"


def marked(text, met):
    return text if met else f"**{text}, missed**"


def line(cells):
    return f"| {' | '.join(cells)} |"


def machine():
    import psutil

    from evalspec.arrays import cores

    libraries = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    return (
        f"{cores()} cores ({platform.machine()}), {psutil.virtual_memory().total / 1e9:.0f} GB, "
        f"{platform.system()}, Python {platform.python_version()}, {libraries}"
    )


def publish(name, header, rows, seed):
    opening, closing = f"<!-- {name} -->", f"<!-- /{name} -->"
    before, rest = PAGE.read_text(encoding="utf-8").split(opening)
    table = map(line, [header, ["---"] * len(header), *rows])
    body = "\n".join([opening, "", *table, "", f"Seed {seed}; {machine()}.", "", closing])
    PAGE.write_text(before + body + rest.split(closing)[1], encoding="utf-8")
