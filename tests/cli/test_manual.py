"""The examples in the pages on commands, Python and git, and the commit hooks."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def cars(project, no_pages):
    for name in ("cars.csv", "cars.eval"):
        shutil.copy(ROOT / "specs" / name, name)


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def commands(page):
    lines = re.findall(r"^evalspec ([^>\n]+)", "".join(blocks(page, "sh")), re.MULTILINE)
    assert lines
    return [shlex.split(line, comments=True) for line in lines]


def test_the_python_examples_run(project):
    exec("".join(blocks("python.md", "python")), {})
    assert project.results("cars.report")


def test_the_commands_run(project):
    Path("cars.eval").unlink()
    shutil.copy("cars.csv", "new-cars.csv")
    for command in commands("commands.md"):
        if command[0] != "watch":
            project.ok(*command)


def test_the_git_recipes_pass_on_a_sound_branch(project):
    [spec] = blocks("git.md", "eval")
    project.write("cars.eval", spec)
    project.git("init", "--initial-branch", "main")
    project.ok("run", "cars.eval")
    project.commit()
    project.git("update-ref", "refs/remotes/origin/main", "main")
    for command in commands("git.md"):
        project.ok(*command)


def test_the_commit_hooks_are_commands(project):
    entries = re.findall(r"entry: evalspec (.+)", (ROOT / ".pre-commit-hooks.yaml").read_text())
    assert [project(*entry.split(), "a.eval") for entry in entries] == [(0, "", "")] * 2
