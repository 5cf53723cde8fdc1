"""Evaluations in a real git repository."""

import json

import pytest

from tests.cli.project import CURVE, LINE, parabola


def test_draft_run_commit_append_branch_diff_merge_and_verify(project):
    project.git("init", "--initial-branch", "main")
    project.write(".gitignore", "*.draft/\n")
    project.ok("run", "a.eval", "--draft")
    assert "evalspec.ledger" not in project.files()
    project.ok("run", "a.eval")
    project.commit()
    project.ok("run", "a.eval")
    assert project.git("status", "--porcelain") == ""

    project.write("a.csv", project.read("a.csv") + parabola(20, seed=1))
    assert project("verify", "a.eval").status == 1
    assert "the data of `a.eval` has changed" in project("diff", "--since", "HEAD", "a.eval").err
    project.ok("run", "a.eval")
    assert not project("diff", "--since", "HEAD", "a.eval").err
    assert "rows read: 200 → 220" in project.ok("diff", "--since", "HEAD", "a.eval")
    assert len(project.ledger()) == 1
    project.commit()

    project.git("switch", "--create", "bend")
    project.write("a.eval", CURVE)
    assert "has changed since its report" in project("diff", "--since", "main", "a.eval").err
    project.ok("run", "a.eval")
    found = json.loads(project.ok("diff", "--since", "main", "a.eval", "--json"))
    assert found["scores"][0]["verdict"] == "better"
    assert found["winner"]["new"]["name"] == "curve"
    project.commit()
    theirs = project.ledger()

    project.git("switch", "main")
    project.write("b.eval", 'data "a.csv"\npredict y from x, z\n')
    project.ok("run", "b.eval")
    project.commit()
    ours = project.ledger()
    project.git("merge", "bend")
    assert set(project.ledger()) == {*ours, *theirs}
    project.ok("verify", "a.eval", "b.eval")
    assert project.git("status", "--porcelain") == ""
    project.ok("run", "a.eval")
    assert project.results()["split"]["looks"] == 3


@pytest.mark.usefixtures("no_pages")
@pytest.mark.parametrize("attributes", [None, "*.csv text\n"])
def test_ledgers_begun_on_two_branches_merge_and_the_users_attributes_stay(project, attributes):
    project.git("init", "--initial-branch", "main")
    if attributes:
        project.write(".gitattributes", attributes)
    project.commit()
    for branch, spec in (("one", LINE), ("two", CURVE)):
        project.git("switch", "--create", branch, "main")
        project.write(f"{branch}.eval", f'data "a.csv"\n{spec}')
        project.ok("run", f"{branch}.eval")
        project.commit()
    project.git("merge", "one")
    assert len(project.ledger()) == 2
    assert project.read(".gitattributes") == (attributes or "evalspec.ledger merge=union\n")


@pytest.mark.usefixtures("no_pages")
def test_since_finds_a_spec_in_a_subfolder_and_refuses_what_is_no_revision(project):
    project.write("sub dir/b.eval", f'data "../a.csv"\n{LINE}')
    project.ok("run", "sub dir/b.eval")
    assert "not in a git repository" in project("diff", "--since", "HEAD", "sub dir/b.eval").err
    project.git("init")
    project.commit()
    assert "Nothing changed." in project.ok("diff", "--since", "HEAD", "sub dir/b.eval")
    assert "has no `a.report/results.json`" in project("diff", "--since", "HEAD", "a.eval").err
    before = project.files()
    for revision in ("nowhere", "--output=a.csv", "--all", "HEAD:a.csv", "HEAD..HEAD", ""):
        done = project("diff", f"--since={revision}", "sub dir/b.eval")
        assert done.status == 2
        assert f"git knows no revision `{revision}`" in done.err
    assert project.files() == before
