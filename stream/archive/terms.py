"""What the full-text index holds for an article.

The index keeps no copy, and forgets an article only when given the same terms again. A change to them
therefore needs a migration that rebuilds it.
"""

from functools import lru_cache
from hashlib import blake2b

from stream.archive.keys import PER_WEEK
from stream.records.event import Event

#: A private-use character starts each filter's word. Text loses it, and so cannot pose as a filter.
_MARK = "\ue000"

Facet = tuple[str, str]
#: The facet that every article has.
ALL: Facet = ("all", "")


def facets(event: Event) -> dict[Facet, str]:
    """The kind and value of each filter that the article passes, with the value's name."""
    found = {ALL: ""}
    found |= {("sector", sector.id): sector.name for sector in event.sectors}
    found |= {("company", company.id): company.name for company in event.companies}
    found |= {("activity", activity.type): activity.type for activity in event.activities}
    found |= {("country", country): country for country in event.countries}
    found["status", event.status] = event.status
    if event.feed:
        found["feed", event.feed.id] = event.feed.name
    if event.publisher:
        found["publisher", event.publisher] = event.publisher
    return found


@lru_cache(65_536)
def facet_word(facet: Facet) -> str:
    # Digits, which the stemmer leaves alone.
    digest = blake2b("\n".join(facet).encode(errors="replace"), digest_size=7).digest()
    return f"{_MARK}{int.from_bytes(digest)}"


def week_word(key: int) -> str:
    return facet_word(("week", str(key // PER_WEEK)))


def plain(text: str) -> str:
    return text.replace(_MARK, " ").replace("\0", " ")


def index_row(key: int, event: Event, passed: dict[Facet, str]) -> tuple[int, str, str, str]:
    return key, plain(event.title), plain(event.text), " ".join([*map(facet_word, passed), week_word(key)])
