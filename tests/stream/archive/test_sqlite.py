"""What is particular to SQLite: migrations and query plans."""

import re
from contextlib import closing

import msgspec
import pytest
import zstandard

from stream.archive import archive_path, catch_up, open_archive
from stream.archive.filter import Filter
from stream.archive.grouping import group_all
from stream.archive.keys import DAY, HOUR, first_key, seconds
from stream.archive.results import Total
from stream.archive.sqlite import fingerprints, indexing
from stream.archive.sqlite.index import PER_WEEK, index_row
from stream.archive.sqlite.schema import MIGRATIONS
from stream.archive.trends import alongside, surges
from stream.database import open_database
from tests.support.events import NOW, activity, event, publish


def write_released(home, events, **state):
    with closing(open_database(archive_path(home), "archive", MIGRATIONS[:2])) as db:
        for seq, old in enumerate(events, 1):
            key = first_key(old) + seq
            row = key, old.id, seq, seconds(old.first_seen), old.id
            db.execute("INSERT INTO articles VALUES (?, ?, ?, ?, NULL, 0, 0, ?, 'first', 1)", row)
            db.execute(
                "INSERT INTO events VALUES (?, ?)", (key, zstandard.compress(msgspec.json.encode(old)))
            )
        db.executemany("INSERT INTO state VALUES (?, ?)", (state | {"sequence": len(events)}).items())


def test_an_upgrade_that_is_killed_goes_on_where_it_stopped(tmp_path, monkeypatch):
    write_released(
        tmp_path, [event(id, text=id, companies=["Ax"]) for id in ("UPS", "up", "ups", "cups", "x")]
    )
    monkeypatch.setattr(indexing, "_BATCH", 2)
    steps = iter([indexing.apply_edits, lambda *_: 1 / 0])
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(indexing, "apply_edits", lambda *edits: next(steps)(*edits))
        open_archive(tmp_path)
    with open_archive(tmp_path) as archive:
        assert [found.event.id for found in archive.search_all(Filter(words='"UPS"'))] == ["UPS"]
        assert archive.totals("company", 9) == [Total("ax", "Ax", 5)]
        assert archive.matches(Filter(about=True).narrowed("company", "ax")).articles == 5
        assert [change.id for change in archive.changes(archive.changes()[2].cursor)] == ["cups", "x"]
        assert sum(articles for _, articles in archive.flow(NOW)) == 5


def test_what_the_last_release_purged_stays_away(settings, topics):
    write_released(settings.home, [], purges=f'{{"example.com": {seconds(NOW) - 7200}}}')
    publish(topics, event("purged", hours_ago=3), event("since"), event("other", hours_ago=3, publisher="b"))
    with open_archive(settings.home) as archive:
        catch_up(archive, topics)
        assert [held.id for _, held in archive.articles()] == ["since", "other"]


def test_no_page_scans_a_table_that_grows(archive, store):
    store(*(event(str(n), companies=["Ax"], hours_ago=15 * n, sectors=["s"]) for n in range(45)))
    store(
        *(event(f"b{n}", companies=["Bo"], activities=[activity("layoff", subject="bo")]) for n in range(40))
    )
    statements = []
    archive.db.set_trace_callback(statements.append)
    group_all(archive)
    party = (
        Filter(words="article", about=True, first=True)
        .narrowed("company", "bo")
        .narrowed("activity", "layoff")
    )
    for filter in Filter(), Filter(first=True), party:
        archive.search(filter), archive.matches(filter), alongside(archive, filter, 3)
    assert surges(archive, "company", NOW, 5)
    archive.least_certain(5, "1"), archive.review_count(), archive.latest_stories(5, 5), archive.story("1", 5)
    archive.totals("company", 5), archive.totals("company", 5, "n"), archive.named("company", "ax")
    list(archive.articles(after=1)), list(archive.labels()), archive.labelled(5), archive.steps("1")
    archive.changes(1), archive.health(), archive.flow(NOW), archive.overdue(1, 5), archive.unsettled(5)
    archive.db.set_trace_callback(None)
    plans = [
        row[3].replace("SCAN TABLE", "SCAN")  # As SQLite 3.35 words it.
        for sql in statements
        if sql.startswith(("SELECT", "UPDATE", "DELETE"))
        for row in archive.db.execute(f"EXPLAIN QUERY PLAN {sql}")
    ]
    assert len(plans) > 50
    assert {
        plan
        for plan in plans
        if re.match(r"SCAN (?!CONSTANT|words|json_each|pragma|\(?subquery)", plan, re.I)
    } == {
        "SCAN articles USING INDEX articles_to_group",
        "SCAN labels USING INDEX labels_unsettled",
        "SCAN unpublished",
    }


def test_an_articles_terms_stay_as_stored_indexes_have_them():
    """The index forgets an article only when given the same terms, so any change here needs a migration."""
    news = event("a", title="Ørsted’s US deal", text="Mærsk, Gießen, Łódź: €5½m – “GLP‑1”™ «Газпром»")
    assert index_row(PER_WEEK, news, [("sector", "banks")])[1:] == (
        "orsted s US deal",
        "Maersk, Giessen, lodz:  51 2m    GLP 1    газпром ",
        "",
        "§3d36a190ad764d §w1 §GLP §US",
    )


def test_grouping_does_not_walk_through_a_backlog(archive, store):
    store(event("a", companies=["Ax"], hours_ago=4))
    group_all(archive)
    store(*(event(str(n), companies=["Ax"], hours_ago=n % 10 + 0.5) for n in range(300)))
    steps = []
    archive.db.set_progress_handler(lambda: steps.append(1), 1)
    assert archive.naming(["ax"], seconds(NOW) - 3 * HOUR, DAY, 30) == {"a": "a"}
    assert len(steps) < 600


def test_reprints_are_found_on_more_days_than_memory_keeps(archive, store, monkeypatch):
    monkeypatch.setattr(fingerprints, "_MOST_KEPT", 1)
    for n in range(6):
        store(new := event(str(n), text="x " * 99, fingerprint="1" * 16, hours_ago=200 * (n % 3)))
        assert list(archive.reprints(new, DAY, 0)) == ([str(n - 3)] if n >= 3 else [])
        group_all(archive)
