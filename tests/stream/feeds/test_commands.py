import json
import random
import subprocess
import threading
import urllib.request
from contextlib import contextmanager

from tests.support.command import COMMAND, json_lines, sectorwire
from tests.support.polling import eventually, story
from tests.support.web import Reply, rss


@contextmanager
def polling(home, monkeypatch, **settings):
    """The daemon's process, and a function that gives its metrics."""
    for name, value in {"metrics_port": "0", **settings}.items():
        monkeypatch.setenv(f"SECTORWIRE_{name.upper()}", value)
    with subprocess.Popen(
        [*COMMAND, "poll", "--home", home.path], stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            port = json.loads(process.stderr.readline())["port"]
            yield process, lambda: urllib.request.urlopen(f"http://127.0.0.1:{port}/metrics").read().decode()
        finally:
            process.kill()


def test_a_feeds_life_on_the_command_line(home, site, tmp_path):
    at = ("--home", home.path)
    url = (
        site.serve("/feed", rss([story(site, "A"), story(site, "B")], title="Paper \x9b31m"))
        + "?token=hunter2"
    )
    (checked,) = json_lines("feeds", "check", url, *at)
    assert (checked["new"], checked["newest"], home.feeds) == (2, ["A", "B"], [])

    sectorwire("feeds", "add", url, "--sector", "banking", "--user", "ann:sesame", *at)
    assert json_lines("poll", "--once", *at)[0]["published"] == 2
    assert "would publish 0" in sectorwire("feeds", "check", home.feed.id, *at).stdout
    site.serve("/feed", "<html>Moved</html>")
    failed = sectorwire("poll", "--once", *at, check=False)
    assert failed.returncode == 1 and "web page, not a feed" in failed.stderr

    (listed,) = json_lines("feeds", "list", *at)
    assert (listed["url"], listed["health"], listed["articles"]) == (
        site.url("/feed?token=***"),
        "failing",
        2,
    )
    shown = sectorwire("feeds", "list", *at).stdout + sectorwire("feeds", "export", *at).stdout.replace(
        "\x9b", ""
    )
    assert "not a feed" in shown and "hunter2" not in shown and "Basic" not in shown and "\x9b" not in shown

    before = home.feed
    sectorwire("feeds", "export", tmp_path / "all.opml", "--secrets", *at)
    sectorwire("feeds", "remove", listed["url"], *at)
    assert home.feeds == []
    sectorwire("feeds", "import", tmp_path / "all.opml", *at)
    assert (home.feed.url, home.feed.options) == (before.url, before.options)


def test_the_daemon_takes_changes_without_a_restart_and_stops_cleanly(home, site, monkeypatch):
    with polling(home, monkeypatch, poll_interval="200ms") as (process, metrics):
        home.add(site.serve("/feed", rss([story(site, "A")])), site.url("/missing"))
        assert [article.feed.name for article, _ in eventually(home.read)] == ["Test feed"]
        home.add(site.url("/feed"), name="Renamed")
        site.serve("/feed", rss([story(site, "B"), story(site, "A")]))
        assert [(article.title, article.feed.name) for article, _ in eventually(home.read)] == [
            ("B", "Renamed")
        ]
        eventually(lambda: 'sectorwire_feeds{health="failing"} 1.0' in metrics())
        eventually(lambda: 'sectorwire_articles_polled_total{source="page"} 2.0' in metrics())

        sectorwire("feeds", "remove", "renamed", "--home", home.path)
        home.add(site.serve("/clock", rss([])))
        eventually(lambda: len(site.asked("/clock")) >= 3)
        polls = len(site.asked("/feed"))
        eventually(lambda: len(site.asked("/clock")) >= 6)
        assert len(site.asked("/feed")) == polls

        process.terminate()
        assert process.wait(60) == 0
        assert process.stderr.read().count("feed failed: HTTP 404") == 1


def test_a_killed_poller_loses_and_doubles_nothing(home, site, monkeypatch):
    pages = [f"<p>{n}</p>".encode() for n in range(60)]
    home.add(*site.newsroom(pages, per_feed=20))
    release = threading.Event()
    site.serve("/news/7", lambda _: release.wait(120) and pages[7])
    site.serve("/news/8", Reply(status=503))
    with polling(home, monkeypatch):
        published = eventually(home.read)
        eventually(lambda: site.asked("/news/7") and site.asked("/news/8"))
    release.set()
    site.serve("/news/8", pages[8])
    # By now the feeds have moved on, so only what was stored can bring the rest.
    for start in (0, 20, 40):
        site.serve(f"/feed/{start}", rss([]))
    assert sorted(page for _, page in published + home.poll()) == sorted(pages)


def test_the_daemon_pauses_when_the_log_is_full(home, site, monkeypatch):
    home.add(*site.newsroom([random.Random(n).randbytes(100_000) for n in range(40)]))
    with polling(home, monkeypatch, log_max_size="1MiB", poll_concurrency="2") as (process, metrics):
        eventually(lambda: "sectorwire_poll_paused 1.0" in metrics())
        process.terminate()
        assert process.wait(60) == 0
    first = home.read()
    assert len(first) < 40 and len(first + home.poll()) == 40


def test_a_sweep_is_relayed_to_kafka(kafka, site, tmp_path):
    from stream.settings import load_settings
    from stream.topics import open_topics

    prefix = f"poll{site.port}"
    (tmp_path / "settings.toml").write_text(f'kafka = "{kafka}"\ntopic_prefix = "{prefix}"')
    at = ("--config", tmp_path / "settings.toml")
    sectorwire("feeds", "add", *site.newsroom([b"<p>One</p>", b"<p>Two</p>"]), *at)
    sectorwire("poll", "--once", *at)
    with open_topics(load_settings(at[1])) as topics, topics.reader([topics.names.articles]) as reader:
        assert len({record.key for record in reader.until_end({})}) == 2
