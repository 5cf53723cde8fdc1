import os

import pytest

from tests.cli.project import LINE, Project, parabola


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    """A folder with `a.csv` and `a.eval`, out of reach of the machine's own git settings."""
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    monkeypatch.setenv("EVALSPEC_DEBUG", "1")
    project = Project(folder, capsys)
    project.write("a.csv", "x,z,y\n" + parabola())
    project.write("a.eval", LINE)
    return project


@pytest.fixture
def no_pages(monkeypatch):
    """For tests about numbers, which need not wait for the figures."""
    monkeypatch.setattr("evalspec.report.files.render", lambda results: {"report.md": "A report"})


@pytest.fixture
def forbid_fits(monkeypatch):
    """Call it, and any later evaluation is a bug."""

    def evaluate(*arguments):
        raise AssertionError("a fit was started")

    return lambda: monkeypatch.setattr("evalspec.interpreter.evaluation.evaluate", evaluate)
