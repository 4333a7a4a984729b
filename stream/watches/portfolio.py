"""A portfolio: a spreadsheet's rows, and the company that each one means."""

from collections import Counter
from dataclasses import replace
from itertools import islice
from typing import Annotated, Literal

from msgspec import Meta, Struct

from classifier.errors import InputError
from classifier.knowledge import Knowledge
from classifier.learning.company_table.matching import CompanyRow, Match, match_rows
from stream.watches.holdings import NoCompany, read_holdings

MOST_ROWS = 10_000
#: Looking for a misspelling is slow, and a long list of unknown firms is no list of mistakes.
_MOST_SPELT = 30


class Row(Struct, frozen=True):
    line: int
    typed: str
    outcome: Literal["known", "new", "ambiguous", "unmatched", "skipped"]
    company: Annotated[str | None, Meta(description="Null for a row that is left out of the watch.")]
    explanation: str


class Portfolio(Struct, frozen=True):
    rows: tuple[Row, ...] = ()
    #: Rows that the model must be given: it does not know their firms, or might forget them.
    private: tuple[CompanyRow, ...] = ()

    @property
    def companies(self) -> list[str]:
        return list(dict.fromkeys(row.company for row in self.rows if row.company))

    @property
    def summary(self) -> str:
        counts = Counter(row.outcome for row in self.rows)
        return ", ".join(f"{count:,} {outcome}" for outcome, count in counts.most_common())

    def private_ids(self, knowledge: Knowledge) -> list[str]:
        """Once the model has them. A firm that is in the operator's table too has that table's id."""
        return [match.id for match in match_rows(self.private, knowledge) if match.id]


def read_portfolio(text: str, source: str, knowledge: Knowledge) -> Portfolio:
    holdings = list(islice(read_holdings(text, source, knowledge), MOST_ROWS + 1))
    if not 0 < len(holdings) <= MOST_ROWS:
        raise InputError(f"{source} has {f'over {MOST_ROWS:,}' if holdings else 'no'} rows")
    rows = [
        Row(other.line, other.typed, "skipped", None, f"{other.kind}, not a company")
        for other in holdings
        if isinstance(other, NoCompany)
    ]
    companies, private = [row for row in holdings if isinstance(row, CompanyRow)], list[CompanyRow]()
    for company, match in zip(companies, _matches(companies, knowledge), strict=True):
        explanation = match.describe()
        if match.outcome == "new" and not match.candidates and len(private) < _MOST_SPELT:
            for near in knowledge.suggestions(match.typed, 1):
                explanation += f"; or did you mean {near.name}?"
        if match.outcome == "new" or (match.id and match.candidates[0].source in ("operator", "learned")):
            private.append(company)
        rows.append(Row(match.line, match.typed, match.outcome, match.id, explanation))
    portfolio = Portfolio(tuple(sorted(rows, key=lambda row: row.line)), tuple(private))
    if not portfolio.companies:
        first = portfolio.rows[0]
        raise InputError(
            f"no row of {source} can be followed: {portfolio.summary}. "
            f"Line {first.line} has {first.typed}: {first.explanation}"
        )
    return portfolio


def _matches(rows: list[CompanyRow], knowledge: Knowledge) -> list[Match]:
    """In a column of symbols, one that we do not know is not the name of a new firm."""
    matches = match_rows(rows, knowledge)
    if 2 * sum(_looks_like_a_symbol(row) for row in rows) <= len(rows) or all(
        m.by != "ticker" for m in matches
    ):
        return matches
    return [
        replace(match, outcome="unmatched", id=None)
        if match.outcome == "new" and _looks_like_a_symbol(row)
        else match
        for row, match in zip(rows, matches, strict=True)
    ]


def _looks_like_a_symbol(row: CompanyRow) -> bool:
    return row.is_bare and row.typed.isupper() and " " not in row.typed
