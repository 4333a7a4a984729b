"""Putting the operator's companies into a knowledge base. They outrank the starter's and all evidence."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from classifier.english.legal_forms import without_legal_form
from classifier.knowledge import LISTED_SUPPORT, Company, Distribution, Knowledge
from classifier.learning.company_table.matching import CompanyRow, match_rows
from classifier.text.names import bare_key


def apply_rows(
    knowledge: Knowledge, rows: Sequence[CompanyRow], ordinary: Collection[str], own_labels: bool = False
) -> tuple[Knowledge, dict[str, Distribution]]:
    """The knowledge with these companies first, and by id the sectors that the rows give.

    A new name that is among the `ordinary` words will need context. With `own_labels`, the rows' sectors are
    those of a model from `train`, and not the knowledge base's.
    """
    if not rows:
        return knowledge, {}
    own: dict[str, Company] = {}
    given: dict[str, Distribution] = {}
    for row, match in zip(rows, match_rows(rows, knowledge), strict=True):
        typed, id = row.company, match.id
        if id is None:
            continue
        old = knowledge.by_id.get(id)
        if old and (not typed.name or (match.by != "name" and typed == Company("", typed.name))):
            typed = replace(typed, name=old.name)  # A ticker or an ISIN is no spelling.
        if old and typed.id not in ("", id):
            typed = replace(typed, identifiers={"operator": typed.id} | typed.identifiers)
        if old and old.source == "learned":  # The operator's name stands, whatever the news has taught since.
            old = replace(old, name=typed.name, aliases=(old.name, *old.aliases))
        company = _merged(own.get(id) or old or _unlisted(id, typed, ordinary), typed)
        if row.sectors is not None:
            given[id] = given.get(id, {}) | dict.fromkeys(row.sectors, 1.0)
            # In a model of own labels, the old sectors would go on speaking through the starter's stages.
            company = replace(company, sectors={} if own_labels else given[id])
        own[id] = company
    ids = {bare_key(company.name): id for id, company in own.items()} | {id: id for id in own}
    listed = [replace(c, parent=_parent(c, ids, knowledge)) if c.parent else c for c in own.values()]
    others = (company for company in knowledge.companies if company.id not in own)
    return Knowledge.compile([*listed, *others], knowledge.lexicon, knowledge.descriptors), given


def apply_watched(knowledge: Knowledge, watched: Sequence[Company], ordinary: Collection[str]) -> Knowledge:
    """With the companies of watches. Those that are known from nothing else get the source `watch`."""
    applied, _ = apply_rows(knowledge, missing_rows(knowledge, watched), ordinary)
    companies = [c if c.id in knowledge.by_id else replace(c, source="watch") for c in applied.companies]
    return replace(applied, companies=companies)


def without_watched(knowledge: Knowledge) -> Knowledge:
    """Rows are matched against this, or a mended row would find the firm that its mistake had made."""
    others = [company for company in knowledge.companies if company.source != "watch"]
    if len(others) == len(knowledge.companies):
        return knowledge
    return Knowledge.compile(others, knowledge.lexicon, knowledge.descriptors)


def missing_rows(knowledge: Knowledge, watched: Sequence[Company]) -> list[CompanyRow]:
    """The companies of watches that the operator has not yet given."""
    rows = [CompanyRow(company, None) for company in watched]
    given = {company.id for company in knowledge.companies if company.source == "operator"}
    matches = zip(rows, match_rows(rows, knowledge), strict=True)
    return [row for row, match in matches if match.id and match.id not in given]


def _parent(company: Company, own_ids: dict[str, str], knowledge: Knowledge) -> str | None:
    """The column may hold an id or a name, of another row or of a known company."""
    typed = company.parent or ""
    known = knowledge.find(typed)
    id = own_ids.get(typed) or own_ids.get(bare_key(typed)) or (known.id if known else None)
    return None if id == company.id else id


def _unlisted(id: str, row: Company, ordinary: Collection[str]) -> Company:
    """Registers write "Acme Holdings plc" where the news writes "Acme Holdings"."""
    short = without_legal_form(row.name)
    aliases = (short,) if short != row.name else ()
    return Company(
        id, row.name, aliases, ambiguous=tuple(s for s in (row.name, *aliases) if s.lower() in ordinary)
    )


def _merged(old: Company, row: Company) -> Company:
    def joined(*parts: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(text for part in parts for text in part))

    # A bare symbol says less than the listing that we know.
    vague = all(t.mic is None and any(t.symbol == o.symbol for o in old.tickers) for t in row.tickers)
    return replace(
        old,
        aliases=tuple(text for text in joined(old.aliases, (row.name,), row.aliases) if text != old.name),
        brands=joined(old.brands, row.brands),
        ambiguous=joined(tuple(text for text in old.ambiguous if text not in row.aliases), row.ambiguous),
        country=row.country or old.country,
        tickers=old.tickers if vague else row.tickers,
        identifiers=old.identifiers | row.identifiers,
        support=LISTED_SUPPORT,
        prominent=True,
        source="operator",
        parent=row.parent or old.parent,
    )
