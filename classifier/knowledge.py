"""The compiled knowledge base: companies, descriptors, and the sectors that each points to."""

import difflib
from collections.abc import Iterable, Sequence
from functools import cached_property

from msgspec import Struct

from classifier.companies.names import NameIndex, index_names
from classifier.errors import InputError
from classifier.results import Ticker

#: Evidence that a listed company or descriptor starts with, in articles. It clears any garbage threshold.
LISTED_SUPPORT = 20.0

Distribution = dict[str, float]


def ranked_shares(sectors: Sequence[str]) -> Distribution:
    """Shares for a list that puts the main sector first: each has half of the one before."""
    total = 2 - 2 ** (1 - len(sectors))
    return {sector: 2**-rank / total for rank, sector in enumerate(sectors)}


class Company(Struct, frozen=True, array_like=True, gc=False):
    id: str
    name: str
    aliases: tuple[str, ...] = ()
    #: Products and subsidiaries that point to the company.
    brands: tuple[str, ...] = ()
    #: Those spellings that are also ordinary words, places or people, and so need context.
    ambiguous: tuple[str, ...] = ()
    country: str | None = None
    tickers: tuple[Ticker, ...] = ()
    identifiers: dict[str, str] = {}
    #: P(S|c), parents included.
    sectors: Distribution = {}
    #: P(d|c), by descriptor key.
    descriptors: Distribution = {}
    #: How many articles stand behind `sectors`.
    support: float = LISTED_SUPPORT
    #: Often in the news, so that its name needs less context.
    prominent: bool = False
    #: `starter`, `learned` or `operator`.
    source: str = "starter"


class Lexicon(Struct, frozen=True):
    """The parts of descriptors (thesis section 3), each a folded phrase in the singular."""

    #: Words for a company that name no sector: maker, giant.
    types: tuple[str, ...] = ()
    #: Words for many companies: industry, sector.
    collectives: tuple[str, ...] = ()
    #: What stands before a type: software, oil and gas.
    domains: tuple[str, ...] = ()
    #: Domain and type in one: carmaker, hedge fund.
    agents: tuple[str, ...] = ()
    #: What ends like a descriptor and is none: central bank, food bank.
    decoys: tuple[str, ...] = ()
    #: For each level-I sector and for `business`, the stem hashes of its words. They settle ambiguous names.
    topics: dict[str, tuple[int, ...]] = {}


class Knowledge(Struct, frozen=True, dict=True):
    companies: list[Company]
    names: NameIndex
    lexicon: Lexicon
    #: P(S|d), parents included. A descriptor's key is its domain or agent phrase.
    descriptors: dict[str, Distribution]

    @classmethod
    def compile(
        cls, companies: Iterable[Company], lexicon: Lexicon, descriptors: dict[str, Distribution]
    ) -> "Knowledge":
        """Where two companies share a spelling, the earlier keeps it."""
        listed = list(companies)
        names = index_names((c.name, c.aliases, c.brands, c.ambiguous, c.tickers) for c in listed)
        return cls(listed, names, lexicon, descriptors)

    @cached_property
    def by_id(self) -> dict[str, Company]:
        return {company.id: company for company in self.companies}

    def find(self, name: str) -> Company | None:
        """The company with this id, name, alias, brand or ticker, in any letter case."""
        if name in self.by_id:
            return self.by_id[name]
        number = self.names.find(name)
        return None if number is None else self.companies[number]

    def require(self, name: str) -> Company:
        if found := self.find(name):
            return found
        near = difflib.get_close_matches(name.title(), [company.name for company in self.companies], 3, 0.75)
        raise InputError(
            f"no company is known as {name}" + (f"; did you mean {' or '.join(near)}?" if near else "")
        )

    def sectors_by_descriptors(self, descriptors: Distribution) -> Distribution:
        """P(S|c) from P(d|c) (thesis eq. 13)."""
        sectors: Distribution = {}
        for key, share in descriptors.items():
            for sector, probability in self.descriptors.get(key, {}).items():
                sectors[sector] = sectors.get(sector, 0.0) + share * probability
        return sectors
