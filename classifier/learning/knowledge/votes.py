"""The weighted vote that gives a company or a descriptor its sectors."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from classifier.knowledge import Distribution
from classifier.learning.observation import CONFIRMING
from classifier.taxonomy import Taxonomy

#: The weight of the sectors that a listed company starts with, and the share of it that never fades.
_LISTED_WEIGHT, _LISTED_KEEPS = 8.0, 0.5
_MOST_FOR_A_PUBLISHER = 3.0
#: A sector with this share of a company's evidence is one of its main ones.
_MAIN_SHARE = 0.6
_FAINTEST_SHARE = 0.05


@dataclass(frozen=True, slots=True)
class Vote:
    weight: float
    time: float
    sectors: Distribution
    #: The site that said so; None for a person.
    site: str | None = None


def certain(sectors: Iterable[str], taxonomy: Taxonomy) -> Distribution:
    """What a label says: these sectors and their parents, each in full."""
    return dict.fromkeys(sorted(taxonomy.with_parents(sectors)), 1.0)


def weigh(votes: list[Vote], listed: Distribution, taxonomy: Taxonomy, half_life: float) -> Distribution:
    """P(S|c), from the votes and the sectors that the company is `listed` with."""
    votes = _seconded(votes, bool(listed), taxonomy)
    if not votes:
        return listed
    shares_kept = fading([vote.time for vote in votes], half_life)
    weights = [vote.weight * kept for vote, kept in zip(votes, shares_kept, strict=True)]
    if listed:
        # The list is as old as the oldest evidence, but an import from long ago must not erase it.
        votes = [*votes, Vote(_LISTED_WEIGHT, 0, listed)]
        weights.append(_LISTED_WEIGHT * max(min(shares_kept), _LISTED_KEEPS))
    by_site: dict[str | None, float] = defaultdict(float)
    for vote, weight in zip(votes, weights, strict=True):
        by_site[vote.site] += weight
    mass: Distribution = defaultdict(float)
    # For each parent, the mass of the votes that also say which of its children.
    precise: Distribution = defaultdict(float)
    total = 0.0
    for vote, weight in zip(votes, weights, strict=True):
        if vote.site is not None:
            weight *= _MOST_FOR_A_PUBLISHER / max(by_site[vote.site], _MOST_FOR_A_PUBLISHER)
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
    return tuple(sorted(sector for sector, share in sectors.items() if share >= _MAIN_SHARE))
