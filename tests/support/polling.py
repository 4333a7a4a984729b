"""A home with a poller, driven in this process."""

import time

from stream.feeds.daemon import poll_once
from stream.feeds.subscribe import subscribe
from stream.feeds.subscriptions import Subscriptions
from stream.records.article import decode_article
from stream.settings import load_settings
from stream.topics.embedded.log import EmbeddedLog


class Home:
    def __init__(self, path, **settings):
        self.path = path
        self.settings = load_settings(home=path, **settings)
        #: Seconds by which the poller's clock is ahead.
        self.ahead = 0
        self._position = {}

    def add(self, *urls, **options):
        assert subscribe(self.settings, urls, options, check=False).problems == []

    def poll(self):
        """The articles and pages that one sweep publishes, by title."""
        self.sweep = poll_once(self.settings, clock=lambda: time.time() + self.ahead)
        return sorted(self.read(), key=lambda pair: pair[0].title)

    def titles(self):
        return [article.title for article, _ in self.poll()]

    def read(self):
        """What has been published since the last call."""
        with EmbeddedLog(self.settings) as log, log.reader([log.names.articles]) as reader:
            records = []
            while (batch := reader.read(self._position)).records:
                self._position = batch.position
                records += batch.records
        assert [record.key.decode() for record in records] == [decode_article(r.value)[0].id for r in records]
        return [decode_article(record.value) for record in records]

    @property
    def feeds(self):
        with Subscriptions(self.path) as subscriptions:
            return list(subscriptions)

    @property
    def feed(self):
        (feed,) = self.feeds
        return feed


def story(site, name, **elements):
    """Serve an article's page, and return its feed item."""
    page = f"<html><title>{name} | The Paper</title><h1>{name}</h1><p>All about {name}.</p></html>"
    return {"link": site.serve(f"/news/{name.replace(' ', '-')}", page), "title": name, **elements}


def prose(topic, paragraphs=4):
    """Paragraphs that no other topic's text shares."""
    said = "was in report {}, which said that the year had been hard and the next would be better"
    return [f"{topic} {said.format(n)}." for n in range(paragraphs)]


def page_of(headline, paragraphs, head="", tail=""):
    body = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    return f"<html><title>{headline}</title>{head}<article><h1>{headline}</h1>{body}</article>{tail}"


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result
