import gzip
import time

import pytest

from classifier.errors import InputError
from stream.feeds.subscribe import add_feed, subscribe
from stream.feeds.subscriptions import Subscriptions
from tests.support.polling import story
from tests.support.web import redirect, rss

SITEMAP_INDEX = (
    "<sitemapindex><sitemap><loc>/pages.xml</loc></sitemap>"
    "<sitemap><loc>/news.xml</loc></sitemap></sitemapindex>"
)


@pytest.mark.parametrize(
    ("page", "path"),
    [
        (
            '<html><base href="/blog/"><link rel="alternate" type="application/rss+xml" href="comments/feed">'
            '<link rel="alternate" type="application/atom+xml" href="dead">'
            '<LINK REL="Alternate" TYPE="application/rss+xml" HREF="posts">',
            "/blog/posts",
        ),
        ('<html><a href="/business.rss">RSS</a>', "/business.rss"),
        ("<html>No links", "/index.xml"),
        ("<html>No links", "/sitemap-news.xml"),
        (SITEMAP_INDEX, "/news.xml"),
        pytest.param(gzip.compress(SITEMAP_INDEX.encode()), "/news.xml", id="gzipped index"),
        pytest.param('<html><meta charset=a\1><a href="/a.rss">', "/a.rss", id="garbled charset"),
    ],
)
def test_a_sites_page_leads_to_its_feed(home, site, page, path):
    site.serve("/blog/comments/feed", rss([]))
    site.serve("/robots.txt", f"Sitemap: {site.url('/sitemap-news.xml')}")
    site.serve(path, rss([], title="Found"))
    (feed,) = add_feed(home.settings, site.serve("/", page)).feeds
    assert (feed.url, feed.name) == (site.url(path), "Found")

    site.requests.clear()
    assert subscribe(home.settings, [site.url(), site.url(path)]).added == 0
    assert site.requests == []


def test_a_page_cannot_subscribe_the_operator_to_another_private_address(home, site, other_site):
    page = (
        f'<html><link rel="alternate" type="application/rss+xml" href="{other_site.serve("/rss", rss([]))}">'
    )
    with pytest.raises(InputError, match="not a public address"):
        add_feed(home.settings, site.serve("/", page))
    assert (other_site.requests, home.feeds) == ([], [])


def test_a_login_page_is_not_searched_for_feeds(home, site):
    site.serve("/login", "<html>Log in")
    site.serve("/feed", rss([]))
    with pytest.raises(InputError, match="login"):
        add_feed(home.settings, site.serve("/members.xml", redirect("/login")))


def test_a_bad_source_does_not_stop_the_others_and_a_passing_fault_is_subscribed(home, site, tmp_path):
    (tmp_path / "list.txt").write_text(site.url("/listed"))
    good, busy = site.serve("/good", rss([])), site.serve("/busy", "", 503)
    result = subscribe(
        home.settings, [site.url("/typo?key=hunter2"), good, "missing.opml", busy, f"{tmp_path}/list.txt"]
    )
    assert {feed.url for feed in home.feeds} == {good, busy, site.url("/listed")}
    assert (result.refused, len(result.problems)) == (2, 3)
    assert all(
        cause in " ".join(result.problems)
        for cause in ("key=***: HTTP 404", "cannot read missing.opml", "503")
    )


@pytest.mark.parametrize("also_added", [False, True])
def test_a_site_added_while_down_finds_its_feed_later_and_only_once(home, site, also_added):
    add_feed(home.settings, site.serve("/", "", 503))
    site.serve("/", redirect(site.serve("/en/", "<html>No links")))
    feed = site.serve("/rss.xml", rss([story(site, "A")]))
    if also_added:
        add_feed(home.settings, feed)
    assert (home.titles(), home.feed.url) == (["A"], feed)


def test_a_site_whose_feed_is_down_is_not_given_another(home, site):
    site.serve("/feed", rss([story(site, "Sport")]))
    site.serve("/business", "", 503)
    add_feed(
        home.settings, site.serve("/", '<link rel="alternate" type="application/rss+xml" href="/business">')
    )
    site.serve("/business", rss([story(site, "Business")]))
    assert home.titles() == ["Business"]


def test_a_feed_that_shows_a_notice_is_not_replaced_by_a_guess(home, site):
    site.serve("/feed", rss([]))
    home.add(url := site.serve("/business.rss", "<html>Back soon"))
    home.poll()
    assert home.feed.url == url


def test_the_console_changes_a_known_feed_only_when_told_to(home, site):
    home.add(url := site.serve("/feed", rss([])), name="Paper")
    result = add_feed(home.settings, url, {"name": "Other", "sector": "banking"})
    assert (result.added, result.differing) == (0, {home.feed.id: ["name", "sector"]})
    assert (home.feed.name, home.feed.options.sector) == ("Paper", None)
    add_feed(home.settings, url, {"name": "Other"}, update=True)
    assert home.feed.name == "Other"


def test_a_retry_makes_a_failing_feed_due(home, site):
    home.add(site.serve("/feed", "", 429, {"Retry-After": "9000"}))
    home.poll()
    assert home.feed.listing(time.time()).next_poll.timestamp() > time.time() + 8000
    site.serve("/feed", rss([{"title": "A"}]))
    with Subscriptions(home.path) as subscriptions:
        assert subscriptions.retry(home.feed.id).listing(100).next_poll.timestamp() == 100
    assert home.titles() == ["A"]


def test_a_forbidden_feed_points_to_the_contact_setting(home, site):
    with pytest.raises(InputError, match=r"403.*`contact`"):
        add_feed(home.settings, site.serve("/feed", "", 403))


def test_the_console_cannot_import_a_file(home, tmp_path):
    (tmp_path / "list.txt").write_text("https://a.example/")
    with pytest.raises(InputError, match="not a web address"):
        add_feed(home.settings, str(tmp_path / "list.txt"))


def test_adding_again_changes_only_the_given_options(home, site):
    url = site.serve("/feed", rss([story(site, "A")]))
    home.add(url, name="Paper", sector="banking", headers="X-Key: 1")
    home.poll()
    home.add(url, interval="30s", sector="")
    options = home.feed.options
    assert (options.name, options.sector, options.interval, options.headers) == (
        "Paper",
        None,
        30,
        {"X-Key": "1"},
    )
    assert home.poll() == []


@pytest.mark.parametrize("typed", ["https://ann:ses#ame@example.com/rss", "ann:ses?ame@example.com/rss"])
def test_a_refused_address_is_shown_without_its_password(home, typed):
    (problem,) = subscribe(home.settings, [typed], check=False).problems
    assert "example.com/rss" in problem and ":ses" not in problem
