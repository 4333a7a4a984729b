"""Copies, revisions and reused links, through real sweeps."""

import time
from email.utils import formatdate

import pytest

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
