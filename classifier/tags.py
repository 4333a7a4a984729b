"""From what was read and decided about an article to the records that events show."""

from collections.abc import Iterable

from classifier.companies.finder import NamedCompany
from classifier.reading import Reading
from classifier.results import CompanyTag
from classifier.text.tokens import spell
from classifier.text.words import Words


def company_tags(reading: Reading) -> tuple[CompanyTag, ...]:
    return tuple([_company_tag(company, reading.words) for company in reading.companies])


def _company_tag(company: NamedCompany, words: Words) -> CompanyTag:
    known = company.known
    spellings = {spell(words.tokens[mention.start : mention.end]): None for mention in company.mentions}
    return CompanyTag(
        id=company.id,
        name=company.name,
        known=known is not None,
        mentions=tuple(spellings),
        descriptors=distinct([descriptor.text(words) for descriptor in company.descriptors]),
        salience=round(company.salience, 3),
        tickers=company.tickers,
        identifiers=dict(known.identifiers) if known else {},
        parent=known.parent if known else None,
    )


def lone_descriptors(reading: Reading) -> tuple[str, ...]:
    """Those that describe no company in particular."""
    attached = {descriptor.end for company in reading.companies for descriptor in company.descriptors}
    return distinct([d.text(reading.words) for d in reading.descriptors if d.end not in attached])


def distinct(phrases: Iterable[str]) -> tuple[str, ...]:
    """In order, and ignoring case."""
    firsts: dict[str, str] = {}
    for phrase in phrases:
        firsts.setdefault(phrase.lower(), phrase)
    return tuple(firsts.values())
