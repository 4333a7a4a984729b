from datetime import UTC, datetime, timedelta, timezone

import msgspec
import pytest

from stream.records.article import Article
from stream.records.event import FeedRef
from stream.worker.events import make_events

STORY = (
    "The Swedish carmaker Volvo Cars will build a new electric SUV at its plant near Gothenburg next year. "
)
WALL = b"<title>Just a moment...</title><p>Please enable JavaScript and cookies to continue.</p>"


def page(text):
    return f"<title>From the page</title><article>{f'<p>{text}</p>' * 6}</article>".encode()


@pytest.fixture
def event(tagger):
    def make(html=b"", **fields):
        return make_events(tagger, [(Article(id="a", url="https://www.example.com/a", **fields), html)])[0]

    return make


def test_a_page_is_tagged_on_its_own_text(event):
    made = event(page(STORY), summary="A summary.")
    assert (made.status, made.text_source, made.title) == ("tagged", "page", "From the page")
    assert (made.publisher, made.sectors[0].id) == ("example.com", "automotive")


@pytest.mark.parametrize(("field", "source"), [("content", "feed"), ("summary", "summary")])
@pytest.mark.parametrize("html", [WALL, b""])
def test_the_feed_entry_stands_in_for_a_wall_or_a_missing_page(event, html, field, source):
    made = event(html, title="From the feed", **{field: f"<p>{STORY}</p>"})
    assert (made.status, made.text_source, made.title, made.text) == (
        "tagged",
        source,
        "From the feed",
        STORY.strip(),
    )


def test_a_wall_with_nothing_behind_it_has_no_text(event):
    assert (event(WALL).status, event(WALL).text) == ("no_text", "")


@pytest.mark.parametrize(("name", "status"), [("Volvo Cars", "tagged"), ("Norrvane", "other_language")])
def test_another_language_gets_the_sectors_of_its_known_companies(event, name, status):
    made = event(
        page(
            f"Der schwedische Autobauer {name} will im nächsten Jahr ein Werk in der Slowakei bauen, "
            "weil die Nachfrage nach elektrischen Fahrzeugen stark gestiegen "
            "ist und sich auch weiter gut entwickelt. "
        )
    )
    assert (made.status, made.language) == (status, "de")
    assert [s.id for s in made.sectors if s.level == 1] == ["automotive"] * (status == "tagged")


def test_the_whole_text_in_the_feed_beats_a_teaser_on_the_page(event):
    assert event(page(STORY), content=f"<p>{STORY}</p>" * 12).text_source == "feed"
    assert event(page(STORY), content=f"<p class='{'x' * 200}'>{STORY}</p>" * 7).text_source == "page"


def test_further_pages_are_joined_without_what_they_repeat(event):
    more = "Suppliers of seats and gearboxes said that they would hire more staff."
    first, second = f"<p>{STORY}</p>".encode(), f"<p>{STORY}</p><p>{more}</p>".encode()
    starts = (len(first), len(first + second))
    assert event(first + second + WALL, page_starts=starts).text == f"{STORY.strip()}\n{more}"


def test_the_feed_entry_stands_in_for_a_damaged_pdf(event):
    assert event(b"%PDF-1.4 cut", feed=FeedRef("f", "Feed"), summary=STORY).text_source == "summary"


def test_an_aggregators_entry_names_the_real_publisher(event):
    assert event(publisher="example.org").publisher == "example.org"


@pytest.mark.parametrize(("by_feed", "hour"), [("06:30", 10), ("07:00", 7)])
def test_the_page_overrules_the_feeds_time_only_where_a_zone_was_misread(event, by_feed, hour):
    stated = b'<meta name="date" content="2026-01-12T12:00:00+02:00">'
    made = event(stated + page(STORY), published=datetime.fromisoformat(f"2026-01-12T{by_feed}Z"))
    assert made.published.hour == hour


def test_the_text_policy_limits_the_text_and_not_the_tags(event):
    full, snippet, none = (event(page(STORY), text_policy=policy) for policy in ("full", "snippet", "none"))
    assert len(full.text) > 301 >= len(snippet.text) > len(none.text) == 0
    assert full.sectors == snippet.sectors == none.sectors


def test_times_are_given_in_utc(event):
    made = event(page(STORY), published=datetime(2026, 5, 4, 10, tzinfo=timezone(timedelta(hours=2))))
    assert made.published == datetime(2026, 5, 4, 8, tzinfo=UTC)
    assert b'"published":"2026-05-04T08:00:00Z"' in msgspec.json.encode(made)


@pytest.mark.parametrize("html", [WALL, b"<title>News</title><div id=app></div><script>draw()</script>"])
def test_a_page_with_no_text_is_not_called_the_source(event, html):
    made = event(html, title="From the feed", feed=FeedRef("f", "Feed"))
    assert (made.text_source, made.text) == ("feed", "")
