"""The bundled taxonomy, companies, lexicon and briefs as records."""

from functools import cache

from msgspec.structs import replace

from classifier.companies.descriptors import phrase_key
from classifier.companies.rows import parse_company
from classifier.corpus import Document
from classifier.features.terms import content_positions
from classifier.formats.bundled import items, rows
from classifier.knowledge import Distribution, Knowledge, Lexicon, ranked_shares
from classifier.taxonomy import Sector, Taxonomy
from classifier.text.words import WordTable

#: Kinds of writing that have term lists and are no sector.
REGISTERS = ("business", "economy", "none")
#: A company worth this many billion dollars is prominent, as is every written one.
_PROMINENT_BILLIONS = 5
_WEAK_TERM = 0.25


def starter_taxonomy() -> Taxonomy:
    return Taxonomy(
        tuple(
            Sector(
                row["id"],
                row["name"],
                row["id"].rpartition(".")[0] or None,
                row["definition"],
                items(row["naics"]),
                items(row["iptc"]),
            )
            for row in rows("taxonomy.tsv")
        )
    )


def starter_terms() -> dict[str, dict[str, float]]:
    """The typical words of each sector and register, with their strengths."""
    terms: dict[str, dict[str, float]] = {}
    for row in rows("terms*.tsv"):
        name, weak = row["sector"], dict.fromkeys(items(row.get("weak", "")), _WEAK_TERM)
        terms[name] = weak | terms.get(name, {}) | dict.fromkeys(items(row["terms"]), 1.0)
    return terms


def starter_briefs(part: str) -> list[Document]:
    """The model-written briefs in `train`, `dev` or `test`."""
    return [
        Document(f"{part}-{number}", row["title"], row["text"], items(row["labels"]))
        for number, row in enumerate(rows(f"briefs/{part}/*.tsv"))
    ]


def starter_knowledge(taxonomy: Taxonomy) -> Knowledge:
    phrases: dict[str, list[str]] = {}
    descriptors: dict[str, Distribution] = {}
    for row in rows("descriptors.tsv"):
        key = phrase_key(row["phrase"])
        phrases.setdefault(row["kind"], []).append(key)
        if row["sectors"]:
            descriptors[key] = _shares(row["sectors"], taxonomy)
    kinds = (tuple(phrases[kind]) for kind in ("type", "collective", "domain", "agent", "decoy"))
    types, collectives, domains, agents, decoys = kinds
    lexicon = Lexicon(types, collectives, domains, agents, decoys, _topics(taxonomy))
    shares = cache(lambda cell: _shares(cell, taxonomy))
    companies = [
        replace(
            parse_company(row, items),
            sectors=shares(row["sectors"]),
            prominent=table == "written-*" or int(row["billions"] or 0) >= _PROMINENT_BILLIONS,
        )
        for table in ("written-*", "listed", "brands", "exchanges")
        for row in rows(f"companies/{table}.tsv")
    ]
    return Knowledge.compile(companies, lexicon, descriptors)


def _shares(cell: str, taxonomy: Taxonomy) -> Distribution:
    return taxonomy.spread(ranked_shares(items(cell)))


def _topics(taxonomy: Taxonomy) -> dict[str, tuple[int, ...]]:
    table = WordTable()
    single_words: dict[str, list[str]] = {}
    for sector, terms in starter_terms().items():
        if sector in taxonomy or sector == "business":
            single_words.setdefault(sector.partition(".")[0], []).extend(
                term for term, strength in terms.items() if strength == 1 and term.isalpha()
            )
    for row in rows("descriptors.tsv"):
        if row["phrase"].isalpha() and len(sectors := items(row["sectors"])) == 1:
            single_words[sectors[0].partition(".")[0]].append(row["phrase"])
    topics = {}
    for sector, terms_of_sector in single_words.items():
        words = table.read("", " ".join(terms_of_sector))
        topics[sector] = tuple(sorted(set(words.stems[content_positions(words)].tolist()) - {0}))
    return topics
