"""The tutorial, the examples in the pages on commands, Python and git, and the commit hooks."""

import json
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


@pytest.mark.parametrize(("lost", "status"), [(0, 0), (8, 3), (40, 1)])
def test_the_gate_on_saved_grades(project, lost, status):
    """Of 400 questions, none, 2% or 10% are newly wrong, against a margin of 2%."""
    for name, wrong in (("old", 100), ("new", 100 + lost)):
        rows = [{"id": f"q{n}", "topic": "ab"[n % 2], "correct": n >= wrong} for n in range(400)]
        project.write(f"{name}.jsonl", "\n".join(map(json.dumps, rows)))
    project.write("gate.eval", blocks("git.md", "text")[-1])
    assert project("run", "gate.eval", "--quiet").status == status
    assert "evalspec.ledger" not in project.files()


def test_the_tutorial_tells_what_happens(project):
    Path("cars.eval").unlink()
    shutil.copy("cars.csv", "new-cars.csv")
    init, check, draft, run, verify, predict = commands("tutorial.md")
    straight, bent, asked, _ = blocks("tutorial.md", "eval")
    for command in (init, check, draft):
        project.ok(*command)

    project.write("cars.eval", straight)
    project.ok(*draft)
    [finding] = project.results("cars.draft")["findings"]
    assert finding["code"] == "underfit"
    assert "`weight`" in finding["message"]

    project.write("cars.eval", bent)
    assert "`curve` with `degree 2`" in project.ok(*draft)
    assert project.results("cars.draft")["findings"] == []

    project.write("cars.eval", asked)
    for command in (run, verify, predict, ["fmt", "--check", "cars.eval"]):
        project.ok(*command)
    assert project.results("cars.report")["split"]["test"] == 78
    assert len(project.ledger()) == 1


def test_the_commit_hooks_are_commands(project):
    entries = re.findall(r"entry: evalspec (.+)", (ROOT / ".pre-commit-hooks.yaml").read_text())
    assert [project(*entry.split(), "a.eval") for entry in entries] == [(0, "", "")] * 2
