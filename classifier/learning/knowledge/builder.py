"""Confirming new companies, and revising the sectors and spellings of known ones."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from classifier.knowledge import Company, Distribution, Knowledge
from classifier.learning.knowledge.descriptors import bare_phrase, learn_descriptors
from classifier.learning.knowledge.evidence import FEWEST_ARTICLES, CompanyEvidence, Occurrence, by_company
from classifier.learning.knowledge.name_keys import is_generic, stem_of
from classifier.learning.knowledge.votes import main_sectors, weigh
from classifier.learning.observation import CONFIRMING, Observation
from classifier.places import gazetteer, place_key
from classifier.taxonomy import Taxonomy
from classifier.text.names import bare_key
from classifier.text.tokens import slug

_LONGEST_INITIALS = 2


@dataclass(frozen=True)
class LearnedKnowledge:
    knowledge: Knowledge
    #: P(S|c) in the model's own taxonomy, for the companies whose sectors come from evidence.
    taught: dict[str, Distribution]


@dataclass(frozen=True, kw_only=True)
class KnowledgeBuilder:
    base: Knowledge
    #: That of the knowledge base, and that of the model. They differ when the model has labels of its own.
    base_taxonomy: Taxonomy
    taxonomy: Taxonomy
    #: Then this is P(S|d) in those labels.
    own_descriptors: Mapping[str, Distribution]
    #: Words that are written in small letters, and so need context as names.
    ordinary: Collection[str]
    #: By the key of each spelling, the id that a company already has.
    ids: Mapping[str, str]
    half_life: float

    def build(self, observations: Sequence[Observation]) -> LearnedKnowledge:
        lexicon, descriptors = learn_descriptors(
            observations, self.base, self.base_taxonomy, self.half_life, self._has_own_labels
        )
        known, unknown = self._gather(observations)
        companies, taught, claimed = dict(self.base.by_id), {}, set[str]()

        def enter(company: Company, evidence: CompanyEvidence) -> None:
            company = self._respelled(company, evidence)
            companies[company.id], taught[company.id] = self._revised(company, evidence, descriptors)
            claimed.update(map(bare_key, company.aliases))

        for id, items in sorted(known.items()):
            enter(companies[id], CompanyEvidence(items))
        # Longer names first, so that a short form becomes an alias and no second company.
        for key in sorted(unknown, key=lambda key: (-len(key), key)):
            if key not in claimed and len(unknown[key]) >= FEWEST_ARTICLES:
                evidence = CompanyEvidence(unknown[key])
                if company := self._confirmed(key, evidence, descriptors, companies):
                    enter(company, evidence)
        listed = list(companies.values())
        # Indexing the names takes longer than all the rest.
        if list(map(_spellings, listed)) == list(map(_spellings, self.base.companies)):
            knowledge = Knowledge(listed, self.base.names, lexicon, descriptors)
        else:
            knowledge = Knowledge.compile(listed, lexicon, descriptors)
        return LearnedKnowledge(
            knowledge, {id: sectors for id, sectors in taught.items() if main_sectors(sectors)}
        )

    @property
    def _has_own_labels(self) -> bool:
        return self.taxonomy is not self.base_taxonomy

    def _gather(
        self, observations: Sequence[Observation]
    ) -> tuple[dict[str, list[Occurrence]], dict[str, list[Occurrence]]]:
        """The evidence by listed company, and by unknown name."""
        known: dict[str, list[Occurrence]] = defaultdict(list)
        unknown: dict[str, list[Occurrence]] = {}
        for (is_known, key), items in by_company(observations).items():
            if is_known:
                known[key] += items
            elif not (spelling := self.base.names.spellings.get(key)):
                unknown[key] = items
            elif not spelling.brand and not self._is_ordinary(spelling.text):
                # A listed name that lacked context here.
                labelled = [item for item in items if item.seen.is_labelled and not item.sighting.doubted]
                known[self.base.companies[spelling.company].id] += labelled
        # "Zorvex" is "Zorvex Therapeutics", unless there is also a "Zorvex Capital".
        longer: dict[str, list[str]] = defaultdict(list)
        for key in unknown:
            longer[stem_of(key)].append(key)
        for stem, keys in longer.items():
            if len(keys) == 2 and stem in keys and not self._is_ordinary(stem):
                unknown[max(keys)] += unknown.pop(stem)
        return {id: items for id, items in known.items() if items and id in self.base.by_id}, unknown

    def _confirmed(
        self,
        key: str,
        evidence: CompanyEvidence,
        descriptors: dict[str, Distribution],
        taken: Collection[str],
    ) -> Company | None:
        name = evidence.name(key)
        described = sum(any(bare_phrase(d) in descriptors for d in s.descriptors) for s in evidence.sightings)
        hints = list(evidence.lead_votes(lambda key: descriptors.get(key, {})))
        agreed = main_sectors(weigh(hints, {}, self.base_taxonomy, self.half_life))
        implied = sum(
            any(descriptors.get(key, {}).keys() & agreed for key in s.descriptors) for s in evidence.about
        )
        taught = evidence.is_taught(self.taxonomy)
        if not taught and (is_generic(key) or self.base.names.spellings.get(key.replace(" ", ""))):
            return None
        if not slug(key) or not evidence.is_company(described, implied, taught, self._is_ordinary(name)):
            return None
        choices = self.ids.get(key), self.ids.get(stem_of(key)), slug(key), f"{slug(key)}-unlisted"
        if not (id := next((id for id in choices if id and id not in taken), None)):
            return None
        ambiguous = (name,) if self._needs_context(name) else ()
        return Company(
            id,
            name,
            ambiguous=ambiguous,
            support=max(len(evidence.items), CONFIRMING),
            source="learned",
            prominent=True,
        )

    def _respelled(self, company: Company, evidence: CompanyEvidence) -> Company:
        """With the aliases that evidence confirms, and less doubt about a name that labels do."""
        is_new, key = company.id not in self.base.by_id, bare_key(company.name)
        stem = " ".join(company.name.split()[: len(stem_of(key).split())])
        # By itself, the short form of a listed name is as often a person or a place: Trump, Thames.
        proposed = [alias for alias in evidence.aliases() if is_new or alias.isupper()]
        proposed += [stem] if is_new and not self._is_ordinary(stem) else []
        aliases = tuple(
            alias
            for alias in dict.fromkeys(proposed)
            if bare_key(alias) != key and not self.base.names.spellings.get(bare_key(alias))
        )
        # A short form may be a surname or another firm's initials, unless it is the new name's own stem.
        doubtful = tuple(a for a in aliases if not (is_new and a == stem) or self._needs_context(a))
        company = replace(company, aliases=company.aliases + aliases, ambiguous=company.ambiguous + doubtful)
        if company.prominent or not evidence.is_taught(self.taxonomy):
            return company
        return replace(
            company, prominent=True, ambiguous=tuple(filter(self._needs_context, company.ambiguous))
        )

    def _revised(
        self, company: Company, evidence: CompanyEvidence, descriptors: dict[str, Distribution]
    ) -> tuple[Company, Distribution]:
        """The company with its sectors and descriptors, and the sectors that evidence taught it, if any."""
        labelled = list(evidence.label_votes(self.taxonomy))
        stated = list(evidence.descriptor_votes(lambda key: descriptors.get(bare_phrase(key), {})))
        votes = list(stated) if self._has_own_labels else labelled + stated
        if is_new := company.id not in self.base.by_id:
            votes += evidence.lead_votes(lambda key: descriptors.get(key, {}))
        sectors = weigh(votes, company.sectors, self.base_taxonomy, self.half_life)
        shares = evidence.descriptor_shares(lambda key: bare_phrase(key) in descriptors)
        described = {bare_phrase(key): share for key, share in shares.items()} or company.descriptors
        revised = replace(company, sectors=sectors, descriptors=described)
        is_taught = evidence.is_taught(self.taxonomy)
        if not is_taught and len(labelled) + len(stated) < CONFIRMING:
            return revised, {}
        if not self._has_own_labels:
            # The rote stage does well enough with descriptors, and with a well-known name in its old sector.
            moved = set(main_sectors(sectors)) - set(company.sectors)
            obscure = is_new or not self.base.by_id[company.id].prominent
            return revised, sectors if (labelled and moved) or (is_taught and obscure) else {}
        translated = evidence.descriptor_votes(lambda key: self.own_descriptors.get(key, {}))
        votes = [*labelled, *translated] if is_new else labelled if is_taught else []
        return revised, weigh(votes, {}, self.taxonomy, self.half_life)

    def _is_ordinary(self, name: str) -> bool:
        """A common word or a place, as the "Oxford" of "Oxford Economics" is."""
        namesakes = gazetteer().get(place_key(name), ())
        return name.lower() in self.ordinary or any(not place.rest for place in namesakes)

    def _needs_context(self, name: str) -> bool:
        return self._is_ordinary(name) or (len(name) <= _LONGEST_INITIALS and name.isupper())


def _spellings(company: Company) -> tuple[tuple[str, ...], ...]:
    return company.aliases, company.ambiguous
