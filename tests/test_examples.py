"""Every spec in specs/ and in the manual runs, and so does the manual's Python."""

import re
import shutil
import tomllib
from pathlib import Path

import pytest

import evalspec

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def fenced(page, tag):
    return re.findall(rf"^```{tag}\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


@pytest.fixture
def specs(tmp_path, monkeypatch):
    written = shutil.ignore_patterns("*.report", "*.draft", "evalspec.ledger")
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(ROOT / "specs", tmp_path / "specs", ignore=written)


def check_report(spec):
    result = evalspec.run(spec)
    report = (result.save(spec.with_suffix(".report")) / "report.md").read_text(encoding="utf-8")
    assert "interval" in report
    assert result.outcome != "fail"


@pytest.mark.parametrize(
    "name", sorted(str(path.relative_to(ROOT / "specs")) for path in ROOT.glob("specs/**/*.eval"))
)
def test_an_example_runs(specs, name):
    check_report(specs / name)


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(text, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, text in enumerate(fenced(page, "eval"), 1)
    ],
)
def test_a_spec_in_the_manual_runs(specs, text):
    (specs / "cars.eval").write_text(text, encoding="utf-8")
    check_report(specs / "cars.eval")


@pytest.mark.parametrize("page", [p for p in PAGES if fenced(p, "python")], ids=lambda p: p.stem)
def test_the_python_in_the_manual_runs(specs, page, monkeypatch):
    monkeypatch.chdir(specs)
    exec("\n".join(fenced(page, "python")), {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_in_the_manual_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_subpackage_goes_into_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = {path.parent.relative_to(ROOT) for path in ROOT.glob("evalspec/**/*.py")}
    assert {".".join(folder.parts) for folder in folders} <= set(listed)
