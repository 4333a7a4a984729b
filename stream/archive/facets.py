"""What filters see of an event, apart from its words. A change here needs a migration, as in `words`."""

from typing import NamedTuple

from classifier.results import ActivityTag
from stream.records.event import Event

#: Companies with less salience are merely cited.
SALIENT = 0.3
#: An article is about the companies with this much salience.
SUBJECT_SALIENCE = 0.5

#: A kind and a value, such as ("sector", "retail").
Facet = tuple[str, str]
#: The facet that every article has.
ALL: Facet = ("all", "")


class Involvement(NamedTuple):
    """A company's place in an article or in one of its activities. What does not apply is empty."""

    company: str
    parent: str
    activity: str
    role: str
    status: str
    about: bool


def facets(event: Event) -> dict[Facet, str]:
    """Each with its value's name, which is empty for an owner that the article does not name."""
    found = {ALL: "", ("status", event.status): event.status}
    for sector in event.sectors:
        found["sector", sector.id] = sector.name
    for company in event.companies:
        found["company", company.id] = company.name
        if company.parent:
            found.setdefault(("company", company.parent), "")
    for activity in event.activities:
        found["activity", activity.type] = activity.type
        for party, role in _parties(activity):
            if role:
                found["role", role] = role
            if party:
                found.setdefault(("company", party), "")
        if activity.status:
            found["activity_status", activity.status] = activity.status
    for country in event.countries:
        found["country", country] = country
    if event.feed:
        found["feed", event.feed.id] = event.feed.name
    if event.publisher:
        found["publisher", event.publisher] = event.publisher
    return found


def involvements(event: Event) -> list[Involvement]:
    parents = {company.id: company.parent or "" for company in event.companies}
    found = [
        Involvement(c.id, c.parent or "", "", "", "", c.salience >= SUBJECT_SALIENCE) for c in event.companies
    ]
    for activity in event.activities:
        for id, role in _parties(activity):
            found.append(
                Involvement(id, parents.get(id, ""), activity.type, role, activity.status or "", True)
            )
    return list(dict.fromkeys(found))


def _parties(activity: ActivityTag) -> list[tuple[str, str]]:
    """Each id with its role. Events of release 0.1.0 have no roles, and may have no parties."""
    parties = [(id, role) for role, ids in activity.roles.items() for id in ids]
    return parties or [(id, "") for id in activity.companies or [""]]
