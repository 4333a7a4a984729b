"""What each of an article's companies and descriptors says about its sectors (thesis 7.1)."""

from collections import Counter
from typing import Final, Literal, final

from classifier.companies.descriptors import Descriptor
from classifier.companies.finder import NamedCompany, prominence
from classifier.knowledge import Distribution, Knowledge
from classifier.reading import Reading

Variant = Literal["name", "descriptor", "name+desc", "name~desc", "name+name~desc"]
_DESCRIPTOR_SCALE: Final = 4.0
_VOTES_SHOWN: Final = 3


@final
class Vote:
    def __init__(self, text: str, weight: float, sectors: Distribution, headline: bool = False) -> None:
        #: The company or descriptor, as the article has it.
        self.text = text
        self.weight = weight
        self.sectors = sectors
        self.headline = headline


def company_votes(
    reading: Reading, knowledge: Knowledge, variant: Variant, least_support: float, by_salience: bool
) -> list[Vote]:
    votes: list[Vote] = []
    if variant == "descriptor":
        return votes
    for company in reading.companies:
        distributions: list[Distribution] = []
        known = knowledge.by_id.get(company.id)
        if known and known.support >= least_support:
            if variant != "name~desc" and known.sectors:
                distributions.append(known.sectors)
            if "~" in variant:
                distributions.append(knowledge.sectors_by_descriptors(known.descriptors))
        if by_salience and not distributions and (company.descriptors or company.name_keys):
            distributions += filter(None, [knowledge.sectors_by_descriptors(descriptor_shares(company))])
        weight = company.salience if by_salience else 1.0
        headline = company.mentions[0].start < reading.words.body
        votes += [Vote(company.name, weight, sectors, headline) for sectors in distributions]
    return votes


def descriptor_votes(reading: Reading, knowledge: Knowledge, by_salience: bool) -> list[Vote]:
    # The "bank" that describes a quoted analyst's employer says nothing about the story.
    cited = {
        mention.context.descriptor.end
        for company in reading.companies
        for mention in company.mentions
        if mention.context.descriptor and mention.context.cited and by_salience
    }
    weights: dict[str, float] = {}
    firsts: dict[str, Descriptor] = {}
    for descriptor in reading.descriptors:
        for key in descriptor.keys:
            if key in knowledge.descriptors and descriptor.end not in cited:
                weights[key] = weights.get(key, 0.0) + prominence(descriptor.start, reading.words)
                firsts.setdefault(key, descriptor)
    return [
        Vote(
            firsts[key].text(reading.words),
            weight / (weight + _DESCRIPTOR_SCALE) if by_salience else 1.0,
            knowledge.descriptors[key],
        )
        for key, weight in weights.items()
    ]


def descriptor_shares(company: NamedCompany) -> Distribution:
    """P(d|c) within one article."""
    keys = [key for descriptor in company.descriptors for key in descriptor.keys] or company.name_keys
    return {key: count / len(keys) for key, count in Counter(keys).items()}


def add_votes(votes: list[Vote], columns: dict[str, int], offset: int, sums: dict[int, float]) -> None:
    """Adds each vote to its sectors' sums, which are kept by column, counted from `offset`."""
    for vote in votes:
        for sector, share in vote.sectors.items():
            cell = offset + columns[sector]
            sums[cell] = sums.get(cell, 0.0) + vote.weight * share


def strongest_votes(votes: list[Vote], sector: str) -> list[str]:
    backing = [(vote.weight * vote.sectors[sector], vote.text) for vote in votes if sector in vote.sectors]
    backing.sort(reverse=True)
    return [text for weight, text in backing[:_VOTES_SHOWN] if weight >= backing[0][0] / 4]
