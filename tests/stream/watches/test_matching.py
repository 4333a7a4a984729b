import shutil

import pytest
from msgspec.structs import replace

from classifier.results import ActivityTag
from stream.topics import open_topics
from stream.watches import publishing
from stream.watches.publishing import Publisher
from tests.support.events import NOW, company, event
from tests.support.kafka import own_settings
from tests.support.watches import Home


def deal(id, status):
    roles = {"buyer": ("norrvane",), "target": ("kessaro",)}
    activity = ActivityTag("acquisition", 0.9, ("norrvane", "kessaro"), status=status, roles=roles)
    return replace(event(id, companies=["Norrvane", "Kessaro"]), activities=(activity,) if status else ())


def test_by_default_it_carries_new_stories_about_its_companies_once(home):
    home.arrive(event("earlier", companies=["Norrvane"]))
    home.watch("held", companies=["norrvane", "kessaro"])
    home.watch("all", companies=["norrvane", "kessaro"], every_article=True, backfill=True)
    home.arrive(deal("first", None), deal("rewrite", None), story="first")
    home.arrive(
        event("old", companies=["Norrvane"], backfill=True),
        event("aside", companies=["Other", company("Norrvane", salience=0.05)]),
        event("unit", companies=[replace(company("Unit"), parent="kessaro")]),
        event("unrelated", companies=["Other"]),
    )
    home.run()
    assert home.carried("held") == ["first", "unit"]
    assert home.carried("all") == ["first", "rewrite", "old", "unit"]
    record = home.records("held")[0]
    assert record.pop("event")["title"] == "Article first"
    assert record == {"schema": 1, "watch": "held", "story": "first", "matched": ["Norrvane", "Kessaro"]}


def test_a_later_watch_starts_when_it_is_saved(home):
    home.watch("first", words="tariffs")
    home.arrive(event("a", title="Tariffs rise"))
    home.watch("second", words="tariffs")
    home.arrive(event("b", title="A new tariff"), event("c", title="No duties"))
    home.run()
    assert (home.carried("first"), home.carried("second")) == (["a", "b"], ["b"])
    assert home.records("second")[0]["matched"] == ["tariffs"]


@pytest.mark.parametrize(
    ("statuses", "carried"),
    [
        (["possible", "possible", "announced", "announced", "possible"], [0, 2]),
        (["announced", "possible", "abandoned", "abandoned"], [0, 2]),
        (["abandoned", "announced"], [0, 1]),
        ([None, "announced", "announced", "abandoned"], [0, 3]),
        ([None, "possible", "announced"], [0, 2]),
    ],
)
def test_a_development_counts_as_new(home, statuses, carried):
    home.watch("held", companies=["kessaro"])
    home.arrive(*(deal(str(n), status) for n, status in enumerate(statuses)), story="0")
    home.run()
    assert home.carried("held") == list(map(str, carried))


def test_a_page_that_comes_late_matches_and_an_old_article_tagged_again_does_not(home):
    home.watch("held", companies=["norrvane"], every_article=True)
    home.arrive(event("late"), event("old", hours_ago=200), event("twice", companies=["Norrvane"]))
    home.run()
    for id, hours in ("late", 1), ("old", 200), ("twice", 1):
        home.arrive(event(id, hours_ago=hours, companies=["Norrvane"], revision=1, tagged=NOW))
    home.run()
    assert home.carried("held") == ["twice", "late"]


def test_an_article_with_more_matches_than_a_batch_reaches_every_topic(home, monkeypatch):
    monkeypatch.setattr(publishing, "_BATCH", 2)
    for name in "abc":
        home.watch(name, companies=["norrvane"])
    home.arrive(*(event(id, companies=["Norrvane"]) for id in "xyz"))
    home.run()
    assert [home.carried(name) for name in "abc"] == [["x", "y", "z"]] * 3


def test_a_crash_after_publishing_or_a_restore_repeats_nothing(backend, monkeypatch, tmp_path):
    home = Home(backend)
    home.watch("held", companies=["norrvane"])
    shutil.copy(backend.home / "watches.db", tmp_path / "before.db")
    home.arrive(event("a", companies=["Norrvane"]))
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Publisher, "_finish", lambda *_: 1 / 0)
        home.run()
    home.arrive(event("b", companies=["Norrvane"]))
    home.run()
    assert home.carried("held") == ["a", "b"]

    shutil.copy(tmp_path / "before.db", backend.home / "watches.db")
    home.arrive(event("c", companies=["Norrvane"]))
    home.run()
    assert home.carried("held") == ["a", "b", "c"]


def test_a_watch_that_comes_to_kafka_has_its_topic_before_its_first_match(home, kafka, tmp_path):
    home.watch("held", companies=["norrvane"])
    moved = own_settings(tmp_path / "moved", kafka)
    moved.home.mkdir(exist_ok=True)
    shutil.copy(home.settings.home / "watches.db", moved.home)
    Home(moved).run()
    with open_topics(moved) as topics:
        assert topics.names.watch("held") in topics.existing()
