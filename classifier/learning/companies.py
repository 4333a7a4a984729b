"""From evidence to a knowledge base. Predicted sectors never enter it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from classifier.companies.names import bare_key
from classifier.knowledge import Company, Distribution, Knowledge
from classifier.learning.descriptors import bare_phrase, learn_descriptors
from classifier.learning.dossier import Dossier, dossiers, main_sectors, weigh
from classifier.learning.evidence import CONFIRMING, Observation
from classifier.taxonomy import Taxonomy
from classifier.text.tokens import slug

_SHORTEST_SURE_NAME = 5


@dataclass(frozen=True)
class Lessons:
    knowledge: Knowledge
    #: P(S|c) in the model's own taxonomy, for the companies whose sectors come from evidence.
    taught: dict[str, Distribution]


@dataclass(frozen=True)
class KnowledgeBuilder:
    base: Knowledge
    #: That of the knowledge base, and that of the model. They differ when the model has labels of its own.
    base_taxonomy: Taxonomy
    taxonomy: Taxonomy
    #: P(S|d) in the model's own taxonomy.
    translate: Callable[[str], Distribution]
    #: Words that are written in small letters, and so need context as names.
    ordinary: Collection[str]
    half_life: float

    def build(self, observations: Sequence[Observation]) -> Lessons:
        lexicon, descriptors = learn_descriptors(
            observations, self.base, self.base_taxonomy, self.half_life, self._shared
        )
        companies, taught = dict(self.base.by_id), {}
        unknown = []
        for (known, key), items in sorted(dossiers(observations).items()):
            if known and key in companies:
                companies[key], sectors = self._revise(companies[key], Dossier(items), descriptors)
                taught[key] = sectors
            elif not known and len(items) >= CONFIRMING and not self.base.names.spellings.get(key):
                unknown.append((key, Dossier(items)))
        # Longer names first, so that a short form becomes an alias and no second company.
        claimed = {
            key
            for company in companies.values()
            if company is not self.base.by_id[company.id]
            for key in map(bare_key, company.aliases)
        }
        for key, dossier in sorted(unknown, key=lambda pair: -len(pair[0])):
            if key not in claimed and (new := self._confirm(key, dossier, descriptors)):
                new = replace(new, id=f"{new.id}-unlisted") if new.id in companies else new
                companies[new.id], taught[new.id] = self._revise(new, dossier, descriptors)
                claimed.update(map(bare_key, companies[new.id].aliases))
        listed = list(companies.values())
        if len(listed) == len(self.base.companies) and all(
            new.aliases == old.aliases for new, old in zip(listed, self.base.companies, strict=True)
        ):
            knowledge = Knowledge(listed, self.base.names, lexicon, descriptors)
        else:
            knowledge = Knowledge.compile(listed, lexicon, descriptors)
        return Lessons(knowledge, {id: sectors for id, sectors in taught.items() if main_sectors(sectors)})

    @property
    def _shared(self) -> bool:
        return self.taxonomy is self.base_taxonomy

    def _confirm(self, key: str, dossier: Dossier, descriptors: dict[str, Distribution]) -> Company | None:
        name = dossier.name()
        described = sum(any(bare_phrase(d) in descriptors for d in s.descriptors) for s in dossier.sightings)
        if not slug(key) or not dossier.is_company(
            described, dossier.is_taught(self.taxonomy), self._is_ordinary(name)
        ):
            return None
        doubtful = self._is_ordinary(name) or (len(name) < _SHORTEST_SURE_NAME and name.isupper())
        return Company(
            slug(key),
            name,
            ambiguous=(name,) if doubtful else (),
            support=len(dossier.items),
            prominent=True,
            source="learned",
        )

    def _revise(
        self, company: Company, dossier: Dossier, descriptors: dict[str, Distribution]
    ) -> tuple[Company, Distribution]:
        """The company with its new aliases and sectors, and the sectors that evidence taught it, if any."""
        labelled = list(dossier.label_votes(self.taxonomy))
        stated = list(dossier.descriptor_votes(lambda key: descriptors.get(bare_phrase(key), {})))
        votes = labelled + stated if self._shared else stated
        sectors = weigh(votes, company.sectors, self.base_taxonomy, self.half_life)
        aliases = tuple(
            alias
            for alias in dossier.aliases()
            if not self.base.names.spellings.get(bare_key(alias))
            and bare_key(alias) != bare_key(company.name)
        )
        # A short form may be a surname or another firm's initials, unless it was coined for this one.
        sure = {a for a in aliases if not company.sectors and not self._is_ordinary(a) and not a.isupper()}
        shares = dossier.descriptor_shares(lambda key: bare_phrase(key) in descriptors)
        revised = replace(
            company,
            aliases=company.aliases + aliases,
            ambiguous=company.ambiguous + tuple(alias for alias in aliases if alias not in sure),
            sectors=sectors,
            descriptors={bare_phrase(key): share for key, share in shares.items()} or company.descriptors,
        )
        is_new = not company.sectors
        if dossier.is_taught(self.taxonomy):
            return revised, sectors if self._shared else weigh(labelled, {}, self.taxonomy, self.half_life)
        if is_new and len(labelled) + len(stated) < 2:
            return revised, {}
        if self._shared:
            moved = set(main_sectors(sectors)) - set(company.sectors)
            return revised, sectors if moved else {}
        translated = dossier.descriptor_votes(lambda key: self.translate(bare_phrase(key))) if is_new else ()
        votes = [*labelled, *translated] if is_new else []
        return revised, weigh(votes, {}, self.taxonomy, self.half_life)

    def _is_ordinary(self, name: str) -> bool:
        return " " not in name and name.lower() in self.ordinary
