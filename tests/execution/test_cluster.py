import operator
import socket
import sys

import numpy as np
import pytest

import evalspec
from evalspec.diagnostics import EvalspecError
from evalspec.execution import cluster
from evalspec.execution.executors import executor
from tests.execution import units
from tests.execution.dask_processes import scheduler

SPEC = """
predict y
model tree depth 1..4
model knn k [1, 5]
model forest trees 5
model mlp width 4
model ridge lambda [1, 10]
select by 3-fold cv
compare all
"""


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    """A scheduler with two workers."""
    with scheduler(tmp_path_factory.mktemp("dask")) as processes:
        processes.add_workers(2)
        yield processes


def table():
    random = np.random.default_rng(0)
    x, shop = random.normal(size=300), random.choice(["a", "b", "c"], 300)
    y = np.sin(2 * x) + (shop == "a") + random.normal(size=300) / 4
    return {"x": np.where(random.random(300) < 0.1, np.nan, x), "shop": shop, "y": y}


def test_each_worker_gets_the_data_once_and_lets_it_go(pair, tmp_path):
    shared = units.Counted(tmp_path)
    with executor(cluster=pair.address) as running:
        for meeting in "abc":
            assert len(set(dict(running.map(units.meet, shared, [meeting] * 2)).values())) == 2
    assert shared.receipts() == ["x", "x"]

    def held(dask_worker):
        return [name for name in dask_worker.plugins if name.startswith("Client")]

    with pair.client() as client:
        units.wait_for(lambda: not any(client.run(held).values()))


def test_workers_round_as_this_process_does(pair):
    view = units.view()
    with executor(cluster=pair.address) as running:
        assert dict(running.map(units.sums, view, range(9))) == {
            unit: units.sums(view, unit) for unit in range(9)
        }
        assert list(running.map(units.blas_threads, view, [0])) == [(0, {1})]


def test_a_mistake_found_on_a_worker_keeps_its_words(pair, tmp_path):
    with executor(cluster=pair.address) as running, pytest.raises(EvalspecError, match="at home"):
        list(running.map(units.meet_and_refuse, units.Counted(tmp_path), [0, 0]))


def test_a_whole_run_is_the_same_on_one_core_all_cores_and_the_cluster(pair):
    one, *others = (
        evalspec.run(SPEC, table(), cache=False, **where).to_dict()
        for where in ({"jobs": 1}, {}, {"cluster": pair.address})
    )
    assert others == [one, one]


def test_a_worker_that_dies_midway_changes_nothing(pair, tmp_path):
    pair.add_workers(1)
    with executor(cluster=pair.address) as running:
        done = list(running.map(units.die_once, units.Counted(tmp_path), range(12)))
    assert (tmp_path / "died").exists()
    assert sorted(done) == [(unit, unit**2) for unit in range(12)]


def test_a_cluster_that_is_empty_then_mixed_then_gone(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "FIRST_WORKER_SECONDS", 0)
    (tmp_path / "old").mkdir()
    (tmp_path / "old/sitecustomize.py").write_text("import evalspec; evalspec.__version__ = '0.0'")
    with scheduler(tmp_path) as processes:
        with pytest.raises(EvalspecError, match="no workers"), executor(cluster=processes.address):
            pass
        (good,) = processes.add_workers(1)
        with executor(cluster=processes.address) as running:
            assert list(running.map(operator.add, 1, [2])) == [(0, 3)]
            processes.add_workers(1, first_on_path=tmp_path / "old")
            mixed = pytest.raises(EvalspecError, match=r"worker at .* has evalspec 0\.0, and")
            with mixed, executor(cluster=processes.address):
                pass
            good.kill()
            with pytest.raises(EvalspecError, match=r"has evalspec 0\.0"):
                list(running.map(operator.add, 1, [2]))
            processes.scheduler.kill()
            with pytest.raises(EvalspecError, match="was lost"):
                list(running.map(operator.add, 1, [2]))


@pytest.mark.parametrize("listens", [False, True])
def test_a_port_without_a_scheduler_is_refused(listens, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) if listens else socket.socket() as own:
        if not listens:
            own.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{own.getsockname()[1]}"
        with pytest.raises(EvalspecError, match="no Dask scheduler"), executor(cluster=address):
            pass


@pytest.mark.parametrize("address", ["", "pigeon://127.0.0.1:1", "127.0.0.1:port"])
def test_what_is_no_address_is_refused(address):
    with pytest.raises(EvalspecError, match="no Dask scheduler"), executor(cluster=address):
        pass


def test_a_missing_extra_names_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(EvalspecError, match=r'pip install "\.\[cluster\]"'), executor(cluster=""):
        pass
