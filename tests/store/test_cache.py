import os
from pathlib import Path

import numpy as np
import pytest

from evalspec import EvalspecError
from evalspec.store import cache
from evalspec.store.cache import DiskCache

ARRAYS = {"file": np.arange(6.0).reshape(2, 3), "names": np.array(["ok", "é"]), "a/b": np.array(3)}


def entries():
    return sorted(Path(os.environ["EVALSPEC_CACHE"]).rglob("*.fit"))


def test_arrays_come_back_as_they_were_under_any_name():
    DiskCache().put("key", ARRAYS, seconds=1)
    found = DiskCache().get("key")
    assert list(found) == list(ARRAYS)
    for name, array in ARRAYS.items():
        np.testing.assert_array_equal(found[name], array, strict=True)
    assert DiskCache().get("other") is None


def test_what_is_quicker_to_redo_is_not_kept():
    DiskCache().put("quick", ARRAYS, seconds=0.001)
    DiskCache().put("large", {"x": np.zeros(1_000_000)}, seconds=0.1)
    assert entries() == []


def test_any_damage_is_a_miss_and_is_mended_by_the_next_put():
    store = DiskCache()
    store.put("key", ARRAYS, seconds=1)
    [entry] = entries()
    sound = entry.read_bytes()
    flipped = [sound[:n] + bytes([sound[n] ^ 1]) + sound[n + 1 :] for n in range(0, len(sound), 37)]
    for damaged in (b"", sound[:-1], *flipped):
        entry.write_bytes(damaged)
        assert store.get("key") is None
    store.put("key", ARRAYS, seconds=1)
    assert store.get("key") is not None


def test_objects_are_never_pickled():
    with pytest.raises(ValueError, match="allow_pickle"):
        DiskCache().put("key", {"x": np.array([{}])}, seconds=1)
    assert entries() == []


def test_another_version_of_our_code_or_a_library_misses(monkeypatch):
    DiskCache().put("key", ARRAYS, seconds=1)
    assert np.__version__.encode() in cache._own_code()
    monkeypatch.setattr(cache, "_own_code", lambda: b"the next release")
    assert DiskCache().get("key") is None


def test_an_edit_beside_an_allowed_module_misses(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "my_model.py").write_text("from my_settings import RATE")
    (tmp_path / "my_settings.py").write_text("RATE = 1")
    DiskCache(["my_model"]).put("key", ARRAYS, seconds=1)
    assert DiskCache(["my_model"]).get("key") is not None
    (tmp_path / "my_settings.py").write_text("RATE = 2")
    assert DiskCache(["my_model"]).get("key") is None
    DiskCache(["my_model"]).put("key", ARRAYS, seconds=1)  # perhaps by the code before the edit
    monkeypatch.setattr(cache, "_first_seen", {})  # a new process
    assert DiskCache(["my_model"]).get("key") is None


def test_nothing_is_kept_of_a_module_without_files():
    DiskCache(["made_in_a_notebook"]).put("key", ARRAYS, seconds=1)
    assert entries() == []


def test_the_limit_drops_what_was_used_longest_ago_and_nothing_foreign(monkeypatch):
    monkeypatch.setenv("EVALSPEC_CACHE_MB", "0.5")
    store, block = DiskCache(), {"x": np.zeros(10_000)}
    store.put("first", block, seconds=1)
    foreign = entries()[0].with_name("thesis.txt")
    foreign.write_text("mine")
    for n in range(20):
        for entry in entries():  # a day passes
            os.utime(entry, (0, entry.stat().st_mtime - 86_400))
        assert store.get("first") is not None
        store.put(str(n), block, seconds=1)
        assert sum(entry.stat().st_size for entry in entries()) <= 500_000
    assert store.get("0") is None
    assert store.get("19") is not None
    assert foreign.read_text() == "mine"


def test_a_cache_that_cannot_be_written_fails_nothing(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("EVALSPEC_CACHE", str(tmp_path / "file"))
    DiskCache().put("key", ARRAYS, seconds=1)
    assert DiskCache().get("key") is None


def test_a_limit_that_is_no_number_is_refused(monkeypatch):
    monkeypatch.setenv("EVALSPEC_CACHE_MB", "2GB")
    with pytest.raises(EvalspecError, match="megabytes"):
        DiskCache()
