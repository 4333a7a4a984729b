"""The companies and descriptors that the reader finds in an article, as evidence."""

from collections.abc import Iterator

from classifier.companies.finder import NamedCompany
from classifier.learning.observation import Sighting
from classifier.learning.observing.bare_names import LEAD_TOKENS, bare_names, starts_of
from classifier.learning.observing.non_companies import describes_a_company, is_doubtful
from classifier.reading import Reading
from classifier.stages.subject import is_subject
from classifier.text.names import bare_key
from classifier.text.tokens import spell
from classifier.text.words import Words

_MOST_SIGHTINGS = 12


def sightings(reading: Reading) -> list[Sighting]:
    """The companies that the finder names, and the subjects that it had no cue for."""
    found = {s.company: s for s in _cued(reading)}
    top = max((company.salience for company in reading.companies), default=0.0)
    for name, salience, doubted in bare_names(reading):
        key = bare_key(name)
        found.setdefault(key, Sighting(key, False, name, is_subject(salience, top), doubted=doubted))
    return [sighting for key, sighting in found.items() if key]


def lead_descriptors(reading: Reading) -> tuple[str, ...]:
    end = reading.words.body + LEAD_TOKENS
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
