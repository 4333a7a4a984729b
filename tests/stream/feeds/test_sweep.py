import base64
import gzip
import itertools
import random
import time
from datetime import UTC, datetime
from email.utils import formatdate

import pytest

from stream.feeds.addresses import article_id
from stream.feeds.candidates import find_candidates
from stream.feeds.daemon import Shard, poll_once
from stream.feeds.identity.window import Window
from stream.feeds.parsing.entries import Document, Entry
from stream.feeds.schedule import DAY, HOUR
from stream.feeds.subscriptions import Subscriptions, new_feed
from stream.home.clock import HomeClock
from stream.settings import load_settings
from stream.settings.kept import change_settings
from tests.support.farm import Farm
from tests.support.polling import Home, story
from tests.support.web import Reply, redirect, rss

LONG_AGO = "Mon, 04 May 2020 08:00:00 GMT"


def ago(seconds):
    return formatdate(time.time() - seconds, usegmt=True)


def in_turn(*replies):
    """The last is repeated."""
    series = itertools.chain(replies, itertools.repeat(replies[-1]))
    return lambda _: next(series)


def test_181_pages_give_181_records_and_then_none(home, site):
    pages = [f"<html>{n}</html>".encode() for n in range(181)]
    home.add(*site.newsroom(pages))
    published = home.poll()
    assert sorted(page for _, page in published) == sorted(pages)
    assert len({article.id for article, _ in published}) == home.sweep.published == 181
    assert home.poll() == []
    assert len(site.asked("/news/0")) == len(site.asked("/robots.txt")) == 1


def test_the_record_carries_the_entry_and_the_feeds_options(home, site):
    first = story(site, "A", pubDate=LONG_AGO, description="<p>Summary</p>")
    home.add(site.serve("/feed", rss([first])), name="Cars", sector="Automotive", text="Snippet")
    ((article, page),) = home.poll()
    assert (article.id, article.url) == (article_id(first["link"]), first["link"])
    assert (article.feed.id, article.feed.name, article.feed.sector) == (home.feed.id, "Cars", "automotive")
    assert (article.summary, article.text_policy, article.content_type) == (
        "<p>Summary</p>",
        "snippet",
        "text/html",
    )
    assert article.published == datetime(2020, 5, 4, 8, tzinfo=UTC)
    assert article.backfill and b"All about A" in page

    site.serve("/feed", rss([story(site, "B"), first]))
    assert [(article.title, article.backfill) for article, _ in home.poll()] == [("B", False)]


def test_links_that_differ_only_in_query_or_port_are_different_articles(home, site, other_site):
    for server in (site, other_site):
        server.serve("/read", lambda asked: asked.path)
        items = [{"link": server.url(f"/read?id={n}"), "title": "Same", "guid": "same"} for n in (1, 2)]
        home.add(server.serve("/feed", rss(items)))
    assert sorted(page for _, page in home.poll()) == [b"/read?id=1"] * 2 + [b"/read?id=2"] * 2


def test_one_article_in_five_feeds_is_downloaded_once(home, site):
    link = story(site, "A")["link"]
    for n in range(5):
        home.add(
            site.serve(f"/feed/{n}", rss([{"link": f"{link}?utm_source={n}", "title": "A", "guid": f"{n}"}]))
        )
    assert home.titles() == ["A"]
    assert len(site.asked("/news/A")) == 1


@pytest.mark.parametrize("order", list(itertools.permutations(range(3), 2)))
def test_redirecting_links_to_one_article_give_one_record(home, site, order):
    link = story(site, "Plant closes")["link"]
    links = [link, site.serve("/click/1", redirect(link)), site.serve("/click/2", redirect(link, 301))]
    published = []
    for n in order:
        home.add(site.serve(f"/feed/{n}", rss([{"link": links[n], "title": "Plant closes"}])))
        published += home.poll()
    assert [(article.id, article.url) for article, _ in published] == [(article_id(link), link)]


@pytest.mark.parametrize("wall", ["/login", "/members", "/"])
def test_articles_redirected_to_one_wall_do_not_collapse(home, site, wall):
    site.serve(wall, "<title>Members only</title>")
    home.add(
        site.serve("/feed", rss([{"link": site.serve(f"/{n}", redirect(wall)), "title": n} for n in "abc"]))
    )
    assert [article.url for article, _ in home.poll()] == [site.url(f"/{n}") for n in "abc"]


