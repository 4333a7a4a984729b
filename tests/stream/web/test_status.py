"""The status page, in Chromium, and readiness."""

import re
from datetime import UTC, datetime

import psutil
import pytest
from playwright.sync_api import expect

from classifier.learning.verdict import Changes, CompanyChange, Figures, SetAside, Verdict
from deploy.dev_kafka import Cluster, missing_java
from stream.daemon.presence import present
from stream.feeds.subscriptions import Subscriptions
from stream.rebuild.outcome import Outcome, record, record_failure
from stream.records.article import Article, encode_article
from stream.records.event import FeedRef
from stream.records.fiction import DEMO_MARK
from stream.topics import Record, open_topics
from tests.support.command import sectorwire
from tests.support.console import serving
from tests.support.events import event
from tests.support.kafka import environment, eventually, own_settings, require
from tests.support.web import Site, rss


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    """The last test that uses it stops it."""
    with serving(own_settings(tmp_path_factory.mktemp("fresh"))) as console:
        yield console


def test_an_empty_console_shows_every_page(fresh):
    for target in "stories companies sectors review labelled watches briefing status companies/tesco".split():  # noqa: SIM905
        assert fresh.soup(f"/{target}").h1


def test_serve_leaves_the_training_libraries_unloaded(fresh):
    """They would add half to its memory."""
    loaded = " ".join(mapped.path for mapped in psutil.Process(fresh.process.pid).memory_maps())
    assert "numpy" in loaded and "sklearn" not in loaded and "spacy" not in loaded


def test_the_demo_says_that_it_is_fiction(fresh):
    assert not fresh.soup("/").select(".demo")
    (mark := fresh.settings.home / DEMO_MARK).touch()
    assert "fiction" in fresh.soup("/").select_one(".demo").text
    mark.unlink()


def test_a_feed_is_added_changed_retried_and_removed(fresh, page):
    def add(name):
        page.get_by_label("Address").fill(address)
        page.get_by_label("Name", exact=True).fill(name)
        with page.expect_navigation():
            page.keyboard.press("Enter")

    def feed():
        with Subscriptions(fresh.settings.home) as subscriptions:
            return subscriptions.listing()[0]

    with Site() as site:
        address = site.serve("/feed?token=hush-hush", rss([], title="Harbour news"))
        page.goto(fresh.url)
        expect(page.locator("h1")).to_have_text("Add a feed")
        add("")
        assert "hush-hush" not in page.content()
        add("Port news")
        expect(page.locator("#feeds .headline")).to_have_text(["Harbour news"])
        page.get_by_role("button", name="Change the feed").click()
        expect(page.locator("#feeds .headline")).to_have_text(["Port news"])

    sectorwire("poll", "--once", env=environment(fresh.settings), check=False)
    with present(fresh.settings.home, "poll", lambda: None):
        page.reload()
        expect(page.locator("#feeds .next")).to_have_text(re.compile(r"in \d+ min"))
        page.get_by_label("Retry Port news").click()
        expect(page.locator("#feeds .next")).to_have_text("now")
    assert feed().next_poll <= datetime.now(UTC)

    assert "Port news" in fresh.soup(f"/?feed={feed().id}").select_one(".chosen").text
    fresh.publish(event("carried", feed=FeedRef(feed().id, "Port news")))
    page.reload()
    assert page.locator(".archived").inner_text() == str(len(fresh.ids(f"/?feed={feed().id}"))) == "1"
    expect(page.locator("#flow")).to_contain_text("1 in the last day")
    page.get_by_label("Remove Port news").click()
    expect(page.get_by_text("You follow no feeds yet")).to_be_visible()


def test_a_dead_letter_has_its_headline_and_joins_the_backlog_again(fresh, page):
    article = encode_article(Article(id="a1", title="<b>Port strike</b>", feed=FeedRef("f", "Dock wire")))
    with open_topics(fresh.settings) as topics:
        failed = Record(topics.names.articles, b"a1", article, partition=0, offset=1)
        topics.publish([topics.dead_letter(failed, "bad_page", "too deep")])
    eventually(lambda: "Dock wire · too deep" in fresh.soup("/status").text)
    page.goto(f"{fresh.url}/status")
    page.get_by_label("Try again: <b>Port strike</b>").click()
    expect(page.locator("#dead")).to_have_text("None.")
    eventually(lambda: fresh.soup("/status").select_one("#backlog b").text == "1")


def test_every_rebuild_is_shown_with_its_reason(fresh):
    refused = Outcome(
        result="refused",
        reason="retail collapsed",
        started=datetime.now(UTC),
        verdict=Verdict(False, "retail collapsed", Figures(anchor_f1=0.612, swing=0.4)),
        changes=Changes(moved_companies=(CompanyChange("velora", "Velora", ("media",), ("retail",)),)),
        set_aside=(SetAside("noisy.csv", 2000, "it lowered F1"),),
        counts={"labels": 55},
    )
    record(fresh.settings.home, refused)
    record_failure(fresh.settings.home, datetime.now(UTC), "the disk is full")
    page = fresh.soup("/status")
    failure, refusal = (" ".join(row.text.split()) for row in page.select(".rebuild"))
    assert "Failed The disk is full" in failure
    for part in (
        "Refused Retail collapsed",
        "55 labels",
        "0.612",
        "Velora from Media and entertainment to Retail",
        "noisy.csv",
    ):
        assert part in refusal
    assert page.select_one("[data-daemon=rebuild] .failing").text == "Last rebuild failed"


def test_nothing_stays_green_that_has_stopped(fresh, page):
    def poller():
        return fresh.soup("/status").select_one("[data-daemon=poll]").text

    with present(fresh.settings.home, "poll", lambda: "the disk is nearly full"):
        eventually(lambda: "Not readyThe disk is nearly full" in poller())
    assert "Not running" in poller()
    page.goto(f"{fresh.url}/status")
    expect(page.locator("#feed-count")).to_contain_text("None is being polled")
    expect(page.locator("[data-daemon=serve] .ok")).to_have_text("Running")
    fresh.process.terminate()
    expect(page.locator("#offline")).to_contain_text("The console does not answer")
    expect(page.locator("#figures")).to_have_css("filter", "grayscale(1)")


def test_a_broker_outage_during_a_save(tmp_path, page):
    require(missing_java())
    with (
        Cluster(tmp_path / "kafka") as cluster,
        serving(own_settings(tmp_path / "home", cluster.servers())) as console,
    ):
        console.publish(event("a", sectors=["media", "retail"]))
        page.goto(f"{console.url}/articles/a")
        page.get_by_label("Remove Media").click()
        expect(page.get_by_text("Label saved")).to_be_visible()
        assert console.is_ready()

        cluster.kill()
        page.get_by_role("button", name="No sector").click()
        expect(page.get_by_role("alert")).to_contain_text("may not have been saved")
        assert console.sectors("a") == ["retail"]
        eventually(lambda: not console.is_ready())
        eventually(lambda: "Not ready" in console.soup("/status").select_one("[data-daemon=serve]").text)

        cluster.start()
        eventually(console.is_ready)
        page.get_by_role("button", name="Try again").click()
        expect(page.get_by_text("Label saved")).to_be_visible()
        assert console.sectors("a") == []
        eventually(lambda: console.soup("/status").select_one("#backlog b").text == "0")
