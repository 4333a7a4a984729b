from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st

from stream.feeds.identity.window import Window, identify
from stream.feeds.parsing.entries import Entry

DAY = datetime(2026, 5, 4, tzinfo=UTC)


def entry(path, title, **fields):
    return Entry(link=None if path is None else f"https://example.com/{path}", title=title, **fields)


def published(*polls):
    """The titles that a series of documents gives, with the poller's memory of ids."""
    window, seen = Window(), {}
    for entries in polls:
        fresh, window = identify("feed", entries, window)
        for item in fresh:
            seen.setdefault(item.id, item.entry.title)
    return sorted(seen.values())


@given(
    st.lists(st.lists(st.integers(0, 9), unique=True, max_size=6), max_size=6),
    st.sampled_from(["stable", "none", "same", "position", "rotating"]),
    st.sampled_from(["own", "tracked", "none", "home", "anchor"]),
    st.booleans(),
)
def test_each_article_comes_once_whatever_its_guid_and_link(polls, guids, links, dated):
    def make(poll, place, n):
        guid = {"stable": f"g{n}", "same": "same", "position": str(place), "rotating": f"{poll}-{n}"}
        path = {"own": f"{n}", "tracked": f"{n}?utm_term={poll}", "home": "", "anchor": f"#n{n}"}
        date = DAY.replace(hour=n) if dated else None
        return entry(path.get(links), f"T{n}", guid=guid.get(guids, ""), summary=f"S{n}", published=date)

    if guids == "position" and links not in ("own", "tracked") and not dated:
        return  # Nothing tells this from an edit of the entry that had the GUID.
    documents = [[make(poll, place, n) for place, n in enumerate(ns)] for poll, ns in enumerate(polls)]
    assert published(*documents) == sorted({f"T{n}" for ns in polls for n in ns})


def test_an_edit_is_no_new_article_even_if_it_changes_the_link():
    first = entry("plant-to-close", "Plant to close", guid="post-7", published=DAY)
    retitled = entry("plant-to-close", "Plant will close", guid="post-7b", summary="More")
    moved = entry("plant-closes", "Plant closes", guid="post-7", published=DAY)
    assert published([first], [retitled]) == published([first], [moved]) == ["Plant to close"]


def test_a_stable_guid_sees_through_an_unknown_session_parameter():
    polls = [[entry(f"{n}?visit={poll}", f"T{n}", guid=f"g{n}") for n in (1, 2)] for poll in range(3)]
    assert published(*polls) == ["T1", "T2"]


def test_a_reused_guid_on_the_same_day_does_not_hide_an_article():
    def document(*names):
        return [entry(name, name, guid=str(place), published=DAY) for place, name in enumerate(names)]

    assert published(document("a", "b"), document("c", "a", "b")) == ["a", "b", "c"]


def test_entries_that_come_to_share_a_link_stay_apart():
    a, b, c = (entry("status", name, summary=f"About {name}") for name in "abc")
    assert published([a], [b, a], [b], [c]) == ["a", "b", "c"]
    assert not any(item.has_page for item in identify("feed", [a, b], Window())[0])


def test_entries_that_share_an_anchor_too_stay_apart():
    a, b, c = (entry("status#top", name, summary=f"About {name}") for name in "abc")
    assert published([b, a], [c, b, a]) == published([a], [b, a], [b], [c]) == ["a", "b", "c"]


def test_two_articles_that_come_to_look_alike_give_no_third():
    before = [entry(name, name, guid=name, published=DAY) for name in "ab"]
    alike = [entry("c", "c", guid=name, published=DAY) for name in "ab"]
    assert published(before, alike, alike, alike) == ["a", "b"]


def test_an_article_listed_twice_is_one():
    again = [entry("a", "Old headline", summary="Text"), entry("a", "New headline", summary="Text")]
    tracked = [entry("a?utm_source=x", "One"), entry("a?utm_source=y", "Other")]
    anchored = [entry("a#0", "One", summary="Text"), entry("a#1", "One", summary="Text")]
    assert [len(published(entries)) for entries in (again, tracked, anchored)] == [1, 1, 1]


def test_a_recurring_notice_without_a_link_is_new_on_each_date():
    first, second = (entry(None, "Restored", published=DAY.replace(day=day)) for day in (1, 2))
    assert published([first], [second, first]) == ["Restored", "Restored"]
