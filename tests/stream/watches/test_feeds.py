import pytest

from classifier.errors import InputError
from stream.archive import open_archive
from stream.archive.parsing import read_filter
from stream.feeds.subscriptions import Subscriptions
from stream.records.event import FeedRef
from stream.topics import open_topics
from stream.watches.managing import add_watch
from stream.watches.store import Watches
from stream.watches.watch import Watch
from tests.support.events import event


@pytest.fixture
def feeds(home):
    """Two are subscribed and have no articles, and one is only in the archive."""
    home.arrive(event("earlier", feed=FeedRef("gone", "Old Courier")))
    with Subscriptions(home.settings.home) as subscribed:
        added = [
            subscribed.add(f"https://news.example/{n}", {}, title=title).feed
            for n, title in enumerate(["Motor News", "Banks, Funds and Bonds"])
        ]
    return [FeedRef(feed.id, feed.name) for feed in added] + [FeedRef("gone", "Old Courier")]


def watch_feed(home, typed):
    with open_archive(home.settings.home) as archive, open_topics(home.settings) as topics:
        add_watch(
            home.settings, archive, topics, Watch(name="one", filter=read_filter(archive, [("feed", typed)]))
        )


@pytest.mark.parametrize(
    ("typed", "carried"),
    [
        ("motor news", ["0"]),
        ("https://news.example/0", ["0"]),
        ("Banks, Funds and Bonds, old courier", ["1", "2"]),
    ],
)
def test_a_feed_is_known_from_the_subscriptions_or_the_archive(home, feeds, typed, carried):
    watch_feed(home, typed)
    home.arrive(*(event(str(n), feed=feed) for n, feed in enumerate(feeds)))
    home.run()
    assert sorted(home.carried("one")) == carried


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("Moter News", "no feed Moter News; did you mean Motor News"),
        ("Motor News,old corier", "did you mean Old Courier"),
        ("zzz", "`feeds list` shows them"),
        ("https://news.example/9?token=secret", "^no feed has that address"),
    ],
)
def test_an_unknown_feed_is_refused(home, feeds, typed, cause):
    with pytest.raises(InputError, match=cause):
        watch_feed(home, typed)
    with Watches(home.settings.home) as watches:
        assert not watches.names()
