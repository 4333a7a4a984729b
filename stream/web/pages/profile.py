"""What the pages of a company and of a sector both show."""

from dataclasses import dataclass
from datetime import UTC, datetime

from stream.archive import Archive
from stream.archive.filter import Filter
from stream.archive.results import Found
from stream.archive.trends import Alongside, alongside, day_of, start_of
from stream.web.visit import Visit

_LATEST, _LISTED, _CHART_DAYS, _SPARK_DAYS = 15, 7, 90, 30


@dataclass(frozen=True)
class Profile:
    kind: str
    id: str
    articles: int
    latest: list[Found]
    volume: list[tuple[datetime, int]]
    #: The companies and sectors of its articles. Each figure is the length of the list that it links to.
    alongside: Alongside


def profile(visit: Visit, kind: str, id: str, filter: Filter) -> Profile:
    archive, days = visit.archive, _last(_CHART_DAYS)
    if filter.subsidiaries:
        # One article may name several of the group, so their own counts cannot be added up.
        spans = (Filter(since=start_of(day), until=start_of(day + 1)) for day in days)
        volume = [archive.matches(filter & span).articles for span in spans]
    else:
        volume = archive.daily(kind, [id], days)[id]
    return Profile(
        kind=kind,
        id=id,
        articles=archive.matches(filter).articles,
        latest=archive.search(filter, limit=_LATEST).found,
        volume=list(zip(map(start_of, days), volume, strict=True)),
        alongside=alongside(archive, filter, _LISTED, visit.model.knowledge),
    )


def sparklines(archive: Archive, kind: str, values: list[str]) -> dict[str, list[int]]:
    return archive.daily(kind, values, _last(_SPARK_DAYS))


def _last(days: int) -> range:
    today = day_of(datetime.now(UTC))
    return range(today - days + 1, today + 1)
