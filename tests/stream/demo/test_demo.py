from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

import feedparser

from stream.archive import open_archive
from stream.demo.newsroom import AT_FIRST, Newsroom, stories
from stream.extract import extract_page
from stream.records.fiction import is_fiction
from tests.support.command import json_lines, sectorwire
from tests.support.faults_process import get
from tests.support.kafka import environment, own_settings
from tests.support.supervised import Supervised, events_of, numbers, serve_feed
from tests.support.web import Site

DEMO = ("run", "--demo", "--once")


def fetch(url):
    return get(urlsplit(url).port, urlsplit(url).path)


def test_articles_appear_over_time_as_cluttered_pages_that_say_they_are_fiction():
    clock = [datetime.now(UTC)]
    with Newsroom(all_at_once=False, now=lambda: clock[0]) as newsroom:

        def listed():
            return sum(len(feedparser.parse(fetch(feed)[1]).entries) for feed in newsroom.feeds)

        assert listed() == AT_FIRST
        assert fetch(newsroom.links[-1])[0] == 404
        clock[0] += timedelta(minutes=10)
        assert listed() == len(stories()) >= 30
        for story, link in zip(stories(), newsroom.links, strict=True):
            page = fetch(link)[1]
            assert is_fiction(link)
            assert "This newspaper is fiction" in page
            assert extract_page(page.encode(), url=link).text.split() == story.text.split()


def test_the_real_pipeline_tags_it_and_the_usual_home_is_untouched(tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    with Site() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url())
        monkeypatch.delenv("no_proxy", raising=False)
        events = {event["title"]: event for event in json_lines(*DEMO)}
        assert not proxy.requests
    assert events.keys() == {story.title for story in stories()}
    right = sum(
        {sector["id"] for sector in events[story.title]["sectors"] if sector["level"] == 1}
        == set(story.about)
        for story in stories()
    )
    assert right >= 0.85 * len(events)
    assert not (tmp_path / "default-home").exists()
    assert not list(scratch.iterdir())


def test_a_named_home_holds_the_demo_until_real_news_comes(tmp_path):
    home = ("--home", tmp_path / "home")
    for _ in range(2):
        assert len(json_lines(*DEMO, *home)) == len(stories())
    assert len(json_lines("tail", "--no-follow", *home)) == len(stories())
    assert json_lines("feeds", "list", *home) == []

    with Site() as site:
        assert numbers(json_lines("run", "--once", serve_feed(site, [7]), *home)) == [7]
    assert len(json_lines(*DEMO, *home)) == len(stories())
    assert numbers(json_lines("tail", "--no-follow", *home)) == [7]
    with open_archive(tmp_path / "home") as archive:
        assert archive.count() == 1


def test_on_kafka_it_keeps_out_of_topics_with_real_news(tmp_path, kafka):
    settings = own_settings(tmp_path / "home", kafka)
    with Site() as site:
        events_of(settings, "run", "--once", serve_feed(site, [7]))
    done = sectorwire(*DEMO, env=environment(settings))
    assert done.stdout.count("\n") == len(stories())
    assert f"{settings.topic_prefix}-demo" in done.stderr
    assert numbers(events_of(settings, "tail", "--no-follow")) == [7]


def test_left_running_it_brings_later_articles(tmp_path):
    with Supervised(own_settings(tmp_path / "home"), tmp_path, "--demo", "--json") as run:
        run.until_ready()
        run.until(lambda: any(not event["backfill"] for event in run.events()))
        assert run.stop() == 0
    assert not (tmp_path / "home").exists()
