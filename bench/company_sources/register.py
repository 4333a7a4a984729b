"""Merge the sources so that each company has one row and each spelling one company."""

import re
from collections.abc import Iterable

from bench.company_sources.names import slug, spelling_key, without_holding
from bench.company_sources.tables import Company, read_crosswalk
from bench.company_sources.vocabulary import Vocabulary

_TRADE_WORD = re.compile(
    r" (?:Therapeutics|Pharmaceuticals?|Pharma|Biosciences?|Biotherapeutics|Technologies|Technology|Systems"
    r"|Industries|Financial|Energy|Resources|Medical|Brands|Networks|Software|Semiconductor|Solutions)$"
)


def _schemes(facts: Iterable[str]) -> set[str]:
    """The markets of tickers, or the kinds of identifiers."""
    return {re.split("[:=]", fact)[0] for fact in facts}


class Register:
    """Earlier rows win: a later source may add tickers and identifiers to them, and nothing else."""

    def __init__(self, written: list[Company], earlier: list[Company], vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._corrections = read_crosswalk("corrections.tsv")
        self._by_id = {company.id: company for company in written}
        self._by_key = {spelling_key(name): company for company in written for name in company.spellings}
        self._by_fact = {fact: c for c in written for fact in c.tickers + c.identifiers}
        self._earlier_ids = {fact: c.id for c in earlier for fact in [c.name.rstrip("?"), *c.identifiers]}
        self._reserved_ids = set(self._earlier_ids.values())

    def add_listed(self, candidates: Iterable[Company]) -> list[Company]:
        added = []
        for candidate in candidates:
            correction = self._correction(candidate)
            if correction == "drop":
                continue
            if correction.startswith("sector="):
                candidate.sectors = [correction.removeprefix("sector=")]
            if correction.startswith("same="):
                self._merge(candidate, self._by_id[correction.removeprefix("same=")])
            elif not correction and (known := self._same_company(candidate)):
                self._merge(candidate, known)
            elif self._admit(candidate):
                added.append(candidate)
        return added

    def add_brands(self, candidates: Iterable[Company]) -> list[Company]:
        """Leave out the shop formats of known companies, such as "Tesco Express"."""
        return [
            candidate
            for candidate in candidates
            if self._correction(candidate) != "drop"
            and not self._same_company(candidate)
            and not self._extends_known_name(candidate)
            and self._admit(candidate)
        ]

    def add_short_forms(self, companies: Iterable[Company]) -> None:
        """Add former names and "Arcellx" for "Arcellx Therapeutics", where they can mean nothing else."""
        for company in companies:
            core = without_holding(company.name.rstrip("?"))
            proposed, company.aliases = [core, _TRADE_WORD.sub("", core), *company.aliases], []
            for alias in proposed:
                if self._is_free(alias) and not self._vocabulary.is_ambiguous(alias):
                    company.aliases.append(alias)
                    self._by_key[spelling_key(alias)] = company

    def _correction(self, candidate: Company) -> str:
        """What corrections.tsv says of this ticker or name: "drop", "same=ID" or "sector=SECTOR"."""
        keys = [*candidate.tickers, candidate.name]
        return next((self._corrections[key] for key in keys if key in self._corrections), "")

    def _same_company(self, candidate: Company) -> Company | None:
        for fact in candidate.identifiers + candidate.tickers:
            if fact in self._by_fact:
                return self._by_fact[fact]
        core = without_holding(candidate.name)
        for name in (candidate.name, core, f"{core} Group", f"{core} Holdings"):
            known = self._by_key.get(spelling_key(name))
            if known and self._agree(candidate, known, name):
                return known
        # "Coinbase Global Markets" is Coinbase, if it is in the same trade and the row is still unclaimed.
        words = core.split()
        for length in range(len(words) - 1, 0, -1):
            known = self._by_key.get(spelling_key(" ".join(words[:length])))
            if (
                known
                and known.level_one & candidate.level_one
                and known.country == (candidate.country or known.country)
                and not _schemes(known.identifiers) & _schemes(candidate.identifiers)
            ):
                return known
        return None

    def _extends_known_name(self, candidate: Company) -> bool:
        words = candidate.name.split()
        for start in (" ".join(words[:length]) for length in range(1, len(words))):
            known = self._by_key.get(spelling_key(start))
            if known and (start in known.spellings or known.level_one & candidate.level_one):
                return True
        return False

    def _agree(self, candidate: Company, known: Company, name: str) -> bool:
        is_distinctive = name in known.spellings or not self._vocabulary.is_ambiguous(name)
        if is_distinctive or known.level_one & candidate.level_one:
            return True
        return known.country == candidate.country

    def _merge(self, candidate: Company, known: Company) -> None:
        # A listed subsidiary that is only a brand here must not lend its ticker to its parent.
        is_brand = spelling_key(without_holding(candidate.name)) in map(spelling_key, known.brands)
        if is_brand or _schemes(known.identifiers) & _schemes(candidate.identifiers):
            return
        for ours, theirs in ((known.tickers, candidate.tickers), (known.identifiers, candidate.identifiers)):
            for fact in theirs:
                if fact not in self._by_fact and not _schemes([fact]) & _schemes(ours):
                    ours.append(fact)
                    self._by_fact[fact] = known

    def _is_free(self, name: str) -> bool:
        return spelling_key(name) not in self._by_key and not self._vocabulary.is_hopeless(name)

    def _admit(self, company: Company) -> bool:
        if not company.sectors or not self._is_free(company.name):
            return False
        company.id = self._choose_id(company)
        self._by_id[company.id] = self._by_key[spelling_key(company.name)] = company
        self._by_fact |= dict.fromkeys(company.tickers + company.identifiers, company)
        company.name = self._vocabulary.mark(company.name)
        return True

    def _choose_id(self, company: Company) -> str:
        for fact in [*company.identifiers, company.name]:
            if (earlier := self._earlier_ids.get(fact)) and earlier not in self._by_id:
                return earlier
        base = choice = slug(company.name)
        number = 1
        while choice in self._by_id or choice in self._reserved_ids:
            number += 1
            choice = f"{base}-{number}"
        return choice
