"""An article as the rows of an export: one for it, one for each activity, or one for each company."""

from collections.abc import Iterator
from datetime import datetime
from itertools import chain
from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import asdict

from classifier.activity_types import ROLES
from stream.archive.matching import Matcher
from stream.archive.results import Change, Found
from stream.records.event import Event
from stream.records.statement import statement

Rows = Literal["article", "activity", "company"]
Row = dict[str, Any]
_Ids = tuple[str, ...]


class _InStory(Event, frozen=True, kw_only=True):
    story: str | None
    relation: str | None


class _OfArticle(Struct, frozen=True):
    id: str
    revision: int
    published: datetime | None
    first_seen: datetime
    title: str
    url: str | None
    publisher: str | None
    story: str | None
    relation: str | None
    sectors: _Ids
    countries: _Ids


class _OfActivity(_OfArticle, frozen=True):
    type: str
    status: str | None
    score: float
    statement: str
    companies: _Ids
    company_ids: _Ids
    amount: int | None
    currency: str | None
    jobs: int | None
    evidence: str | None


class _OfCompany(_OfArticle, frozen=True):
    company_id: str
    company: str
    known: bool
    parent: str | None
    salience: float
    ticker: str | None
    mic: str | None
    tickers: _Ids
    isin: str | None
    lei: str | None
    cik: str | None
    identifiers: _Ids
    activities: _Ids


#: The columns of a flat row of an article, whose first 19 are where release 0.1.0 put them.
FLAT_ARTICLE = """
    id published first_seen title url publisher feed status sectors scores companies company_ids descriptors
    activities countries language revision model text story relation statements
    """.split()  # noqa: SIM905


def columns(rows: Rows, changes: bool = False) -> dict[str, Any]:
    """Their names and types."""
    kind: Any = {"article": _InStory, "activity": _OfActivity, "company": _OfCompany}[rows]
    own = {field.name: field.type for field in msgspec.structs.fields(kind)}
    roles = dict.fromkeys(ROLES if rows == "activity" else (), _Ids)
    return own | roles | dict.fromkeys(("change", "reason") if changes else (), str)


def as_object(found: Found) -> Row:
    return asdict(found.event) | {"story": found.story, "relation": found.relation}


def rows_of(found: Found, rows: Rows, matcher: Matcher | None = None) -> list[Row]:
    """With a matcher, only the activities or the companies that its filter asks for."""
    if rows == "article":
        return [as_object(found)]
    return list(_activities(found, matcher) if rows == "activity" else _companies(found, matcher))


def rows_of_change(change: Change, rows: Rows, matcher: Matcher | None = None) -> Iterator[Row]:
    """A revision or removal that leaves no row gives one with the id alone, so that the old rows can go."""
    own = rows_of(change.found, rows, matcher) if change.found else []
    for row in own or ([] if change.kind == "arrival" else [{"id": change.id}]):
        yield row | {"change": change.kind, "reason": change.reason}


def flattened(row: Row) -> Row:
    """An article's row with nothing but plain values and lists of text. Any other is flat already."""
    if "schema" not in row:
        return row
    sectors, companies, activities = row["sectors"], row["companies"], row["activities"]
    return row | {
        "feed": row["feed"] and row["feed"].name,
        "sectors": [sector.id for sector in sectors],
        "scores": [f"{sector.score:.2f}" for sector in sectors],
        "companies": [company.name for company in companies],
        "company_ids": [company.id for company in companies],
        "descriptors": [*dict.fromkeys(chain(*(c.descriptors for c in companies), row["descriptors"]))],
        "activities": [activity.type for activity in activities],
        "statements": [str(statement(activity, companies)) for activity in activities],
    }


def _of_article(found: Found) -> Row:
    whole = as_object(found) | {"sectors": tuple(sector.id for sector in found.event.sectors)}
    return {name: whole[name] for name in _OfArticle.__struct_fields__}


def _activities(found: Found, matcher: Matcher | None) -> Iterator[Row]:
    event = found.event
    names = {company.id: company.name for company in event.companies}
    for activity in event.activities:
        if matcher and not matcher.chooses(event, activity):
            continue
        row = _OfActivity(
            **_of_article(found),
            type=activity.type,
            status=activity.status,
            score=activity.score,
            statement=str(statement(activity, event.companies)),
            companies=tuple(names.get(id, id) for id in activity.companies),
            company_ids=activity.companies,
            amount=activity.amount.value if activity.amount else None,
            currency=activity.amount.currency if activity.amount else None,
            jobs=activity.jobs,
            evidence=activity.evidence,
        )
        yield asdict(row) | {role: activity.roles.get(role, ()) for role in ROLES}


def _companies(found: Found, matcher: Matcher | None) -> Iterator[Row]:
    for company in found.event.companies:
        if matcher and matcher.companies and matcher.companies.isdisjoint((company.id, company.parent)):
            continue
        identifiers = {kind.lower(): value for kind, value in company.identifiers.items()}
        main = next(iter(company.tickers), None)
        parts = [
            f"{activity.type}:{role}".rstrip(":")
            for activity in found.event.activities
            for role, ids in (activity.roles or {"": activity.companies}).items()
            if company.id in ids
        ]
        row = _OfCompany(
            **_of_article(found),
            company_id=company.id,
            company=company.name,
            known=company.known,
            parent=company.parent,
            salience=company.salience,
            ticker=main.symbol if main else None,
            mic=main.mic if main else None,
            tickers=tuple(f"{t.mic}:{t.symbol}" if t.mic else t.symbol for t in company.tickers),
            isin=identifiers.get("isin"),
            lei=identifiers.get("lei"),
            cik=identifiers.get("cik"),
            identifiers=tuple(f"{kind}={value}" for kind, value in company.identifiers.items()),
            activities=tuple(dict.fromkeys(parts)),
        )
        yield asdict(row)
