import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from classifier.errors import InputError
from deploy.dev_kafka import free_port
from stream.migration.upgrading import upgrade_home
from stream.settings import load_settings
from stream.topics import open_topics
from tests.support.command import sectorwire
from tests.support.faults_pages import article_message

RELEASED = Path(__file__).parents[2] / "formats" / "samples" / "0.1.0" / "home"


def use(**given):
    """As any command does that writes to the home."""
    with open_topics(settings := load_settings(**given)) as topics:
        topics.publish([article_message(topics.names, 1)])
    return settings


@pytest.fixture
def released(tmp_path):
    """Gives a home of release 0.1 whose archive has this state."""

    def released(**state):
        home = shutil.copytree(RELEASED, tmp_path / "default-home")
        with closing(sqlite3.connect(home / "archive.db")) as db, db:
            db.execute("DELETE FROM state WHERE name GLOB '*_days'")
            db.executemany("REPLACE INTO state VALUES (?, ?)", state.items())
        return home

    return released


def test_a_released_home_keeps_its_log_and_its_retention_until_one_is_given(released):
    upgrade_home(released(archive_retention_days=900))
    with pytest.raises(InputError, match="in the embedded log"):
        use(kafka=f"127.0.0.1:{free_port()}")
    assert use().archive_retention.days == 900
    assert use(archive_retention="900d 6h").archive_retention.seconds == 6 * 3600


def test_a_released_home_on_kafka_asks_for_its_servers_once(released, kafka):
    released(position=json.dumps({"old.prefix.tagged/8JcZ/0": 5}))
    assert "Give --kafka once" in sectorwire("export", "-", check=False).stderr
    assert "is on Kafka" in sectorwire("home", "show").stderr
    use(kafka=kafka)
    assert (use().kafka, use().topic_prefix) == (kafka, "old.prefix")
