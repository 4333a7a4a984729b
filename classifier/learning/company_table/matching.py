"""Which known company each row of a user's table means."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from classifier.english.cues import ENDING, TRADE, VAGUE, WORDS
from classifier.english.holdings import HEADING_WORDS
from classifier.knowledge import Company, Knowledge, identifier_key
from classifier.text.names import name_key, plain_key
from classifier.text.tickers import parse_ticker
from classifier.text.tokens import slug

ISIN = re.compile(r"[A-Za-z]{2}[A-Za-z0-9]{9}\d")
_COMMON_WORDS = WORDS[ENDING] | WORDS[TRADE] | WORDS[VAGUE] | {"&", "of", "'s"}
_MOST_SHOWN = 5
_LONGEST_NAME = 14


@dataclass(frozen=True)
class CompanyRow:
    #: As the row gives it, with no sectors.
    company: Company
    #: With their parents. None where the row leaves them as they are.
    sectors: tuple[str, ...] | None
    line: int = 0

    @property
    def is_bare(self) -> bool:
        """It has nothing but a name, or a code in the name's place."""
        return self.sectors is None and self.company == Company("", self.company.name)

    @property
    def typed(self) -> str:
        """What a person would know the row by."""
        row = self.company
        return row.name or [*(t.symbol for t in row.tickers), *row.identifiers.values(), row.id][0]


@dataclass(frozen=True)
class Match:
    line: int
    typed: str
    #: `new` is a firm that we did not know. An `ambiguous` or `unmatched` row is not applied.
    outcome: Literal["known", "new", "ambiguous", "unmatched"]
    #: What matched: `id`, `ticker`, `name`, or an identifier's kind such as `isin`.
    by: str = ""
    #: The company's id in events.
    id: str | None = None
    #: All that the row may mean, with the one chosen first.
    candidates: tuple[Company, ...] = ()

    def describe(self) -> str:
        names = [_described(company) for company in self.candidates[:_MOST_SHOWN]]
        if self.outcome == "known":
            others = f"; not {' or '.join(names[1:])}" if names[1:] else ""
            return f"{names[0]}, by {self.by}{others}"
        if self.outcome == "new":
            return f"new, as {self.id}" + (f"; not {' or '.join(names)}" if names else "")
        if self.outcome == "ambiguous":
            return f"ambiguous: {' or '.join(names)}. Add its name, exchange or ISIN"
        return "not known: if it is a company, give its full name"


def match_rows(rows: Iterable[CompanyRow], knowledge: Knowledge) -> list[Match]:
    return [_match(row, knowledge) for row in rows]


def _match(table_row: CompanyRow, knowledge: Knowledge) -> Match:
    row, line, typed = table_row.company, table_row.line, table_row.typed
    by, found = _candidates(table_row, knowledge)
    if len(found) > 1:
        found = [company for company in found if company.country == row.country] or found
        found.sort(key=lambda company: not company.prominent)
    if found and (len(found) == 1 or (found[0].prominent and not found[1].prominent)):
        # Where the ticker is another company's, the report says so.
        disagreeing = _by_ticker(row, knowledge) if by == "name" else ()
        return Match(line, typed, "known", by, found[0].id, (*found, *disagreeing))
    if found:
        return Match(line, typed, "ambiguous", by, None, tuple(found))
    if not row.name or _is_code(row.name) or (table_row.is_bare and _is_heading(row.name)):
        return Match(line, typed, "unmatched")
    id = row.id or slug(plain_key(row.name))
    passed_over = (*knowledge.with_name(row.name), *_by_ticker(row, knowledge))
    return Match(line, typed, "new", "", id + "-operator" * (id in knowledge.by_id), passed_over)


def _candidates(table_row: CompanyRow, knowledge: Knowledge) -> tuple[str, list[Company]]:
    """By the surest fact that the row gives."""
    row = table_row.company
    if row.id in knowledge.by_id:
        return "id", [knowledge.by_id[row.id]]
    for kind, value in row.identifiers.items():
        if found := knowledge.with_identifier(identifier_key(kind, value)):
            return kind, list(found)
    listed = _by_ticker(row, knowledge)
    if not row.name:
        return ("ticker", listed) if row.tickers else ("id", knowledge.candidates(row.id))
    named = _by_name(row, knowledge)
    # Exchanges give old symbols to new firms, so a ticker counts only where the name agrees.
    if agreed := [company for company in listed if company in named or _share_a_word(row, company)]:
        return "ticker", agreed
    if table_row.is_bare and (found := _by_code(row.name, knowledge, bool(named))):
        # A single column may hold anything.
        by = "name" if named else "identifier" if knowledge.with_identifier(row.name) else "ticker"
        return by, [*named, *(company for company in found if company not in named)]
    return "name", named


def _by_name(row: Company, knowledge: Knowledge) -> list[Company]:
    """A row that names a brand makes a company of it, and one from another country is a namesake."""
    found = []
    for spelling in knowledge.names.like(row.name):
        company = knowledge.companies[spelling.company]
        abroad = len(row.country or "") == 2 and company.country not in (None, row.country)
        loose = spelling.ambiguous and plain_key(spelling.text) != plain_key(row.name)
        if not spelling.brand and company not in found and (company.prominent or not (abroad or loose)):
            found.append(company)
    return found


def _by_ticker(row: Company, knowledge: Knowledge) -> list[Company]:
    return list({c.id: c for ticker in row.tickers for c in knowledge.with_ticker(ticker)}.values())


def _by_code(typed: str, knowledge: Knowledge, is_name: bool) -> list[Company]:
    if typed in knowledge.by_id:
        return [knowledge.by_id[typed]]
    may_be_ticker = typed == typed.upper() or (typed.islower() and not is_name) or _is_code(typed)
    ticker = parse_ticker(typed) if may_be_ticker else None
    return knowledge.with_identifier(typed) or (knowledge.with_ticker(ticker) if ticker else [])


def _is_code(typed: str) -> bool:
    """An ISIN, or plainly a ticker."""
    ticker = None if " " in typed and ":" not in typed and "Equity" not in typed else parse_ticker(typed)
    return bool(ISIN.fullmatch(typed) or typed.isdigit() or (ticker and (ticker.mic or typed[0] == "$")))


def _is_heading(typed: str) -> bool:
    """Or a footnote."""
    words = name_key(typed).split()
    return HEADING_WORDS.issuperset(words) or ":" in words or len(words) > _LONGEST_NAME


def _share_a_word(row: Company, company: Company) -> bool:
    words = set(plain_key(row.name).split()) - _COMMON_WORDS
    return any(words.intersection(plain_key(text).split()) for text in (company.name, *company.aliases))


def _described(company: Company) -> str:
    listing = next((f"{ticker.mic or '?'}:{ticker.symbol}" for ticker in company.tickers), company.country)
    return f"{company.name} ({', '.join(filter(None, (company.id, listing)))})"
