"""Telling the demo's invented news, from which nothing may be learned."""

from urllib.parse import urlsplit

DEMO_PATH = "/sectorwire-demo/"
#: In a home that holds a demo: the ids of its articles.
DEMO_MARK = "demo.json"


def is_fiction(url: str | None) -> bool:
    """Whether an article's or a feed's address is the demo's."""
    return bool(url and url.startswith("http://127.0.0.1:") and urlsplit(url).path.startswith(DEMO_PATH))
