"""Portfolios."""

from functools import cache
from pathlib import Path

from classifier.errors import InputError
from classifier.starter.cache import starter_model
from stream.watches.portfolio import read_portfolio
from tests.fuzz.target import Target

_EXPORTS = Path(__file__).parents[2] / "stream" / "watches" / "portfolios"


@cache
def _knowledge():
    return starter_model().knowledge


def _portfolio(content):
    """Each row is shown with its own line and is followed or left out, or else the error names the file."""
    text = content.decode(errors="replace")
    try:
        rows = read_portfolio(text, "sheet.csv", _knowledge()).rows
    except InputError as error:
        assert "sheet.csv" in str(error)
        return
    assert all(row.typed and 1 <= row.line <= len(text.splitlines()) for row in rows)
    assert all(bool(row.company) == (row.outcome in ("known", "new")) for row in rows)


portfolio = Target(
    _portfolio,
    tuple(path.read_bytes() for path in sorted(_EXPORTS.iterdir())),
    (
        b" ORD",
        b" ETF",
        b"Cash",
        b"*",
        b":",
        b'"',
        b" 5% 2030",
        b"&",
        b"\r",
        b"Open Positions,Data,",
        b"Trade Date",
    ),
)
