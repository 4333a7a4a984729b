from datetime import UTC, datetime, timedelta, timezone

import msgspec
import pytest

from stream.records.article import Article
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


def test_another_language_gets_no_sectors(event):
    made = event(
        page(
            "Der schwedische Autobauer Volvo Cars will im nächsten Jahr ein Werk in der Slowakei bauen, "
            "weil die Nachfrage nach elektrischen Fahrzeugen stark gestiegen "
            "ist und sich auch weiter gut entwickelt. "
        )
    )
    assert (made.status, made.language, made.sectors) == ("other_language", "de", ())


def test_the_text_policy_limits_the_text_and_not_the_tags(event):
    full, snippet, none = (event(page(STORY), text_policy=policy) for policy in ("full", "snippet", "none"))
    assert len(full.text) > 301 >= len(snippet.text) > len(none.text) == 0
    assert full.sectors == snippet.sectors == none.sectors


def test_times_are_given_in_utc(event):
    made = event(page(STORY), published=datetime(2026, 5, 4, 10, tzinfo=timezone(timedelta(hours=2))))
    assert made.published == datetime(2026, 5, 4, 8, tzinfo=UTC)
    assert b'"published":"2026-05-04T08:00:00Z"' in msgspec.json.encode(made)
