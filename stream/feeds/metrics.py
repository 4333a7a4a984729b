"""The poller's metrics. No label names a feed or a host, so their number is fixed."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram

FAILURES = (
    "http",
    "timeout",
    "connection",
    "dns",
    "tls",
    "refused",
    "redirects",
    "too_large",
    "paused",
    "busy",
)
FEED_RESULTS = ("changed", "unchanged", "not_a_feed", "internal", *FAILURES)
PAGE_RESULTS = ("ok", "robots", "not_html", "empty", "removed", "internal", *FAILURES)


class Metrics:
    def __init__(self, registry: CollectorRegistry) -> None:
        def counter(name: str, text: str, label: str, values: tuple[str, ...]) -> Counter:
            metric = Counter(f"sectorwire_{name}_total", text, [label], registry=registry)
            for value in values:
                metric.labels(value)
            return metric

        def gauge(name: str, text: str, *labels: str) -> Gauge:
            return Gauge(f"sectorwire_{name}", text, labels, registry=registry)

        self.polls = counter("feed_polls", "Polls of feeds.", "result", FEED_RESULTS)
        self.downloads = counter("page_downloads", "Tries at article pages.", "result", PAGE_RESULTS)
        self.articles = counter(
            "articles_polled", "Articles written, with a page or from the entry.", "source", ("page", "entry")
        )
        self.revised = Counter(
            "sectorwire_articles_revised", "Articles written again, with a new text.", registry=registry
        )
        self.feeds = gauge("feeds", "Subscribed feeds.", "health")
        self.pending = gauge("pages_pending", "Articles whose pages are still to be downloaded.")
        self.overdue = gauge("pages_overdue", "Published articles whose pages will be tried again.")
        self.paused = gauge("poll_paused", "1 while polling waits for room in the log.")
        self.lateness = Histogram(
            "sectorwire_feed_poll_lateness_seconds",
            "Time from when a poll was due to its end.",
            buckets=(0.5, 1, 2.5, 5, 15, 60, 300, 1800),
            registry=registry,
        )
