"""Volume by sector, and each sector's page."""

from datetime import UTC, datetime

from aiohttp import web

from classifier.taxonomy import Sector
from stream.archive.trends import Surge, surges, total
from stream.web.console import Visit
from stream.web.pages.profile import profile, sparklines
from stream.web.rendering import render

_BUSY = 8


def overview(visit: Visit) -> web.Response:
    sectors = [sector for sector in visit.console.model.taxonomy.sectors if not sector.parent]
    # A busy level-II sector makes its parent busy too, so each family is shown once.
    families: dict[str, Surge] = {}
    for surge in surges(visit.archive, "sector", datetime.now(UTC), 4 * _BUSY):
        families.setdefault(surge.value.partition(".")[0], surge)
    busy = list(families.values())[:_BUSY]
    series = sparklines(visit.archive, "sector", [s.id for s in sectors] + [s.value for s in busy])
    sectors.sort(key=lambda sector: -sum(series[sector.id]))
    return render("sectors.html", sectors=sectors, busy=busy, series=series)


def sector(visit: Visit) -> web.Response:
    taxonomy, archived = visit.console.model.taxonomy, total(visit.archive, ("sector", visit.id))
    if visit.id in taxonomy:
        subject = taxonomy[visit.id]
    elif archived:
        subject = Sector(visit.id, archived.name, definition="The live model does not have this sector.")
    else:
        raise web.HTTPNotFound(text="There is no such sector.")
    children = [child for child in taxonomy.sectors if child.parent == subject.id]
    series = sparklines(visit.archive, "sector", [child.id for child in children])
    return render(
        "sector.html",
        sector=subject,
        parent=taxonomy[subject.parent] if subject.parent else None,
        children=sorted(children, key=lambda child: -sum(series[child.id])),
        series=series,
        profile=profile(visit.archive, ("sector", subject.id)),
    )
