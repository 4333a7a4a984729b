"""The compiled knowledge base: companies, descriptors, and the sectors that each points to."""

import difflib
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TypeVar

from msgspec import Struct, field

from classifier.english.cues import WORDS
from classifier.errors import InputError
from classifier.results import Ticker
from classifier.text.names import NameIndex, index_names, name_key
from classifier.text.tickers import parse_ticker, same_market, symbol_key

#: Evidence that a listed company or descriptor starts with, in articles. It clears any garbage threshold.
LISTED_SUPPORT = 20.0

Distribution = dict[str, float]
_Member = TypeVar("_Member")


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
    #: `starter`, `learned`, `operator`, or `watch` for a firm that only a portfolio names.
    source: str = "starter"
    #: The id of the company that owns it.
    parent: str | None = None

    @property
    def spellings(self) -> tuple[str, ...]:
        return (self.name, *self.aliases, *self.brands)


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
    #: The classes of words that stand around names, by their bits.
    cues: dict[int, tuple[str, ...]] = field(
        default_factory=lambda: {bit: tuple(sorted(words)) for bit, words in WORDS.items()}
    )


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
        names = index_names((c.name, c.aliases, c.brands, c.ambiguous) for c in listed)
        return cls(listed, names, lexicon, descriptors)

    @cached_property
    def by_id(self) -> dict[str, Company]:
        return {company.id: company for company in self.companies}

    def candidates(self, typed: str) -> list[Company]:
        """The companies that a person may mean by an id, name, identifier or ticker, likeliest first."""
        typed = typed.strip()
        if typed in self.by_id:
            return [self.by_id[typed]]
        named = [] if typed.startswith("$") else self.with_identifier(typed) or self.with_name(typed)
        ticker = None if named and not typed.isupper() else parse_ticker(typed)
        listed = self.with_ticker(ticker) if ticker else []
        found = {company.id: company for company in (*named, *listed)}
        return sorted(found.values(), key=lambda company: not company.prominent)

    def with_name(self, name: str) -> list[Company]:
        return [self.companies[number] for number in dict.fromkeys(s.company for s in self.names.like(name))]

    def with_longer_name(self, key: str) -> list[Company]:
        """Those whose own name starts with the words of this key."""
        keys = self._keys_from(f"{key} ")
        return [c for c in self._owners(keys, len(keys)) if name_key(c.name).startswith(key)]

    def with_identifier(self, value: str) -> list[Company]:
        """By ISIN, LEI or the operator's own id. A CIK is a bare number, so it is written `cik=320193`."""
        return self._by_identifier.get(value.upper(), [])

    def with_ticker(self, ticker: Ticker) -> list[Company]:
        listings = self._by_symbol.get(symbol_key(ticker.symbol), ())
        return list({c.id: c for mic, c in listings if same_market(mic, ticker.mic)}.values())

    def find(self, typed: str) -> Company | None:
        return next(iter(self.candidates(typed)), None)

    def require(self, typed: str) -> Company:
        if found := self.find(typed):
            return found
        near = " or ".join(company.name for company in self.suggestions(typed))
        raise InputError(f"no company is known as {typed}" + (f"; did you mean {near}?" if near else ""))

    def suggestions(self, typed: str, most: int = 3) -> list[Company]:
        """For a misspelt name. People seldom get its first letter wrong."""
        key = name_key(typed)
        near = difflib.get_close_matches(key, self._keys_from(key[:1]), 3 * most, 0.8)
        return self._owners(near, most) or self.completions(typed, most)

    def completions(self, start: str, most: int = 10) -> list[Company]:
        """The companies with a spelling that starts so."""
        return self._owners(sorted(self._keys_from(name_key(start)), key=len), most)

    def subsidiaries(self, id: str) -> list[Company]:
        """At any depth."""
        found, owners = {id: self.by_id.get(id)}, [id]
        while owners:
            for company in self._by_parent.get(owners.pop(), ()):
                if company.id not in found:
                    found[company.id] = company
                    owners.append(company.id)
        return [company for company in found.values() if company and company.id != id]

    def _keys_from(self, start: str) -> list[str]:
        keys = self._sorted_keys
        return keys[bisect_left(keys, start) : bisect_left(keys, start + "\U0010ffff")] if start else []

    def _owners(self, keys: Iterable[str], most: int) -> list[Company]:
        numbers = dict.fromkeys(found.company for key in keys if (found := self.names.spellings[key]))
        return sorted((self.companies[n] for n in numbers), key=lambda company: not company.prominent)[:most]

    @cached_property
    def _sorted_keys(self) -> list[str]:
        return sorted(key for key, spelling in self.names.spellings.items() if spelling)

    @cached_property
    def _by_symbol(self) -> dict[str, list[tuple[str | None, Company]]]:
        return _grouped((symbol_key(t.symbol), (t.mic, c)) for c in self.companies for t in c.tickers)

    @cached_property
    def _by_identifier(self) -> dict[str, list[Company]]:
        return _grouped(
            (identifier_key(kind, value), company)
            for company in self.companies
            for kind, value in company.identifiers.items()
        )

    @cached_property
    def _by_parent(self) -> dict[str, list[Company]]:
        return _grouped((company.parent, company) for company in self.companies if company.parent)

    def sectors_by_descriptors(self, descriptors: Distribution) -> Distribution:
        """P(S|c) from P(d|c) (thesis eq. 13)."""
        sectors: Distribution = {}
        for key, share in descriptors.items():
            for sector, probability in self.descriptors.get(key, {}).items():
                sectors[sector] = sectors.get(sector, 0.0) + share * probability
        return sectors


def identifier_key(kind: str, value: str) -> str:
    return (f"cik={value.lstrip('0')}" if kind == "cik" else value).upper()


def _grouped(pairs: Iterable[tuple[str, _Member]]) -> dict[str, list[_Member]]:
    groups: dict[str, list[_Member]] = {}
    for key, member in pairs:
        groups.setdefault(key, []).append(member)
    return groups
