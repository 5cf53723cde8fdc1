import operator
import os
import pickle
import signal
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest

from evalspec.arrays import cores
from evalspec.diagnostics import EvalspecError
from evalspec.execution import local, resting
from evalspec.execution.executors import executor
from evalspec.execution.parcel import packed
from tests.execution import units

several_cores = pytest.mark.skipif(cores() < 2, reason="there is one core")
ROOT = Path(__file__).parents[2]


@pytest.fixture
def eager(monkeypatch):
    monkeypatch.setattr(local, "PROCESS_SECONDS", 0)


def script(tmp_path, text, **options):
    (tmp_path / "script.py").write_text(text)
    environment = {k: v for k, v in os.environ.items() if not k.endswith("_NUM_THREADS")}
    return subprocess.Popen(
        [sys.executable, tmp_path / "script.py"],
        env=environment | {"PYTHONPATH": str(ROOT)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


@pytest.mark.parametrize("jobs", [1, 2, None, 1000])
@pytest.mark.parametrize("count", [0, 1, 50])
def test_each_unit_comes_back_once_with_its_position(jobs, count):
    with executor(jobs) as running:
        done = list(running.map(operator.mul, 3, range(count)))
    assert sorted(done) == [(unit, 3 * unit) for unit in range(count)]


def test_no_jobs_is_refused():
    with pytest.raises(EvalspecError, match="at least 1"), executor(0):
        pass


def test_an_error_in_a_unit_reaches_the_caller():
    with executor() as running, pytest.raises(ZeroDivisionError):
        list(running.map(operator.truediv, 1, [1, 0, 2]))


def test_quick_units_stay_in_one_thread(monkeypatch):
    monkeypatch.setattr(local, "SLOW_UNIT_SECONDS", 30)
    with executor() as running:
        done = running.map(lambda *_: threading.current_thread(), None, range(200))
        assert len({thread for _, thread in done}) == 1


@several_cores
def test_slow_units_run_side_by_side_in_threads(tmp_path):
    with executor(2) as running:
        done = dict(running.map(units.meet, units.Counted(tmp_path), ["a", "a"]))
    assert set(done.values()) == {os.getpid()}


@several_cores
def test_a_worker_process_gets_the_data_once_and_ends_with_the_run(tmp_path, eager):
    shared, seen = units.Counted(tmp_path), set()
    with executor(2) as running:
        for meeting in "ab":
            seen |= {pid for _, pid in running.map(units.meet, shared, [meeting] * 2, True)}
        with pytest.raises(EvalspecError, match="help: try at home"):
            list(running.map(units.meet_and_refuse, shared, [os.getpid()] * 2, True))
    (worker,) = seen - {os.getpid()}
    assert shared.receipts() == ["x"]
    assert not psutil.pid_exists(worker)


def worker_of_a_run(folder, meeting):
    with executor(2, keep_workers=True) as running:
        met = running.map(units.meet, units.Counted(folder), [meeting] * 2, True)
        (worker,) = {pid for _, pid in met} - {os.getpid()}
    return worker


@several_cores
def test_a_kept_worker_serves_the_next_run_is_replaced_if_killed_and_leaves_in_time(
    tmp_path, eager, monkeypatch
):
    while left_by_other_tests := resting.take():
        left_by_other_tests.stop()
    first = worker_of_a_run(tmp_path, "a")
    assert worker_of_a_run(tmp_path, "b") == first
    psutil.Process(first).kill()
    monkeypatch.setattr(resting, "SECONDS", 0.1)
    second = worker_of_a_run(tmp_path, "c")
    assert second != first
    units.wait_for(lambda: not psutil.pid_exists(second))


@several_cores
def test_a_killed_worker_process_is_explained(tmp_path, eager):
    with executor(2) as running, pytest.raises(EvalspecError, match="--jobs 1"):
        list(running.map(units.meet_and_exit, units.Counted(tmp_path), [os.getpid()] * 2, True))


def test_a_view_is_sent_in_its_order_in_memory():
    view = units.view()
    assert units.sums(pickle.loads(packed(view)), 1) == units.sums(view, 1)


def test_data_can_be_packed_while_a_cached_property_is_filled_in():
    data = units.Lazy(units.Meddler(), 7)
    data.first.owner = data
    assert pickle.loads(packed(data)).second == 7


@several_cores
def test_blas_is_held_even_if_loaded_late_and_is_let_go(tmp_path):
    text = """
import os
from evalspec.execution.executors import executor
from tests.execution.units import blas_threads
with executor() as running:
    print(*running.map(blas_threads, None, [0]))
print(min(blas_threads(None, None)) > 1, "OPENBLAS_NUM_THREADS" in os.environ)
"""
    assert script(tmp_path, text).communicate() == ("(0, {1})\nTrue False\n", "")


@several_cores
@pytest.mark.skipif(os.name != "posix", reason="it sends a signal to a process group")
def test_ctrl_c_stops_an_unguarded_script_and_its_worker_in_mid_unit(tmp_path):
    text = f"""
import os, pathlib, signal, time
from evalspec.execution.executors import executor
from tests.execution import units
def endless(shared, unit):
    if os.getpid() != home:
        assert signal.SIGINT in signal.pthread_sigmask(signal.SIG_BLOCK, [])
    units.meet(shared, "a")
    time.sleep(600)
home = os.getpid()
print("started")
try:
    with executor(2) as running:
        list(running.map(endless, units.Counted(pathlib.Path({str(tmp_path)!r})), [0, 1], True))
except KeyboardInterrupt:
    print("stopped")
"""
    process = script(tmp_path, text, start_new_session=True)
    try:
        units.wait_for(lambda: len(list(tmp_path.glob("a-*"))) == 2)
        os.killpg(process.pid, signal.SIGINT)
        assert process.communicate(timeout=60) == ("started\nstopped\n", "")
    finally:
        process.kill()
    assert not any(psutil.pid_exists(int(file.name.split("-")[1])) for file in tmp_path.glob("a-*"))
