"""What one article says: the four relations of thesis 7.1, with their source and time."""

from typing import Literal

from msgspec import Struct

from classifier.stages.batch import Item, Origin

#: Who gave an article its sectors, in falling order of trust. An article of the `stream` has none.
Source = Literal["correction", "import", "feed", "stream"]
#: The articles that it takes to confirm a name, an alias or a descriptor: the thesis's garbage threshold.
CONFIRMING = 3
#: Learning reads no further. News says early what it is about.
MOST_CHARACTERS = 10_000
#: A descriptor that the lexicon lacks is marked with the part that it would play there.
DOMAIN, AGENT = "domain:", "agent:"


class Sighting(Struct, frozen=True, gc=False):
    """A company in an article."""

    #: A known company's id, or else the key of the name.
    company: str
    known: bool
    spelling: str
    #: The article is about it.
    subject: bool
    #: The words around the name say that it is a company.
    cued: bool = False
    #: It has a legal form or a ticker.
    incorporated: bool = False
    #: spaCy takes it for an organisation.
    recognised: bool = False
    #: It reads as a person, a place, a public body or a thing.
    doubted: bool = False
    #: Keys in the lexicon, or phrases that spaCy proposes for it.
    descriptors: tuple[str, ...] = ()
    #: Other spellings of it in this article.
    aliases: tuple[str, ...] = ()


class Observation(Struct, frozen=True, gc=False, kw_only=True):
    id: str
    fingerprint: int
    #: Seconds since 1970.
    time: float
    publisher: str = ""
    source: Source = "stream"
    #: The labels that came together, or the feed.
    batch: str = ""
    sectors: tuple[str, ...] = ()
    sightings: tuple[Sighting, ...] = ()
    #: The keys of the descriptors in its title and lead.
    descriptors: tuple[str, ...] = ()

    @property
    def is_labelled(self) -> bool:
        """By a person, who gave all of its sectors."""
        return self.source in ("correction", "import")


class ObservedArticle(Struct, frozen=True):
    """An observation with its text, to train or to judge on."""

    seen: Observation
    title: str
    text: str
    held_out: bool = False
    origin: Origin = Origin()
    #: Its label says what its companies do, and nothing about the model's words.
    is_foreign: bool = False

    @property
    def item(self) -> Item:
        return Item(self.title, self.text, origin=self.origin)
