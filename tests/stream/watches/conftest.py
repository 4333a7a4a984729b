import pytest

from tests.support.kafka import own_settings
from tests.support.watches import Home


@pytest.fixture
def home(tmp_path):
    return Home(own_settings(tmp_path / "home"))


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