def test_no_entry_disappears_when_its_page_cannot_be_had(home, site, other_site):
    site.serve("/robots.txt", "User-agent: *\nDisallow: /forbidden\nDisallow: /feed")
    links = {
        "flaky": site.serve("/flaky", in_turn(Reply(status=503), "<p>At last</p>")),
        "forbidden": site.serve("/forbidden", "text"),
        "missing": site.url("/missing"),
        "packed": site.serve("/packed", gzip.compress(b"text")),
        "picture": site.serve("/picture", "GIF89a", headers={"Content-Type": "image/gif"}),
        "private": other_site.serve("/admin", "text"),
        "round about": site.serve("/round", redirect("/forbidden")),
    }
    items = [{"link": link, "title": title, "description": "Summary"} for title, link in links.items()]
    home.add(site.serve("/feed", rss([*items, {"title": "unlinked", "description": "Summary"}])))
    published = home.poll()
    assert [article.title for article, _ in published] == [*links, "unlinked"]
    assert {article.title for article, page in published if page} == {"flaky"}
    assert {article.summary for article, _ in published} == {"Summary"}
    assert site.asked("/forbidden") == other_site.requests == []
    assert home.poll() == []


def test_pages_wait_while_robots_cannot_be_read(home, site):
    site.serve("/robots.txt", "", 503)
    home.add(site.serve("/feed", rss([story(site, "A")])))
    assert home.poll() == site.asked("/news/A") == []
    site.serve("/robots.txt", "")
    assert home.titles() == ["A"]


def test_an_opaque_aggregator_link_is_not_to_be_downloaded():
    entry = Entry(link="https://news.google.com/rss/articles/CBMiAUFVX3lx?oc=5", title="A")
    document = Document(format="RSS", title="", entries=[entry])
    found, _ = find_candidates(new_feed("https://feed.example/", {}, 0), document, Window(), 0)
    assert [(candidate.article.title, candidate.link) for candidate in found] == [("A", None)]


@pytest.mark.parametrize(
    ("since", "titles"), [("all", ["new", "old", "undated"]), ("2d", ["new", "undated"]), ("now", [])]
)
def test_how_far_back_to_start(home, site, since, titles):
    items = [
        story(site, "new", pubDate=ago(HOUR)),
        story(site, "old", pubDate=LONG_AGO),
        story(site, "undated"),
    ]
    home.add(site.serve("/feed", rss(items)), since=since, pages="no")
    assert home.titles() == titles
    site.serve("/feed", rss([story(site, "later"), *items]))
    assert home.titles() == ["later"]
    assert {asked.path for asked in site.requests} == {"/feed"}


def test_a_date_in_the_future_hides_nothing_and_is_not_believed(home, site):
    items = [story(site, "far", pubDate=ago(-400 * DAY)), story(site, "zone", pubDate=ago(-5 * HOUR))]
    home.add(site.serve("/feed", rss(items)))
    (far, _), (zone, _) = home.poll()
    assert (far.published, zone.published) == (None, zone.first_seen)
    site.serve("/feed", rss([*items, story(site, "next", pubDate=LONG_AGO)]))
    assert home.titles() == ["next"]


@pytest.mark.parametrize(
    ("given", "sent"), [("ETag", "If-None-Match"), ("Last-Modified", "If-Modified-Since")]
)
def test_validators_are_used_until_they_are_caught_lying(home, site, given, sent):
    items = [story(site, "A")]

    def feed(asked):
        return Reply(status=304) if asked.headers[sent] else Reply(rss(items), headers={given: LONG_AGO})

    home.add(site.serve("/feed", feed))
    assert (home.titles(), home.titles()) == (["A"], [])
    assert site.asked("/feed")[1].headers[sent] == LONG_AGO
    items.append(story(site, "B"))
    home.ahead = 3 * HOUR
    assert home.titles() == ["B"]
    items.append(story(site, "C"))
    assert home.titles() == ["C"]


