"""What only a real process shows: imports, signals, pipes, locales and terminals."""

import os
import shutil
import signal
import subprocess
import sys
import time
from importlib.metadata import version

import pytest

from tests.cli.project import COMMAND, CURVE, LINE, snapshot

NUMERICAL = {"numpy", "scipy", "sklearn", "polars", "pandas", "matplotlib"}
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and terminals")

# It tells of each fit, and stalls once it has been told to.
SLOW_MODEL = """
import pathlib, time
from sklearn.dummy import DummyRegressor

class Slow(DummyRegressor):
    def fit(self, X, y):
        log = pathlib.Path("fits.log")
        with log.open("a") as file:
            file.write(".")
        time.sleep(60 if pathlib.Path("stall").exists() and log.stat().st_size > 2 else 0.1)
        return super().fit(X, y)
"""
SLOW_SPEC = 'predict y from x\nmodel estimator "slow.Slow"\nselect by 3-fold cv\n'
SLOW_RUN = [*COMMAND, "run", "a.eval", "--allow-import", "slow", "--jobs", "1"]


def command(*arguments, cwd=None, **environment):
    return subprocess.run(
        [*COMMAND, *arguments], capture_output=True, cwd=cwd, env=os.environ | environment
    )


def until(happened):
    deadline = time.monotonic() + 120
    while not happened():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


@pytest.mark.parametrize("arguments", ["--help", "fmt a.eval", "run bad.eval", "check bad.eval"])
def test_quick_commands_load_no_numerical_library(project, arguments):
    project.write("bad.eval", "model = = linear\n")
    done = command(*arguments.split(), PYTHONPROFILEIMPORTTIME="1")
    assert done.returncode == (2 if "bad" in arguments else 0)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert "click" in loaded
    assert not loaded & NUMERICAL


def test_the_version_is_the_distributions(project):
    assert project.ok("--version") == f"evalspec {version('evalspec-dsl')}\n"


def test_the_shell_completes_commands(project):
    assert "_EVALSPEC_COMPLETE=bash_complete" in project.ok("completion", "bash")
    done = command(_EVALSPEC_COMPLETE="bash_complete", COMP_WORDS="evalspec ver", COMP_CWORD="1")
    assert done.stdout.split() == [b"plain,verify"]


def test_the_same_bytes_in_another_folder_zone_and_locale(project, tmp_path):
    project.write("a.eval", CURVE.replace("curve", "höhe"))
    elsewhere = shutil.copytree(project.folder, tmp_path / "else where")
    project.ok("run", "a.eval", "--jobs", "1")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    arguments = ("run", str(elsewhere / "a.eval"), "--no-cache")
    done = command(*arguments, cwd=tmp_path, TZ="Asia/Tokyo", PYTHONHASHSEED="7", **ascii_only)
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"hohe" in done.stdout
    assert snapshot(elsewhere) == project.files()


@posix
def test_a_closed_pipe_changes_neither_the_report_nor_the_status(project):
    project.write("gate.eval", "hypothesis h = 12 errors in 40\nrequire error < 30%\n")
    reader, writer = os.pipe()
    os.close(reader)
    arguments = [*COMMAND, "run", "gate.eval", "--json", "--quiet"]
    done = subprocess.run(arguments, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (3, b"gate.eval: undecided: require error < 30%\n")
    assert project.results("gate.report")


@posix
def test_ctrl_c_stops_a_progress_bar_cleanly_and_a_rerun_fits_only_what_is_left(
    project, monkeypatch
):
    project.write("slow.py", SLOW_MODEL)
    project.write("a.eval", SLOW_SPEC)
    project.write("stall", "")
    monkeypatch.setenv("PYTHONPATH", str(project.folder))
    monkeypatch.setenv("TERM", "xterm")
    screen, terminal = os.openpty()
    with subprocess.Popen(SLOW_RUN, stderr=terminal) as process:
        try:
            shown = bytearray()
            until(lambda: shown.extend(os.read(screen, 9999)) or b"%" in shown)
            until(lambda: project.files().get("fits.log") == b"...")
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
        finally:
            process.kill()
    assert b"Traceback" not in shown + os.read(screen, 99_999)
    os.close(terminal), os.close(screen)
    assert not {"a.report", "evalspec.ledger"} & set(project.files())

    (project.folder / "stall").unlink()
    monkeypatch.syspath_prepend(project.folder)

    def fits(*options):
        project.write("fits.log", "")
        project.ok(*SLOW_RUN[3:], *options)
        return len(project.read("fits.log"))

    resumed, report = fits(), snapshot(project.folder / "a.report")
    assert fits("--no-cache") == resumed + 2
    assert snapshot(project.folder / "a.report") == report
    project.write("a.eval", f'title "Reworded"\n{SLOW_SPEC}')
    assert fits() == 0
    del sys.modules["slow"]


@posix
def test_watch_reruns_on_each_save_and_survives_mistakes(project, tmp_path):
    log = tmp_path / "log"

    def runs():
        return log.read_text().count("Watching a.eval")

    def save(name, text):  # as editors do
        done = runs()
        project.write(".saving", text)
        (project.folder / ".saving").replace(name)
        until(lambda: runs() > done)

    with (
        log.open("w") as file,
        subprocess.Popen([*COMMAND, "watch", "a.eval"], stdout=file, stderr=file) as process,
    ):
        try:
            until(runs)
            save("a.eval", "model line = ")
            assert "a.eval:1" in log.read_text()
            save("a.eval", LINE.replace("line =", "straight ="))
            assert project.results("a.draft")["selection"]["winner"] == "straight"
            save("a.csv", "".join(project.read("a.csv").splitlines(True)[:101]))
            assert project.results("a.draft")["data"]["rows_read"] == 100
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
        finally:
            process.kill()
    assert runs() == 4
    assert "evalspec.ledger" not in project.files()
