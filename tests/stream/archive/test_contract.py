"""What any implementation of `Archive` must do. It is used through the interface alone, as in test_search."""

import time
from datetime import timedelta

import pytest

from stream.archive import ArchiveError, open_archive
from stream.archive.filter import Filter
from stream.archive.grouping import group_all
from stream.archive.keys import DAY, HOUR, cursor_at, seconds
from stream.archive.results import Count, Health, Step, Total
from stream.archive.trends import day_of
from stream.records.label import Label
from tests.support.events import NOW, company, event


def changed(archive, after=0):
    return [(change.kind, change.id, change.reason) for change in archive.changes(after)]


def test_a_transaction_is_whole_or_leaves_nothing(archive):
    version = archive.version()
    with pytest.raises(ZeroDivisionError), archive.writing() as writer:
        writer.put(event("a"))
        with archive.writing() as inner:
            inner.remember("place", {"x": 1})
        raise ZeroDivisionError
    assert (archive.find("a"), archive.recall("place", None), archive.version()) == (None, None, version)
    with archive.writing() as writer:
        writer.put(event("a"))
        writer.remember("place", {"x": 1})
    assert (archive.health(), archive.recall("place")) == (Health(1, 0, 0, 0, ungrouped=1), {"x": 1})
    assert archive.version() != version


def test_a_revision_replaces_all_that_was_found_and_counted(archive, store):
    store(event("a", text="stub", companies=["Ax"], published=None), event("b", hours_ago=5))
    store(event("a", revision=1, text="whole", companies=["Bo"], published=NOW - timedelta(days=3)))
    assert [found.event.id for found in archive.search_all(Filter())] == ["b", "a"]
    assert [archive.matches(Filter(words=word)).articles for word in ("stub", "whole")] == [0, 1]
    assert archive.totals("company", 9) == [Total("bo", "Bo", 1)]
    today = day_of(NOW)
    assert archive.daily("company", ["ax", "bo"], range(today - 3, today + 1)) == {
        "ax": [0] * 4,
        "bo": [1, 0, 0, 0],
    }
    assert [(seq, held.id) for seq, held in archive.articles()] == [(1, "a"), (2, "b")]


def test_an_owner_counts_its_subsidiaries_articles_once(archive, store):
    store(event("a", companies=[company("Tube", parent="big-co")]))
    assert archive.total("company", "big-co") == Total("big-co", "Big Co", 1)
    store(event("b", companies=[company("Tube", parent="big-co"), "BIG CO"]))
    store(event("c", companies=[company("Tube", parent="big-co")]))
    assert archive.named("company", "big co") == Total("big-co", "BIG CO", 3)


def test_names_are_found_by_their_plain_start(archive, store):
    store(event("a", companies=["Ørsted", "Orbit"]), event("b", companies=["Ørsted", "Ax"]))
    assert [total.name for total in archive.totals("company", 9, "OR")] == ["Ørsted", "Orbit"]


def test_the_cursor_gives_each_arrival_revision_and_removal_once(archive, store):
    store(event("a"), event("b"), event("gone"))
    assert archive.changes() == []
    group_all(archive)
    assert [(c.kind, c.found.story) for c in archive.changes(limit=2)] == [("arrival", "a"), ("arrival", "b")]
    cursor = archive.last_change()
    assert cursor == archive.changes()[-1].cursor and archive.changes(cursor) == []

    store(event("late", hours_ago=900), event("a", revision=1), event("late", revision=1))
    store(event("b", revision=1), event("a", revision=2), event("gone", revision=1))
    with archive.writing() as writer:
        writer.remove("gone", "purged")
    group_all(archive)
    assert changed(archive, cursor) == [
        ("revision", "b", None),
        ("revision", "a", None),
        ("removal", "gone", "purged"),
        ("arrival", "late", None),
    ]
    assert archive.changes(cursor)[1].found.event.revision == 2
    with archive.writing() as writer:
        writer.forget_history(time.time() + 1)
    assert "gone" not in {change.id for change in archive.changes()}


