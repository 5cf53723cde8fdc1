"""A report folder is replaced whole or not at all, and a user's file is never lost."""

import errno
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from evalspec import EvalspecError
from evalspec.store.folder import check_folder, write_folder
from evalspec.store.marks import edited_pages, marked


def report(word, figure="curve"):
    pages = ("report.html", "report.md", f"figures/{figure}.svg")
    return {name: [marked(name, word)] for name in pages} | {
        "rows.csv": [f"row,key,part,fold\n{word}\n".encode()],
        "results.json": [f'{{"generator": "evalspec", "word": "{word}"}}'.encode()],
    }


def flat(files):
    return {name: b"".join(pieces) for name, pieces in files.items()}


def held(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.fixture(params=["ours alone", "shared with a user"])
def old(request, tmp_path):
    folder = tmp_path / "cars.report"
    write_folder(folder, report("old"))
    if request.param != "ours alone":
        (folder / "notes.txt").write_text("mine")
        (folder / "figures/mine.svg").write_bytes((folder / "figures/curve.svg").read_bytes())
    return folder


def users(folder):
    return {name: data for name, data in held(folder).items() if "mine" in name or "notes" in name}


def test_a_new_report_takes_the_place_of_all_our_files_and_no_other(old):
    theirs = users(old)
    write_folder(old, report("new", figure="roc"))
    assert held(old) == flat(report("new", figure="roc")) | theirs
    assert list(old.parent.iterdir()) == [old]


@pytest.mark.parametrize(
    ("failure", "raised"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), EvalspecError),
        (KeyboardInterrupt(), KeyboardInterrupt),
    ],
)
def test_a_failure_while_writing_leaves_the_old_report(old, failure, raised):
    def rows():
        yield b"row,key,part,fold\n"
        raise failure

    before = held(old.parent)
    with pytest.raises(raised):
        write_folder(old, report("new") | {"rows.csv": rows()})
    assert held(old.parent) == before


@pytest.mark.parametrize("step", range(10))
def test_ctrl_c_after_any_rename_in_a_shared_folder_restores_it(tmp_path, monkeypatch, step):
    write_folder(tmp_path, report("old"))
    (tmp_path / "notes.txt").write_text("mine")
    before, calls, replace = held(tmp_path), iter(range(99)), Path.replace

    def interrupted(source, target):
        replace(source, target)
        if next(calls) == step:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_folder(tmp_path, report("new"))
    assert held(tmp_path) == before


def test_a_kill_leaves_the_old_report_and_the_next_run_tidies_up(old):
    before = held(old)
    script = (
        "import os, pathlib, sys\n"
        "from evalspec.store.folder import write_folder\n"
        "write_folder(pathlib.Path(sys.argv[1]), {'rows.csv': (os._exit(9) for _ in [0])})"
    )
    assert subprocess.run([sys.executable, "-c", script, old]).returncode == 9
    assert held(old).items() >= before.items()
    theirs = users(old)
    write_folder(old, report("new"))
    assert held(old.parent) == {
        f"cars.report/{n}": b for n, b in (flat(report("new")) | theirs).items()
    }


def test_runs_at_once_leave_one_whole_report(old):
    theirs, words = users(old), [f"run{n}" for n in range(8)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda word: write_folder(old, report(word, figure=word)), words))
    assert held(old) in [flat(report(word, figure=word)) | theirs for word in words]


@pytest.mark.parametrize(
    "name", ["report.md", "report.html", "rows.csv", "results.json", "figures"]
)
def test_a_file_of_the_same_name_that_is_not_ours_is_refused(tmp_path, name):
    (tmp_path / name).write_text('{"format": 1}')
    for attempt in (check_folder, lambda folder: write_folder(folder, report("new"))):
        with pytest.raises(EvalspecError, match="which evalspec did not write"):
            attempt(tmp_path)
    assert held(tmp_path) == {name: b'{"format": 1}'}


def test_a_link_in_the_folder_is_never_written_through(tmp_path):
    write_folder(tmp_path / "kept", report("kept"))
    (tmp_path / "out").mkdir()
    (tmp_path / "out/report.md").symlink_to(tmp_path / "kept/report.md")
    with pytest.raises(EvalspecError, match="did not write"):
        write_folder(tmp_path / "out", report("new"))
    assert held(tmp_path / "kept") == flat(report("kept"))


def test_a_link_to_the_folder_stays_a_link(old, tmp_path):
    (tmp_path / "link").symlink_to(old)
    write_folder(tmp_path / "link", report("new"))
    assert (tmp_path / "link").is_symlink()
    assert held(old).items() >= flat(report("new")).items()


def test_the_working_folder_is_not_swapped_from_under_the_shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for word in ("old", "new"):
        write_folder(Path(), report(word))
    assert held(Path()) == flat(report("new"))


@pytest.mark.parametrize("out", ["data.csv", "data.csv/below"])
def test_a_place_that_cannot_hold_a_folder_is_refused(tmp_path, out):
    (tmp_path / "data.csv").write_text("x")
    with pytest.raises(EvalspecError, match=r"is a file|not a directory"):
        check_folder(tmp_path / out)
    assert held(tmp_path) == {"data.csv": b"x"}


def test_an_edit_to_a_page_is_seen_and_a_change_of_line_ends_is_not(tmp_path):
    write_folder(tmp_path, report("error 19.1\nmore"))
    html, markdown = tmp_path / "report.html", tmp_path / "report.md"
    html.write_bytes(html.read_bytes().replace(b"\n", b"\r\n"))
    markdown.write_bytes(markdown.read_bytes().replace(b"19.1", b"12.1"))
    assert edited_pages(tmp_path) == ["report.md"]
