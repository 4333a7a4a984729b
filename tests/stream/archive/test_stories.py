from itertools import count

import pytest

from stream.archive import open_archive
from stream.archive.grouping import Grouper, group_all
from stream.archive.removal import purge
from stream.archive.upkeep import Upkeep, keep_up
from stream.records.story import decode_story_link
from stream.topics import TopicsError
from tests.support.events import event, publish
from tests.support.stories import story_pairs, written_cases

TEXT = (
    "{} will close its bicycle factory in Tartu and move the work to a newer site, after three years "
    "of falling orders from dealers. Unions asked for talks."
)


def report(id, name="Velora", fingerprint="00000000000000ff", **fields):
    usual = {"title": f"{name} to close bicycle factory", "text": TEXT.format(name), "companies": [name]}
    return event(id, fingerprint=fingerprint, publisher=f"{id}.example", uncertainty=0.5, **usual | fields)


def grouped(archive):
    group_all(archive)
    return {c.id: (c.found.story, c.found.relation) for c in archive.changes() if c.found}


def test_reprints_and_other_reports_join_the_first(archive, store):
    retold = "Falling orders mean that Velora is shutting its Tartu bicycle plant, the unions said."
    store(report("a"), report("b", fingerprint="8000000000000080", title="Bad news", hours_ago=40))
    store(report("c", fingerprint="f" * 16, title="Tartu loses its bicycle plant", text=retold))
    assert grouped(archive) == {"a": ("a", "first"), "b": ("a", "reprint"), "c": ("a", "same_event")}
    [story] = archive.latest_stories(5, 2)
    assert (story.size, [found.event.id for found in story.reports]) == (3, ["b", "a"])
    assert {found.event.id for found in archive.least_certain(9)} == {"a", "c"}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (report("a"), report("b", hours_ago=200)),
        (report("a"), report("b", name="Pedalis")),
        (report("a"), report("b", text=TEXT.format("Velora").replace("Tartu", "Porto"))),
        (
            event("a", text="Subscribe", fingerprint="1" * 16),
            event("b", text="Subscribe", fingerprint="1" * 16),
        ),
    ],
    ids=["a week apart", "one template for two firms", "another place", "no text to speak of"],
)
def test_look_alikes_stay_apart(archive, store, first, second):
    store(first, second)
    assert grouped(archive)["b"] == ("b", "first")


def test_a_name_counts_as_known_deep_in_the_text_and_without_its_accents(archive, store):
    further = " Orders fell again. " * 40 + "The site is at Pärnu."
    store(report("a", text=TEXT.format("Velora") + further))
    store(report("b", text=TEXT.format("Velora").replace("Tartu", "Parnu")))
    assert grouped(archive)["b"] == ("a", "reprint")


def test_a_story_does_not_run_on_for_ever(archive, store):
    store(*(report(id, fingerprint="", hours_ago=hours) for id, hours in [("a", 80), ("b", 40), ("c", 0)]))
    assert [story for story, _ in grouped(archive).values()] == ["a", "a", "c"]


def test_a_reprint_of_a_purged_article_starts_its_own_story(archive, topics, store):
    grouper = Grouper(archive)
    store(report("a"))
    grouper.group_next()
    purge(archive, topics, "a.example")
    store(report("b"))
    grouper.group_next()
    assert grouped(archive) == {"b": ("b", "first")}


def test_a_slow_batch_gives_up_the_write_lock_and_goes_on(archive, store):
    clock = count(step=60)
    store(report("a"), report("b"))
    grouper = Grouper(archive, clock=lambda: next(clock))
    assert [grouper.group_next() for _ in range(3)] == [1, 1, 0]


def test_groupers_may_take_turns(settings, archive, store):
    with open_archive(settings.home) as other:
        mine, theirs = Grouper(archive), Grouper(other)
        for grouper, id, digit in (mine, "a", "1"), (theirs, "b", "e"), (mine, "c", "e"):
            store(report(id, fingerprint=digit * 16, companies=[], title=digit))
            assert grouper.group_next() == 1
    assert grouped(archive)["c"] == ("b", "reprint")


def test_each_story_is_published_once(backend, settings, topics, taxonomy, read, tmp_path, monkeypatch):
    publish(topics, report("a"))
    publish_whole = type(topics).publish

    def publish_and_fail(self, messages):
        publish_whole(self, messages)
        raise TopicsError("no answer")

    with monkeypatch.context() as patch, pytest.raises(TopicsError), Upkeep(settings) as upkeep:
        patch.setattr(type(topics), "publish", publish_and_fail)
        upkeep.step(lambda: taxonomy)
    publish(topics, report("b"))
    keep_up(settings)
    if settings.kafka:
        keep_up(settings.model_copy(update={"home": tmp_path / "new disk"}))
    links = sorted((record.key, decode_story_link(record.value)) for record in read(topics.names.stories))
    assert [(key, link.story, link.relation) for key, link in links] == [
        (b"a", "a", "first"),
        (b"b", "a", "reprint"),
    ]


def test_written_reports_meet_and_their_look_alikes_do_not(tagger):
    truth, found = story_pairs(tagger, written_cases("dev"))
    assert len(truth & found) >= 0.75 * len(truth)
    assert len(truth & found) >= 0.95 * len(found)


def test_a_bare_headline_a_press_release_and_another_currency_meet(tagger):
    reports = [
        ("deal", "Siemens buys Kessaro Ltd", ""),
        (
            "deal",
            "Kessaro Ltd to Be Acquired by Siemens AG",
            "Siemens AG will pay $1.3 billion for Kessaro Ltd.",
        ),
        ("deal", "Siemens in €1.2bn software deal", ""),
        ("other deal", "Siemens buys Norrvane Ltd", "Siemens will pay $1.3 billion for Norrvane Ltd."),
    ]
    truth, found = story_pairs(
        tagger, [dict(zip(("event", "title", "text"), r, strict=True)) for r in reports]
    )
    assert found == truth
