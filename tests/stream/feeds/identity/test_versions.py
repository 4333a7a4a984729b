"""Copies, revisions and reused links, through real sweeps."""

import time
from email.utils import formatdate
from unittest.mock import patch

import pytest

from stream.extract import extract_page
from stream.feeds.addresses import article_id
from stream.feeds.schedule import DAY, HOUR
from tests.support.polling import page_of, prose
from tests.support.web import Reply, rss

START = int(time.time() - 5 * DAY) | 1
HEADLINE = "Norrvane report said that the year had been hard"
SUMMARY = "The carmaker has had a hard year, and says in a report that the next one will be better."
TEXT = prose("Norrvane", 5)


def item(site, path, title=HEADLINE, text=TEXT, at=0, head="", **elements):
    """With no text there is no page, and with no time `at` no date."""
    link = site.url(path) if text is None else site.serve(path, page_of(title, text, head))
    date = {} if at is None else {"pubDate": formatdate(START + at, usegmt=True)}
    return {"link": link, "title": title, "description": SUMMARY, **date, **elements}


def poll(home, site, *items, feed="/feed"):
    home.add(site.serve(feed, rss(items)))
    return [article for article, _ in home.poll()]


def test_a_page_that_is_down_waits_for_the_next_run(home, site):
    entry = item(site, "/a", text=None)
    site.serve("/a", Reply(status=503))
    assert (poll(home, site, entry), home.sweep.waiting) == ([], 1)
    item(site, "/a")
    ((article, page),) = home.poll()
    assert (article.version, home.sweep.waiting) == (0, 0) and TEXT[0].encode() in page


def test_after_a_while_the_entry_stands_in_and_the_page_comes_as_a_revision(home, site):
    site.serve("/a", Reply(status=503, headers={"Retry-After": "60"}))
    poll(home, site, item(site, "/a", text=None))
    home.ahead = HOUR
    ((first, page),) = home.poll()
    assert (first.version, page, home.poll()) == (0, b"", [])
    item(site, "/a")
    ((second, page),) = home.poll()
    assert second.version > 0 and TEXT[0].encode() in page
    assert (second.id, second.first_seen, second.backfill) == (first.id, first.first_seen, first.backfill)
    site.requests.clear()
    assert home.poll() == site.asked("/a") == []


def test_a_page_that_stays_refused_is_given_up(home, site):
    site.serve("/a", Reply(status=403))
    assert len(poll(home, site, item(site, "/a", text=None))) == 1
    assert [home.poll() for _ in range(4)] == [[]] * 4 and len(site.asked("/a")) == 3


def test_a_stub_is_looked_at_again_until_it_grows(home, site):
    (first,) = poll(home, site, item(site, "/a", text=[TEXT[0], "More to follow."]))
    assert home.poll() == []
    item(site, "/a")
    ((second, _),) = home.poll()
    assert second.id == first.id and second.version > 0


def test_an_edited_entry_gives_a_revision_only_if_the_text_has_changed(home, site):
    (first,) = poll(home, site, item(site, "/a"))
    assert poll(home, site, item(site, "/a", "Hard year at Norrvane", [*TEXT, "Updated at 10:05"], 60)) == []
    versions = [first.version]
    for n in (1, 2):
        (revised,) = poll(home, site, item(site, "/a", text=TEXT + prose("A union", n), at=n * DAY))
        assert revised.id == first.id and revised.version > versions[-1]
        versions.append(revised.version)
    site.serve("/a", Reply(status=403))
    assert poll(home, site, item(site, "/a", text=None, at=2 * DAY, description="Edited")) == []


def test_a_feed_that_edits_every_entry_at_every_poll_is_not_followed_for_ever(home, site):
    for n in range(7):
        poll(home, site, item(site, "/a", description=f"{n} comments"))
    assert len(site.asked("/a")) == 4


@pytest.mark.parametrize(
    "new",
    [
        {"title": "Velmora pill succeeds"},
        {"title": "Velmora pill succeeds", "at": None},
        {"at": DAY},
        {"guid": "second", "at": HOUR},
    ],
)
def test_a_new_article_under_a_reused_link_has_an_id_of_its_own(home, site, new):
    (first,) = poll(home, site, item(site, "/latest"))
    (second,) = poll(home, site, item(site, "/latest", text=prose("Velmora"), description="New", **new))
    assert first.id == article_id(site.url("/latest")) != second.id and second.version == 0
    assert home.poll() == []


