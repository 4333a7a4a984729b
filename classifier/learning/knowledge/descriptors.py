"""P(S|d) from labelled articles, and the new descriptors that evidence confirms."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from classifier.knowledge import Distribution, Knowledge, Lexicon
from classifier.learning.knowledge.evidence import CompanyEvidence, Occurrence, by_company
from classifier.learning.knowledge.votes import Vote, certain, weigh
from classifier.learning.observation import AGENT, CONFIRMING, DOMAIN, Observation, Sighting
from classifier.taxonomy import Taxonomy

_CLEAR_SHARE = 0.75
_FEWEST_COMPANIES = 2
#: A descriptor is in many articles that are about something else, so labels move it slowly.
_LABEL_WEIGHT = 0.1


def learn_descriptors(
    observations: Sequence[Observation],
    base: Knowledge,
    taxonomy: Taxonomy,
    half_life: float,
    own_labels: bool,
) -> tuple[Lexicon, dict[str, Distribution]]:
    """With `own_labels`, the observations' sectors are not of the knowledge base's `taxonomy`."""
    descriptors = dict(base.descriptors)
    votes: dict[str, list[Vote]] = defaultdict(list)
    for seen in observations:
        if not own_labels and seen.is_labelled and seen.sectors:
            for key in seen.descriptors:
                votes[key].append(Vote(_LABEL_WEIGHT, seen.time, certain(seen.sectors, taxonomy)))
    for key in votes.keys() & descriptors.keys():
        if len(votes[key]) >= CONFIRMING:
            descriptors[key] = weigh(votes[key], descriptors[key], taxonomy, half_life)

    proposals: dict[str, list[Occurrence]] = defaultdict(list)
    for items in by_company(s for s in observations if any(map(_proposals, s.sightings))).values():
        for item in items:
            for phrase in _proposals(item.sighting):
                proposals[phrase].append(item)
    new = []
    for phrase, items in sorted(proposals.items()):
        sectors = _sectors_of_phrase(CompanyEvidence(items), base, taxonomy, half_life, own_labels)
        if max(sectors.values(), default=0) >= _CLEAR_SHARE and bare_phrase(phrase) not in descriptors:
            descriptors[bare_phrase(phrase)] = sectors
            new.append(phrase)
    lexicon = replace(
        base.lexicon,
        domains=(*base.lexicon.domains, *(bare_phrase(p) for p in new if p.startswith(DOMAIN))),
        agents=(*base.lexicon.agents, *(bare_phrase(p) for p in new if p.startswith(AGENT))),
    )
    return lexicon, descriptors


def bare_phrase(key: str) -> str:
    return key.removeprefix(DOMAIN).removeprefix(AGENT)


def _proposals(sighting: Sighting) -> list[str]:
    return [key for key in sighting.descriptors if key.startswith((DOMAIN, AGENT))]


def _sectors_of_phrase(
    evidence: CompanyEvidence, base: Knowledge, taxonomy: Taxonomy, half_life: float, own_labels: bool
) -> Distribution:
    """From the labels of the articles that use it, or else from the listed companies that it describes."""
    votes, companies = [], set()
    for item in evidence.items:
        seen, known = item.seen, item.sighting.known and base.by_id.get(item.sighting.company)
        if not own_labels and seen.is_labelled and seen.sectors and item.sighting.subject:
            votes.append(Vote(1.0, seen.time, certain(seen.sectors, taxonomy)))
        elif known and known.sectors:
            votes.append(Vote(1.0, seen.time, known.sectors))
        else:
            continue
        companies.add(item.sighting.company)
    confirmed = len(votes) >= CONFIRMING and len(companies) >= _FEWEST_COMPANIES
    return weigh(votes, {}, taxonomy, half_life) if confirmed else {}
