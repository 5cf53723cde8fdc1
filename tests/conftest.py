from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of public data and reference values beside the checkout, where there is one."""
    if not SHARED.is_dir():
        pytest.skip("there is no ../shared")
    return SHARED


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("EVALSPEC_CACHE", str(tmp_path_factory.mktemp("cache")))
