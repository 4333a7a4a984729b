"""A portfolio: a spreadsheet's rows, and the company that each one means."""

from collections import Counter

from msgspec import Struct

from classifier.errors import InputError
from classifier.knowledge import Knowledge
from classifier.learning.company_table.matching import CompanyRow, match_rows
from classifier.learning.company_table.reading import parse_companies

MOST_ROWS = 10_000
#: Looking for a misspelling is slow, and a long list of unknown firms is no list of mistakes.
_MOST_SPELT = 30


class Row(Struct, frozen=True):
    line: int
    typed: str
    #: `known`, `new`, `ambiguous` or `unmatched`. The last two are left out of the watch.
    outcome: str
    company: str | None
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
    listings = parse_companies(text, source, None)
    if not 0 < len(listings) <= MOST_ROWS:
        raise InputError(f"{source} has {len(listings):,} rows, and a portfolio takes 1 to {MOST_ROWS:,}")
    rows, private = [], list[CompanyRow]()
    for listing, match in zip(listings, match_rows(listings, knowledge), strict=True):
        explanation = match.describe()
        if match.outcome == "new" and not match.candidates and len(private) < _MOST_SPELT:
            explanation += "".join(
                f"; or did you mean {c.name}?" for c in knowledge.suggestions(match.typed, 1)
            )
        if match.outcome == "new" or (match.id and match.candidates[0].source in ("operator", "learned")):
            private.append(listing)
        rows.append(Row(match.line, match.typed, match.outcome, match.id, explanation))
    portfolio = Portfolio(tuple(rows), tuple(private))
    if not portfolio.companies:
        first = f"Line {rows[0].line}, {rows[0].typed}, is {rows[0].explanation}"
        raise InputError(f"no row of {source} can be followed: {portfolio.summary}. {first}")
    return portfolio
