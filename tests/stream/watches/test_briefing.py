from datetime import UTC, datetime, time, timedelta

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from msgspec.structs import replace

from classifier.errors import InputError
from classifier.results import ActivityTag
from stream.archive import open_archive
from stream.watches.briefing import briefing
from stream.watches.digest import Digest, item_of, sections_of
from stream.watches.rendering import as_chat, as_html, as_markdown
from stream.watches.watch import Daily, read_daily
from tests.support.events import NOW, event


def test_each_story_stands_once_under_its_company_or_theme(home):
    home.watch("theme", words="tariffs")
    home.watch("held", companies=["norrvane"])
    layoff = ActivityTag("layoff", 0.9, ("norrvane",), "announced", {"subject": ("norrvane",)}, jobs=900)
    first = event("a", title="Tariffs cost Norrvane jobs", companies=["Norrvane"], hours_ago=3)
    second = event("b", title="Norrvane to shed 900", companies=["Norrvane"], publisher="other.example")
    home.arrive(first, replace(second, activities=(layoff,)), story="a")
    home.arrive(
        event("theme", title="Tariffs rise"),
        event("late", title="Tariffs fall", hours_ago=30, first_seen=NOW),
        event("old", title="Tariffs stay", hours_ago=30),
        event("other", title="Something else"),
    )
    with open_archive(home.settings.home) as archive:
        watches = [home.state(name).watch for name in ("theme", "held")]
        digest = briefing(archive, watches, NOW - timedelta(days=1), NOW, UTC)
    stories = {section.heading: [item.story for item in section.items] for section in digest.sections}
    assert list(stories.items()) == [("Norrvane", ["a"]), ("theme", ["theme", "late"])]
    [item] = digest.sections[0].items
    assert item.statements == ("Norrvane cuts 900 jobs",)
    assert {source.publisher for source in item.sources} == {"example.com", "other.example"}


@given(
    st.lists(st.sampled_from([*"ab1.-+ *_`[]()<>#!&|~\\$:@\"'", "&amp;", "<b>", "http://x.y"]), min_size=1)
)
def test_a_headline_reads_the_same_in_every_form(pieces):
    headline = "".join(pieces).strip() or "a"
    item = item_of("a", [event("a", title=headline, url=f"https://example.com/{headline}")])
    digest = Digest("Title", "", sections_of([("Heading", item)]))
    for page in as_html(digest), MarkdownIt().render(as_markdown(digest)):
        link, source = BeautifulSoup(page, "lxml").find_all("a")
        assert link.get_text() == headline and not link.find_all()
        assert link["href"] == source["href"] and link["href"].startswith("https://example.com/")
    assert not set("@<>*[]`|") & set("".join(as_chat(digest, 1000)))


def test_a_chat_message_holds_whole_stories_and_counts_the_rest():
    items = [("", item_of(str(n), [event(str(n))])) for n in range(50)]
    title, body = as_chat(Digest("Title", "", sections_of(items), 5), 300)
    assert len(title + body) <= 300
    assert body.endswith(f"And {55 - body.count('•')} more.")


@pytest.mark.parametrize(
    ("at", "zone", "daily"),
    [
        ("7:30", "london", "07:30 Europe/London"),
        ("6 PM", "New York", "18:00 America/New_York"),
        ("12.15am", "utc", "00:15 UTC"),
        ("0730", "Asia/Kolkata", "07:30 Asia/Kolkata"),
    ],
)
def test_a_time_is_read_as_people_type_it(at, zone, daily):
    assert str(read_daily(at, zone)) == daily


@pytest.mark.parametrize(("at", "zone"), [("25:00", "UTC"), ("13pm", "UTC"), ("soon", "UTC"), ("7", "IST")])
def test_a_wrong_time_or_zone_is_refused(at, zone):
    with pytest.raises(InputError):
        read_daily(at, zone)


@given(st.times(), st.sampled_from([datetime(2026, 3, 27, tzinfo=UTC), datetime(2026, 10, 23, tzinfo=UTC)]))
def test_a_briefing_is_due_once_a_day_when_the_clocks_change(at, start):
    daily = Daily(time(at.hour, at.minute), "Europe/London")
    moments = [start + timedelta(minutes=20 * n) for n in range(4 * 72)]
    due = [daily.latest(moment).timestamp() for moment in moments]
    assert due == sorted(due) and all(d <= m.timestamp() for d, m in zip(due, moments, strict=True))
    days = sorted({daily.latest(moment).date() for moment in moments})
    assert len(set(due)) == len(days) == (days[-1] - days[0]).days + 1