def test_validators_are_not_saved_without_their_entries(home, site):
    body = rss([{"title": "A"}])
    home.add(
        site.serve(
            "/feed",
            lambda a: Reply(status=304) if a.headers["If-None-Match"] else Reply(body, 200, {"ETag": "1"}),
        )
    )
    with Subscriptions(home.path) as store:
        store.db.execute(
            "CREATE TRIGGER fail BEFORE INSERT ON feed_seen BEGIN SELECT RAISE(ABORT, 'full'); END"
        )
        with pytest.raises(Exception, match="full"):
            home.poll()
        store.db.execute("DROP TRIGGER fail")
    assert home.titles() == ["A"]


@pytest.mark.parametrize(
    ("status", "target", "moves"),
    [
        (301, "/new", True),
        (308, "/new", True),
        (302, "/new", False),
        (301, "/via", False),
        (301, "/login", False),
        (302, "/login", False),
    ],
)
def test_only_a_permanent_redirect_to_a_feed_moves_it(home, site, status, target, moves):
    site.serve("/new", rss([]))
    site.serve("/via", redirect("/new", 307))
    site.serve("/login", "<html>Log in</html>")
    old = site.serve("/old", redirect(target, status))
    home.add(old)
    home.poll()
    assert home.feed.url == (site.url("/new") if moves else old)
    assert bool(home.sweep.failed) == (target == "/login")
    home.add(old, home.feed.url)
    assert len(home.feeds) == 1


@pytest.mark.parametrize("redirected", [False, True])
def test_a_listed_site_page_leads_to_its_feed(home, site, redirected):
    feed = rss([story(site, "A")])
    site.serve("/rss", redirect(site.serve("/mirror", feed)) if redirected else feed)
    home.add(site.serve("/", '<html><link rel="alternate" type="application/rss+xml" href="/rss">'))
    assert (home.titles(), home.feed.url) == (["A"], site.url("/rss"))


def test_a_gone_feed_is_left_until_it_is_added_again(home, site):
    home.add(site.serve("/feed", "", 410))
    home.poll()
    site.serve("/feed", rss([story(site, "A")]))
    assert home.titles() == []
    assert [feed.health for feed in home.sweep.failed] == ["gone"]
    home.add(site.url("/feed"))
    assert (home.titles(), home.sweep.failed) == (["A"], [])


def test_a_feed_is_not_gone_because_a_temporary_redirect_ends_so(home, site):
    home.add(site.serve("/feed", redirect(site.serve("/mirror", "", 410))))
    home.poll()
    site.serve("/feed", rss([story(site, "A")]))
    assert home.titles() == ["A"]


def test_retry_after_holds_even_for_a_sweep(home, site):
    home.add(
        site.serve(
            "/feed", in_turn(Reply(status=429, headers={"Retry-After": "3600"}), rss([{"title": "A"}]))
        )
    )
    assert home.titles() == home.titles() == []
    assert "429" in home.sweep.failed[0].last_error
    home.ahead = HOUR + 1
    assert home.titles() == ["A"]


@pytest.mark.parametrize(
    ("head", "headers"), [("<ttl>120</ttl>", {}), ("", {"Cache-Control": "max-age=7200"})]
)
def test_the_publishers_hint_sets_the_next_poll(home, site, head, headers):
    home.add(site.serve("/feed", rss([], head=head), headers=headers))
    for _ in range(2):
        home.poll()
        assert 2 * HOUR <= home.feed.state.due - home.feed.state.last_poll <= 2.21 * HOUR


def test_a_valid_feed_with_nothing_new_for_weeks_is_silent(home, site):
    home.add(site.serve("/feed", rss([{"title": "A", "pubDate": ago(21 * DAY)}])))
    home.poll()
    assert home.feed.health(time.time()) == "silent"
    site.serve("/feed", rss([{"title": "B"}]))
    home.poll()
    assert home.feed.health(time.time()) == "ok"


def test_state_is_bounded_and_old_entries_do_not_come_back(home, site):
    pinned, old = story(site, "pinned"), [story(site, f"old {n}", pubDate=ago(DAY)) for n in range(20)]
    home.add(site.serve("/feed", rss([pinned, *old])), pages="no")
    assert len(home.poll()) == 21
    recent = story(site, "recent", pubDate=ago(0))
    for items in ([recent, pinned], []):
        site.serve("/feed", rss(items))
        home.poll()
    for day in range(100):
        HomeClock(home.path, lambda day=day: time.time() + day * DAY).now()
    home.ahead = 100 * DAY
    home.poll()
    with Subscriptions(home.path) as store:
        assert store.db.execute("SELECT count(*) FROM feed_seen").fetchone() == (0,)
    site.serve("/feed", rss([story(site, "fresh"), recent, pinned, *old]))
    assert home.titles() == ["fresh"]


