"""What becomes of a feed's entries in their articles."""

from datetime import UTC, datetime
from xml.sax.saxutils import escape

import pytest

from stream.feeds.addresses import digest
from stream.feeds.candidates import find_candidates
from stream.feeds.identity.window import Window
from stream.feeds.parsing.document import parse_feed
from stream.feeds.subscriptions import new_feed

NOW = datetime(2027, 1, 1, tzinfo=UTC).timestamp()
URL = "https://feeds.example/all"
WRAPPED = "https://news.google.com/rss/articles/CBMiAUFVX3lx"


def articles(*items, head="", url=URL):
    body = "".join(f"<item>{item}</item>" for item in items)
    feed = f'<rss xmlns:i="http://www.itunes.com/dtds/podcast-1.0.dtd"><channel>{head}{body}</channel></rss>'
    found, _ = find_candidates(new_feed(url, {}, NOW), parse_feed(feed.encode(), url), Window(), NOW)
    return [candidate.article for candidate in reversed(found)]


@pytest.mark.parametrize("head", ["", "<title>Broken<br></title>"])
def test_an_aggregators_credits_leave_the_text_and_name_the_publisher(head):
    reports = "".join(f'<li><a href="/{n}">Storm hits</a>&nbsp;<font>{n}</font></li>' for n in ("CNN", "BBC"))
    (article,) = articles(
        f"<title>Storm - schools close - Fox News</title><link>{WRAPPED}</link>"
        f"<description>{escape(f'<ol>{reports}</ol>')}</description>"
        '<source url="https://www.foxnews.com">Fox News</source>',
        head=head,
    )
    assert (article.title, article.summary, article.publisher) == ("Storm - schools close", "", "foxnews.com")


def test_a_source_changes_nothing_else():
    (article,) = articles(
        "<title>Fox News hires - a report</title><link>https://paper.example/a</link>"
        '<description>A real summary.</description><source url="https://feedhost.example/x">Fox News</source>'
    )
    assert (article.title, article.summary, article.publisher) == (
        "Fox News hires - a report",
        "A real summary.",
        None,
    )


def test_a_podcasts_summary_is_its_text_and_leaves_its_id_as_it_was():
    (article,) = articles("<title>Episode 3</title><i:summary>Oil falls.</i:summary><category>Oil</category>")
    assert (article.summary, article.categories) == ("Oil falls.", ("Oil",))
    assert article.id == digest(article.feed.id, "Episode 3", "")


@pytest.mark.parametrize(("other", "month"), [("12/21/2026", 12), ("21/12/2026", 8), ("2026-12-21", None)])
def test_other_entries_settle_day_and_month(other, month):
    article, _ = articles(*(f"<title>{d}</title><pubDate>{d} 09:00</pubDate>" for d in ("12/8/2026", other)))
    assert (article.published and article.published.month) == month


@pytest.mark.parametrize(("language", "time"), [("en-IN", "03:30"), ("en-ie", "08:00"), ("en", None)])
def test_the_publishers_country_settles_a_zone(language, time):
    (article,) = articles(
        "<title>A</title><pubDate>Wed, 01 Jul 2026 09:00:00 IST</pubDate>",
        head=f"<language>{language}</language>",
    )
    assert (article.published and f"{article.published:%H:%M}") == time


def test_atom_text_with_no_type_is_plain():
    entry = "<entry><title>Why &lt;b&gt; is back</title><summary>If a&lt;b then c&gt;d</summary></entry>"
    (read,) = parse_feed(f'<feed xmlns="http://www.w3.org/2005/Atom">{entry}</feed>'.encode(), URL).entries
    assert (read.title, read.summary) == ("Why <b> is back", "If a&lt;b then c&gt;d")
