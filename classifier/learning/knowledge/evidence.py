"""All the evidence about one company, and what follows from it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from classifier.knowledge import Distribution
from classifier.learning.knowledge.votes import Vote, certain
from classifier.learning.observation import CONFIRMING, Observation, Sighting
from classifier.learning.reprints import originals
from classifier.sites import site_of
from classifier.taxonomy import Taxonomy

#: The weight of an article's word on the company that it is about. A stated descriptor weighs 1.
_TRUST = {"correction": 5.0, "import": 3.0, "feed": 1.5}
#: No name is learned from fewer.
FEWEST_ARTICLES = 2
_LEAD_WEIGHT = 0.4
_CONSISTENT_SHARE = 0.75
_DOUBTED_SHARE = 0.25
_MOST_ARTICLES = 200


@dataclass(frozen=True, slots=True)
class Occurrence:
    seen: Observation
    sighting: Sighting


class CompanyEvidence:
    def __init__(self, items: Iterable[Occurrence]) -> None:
        """Reprints count once, as their most trusted copy."""
        ranked = sorted(items, key=lambda i: (not i.seen.is_labelled, -i.seen.time, i.seen.id))
        del ranked[_MOST_ARTICLES:]
        self.items = [ranked[place] for place in originals([item.seen for item in ranked])]
        self.sightings = [item.sighting for item in self.items]
        #: The articles that are about it.
        self.about = [item.seen for item in self.items if item.sighting.subject]

    def name(self, key: str) -> str:
        counts = Counter(sighting.spelling for sighting in self.sightings if sighting.company == key)
        counts = counts or Counter(sighting.spelling for sighting in self.sightings)
        return min(counts, key=lambda spelling: (spelling.isupper(), -counts[spelling], spelling))

    def aliases(self) -> list[str]:
        counts = Counter(alias for sighting in self.sightings for alias in sighting.aliases)
        return sorted(alias for alias, count in counts.items() if count >= CONFIRMING)

    def is_taught(self, taxonomy: Taxonomy) -> bool:
        """Enough labelled articles are about it, and they agree on a sector."""
        labelled = [seen for seen in self.about if seen.is_labelled]
        counts = Counter(id for seen in labelled for id in taxonomy.with_parents(seen.sectors))
        return max(counts.values(), default=0) >= max(CONFIRMING, _CONSISTENT_SHARE * len(labelled))

    def is_company(self, described: int, implied: int, taught: bool, ordinary: bool) -> bool:
        """`described` articles state a known descriptor, and `implied` ones agree by those of their leads.

        An `ordinary` name is also a common word.
        """
        if described >= CONFIRMING or sum(s.incorporated for s in self.sightings) >= CONFIRMING:
            return True
        # A name that spaCy alone has seen in passing was not examined.
        examined = [s.doubted for s in self.sightings if s.cued or s.subject or s.doubted]
        if sum(examined) > _DOUBTED_SHARE * len(examined):
            return False
        cued = sum(sighting.cued for sighting in self.sightings)
        proposed = sum(sighting.cued or sighting.recognised for sighting in self.sightings)
        if taught and (proposed >= FEWEST_ARTICLES or not ordinary):
            return True
        if ordinary:
            return False
        return cued >= FEWEST_ARTICLES if described else cued >= CONFIRMING and implied >= FEWEST_ARTICLES

    def descriptor_shares(self, is_known: Callable[[str], bool]) -> Distribution:
        """P(d|c)."""
        counts = Counter(key for s in self.sightings for key in s.descriptors if is_known(key))
        return {key: round(count / counts.total(), 3) for key, count in sorted(counts.items())}

    def label_votes(self, taxonomy: Taxonomy) -> Iterator[Vote]:
        for seen in (seen for seen in self.about if seen.sectors and seen.source in _TRUST):
            site = None if seen.is_labelled else site_of(seen.publisher)
            yield Vote(_TRUST[seen.source], seen.time, certain(seen.sectors, taxonomy), site)

    def lead_votes(self, sectors_of: Callable[[str], Distribution]) -> Iterator[Vote]:
        """An article about the company that opens with "supermarkets" hints at its business."""
        for seen in self.about:
            hints = [sectors for key in seen.descriptors if (sectors := sectors_of(key))]
            for sectors in hints:
                yield Vote(_LEAD_WEIGHT / len(hints), seen.time, sectors, site_of(seen.publisher))

    def descriptor_votes(self, sectors_of: Callable[[str], Distribution]) -> Iterator[Vote]:
        """Eq. 13, one stated descriptor at a time."""
        for item in self.items:
            stated = [sectors for key in item.sighting.descriptors if (sectors := sectors_of(key))]
            for sectors in stated:
                yield Vote(1 / len(stated), item.seen.time, sectors, site_of(item.seen.publisher))


def by_company(observations: Iterable[Observation]) -> dict[tuple[bool, str], list[Occurrence]]:
    """By whether the company is known, and its key."""
    items: dict[tuple[bool, str], list[Occurrence]] = defaultdict(list)
    for seen in observations:
        for sighting in seen.sightings:
            items[sighting.known, sighting.company].append(Occurrence(seen, sighting))
    return items
