"""Rebuild exchanges.tsv from exchanges' lists, and refresh the other tables' tickers, ISINs and values.

classifier/starter/companies/SOURCES.md says where the lists come from.
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from bench.company_sources.exchange_lists import read_lists
from bench.company_sources.index_members import read_indices, share_classes
from bench.company_sources.names import slug, spelling_key, without_holding
from bench.company_sources.tables import STARTER, Company, read_companies, read_crosswalk, write_companies
from bench.company_sources.vocabulary import Vocabulary

#: These lists are whole and recent, so a ticker that they lack has gone.
_AMERICAN = ("XNYS:", "XNAS:", "XASE:")
#: These lists are old and full of foreign firms' second listings. They count for the home countries alone.
_OLD_LISTS = {"XLON": ["GB", "JE", "GG", "IM"], "XETR": ["DE"], "XFRA": ["DE"]}
#: English news shortens these countries' names to their first word.
_SHORTENED = {"US", "GB", "IE", "CA", "AU", "NZ", "ZA", "IL", "SG"}
#: The market value from which a firm may go by a short form that is a word, a surname or a place.
_FAMOUS_BILLIONS = 25
_MOST_ISINS = 3
_DRUG_MAKER = re.compile(r"[tT]herapeutics|Pharmaceuticals?\b|Biopharma")
_LINE_OF_BUSINESS = re.compile(
    r" (?:Therapeutics|Pharmaceuticals?|Pharma|Biosciences?|Technologies|Technology|Systems|Industries"
    r"|Financial|Energy|Resources|Medical|Health|Healthcare|Brands|Networks|Software|Semiconductor"
    r"|Solutions|Partners|Entertainment|Communications|Foods|Bancorp|Bancshares|Worldwide|Enterprises"
    r"|Labs|Sciences|Automotive)$"
)


class Merger:
    """A spelling keeps the company that has it, and a company keeps its id."""

    def __init__(self, known: list[Company], earlier: list[Company], vocabulary: Vocabulary) -> None:
        self.added: list[Company] = []
        self._vocabulary = vocabulary
        self._corrections = read_crosswalk("corrections.tsv")
        self._by_id = {company.id: company for company in known}
        self._by_key = {spelling_key(name): company for company in known for name in company.spellings}
        self._by_fact = {fact: c for c in known for fact in (*map(_listing, c.tickers), *c.identifiers)}
        self._earlier_ids = {spelling_key(company.name): company.id for company in earlier}
        self._taken_ids = {*self._by_id, *self._earlier_ids.values()}
        #: Who has each ticker now.
        self._holders: dict[str, Company] = {}

    def add(self, row: Company) -> None:
        correction = next(
            (self._corrections[k] for k in (*row.tickers, row.name) if k in self._corrections), ""
        )
        if correction == "drop":
            return
        if correction.startswith("sector="):
            row.sectors = [correction.removeprefix("sector=")]
        known = self._by_id.get(correction.removeprefix("same=")) or self._same_company(row)
        if known:
            self._refresh(known, row)
        elif self._is_free(row.name):
            self._admit(row)

    def drop_stale_tickers(self) -> None:
        for company in self._by_id.values():
            company.tickers = [
                ticker
                for ticker in company.tickers
                if not ticker.startswith(_AMERICAN) or self._holders.get(_listing(ticker)) is company
            ]
        self._by_fact = {
            fact: c for c in self._by_id.values() for fact in (*map(_listing, c.tickers), *c.identifiers)
        }

    def add_share_classes(self, row: Company) -> None:
        """Further ISINs become `isin2` and so on, and a second American symbol a second ticker."""
        (ticker,) = row.tickers
        listed, named = self._by_fact.get(_listing(ticker)), self._by_key.get(spelling_key(row.name))
        known = listed if listed and _starts(listed.spellings) & _starts([row.name]) else None
        if not listed and named and ticker.startswith(_AMERICAN):
            sister = next((t for t in named.tickers if _listing(t)[:7] == ticker[:7]), None)
            if sister:
                named.tickers.append(sister[:5] + ticker[5:])
                known = self._by_fact[_listing(ticker)] = named
        if not known:
            return
        for isin in row.identifiers:
            own = [fact.partition("=")[2] for fact in known.identifiers if fact.startswith("isin")]
            if isin not in own and f"isin={isin}" not in self._by_fact and len(own) < _MOST_ISINS:
                known.identifiers.append(f"isin{len(own) + 1 if own else ''}={isin}")
                self._by_fact[f"isin={isin}"] = known

    def add_short_forms(self) -> None:
        """Such as "Kumba" for Kumba Iron Ore, where no other name has that word."""
        companies = self._by_id.values()
        uses = Counter(w for c in companies for w in {w for s in c.spellings for w in slug(s).split("-")})
        large = (company.name.split() for company in companies if company.billions)
        starts = Counter(spelling_key(" ".join(words[:n])) for words in large for n in range(1, len(words)))
        for company in companies:
            name = company.name.rstrip("?")
            first = name.split()[0]
            is_own = first.isalpha() and uses[slug(first)] == 1 and company.country in _SHORTENED
            for alias in (without_holding(name), *[first] * (is_own and bool(company.tickers))):
                self._add_alias(company, alias)
            # A large firm has the best claim to a short form that could also be something else.
            short = _LINE_OF_BUSINESS.sub("", without_holding(name))
            least = _FAMOUS_BILLIONS if self._vocabulary.is_known(short.lower()) else 1
            if (
                int(company.billions or 0) >= least
                and self._is_free(short)
                and starts[spelling_key(short)] == 1
            ):
                company.aliases.append(self._vocabulary.mark(short))
                self._by_key[spelling_key(short)] = company

    def _add_alias(self, company: Company, alias: str) -> None:
        if self._is_free(alias) and not self._vocabulary.is_ambiguous(alias):
            company.aliases.append(alias)
            self._by_key[spelling_key(alias)] = company

    def _same_company(self, row: Company) -> Company | None:
        for isin in row.identifiers:
            if isin in self._by_fact:
                return self._by_fact[isin]
        for ticker in row.tickers:
            known = self._by_fact.get(_listing(ticker))
            # An old symbol may have gone to another firm, or the firm may have a new name.
            if known and (_starts(known.spellings) & _starts([row.name]) or _is_renamed(known, row)):
                return known
        core = without_holding(row.name)
        for name in (row.name, core, f"{core} Group", f"{core} Holdings", *row.aliases):
            known = self._by_key.get(spelling_key(name))
            if known and self._agree(row, known, name):
                return known
        # "Cerebras Systems" is Cerebras, if that is in the same trade and country, and has no listing yet.
        start = core.rpartition(" ")[0]
        known = self._by_key.get(spelling_key(start))
        if known and known.name == start and known.country == row.country and not known.tickers:
            return known if known.level_one & row.level_one else None
        return None

    def _agree(self, row: Company, known: Company, name: str) -> bool:
        if spelling_key(name) in map(spelling_key, known.brands):
            return False  # A listed subsidiary must not lend its ticker to its owner.
        markets = {_listing(t)[:4] for t in known.tickers if self._holders.get(_listing(t)) is known}
        if any(_listing(ticker)[:4] in markets for ticker in row.tickers):
            return False
        same_trade, same_country = known.level_one & row.level_one, known.country == row.country
        if self._vocabulary.is_ambiguous(name):
            unsure_trade = not (row.sectors and known.sectors)
            exact = spelling_key(row.name) == spelling_key(known.name)
            abroad = exact and (" " in name or row.billions or not row.country)
            return bool(
                (same_trade and (same_country or abroad)) or (same_country and (exact or unsure_trade))
            )
        return bool(same_trade or same_country or not (row.country and known.country))

    def _refresh(self, known: Company, row: Company) -> None:
        for ticker in row.tickers:
            if known.country not in _OLD_LISTS.get(ticker[:4], [known.country]):
                continue
            same_market = [t for t in known.tickers if _listing(t)[:4] == _listing(ticker)[:4]]
            if not same_market:
                known.tickers.append(ticker)
            elif ticker.startswith(_AMERICAN) and self._holders.get(_listing(same_market[0])) is not known:
                known.tickers[known.tickers.index(same_market[0])] = ticker
            self._holders[_listing(ticker)] = self._by_fact[_listing(ticker)] = known
        if row.identifiers and not any(fact.startswith("isin=") for fact in known.identifiers):
            known.identifiers += row.identifiers
        self._add_alias(known, row.name)
        known.country = known.country or row.country
        known.sectors = known.sectors or row.sectors
        if row.billions and (not known.billions or (row.tickers and row.tickers[0].startswith(_AMERICAN))):
            known.billions = row.billions

    def _is_free(self, name: str) -> bool:
        return spelling_key(name) not in self._by_key and not self._vocabulary.is_hopeless(name)

    def _admit(self, row: Company) -> None:
        row.id = self._earlier_ids.get(spelling_key(row.name), "")
        if not row.id:
            choices = (slug(row.name), *(f"{slug(row.name)}-{number}" for number in range(2, 99)))
            row.id = next(id for id in choices if id not in self._taken_ids)
        self._taken_ids.add(row.id)
        self._by_id[row.id] = self._by_key[spelling_key(row.name)] = row
        aliases, row.aliases = row.aliases, []
        for alias in aliases:
            self._add_alias(row, alias)
        self._by_fact |= dict.fromkeys((*map(_listing, row.tickers), *row.identifiers), row)
        self._holders |= dict.fromkeys(map(_listing, row.tickers), row)
        owner = self._by_key.get(spelling_key(row.name.removesuffix(" India")))
        if (
            owner
            and owner is not row
            and owner.country not in ("IN", "")
            and "?" not in owner.name
            and owner.tickers
        ):
            row.parent = owner.id
        row.name = self._vocabulary.mark(row.name)
        self.added.append(row)


def _listing(ticker: str) -> str:
    """American exchanges share one set of symbols."""
    return "XNYS" + ticker[4:] if ticker.startswith(_AMERICAN) else ticker


def _is_renamed(known: Company, row: Company) -> bool:
    return bool(known.level_one & row.level_one) or not (row.sectors or known.identifiers)


def _starts(names: Iterable[str]) -> set[str]:
    return {spelling_key(name)[:3] for name in names}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.company_sources.exchanges", description=__doc__)
    parser.add_argument("lists", type=Path, help="folder of the exchanges' lists")
    parser.add_argument("pytickersymbols", type=Path, help="folder of that unpacked package")
    parser.add_argument("--words", type=Path, nargs="+", required=True, help="word lists, one word a line")
    options = parser.parse_args()

    tables = {path: read_companies(path) for path in sorted(STARTER.glob("*.tsv"))}
    earlier = tables.pop(STARTER / "exchanges.tsv", [])
    vocabulary = Vocabulary(options.words)
    merger = Merger([company for table in tables.values() for company in table], earlier, vocabulary)
    for row in read_lists(options.lists, vocabulary):
        merger.add(row)
    for company in (*merger.added, *tables[STARTER / "listed.tsv"]):
        # Exchanges and the SEC file many of these under diagnostics or chemicals.
        if _DRUG_MAKER.search(company.name) and "pharma-biotech" not in company.level_one:
            company.sectors = ["pharma-biotech.biotechnology"]
    merger.drop_stale_tickers()
    for row in share_classes(read_indices(options.pytickersymbols)):
        merger.add_share_classes(row)
    merger.add_short_forms()
    for path, companies in (tables | {STARTER / "exchanges.tsv": merger.added}).items():
        write_companies(path, companies)
        print(f"{len(companies):6} {path.name}")


if __name__ == "__main__":
    main()
