"""Companies as people type them: in a filter, and in the console's box."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from msgspec.structs import replace

from classifier.text.tokens import fold
from stream.archive.filter import Filter
from stream.archive.interface import Archive
from stream.archive.results import Total

if TYPE_CHECKING:
    from classifier.knowledge import Company, Knowledge

_MOST_MEANINGS = 6


def with_companies(filter: Filter, ids: Iterable[str], knowledge: "Knowledge | None") -> Filter:
    """Narrowed to any of these companies or their subsidiaries. The model need not know them."""
    chosen = list(ids)
    pairs = [(other, id) for id in chosen for other in _counted_as(knowledge, id)] if knowledge else []
    return filter.narrowed("company", *chosen) & Filter(subsidiaries=tuple(pairs))


def meanings(archive: Archive, knowledge: "Knowledge | None", typed: str) -> list[tuple[str, str]]:
    """The id and name of the company that is meant, or of each that may be."""
    stray = archive.total("company", typed)
    known = _candidates(knowledge, typed) if knowledge and not stray else []
    if knowledge and known:
        named = [company for company in known if fold(typed) in (company.id, fold(company.name))]
        prominent = [company for company in known if company.prominent]
        # Listings on different exchanges share tickers, and no one of them is the usual meaning.
        likeliest = named[:1] or ((prominent or known) if _is_symbol(knowledge, typed) else known[:1])
        return [(company.id, company.name) for company in (likeliest if len(likeliest) == 1 else known)]
    exact = stray or archive.total("company", typed.lower()) or archive.named("company", typed)
    found = [exact] if exact else archive.totals("company", _MOST_MEANINGS, f"{typed} ")
    return [(total.value, total.name) for total in found]


def companies_called(archive: Archive, knowledge: "Knowledge", typed: str, limit: int) -> list[Total]:
    """Those with this name, alias or ticker, then those with a name that starts so, the busiest first."""
    exact = {c.id: c.name for c in _candidates(knowledge, typed)} if typed else {}
    # "lid" is the start of Lidl sooner than the ticker LID.
    first = exact if typed.isupper() or knowledge.with_name(typed) else {}
    starting = {total.value: total.name for total in archive.totals("company", limit, typed)}
    starting |= {company.id: company.name for company in knowledge.completions(typed, limit)}
    found = [company_total(archive, knowledge, Total(*pair, 0)) for pair in (exact | starting).items()]
    return sorted(found, key=lambda total: (total.value not in first, -total.articles))[:limit]


def company_total(archive: Archive, knowledge: "Knowledge", total: Total) -> Total:
    """With as many articles as the company's list has."""
    known = knowledge.by_id.get(total.value)
    count = archive.matches(with_companies(Filter(), [total.value], knowledge))
    return replace(total, name=known.name if known else total.name, articles=count.articles)


def _candidates(knowledge: "Knowledge", typed: str) -> list["Company"]:
    if typed not in knowledge.by_id and knowledge.with_name(typed):
        # Only a name in capitals is looked up as a ticker too.
        typed = typed.upper() if _is_symbol(knowledge, typed) else typed.capitalize()
    return knowledge.candidates(typed)


def _is_symbol(knowledge: "Knowledge", typed: str) -> bool:
    """Whether it may be a ticker, as `aal` and `ba` may. "Coop" and "M&S" are names, not COOP and MS."""
    named = knowledge.with_name(typed)
    in_capitals = typed.isupper() or any(typed.upper() in company.aliases for company in named)
    return not named or (in_capitals and "&" not in typed)


def _counted_as(knowledge: "Knowledge", id: str) -> list[str]:
    if id in knowledge.by_id:
        return [company.id for company in knowledge.subsidiaries(id)]
    # Where the tagger once failed to link Lloyds, `lloyds` is both a stray id and what people type.
    namesakes = [company.id for company in knowledge.with_name(id)[:1]]
    return namesakes + [other for namesake in namesakes for other in _counted_as(knowledge, namesake)]
