"""All the evidence about one company, and what follows from it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from classifier.knowledge import Distribution
from classifier.learning.evidence import CONFIRMING, Observation, Sighting, Source
from classifier.learning.reprints import originals
from classifier.sites import site_of
from classifier.taxonomy import Taxonomy

#: The weight of an article's word on the company that it is about. A stated descriptor weighs 1.
TRUST: dict[Source, float] = {"correction": 5.0, "import": 3.0, "feed": 1.5, "stream": 0.0}
#: The weight of the sectors that a listed company starts with.
LISTED_WEIGHT, _LISTED_KEEPS = 8.0, 0.5
MOST_FOR_A_PUBLISHER = 3.0
#: No name is learned from fewer.
FEWEST_ARTICLES = 2
_LEAD_WEIGHT = 0.4
#: A sector with this share of a company's evidence is one of its main ones.
MAIN_SHARE = 0.6
_CONSISTENT_SHARE = 0.75
_DOUBTED_SHARE = 0.25
_FAINTEST_SHARE = 0.05
_MOST_ARTICLES = 200


@dataclass(frozen=True, slots=True)
class Occurrence:
    seen: Observation
    sighting: Sighting


@dataclass(frozen=True, slots=True)
class Vote:
    weight: float
    time: float
    sectors: Distribution
    #: The site that said so; None for a person.
    site: str | None = None


class CompanyEvidence:
    def __init__(self, items: Iterable[Occurrence]) -> None:
        """Reprints count once, as their most trusted copy."""
        ranked = sorted(items, key=lambda i: (not i.seen.is_labelled, -i.seen.time, i.seen.id))[
            :_MOST_ARTICLES
        ]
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
        for seen in (seen for seen in self.about if seen.sectors and seen.source != "stream"):
            sectors = dict.fromkeys(sorted(taxonomy.with_parents(seen.sectors)), 1.0)
            yield Vote(
                TRUST[seen.source], seen.time, sectors, None if seen.is_labelled else site_of(seen.publisher)
            )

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


def weigh(votes: list[Vote], listed: Distribution, taxonomy: Taxonomy, half_life: float) -> Distribution:
    """P(S|c), from the votes and the sectors that the company is `listed` with."""
    votes = _seconded(votes, bool(listed), taxonomy)
    if not votes:
        return listed
    shares_kept = fading([vote.time for vote in votes], half_life)
    weights = [vote.weight * kept for vote, kept in zip(votes, shares_kept, strict=True)]
    if listed:
        # The list is as old as the oldest evidence, but an import from long ago must not erase it.
        votes = [*votes, Vote(LISTED_WEIGHT, 0, listed)]
        weights.append(LISTED_WEIGHT * max(min(shares_kept), _LISTED_KEEPS))
    by_site: dict[str | None, float] = defaultdict(float)
    for vote, weight in zip(votes, weights, strict=True):
        by_site[vote.site] += weight
    mass: Distribution = defaultdict(float)
    # For each parent, the mass of the votes that also say which of its children.
    precise: Distribution = defaultdict(float)
    total = 0.0
    for vote, weight in zip(votes, weights, strict=True):
        if vote.site is not None:
            weight *= MOST_FOR_A_PUBLISHER / max(by_site[vote.site], MOST_FOR_A_PUBLISHER)
        total += weight
        for sector, share in vote.sectors.items():
            mass[sector] += weight * share
        for parent in {taxonomy[sector].parent for sector in vote.sectors}:
            if parent:
                precise[parent] += weight * vote.sectors.get(parent, 1.0)
    shares = {}
    for sector in sorted(mass):
        parent = taxonomy[sector].parent
        share = mass[sector] / total * (mass.get(parent, 0) / max(precise[parent], 1e-9) if parent else 1)
        if share >= _FAINTEST_SHARE:
            shares[sector] = round(min(share, 1.0), 3)
    return shares


def fading(times: Sequence[float], half_life: float) -> list[float]:
    """Evidence fades only beside newer evidence, and it takes three articles to make the rest look old."""
    present = sorted(times)[-CONFIRMING:][0]
    return [0.5 ** (max(present - time, 0) / half_life) for time in times]


def _seconded(votes: list[Vote], listed: bool, taxonomy: Taxonomy) -> list[Vote]:
    """Once anything better is known of a company, what a single publisher says of it does not count."""
    mains = [max(vote.sectors, key=vote.sectors.__getitem__) for vote in votes]
    mains = [taxonomy[main].parent or main for main in mains]
    sites: dict[str, set[str | None]] = defaultdict(set)
    for vote, main in zip(votes, mains, strict=True):
        sites[main].add(vote.site)
    kept = [
        vote for vote, main in zip(votes, mains, strict=True) if vote.site is None or len(sites[main]) > 1
    ]
    return kept if kept or listed else votes


def main_sectors(sectors: Distribution) -> tuple[str, ...]:
    return tuple(sorted(sector for sector, share in sectors.items() if share >= MAIN_SHARE))
