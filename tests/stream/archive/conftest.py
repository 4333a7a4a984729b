import pytest

from stream.archive import open_archive
from stream.archive.upkeep import Upkeep
from stream.topics import open_topics
from tests.support.kafka import own_settings
from tests.support.taxonomies import taxonomy_of


@pytest.fixture
def settings(request, tmp_path):
    """On both kinds of topics for a test that asks for `backend`."""
    both = "backend" in request.fixturenames
    return request.getfixturevalue("backend") if both else own_settings(tmp_path / "home")


@pytest.fixture
def archive(settings):
    with open_archive(settings.home) as archive:
        yield archive


@pytest.fixture
def topics(settings):
    with open_topics(settings) as topics:
        yield topics


@pytest.fixture
def store(archive):
    def store(*events):
        with archive.writing() as writer:
            for event in events:
                writer.put(event)

    return store


@pytest.fixture
def read(topics):
    def read(topic):
        with topics.reader([topic]) as reader:
            return list(reader.until_end())

    return read


@pytest.fixture
def keep_up(settings, taxonomy):
    def keep_up():
        with Upkeep(settings) as upkeep:
            while upkeep.step(lambda: taxonomy):
                pass

    return keep_up


@pytest.fixture
def taxonomy():
    return taxonomy_of(["cars.electric", "banks", "shops"])
