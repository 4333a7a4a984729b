"""A real broker for the tests, started when the first of them asks."""

import os
import time
import uuid
from urllib.parse import unquote

import pytest

from deploy.dev_kafka import Cluster, missing_java
from stream.settings import load_settings


def require(problem):
    """Skip for want of a program, except in CI, which must run everything."""
    if problem:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(problem)


def own_settings(home, kafka=None, **overrides):
    """Settings with topics that no other test uses."""
    own = {"topic_prefix": f"t{uuid.uuid4().hex[:8]}", "kafka_partitions": 2, "metrics_port": 0}
    return load_settings(home=home, kafka=kafka, **own | overrides)


def environment(settings):
    """For a command that should run with these settings."""
    values = {name: getattr(settings, name) for name in settings.model_fields_set}
    for name, value in values.items():
        for plain in ("total_seconds", "get_secret_value"):
            if hasattr(value, plain):
                values[name] = getattr(value, plain)()
    own = {f"SECTORWIRE_{name.upper()}": str(value) for name, value in values.items() if value is not None}
    return os.environ | own


def eventually(look, seconds=120):
    """The first true thing that `look` gives."""
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, f"still {found!r} after {seconds} s"
        time.sleep(0.1)
    return found


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    """The broker's address."""
    require(missing_java())
    with Cluster(tmp_path_factory.mktemp("kafka")) as cluster:
        yield cluster.servers()


@pytest.fixture(params=["log", "kafka"])
def backend(request, tmp_path):
    """Settings for each kind of topics in turn."""
    servers = request.getfixturevalue("kafka") if request.param == "kafka" else None
    return own_settings(tmp_path / "home", servers)


def sectors_in(headers):
    """As a subscriber reads an event's header."""
    return [unquote(id) for id in dict(headers)["sectors"].split(b",") if id]