def test_a_cursor_outlives_the_archive(archive, store, tmp_path):
    store(event("a"), event("b"))
    group_all(archive)
    assert archive.changes(cursor_at(NOW - timedelta(hours=1))) == archive.changes()
    with open_archive(tmp_path / "anew") as anew:
        with anew.writing() as writer:
            writer.put(event("c"))
        group_all(anew)
        assert changed(anew, archive.last_change()) == [("arrival", "c", None)]


def test_labels_are_listed_newest_first(archive):
    with archive.writing() as writer:
        for id, source in zip("abcd", ["correction", "import", "correction", "correction"], strict=True):
            writer.put_label(id, Label(id=id, sectors=(), source=source))
        writer.put_label("d", None)
    first, second = archive.labelled(2)
    assert [first.id, second.id, *(s.id for s in archive.labelled(9, before=second.seq))] == list("cba")
    assert [stored.id for stored in archive.labelled(9, source="correction")] == list("ca")


def test_only_the_latest_steps_are_kept(archive, store):
    store(event("a"))
    with archive.writing() as writer:
        for number in range(30):
            writer.push_step("a", Step((), "no_sector", number / 100, None))
        writer.pop_step("a")
    assert [step.uncertainty for step in archive.steps("a")] == [n / 100 for n in range(28, 9, -1)]


def test_the_review_queue_goes_on_from_an_article_that_has_been_labelled(archive, store):
    store(*(event(id, uncertainty=u) for id, u in zip("abcde", [0.2, 0.9, 0.9, 0, 0.5], strict=True)))
    assert [found.event.id for found in archive.least_certain(9)] == list("cbea")
    with archive.writing() as writer:
        writer.put_label("c", Label(id="c", sectors=()))
        writer.put(event("c", revision=1))
    assert [found.event.id for found in archive.least_certain(2, after="c")] == list("be")
    assert (archive.review_count(), archive.review_count(most=2)) == (Count(3), Count(2, exact=False))


def test_the_flow_counts_articles_by_the_hour_of_their_tagging(archive, store):
    store(event("a", hours_ago=900, tagged=NOW), event("b", hours_ago=2), event("c", hours_ago=30))
    flow = archive.flow(NOW)
    assert [articles for _, articles in flow] == [0] * 21 + [1, 0, 1]
    assert flow[-1][0] == NOW.replace(minute=0, second=0)


def test_grouping_sees_the_neighbours_that_have_a_story(archive, store):
    def report(id, hours_ago, fingerprint="00000000000000ff", name="Ax"):
        fields = {"title": f"{name} recalls", "text": "x " * 99, "fingerprint": fingerprint}
        return event(id, hours_ago=hours_ago, companies=[name], **fields)

    store(report("a", 9, "80000000000000ff"), report("b", 7), report("c", 1, "f" * 16), report("far", 99))
    store(report("other", 4, "1" * 16, "Bo"), new := report("new", 5))
    with archive.writing() as writer:
        for id in "a", "b", "c", "far", "other":
            writer.put_story(id, "a" if id == "b" else id, "first", announced=False)
    moment = seconds(new.published)
    assert list(archive.reprints(new, DAY, 1)) == ["b", "a"]
    assert archive.naming(["ax", "cy"], moment, DAY, 1) == {"b": "a", "c": "c"}
    assert archive.headlined("Bo recalls", moment, DAY, 9) == {"other": "other"}
    assert archive.story_start("a") == moment - 4 * HOUR


def test_outlines_lead_to_their_articles(archive, store):
    store(event("a", hours_ago=3, sectors=["s"]), event("b", hours_ago=2, sectors=["s"]), event("c"))
    with archive.writing() as writer:
        writer.put_story("a", "earlier", "same_event", announced=True)
    outlines = archive.outlines(Filter().narrowed("sector", "s"), 9)
    assert [outline.story for outline in outlines] == ["b", "earlier"]
    assert [found.event.id for found in archive.load(outline.key for outline in outlines)] == ["b", "a"]
    assert len(archive.outlines(Filter(), 2)) == 2


def test_a_write_gives_up_on_a_locked_archive_in_the_time_given(archive, settings):
    with open_archive(settings.home, wait_seconds=0) as hurried, archive.writing():  # noqa: SIM117
        with pytest.raises(ArchiveError, match="locked"), hurried.writing():
            pass
