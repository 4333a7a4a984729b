import pytest

from classifier.errors import InputError
from deploy.dev_kafka import free_port
from stream.settings import load_settings
from stream.settings.kept import changing_kept
from stream.topics import TopicsError, open_topics
from tests.support.command import json_lines, sectorwire
from tests.support.faults_pages import article_message


def use(**given):
    """As any command does that writes to the home."""
    with open_topics(settings := load_settings(**given)) as topics:
        topics.publish([article_message(topics.names, 1)])
    return settings


def test_a_command_that_omits_a_setting_gets_the_homes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    use(
        companies_file="mine.csv",
        archive_retention="900d",
        topic_prefix="own",
        promote="manual",
        batch_size=7,
    )
    monkeypatch.chdir("/")
    later = use()
    assert (later.companies_file, later.archive_retention.days) == (tmp_path / "mine.csv", 900)
    assert (later.topic_prefix, later.promote, later.batch_size) == ("own", "manual", 200)


@pytest.mark.parametrize(
    ("other", "remedy"),
    [
        ({"topic_retention": "1h"}, "home set topic_retention"),
        ({"companies_file": "/other.csv"}, "home set companies_file"),
        ({"topic_prefix": "other"}, "home move"),
    ],
)
def test_a_command_that_contradicts_the_home_is_refused_and_changes_nothing(other, remedy):
    before = use(topic_retention="14d", companies_file="/mine.csv")
    with pytest.raises(InputError, match=remedy):
        use(**other)
    assert dict(use(topic_retention="2w")) == dict(before)


def test_a_first_retention_is_refused_only_if_it_would_remove_articles():
    with changing_kept(use().home) as kept:
        kept.since -= 100 * 86_400
    with pytest.raises(InputError, match="archive_retention 365d, not 30d"):
        use(archive_retention="30d")
    assert use(archive_retention="180d").archive_retention.days == 180


def test_a_setting_is_changed_on_purpose_under_a_daemon_that_got_it_from_the_home():
    use(archive_retention="900d", model_store="memory://ann:secret@models")
    running = use()
    sectorwire("home", "set", "Archive-Retention", "30 days")
    open_topics(running).close()
    (shown,) = json_lines("home", "show")
    assert (shown["archive_retention"], shown["model_store"]) == ("30d", "memory://models")
    sectorwire("home", "unset", "archive_retention")
    assert use().archive_retention.days == 365
    assert "home move" in sectorwire("home", "set", "kafka", "elsewhere:9092", check=False).stderr


def test_a_mistyped_broker_can_be_put_right_and_a_cluster_has_many_addresses(kafka, monkeypatch):
    with monkeypatch.context() as briefly, pytest.raises(TopicsError):
        briefly.setattr("stream.topics.kafka.clients._BOOTSTRAP_MS", 300)
        use(kafka=f"127.0.0.1:{free_port()}")
    use(kafka=kafka, topic_prefix="addresses")
    assert use().kafka == kafka
    home = use(kafka=f"{kafka},{kafka}").home

    with changing_kept(home) as kept:
        kept.cluster = "another"
    with pytest.raises(InputError, match="on another Kafka cluster"):
        use(kafka=kafka)
