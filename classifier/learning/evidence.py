"""What one article says: the four relations of thesis 7.1, with their source and time."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from classifier.companies.finder import NamedCompany
from classifier.learning.bare_names import bare_names, starts_of
from classifier.learning.non_companies import describes_a_company, is_doubtful
from classifier.reading import Reading
from classifier.stages.subject import is_subject
from classifier.text.names import bare_key
from classifier.text.tokens import spell
from classifier.text.words import Words

#: Who gave an article its sectors, in falling order of trust. An article of the `stream` has none.
Source = Literal["correction", "import", "feed", "stream"]
#: The articles that it takes to confirm a name, an alias or a descriptor: the thesis's garbage threshold.
CONFIRMING = 3
#: Learning reads no further. News says early what it is about.
MOST_CHARACTERS = 10_000
_MOST_SIGHTINGS = 12
_LEAD_TOKENS = 80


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


def sightings(reading: Reading) -> list[Sighting]:
    """The companies that the finder names, and the subjects that it had no cue for."""
    found = {s.company: s for s in _cued(reading)}
    top = max((company.salience for company in reading.companies), default=0.0)
    for name, salience, doubted in bare_names(reading):
        key = bare_key(name)
        found.setdefault(key, Sighting(key, False, name, is_subject(salience, top), doubted=doubted))
    return [sighting for key, sighting in found.items() if key]


def lead_descriptors(reading: Reading) -> tuple[str, ...]:
    end = reading.words.body + _LEAD_TOKENS
    return tuple(sorted({key for d in reading.descriptors if d.start < end for key in d.keys}))


def _cued(reading: Reading) -> Iterator[Sighting]:
    for company in reading.companies[:_MOST_SIGHTINGS]:
        keys = {key for descriptor in company.descriptors for key in descriptor.keys}
        keys = keys if company.known else set(filter(describes_a_company, keys))
        incorporated = any(m.end > m.name_end or m.tickers for m in company.mentions)
        # The recogniser passes over the very places where the name reads as something else.
        first = company.mentions[0]
        run = tuple(reading.words.tokens[first.start : first.name_end])
        spans = {(mention.start, mention.name_end) for mention in company.mentions}
        spans.update(
            (start, start + len(run)) for start in (() if company.known else starts_of(reading.words, run))
        )
        yield Sighting(
            company.id if company.known else bare_key(company.name),
            company.known is not None,
            company.name,
            is_subject(company.salience, reading.companies[0].salience),
            cued=True,
            incorporated=incorporated,
            doubted=not (company.known or incorporated or keys) and is_doubtful(reading.words, sorted(spans)),
            descriptors=tuple(sorted(keys)),
            aliases=_aliases(company, reading.words),
        )


def _aliases(company: NamedCompany, words: Words) -> tuple[str, ...]:
    """Short forms and initials, where the article itself ties them to the full name."""
    spellings = {spell(words.tokens[m.start : m.name_end]) for m in company.mentions if not m.spelling}
    return tuple(sorted(spellings - {company.name}))
