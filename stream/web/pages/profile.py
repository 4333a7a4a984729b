"""What the pages of a company and of a sector both show."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime

from stream.archive import Archive
from stream.archive.keys import PER_DAY, time_of
from stream.archive.search import Filter, Found, search
from stream.archive.terms import Facet
from stream.archive.trends import daily, day_of, total
from stream.web.rendering import salient

_SAMPLE, _LISTED, _CHART_DAYS, _SPARK_DAYS = 200, 7, 90, 30


@dataclass(frozen=True)
class Profile:
    articles: int
    #: The latest articles, from which the shares come.
    sample: list[Found]
    volume: list[tuple[datetime, int]]
    #: Pairs of id and name, with their articles.
    companies: list[tuple[tuple[str, str], int]]
    sectors: list[tuple[tuple[str, str], int]]


def profile(archive: Archive, facet: Facet) -> Profile:
    kind, value = facet
    sample = search(archive, Filter(facets=(facet,)), limit=_SAMPLE).found
    names = {company.id: company.name for found in sample for company in found.event.companies}
    companies = Counter((c.id, names[c.id]) for found in sample for c in salient(found.event.companies))
    sectors = Counter((sector.id, sector.name) for found in sample for sector in found.event.sectors)
    days, counted = _last(_CHART_DAYS), total(archive, facet)
    volume = daily(archive, kind, [value], days)[value]
    return Profile(
        articles=counted.articles if counted else 0,
        sample=sample,
        volume=[(time_of(day * PER_DAY), count) for day, count in zip(days, volume, strict=True)],
        companies=[item for item in companies.most_common() if ("company", item[0][0]) != facet][:_LISTED],
        sectors=sectors.most_common(_LISTED),
    )


def sparklines(archive: Archive, kind: str, values: list[str]) -> dict[str, list[int]]:
    return daily(archive, kind, values, _last(_SPARK_DAYS))


def _last(days: int) -> range:
    today = day_of(datetime.now(UTC))
    return range(today - days + 1, today + 1)