@pytest.mark.parametrize("pages", ["yes", "no"])
def test_another_feeds_later_listing_of_an_article_is_not_a_reuse(home, site, pages):
    poll(home, site, item(site, "/a"))
    listing = item(site, "/a", "Worth reading", None, DAY, description="A reader's comment", guid="7")
    home.add(site.serve("/links", rss([listing])), pages=pages)
    assert home.poll() == []


def test_so_it_has_after_an_absence_and_without_pages(home, site):
    home.add(site.serve("/feed", rss([])), pages="no")
    (first,) = poll(home, site, item(site, "/latest", "Rates on 4 May"))
    poll(home, site, item(site, "/other", "Other"))
    (second,) = poll(home, site, item(site, "/latest", "Rates on 5 May", at=DAY))
    assert second.id != first.id


@pytest.mark.parametrize(
    "copy",
    [
        {"path": "/news/a-7?unheard_of=1", "description": "Another summary"},
        {"path": "/new-slug", "at": HOUR},
        {
            "path": "/amp/news/a-7",
            "text": [*TEXT, *prose("The AMP edition", 1)],
            "head": "<link rel=canonical href=/news/a-7>",
        },
    ],
)
@pytest.mark.parametrize("order", ["after", "before", "together"])
def test_a_copy_at_another_address_is_not_published(home, site, copy, order):
    first, second = [item(site, "/news/a-7"), item(site, **copy)][:: -1 if order == "before" else 1]
    home.add(site.serve("/first", rss([first])))
    published = [] if order == "together" else home.poll()
    assert len(published + poll(home, site, second)) == 1


@pytest.mark.parametrize(
    ("text", "summaries", "articles"),
    [
        (TEXT, ("", ""), 1),
        (TEXT, (SUMMARY, SUMMARY), 1),
        (TEXT, ("One", "Two"), 2),
        (prose("We", 6), ("", ""), 2),
    ],
)
def test_a_copys_headline_may_have_words_of_its_own_unless_the_text_may_be_the_sites(
    home, site, text, summaries, articles
):
    title = "Norrvane bosses urge calm in report on hard year"
    first, copy = (item(site, f"/{n}", title, text, n * 60, description=summaries[n]) for n in (0, 1))
    assert len(poll(home, site, first) + poll(home, site, copy, feed="/other")) == articles


def test_one_text_under_another_headline_is_an_edit_only_if_it_replaces_the_first(home, site):
    poll(home, site, item(site, "/a"))
    assert poll(home, site, item(site, "/b", "Norrvane said next year would be better", at=HOUR)) == []
    assert poll(home, site, reprint := item(site, "/c", "Hard year, Norrvane said"), feed="/sister")
    assert poll(home, site, item(site, "/d", "A hard year for Norrvane"), reprint, feed="/sister")


def test_without_pages_a_copy_is_known_by_its_entry(home, site):
    poll(home, site, item(site, "/a", text=None))
    assert poll(home, site, item(site, "/a?unheard_of=1", text=None), feed="/other") == []


@pytest.mark.parametrize("at", [0, None])
@pytest.mark.parametrize("path", ["/{n}?visit={poll}", "/site-{poll}/{n}"])
def test_links_and_guids_that_all_change_give_nothing_new(home, site, at, path):
    def entries(poll):
        return [
            item(site, path.format(n=n, poll=poll), f"On {n}", prose(n), at, guid=f"{poll}{n}") for n in "ab"
        ]

    assert [len(poll(home, site, *entries(n))) for n in range(3)] == [2, 0, 0]


def test_articles_with_one_headline_template_and_canonical_address_stay_apart(home, site):
    def notice(n):
        text = [*prose("The purchase", 6), f"The company bought {n} of its own shares on the exchange today."]
        return item(
            site, f"/read?id={n}", "Transaction in own shares", text, head="<link rel=canonical href=/read>"
        )

    assert len(poll(home, site, notice(100), notice(200))) == 2
    assert len(poll(home, site, notice(300))) == 1


def test_pages_that_show_only_the_sites_standing_text_stay_apart(home, site):
    standing = prose("Our morning podcast", 5)
    assert (
        len(
            poll(home, site, *(item(site, f"/{n}", f"{n} sells a plant", standing) for n in ("Acme", "Bolt")))
        )
        == 2
    )
    for day in (1, 2):
        assert poll(
            home, site, item(site, f"/{day}", "Morning podcast", standing, day * DAY, description=str(day))
        )


def test_another_publishers_copy_is_an_article_of_its_own(home, site, other_site):
    assert len(poll(home, site, item(site, "/a")) + poll(home, other_site, item(other_site, "/a"))) == 2


