"""Volume by sector, and each sector's page."""

from datetime import UTC, datetime

from aiohttp import web

from classifier.taxonomy import Sector
from stream.archive.filter import Filter
from stream.archive.trends import surges
from stream.web.pages.profile import profile, sparklines
from stream.web.visit import Visit

_BUSY = 12


def overview(visit: Visit) -> web.Response:
    sectors = [sector for sector in visit.model.taxonomy.sectors if not sector.parent]
    busy = surges(visit.archive, "sector", datetime.now(UTC), _BUSY)
    series = sparklines(visit.archive, "sector", [s.id for s in sectors] + [s.value for s in busy])
    sectors.sort(key=lambda sector: -sum(series[sector.id]))
    return visit.render("sectors.html", sectors=sectors, busy=busy, series=series)


def sector(visit: Visit) -> web.Response:
    taxonomy, archived = visit.model.taxonomy, visit.archive.total("sector", visit.id)
    if visit.id in taxonomy:
        subject = taxonomy[visit.id]
    elif archived:
        subject = Sector(visit.id, archived.name, definition="The live model does not have this sector.")
    else:
        raise web.HTTPNotFound(text="There is no such sector.")
    children = [child for child in taxonomy.sectors if child.parent == subject.id]
    series = sparklines(visit.archive, "sector", [child.id for child in children])
    return visit.render(
        "sector.html",
        sector=subject,
        parent=taxonomy[subject.parent] if subject.parent else None,
        children=sorted(children, key=lambda child: -sum(series[child.id])),
        series=series,
        profile=profile(visit, "sector", subject.id, Filter().narrowed("sector", subject.id)),
    )
