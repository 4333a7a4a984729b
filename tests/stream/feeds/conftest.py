import os

import pytest

from tests.support.polling import Home
from tests.support.web import Site


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def brisk_retries(monkeypatch):
    monkeypatch.setattr("stream.feeds.schedule.PROMPT_RETRIES", (0.01, 0.02))


@pytest.fixture
def site():
    with Site() as site:
        yield site


@pytest.fixture
def other_site():
    with Site() as site:
        yield site


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")