LONG_TEXT = prose("Norrvane", 30)


def teasers(topic):
    return f"<aside>{''.join(f'<a href=/other>{line}</a>' for line in prose(topic, 8))}</aside>"


def long_item(site, path, text=LONG_TEXT, beside="", **elements):
    """Its page is plainly an article, so that the poller does not read it."""
    site.serve(path, page_of(HEADLINE, text, tail=beside))
    return item(site, path, text=None, **elements)


def test_a_page_is_read_only_if_it_may_be_a_copy(home, site):
    with patch("stream.feeds.pages.fetched.extract_page", wraps=extract_page) as extract:
        first = long_item(site, "/a", beside=teasers("Monday"))
        assert len(poll(home, site, first, item(site, "/b", "Pill succeeds", prose("Velmora", 30)))) == 2
        assert extract.call_count == 0
        copy = long_item(site, "/a?x=1", [*LONG_TEXT, "5 minutes ago"], teasers("Tuesday"), description="B")
        assert poll(home, site, copy, feed="/other") == []
        assert extract.call_count == 1


@pytest.mark.parametrize(
    ("text", "revisions"),
    [
        ([*LONG_TEXT, "It cuts <b>900</b> jobs."], 0),
        ([*LONG_TEXT, "It cuts <b>950</b> jobs."], 1),
        ([*LONG_TEXT, *prose("A union", 60)], 1),
    ],
)
def test_an_unread_page_is_revised_for_its_text_and_not_for_its_teasers(home, site, text, revisions):
    (first,) = poll(home, site, long_item(site, "/a", [*LONG_TEXT, "It cuts <b>900</b> jobs."], teasers("A")))
    later = poll(home, site, long_item(site, "/a", text, teasers("B"), at=DAY))
    assert [article.id for article in later] == [first.id] * revisions


@pytest.mark.parametrize("text", [TEXT, LONG_TEXT])
@pytest.mark.parametrize("at", [0, DAY])
def test_notices_that_differ_only_in_a_table_stay_apart_but_not_their_copies(home, site, text, at):
    def notices(query):
        table = "<table><tr><td>Shares bought<td>{}<tr><td>Price<td>41.5p</table>"
        return [item(site, f"/{n}{query}", text=[*text, table.format(n)], at=n * at) for n in (1, 2, 3)]

    assert len(poll(home, site, *notices(""))) == 3
    assert poll(home, site, *notices("?unheard_of=1"), feed="/other") == []


def test_a_copy_whose_page_is_refused_is_known_by_its_entry(home, site):
    poll(home, site, item(site, "/a"))
    site.serve("/b", Reply(status=403))
    assert poll(home, site, item(site, "/b", text=None), feed="/other") == []


@pytest.mark.parametrize("guid", ["version-{n}", "{link}#{n}"])
def test_an_edited_summary_under_a_new_guid_is_a_revision(home, site, guid):
    home.add(site.serve("/feed", rss([])), pages="no")
    (first,), (second,) = (
        poll(
            home,
            site,
            item(site, "/a", description=f"{SUMMARY} {n}", guid=guid.format(link=site.url("/a"), n=n)),
        )
        for n in (1, 2)
    )
    assert second.id == first.id and second.version > 0


@pytest.mark.parametrize("pages", ["yes", "no"])
def test_a_character_reference_of_thousands_of_digits_does_not_stop_the_poller(home, site, pages):
    odd = f"{SUMMARY} &#{'1' * 5000};"
    home.add(site.serve("/feed", rss([])), pages=pages)
    assert len(poll(home, site, item(site, "/a", text=[*TEXT, odd], description=odd))) == 1


def test_a_page_that_is_rewritten_daily_does_not_fall_silent(home, site):
    with patch("stream.feeds.identity.versions.MOST_REVISIONS", 1):
        for day in range(4):
            assert poll(home, site, item(site, "/rates", text=[*TEXT, *prose(day, 1)], at=day * DAY))


@pytest.mark.parametrize("midnight", [0, 5 * HOUR])
def test_a_recurring_headline_is_new_when_the_whole_feed_has_turned_over(home, site, midnight):
    home.add(site.serve("/feed", rss([])), pages="no")
    date = formatdate(START - START % DAY + midnight, usegmt=True)
    for n in (1, 2):
        titles = {n: "Director dealing", 10 + n: f"Results {n}", 20 + n: f"Contract {n}"}
        entries = [{"link": site.url(f"/n?id={id}"), "title": t, "pubDate": date} for id, t in titles.items()]
        assert len(poll(home, site, *entries)) == 3