def test_a_poll_under_a_clock_that_was_ahead_does_not_put_off_the_next(home, site):
    home.add(site.serve("/feed", rss([])))
    home.ahead = 400 * DAY
    home.poll()
    assert home.feed.due(now := time.time()) == now
    assert home.feed.listing(now).next_poll.timestamp() == int(now)


@pytest.mark.parametrize("jump", [400 * DAY, -400 * DAY])
def test_a_run_with_a_wrong_clock_forgets_nothing_and_skips_nothing(home, site, jump):
    first, late = story(site, "first", pubDate=ago(HOUR)), story(site, "late", pubDate=ago(DAY))
    titles = []
    for ahead, items in (0, [first]), (0, [{"title": "other"}]), (jump, [late]), (0, [{"title": "other"}]):
        home.add(site.serve("/feed", rss(items)))
        home.ahead = ahead
        titles += home.titles()
    site.serve("/feed", rss([first, late]))
    assert titles + home.titles() == ["first", "other", "late"]


@pytest.mark.parametrize("ahead", [DAY, 400 * DAY])
def test_a_wait_asked_for_under_a_wrong_clock_does_not_last(home, site, ahead):
    home.add(
        site.serve("/feed", in_turn(Reply(status=429, headers={"Retry-After": "60"}), rss([{"title": "A"}])))
    )
    home.ahead = ahead
    home.poll()
    home.ahead = 0
    assert home.titles() == ["A"]


def test_secrets_reach_their_server_and_nothing_else(home, site, caplog):
    caplog.set_level("DEBUG")
    link = site.serve("/news/a", '<a href="/feed?token=hunter22">Feed</a>')
    item = {"link": f"{link}?id=1&token=hunter22", "title": "A", "description": "Key sesame99"}
    site.serve("/feed", rss([item], title="Feed for hunter22"))
    url = site.url("/feed?token=hunter22").replace("//", "//ann:open%40sesame@")
    home.add(url, headers="X-Api-Key: sesame99")
    published = home.poll()
    site.serve("/feed", redirect("/feed?token=hunter22"))
    home.poll()

    login = f"Basic {base64.b64encode(b'ann:open@sesame').decode()}"
    assert {(a.headers["Authorization"], a.headers["X-Api-Key"]) for a in site.requests} == {
        (login, "sesame99")
    }
    assert site.asked("/news/a")[0].path.endswith("token=hunter22")
    assert (published[0][0].url, published[0][0].id) == (f"{link}?id=1", article_id(f"{link}?id=1"))
    shown = repr([published, home.sweep, home.feed.listing(0), caplog.text])
    assert "redirects" in shown and "hunter22" not in shown and "sesame" not in shown


def test_a_full_log_stops_the_sweep_and_loses_nothing(tmp_path, site):
    pages = [random.Random(n).randbytes(100_000) for n in range(40)]
    home = Home(tmp_path, log_max_size="1MiB", poll_concurrency=2)
    home.add(*site.newsroom(pages))
    first = home.poll()
    assert "cap" in home.sweep.cut_short and len(first) < 40
    change_settings(tmp_path, {"log_max_size": "1GiB"})
    home.settings = load_settings(home=tmp_path)
    assert sorted(page for _, page in first + home.poll()) == sorted(pages)


def test_shards_divide_a_farm_by_host_and_broken_servers_are_reported(tmp_path):
    with Farm(feeds=40, hosts=20, entries=3, broken=0.05) as farm:
        home = Home(tmp_path)
        home.add(*farm.urls)
        hosts, failed = [], []
        for number in (1, 2):
            failed += poll_once(home.settings, Shard(number, 2)).failed
            hosts.append([article.url.split("/")[2] for article, _ in home.read()])
    assert sorted(feed.url for feed in failed) == sorted(set(farm.urls) - set(farm.healthy))
    assert len(hosts[0] + hosts[1]) == 3 * len(farm.healthy)
    assert not set(hosts[0]) & set(hosts[1])
