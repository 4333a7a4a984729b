import csv
import gzip
import re
from collections import Counter

from classifier.companies.descriptors import phrase_key
from classifier.formats.bundled import rows
from classifier.starter.sources import REGISTERS, starter_briefs, starter_taxonomy, starter_terms
from classifier.text.names import name_key

LEVEL_ONE = """agriculture food-drink oil-gas power-utilities metals-mining chemicals paper-packaging
    construction real-estate machinery automotive aerospace-defence electronics software-internet
    telecoms media banking insurance investment pharma-biotech health-care retail consumer-goods
    travel-leisure transport business-services"""
TAXONOMY = starter_taxonomy()
LEVEL_TWO = {sector.id for sector in TAXONOMY.sectors if sector.parent}


def repeated(values):
    return [value for value, count in Counter(values).items() if count > 1]


def test_the_taxonomy_has_the_contracts_sectors_with_definitions_and_codes():
    assert [sector.id for sector in TAXONOMY.sectors if not sector.parent] == LEVEL_ONE.split()
    assert len(LEVEL_TWO) >= 180
    assert not repeated(TAXONOMY.ids)
    assert all(s.definition and s.naics and (s.parent or s.id) in TAXONOMY for s in TAXONOMY.sectors)


def test_the_codes_exist_in_naics_and_iptc(shared_data):
    for field, file in (("naics", "naics-2022/codes.csv.gz"), ("iptc", "iptc-media-topics/topics.csv.gz")):
        with gzip.open(shared_data / "taxonomies" / file, "rt", encoding="utf-8") as table:
            codes = {row["code"].removeprefix("medtop:") for row in csv.DictReader(table)}
        assert {code for sector in TAXONOMY.sectors for code in getattr(sector, field)} <= codes


def test_companies_are_distinct_and_complete(tagger):
    companies = tagger.model.knowledge.companies
    assert len(companies) >= 35_000
    assert sum(company.prominent for company in companies) >= 2_500
    assert not repeated(company.id for company in companies)
    assert not repeated(
        key for c in companies for key in {name_key(s) for s in (c.name, *c.aliases, *c.brands)}
    )
    assert all(re.fullmatch("[a-z0-9-]+", c.id) for c in companies)
    assert sum(bool(company.sectors) for company in companies) >= 28_000
    assert all(re.fullmatch("[A-Z]{2}", c.country) for c in companies if c.country)
    assert sum(company.prominent and bool(company.tickers) for company in companies) >= 2_500
    by_id = tagger.model.knowledge.by_id
    assert all(
        c.parent in by_id and c not in tagger.model.knowledge.subsidiaries(c.id)
        for c in companies
        if c.parent
    )


def test_the_lexicon_covers_every_sector_once(tagger):
    assert not repeated(phrase_key(row["phrase"]) for row in rows("descriptors.tsv"))
    assert {id for sectors in tagger.model.knowledge.descriptors.values() for id in sectors} == set(
        TAXONOMY.ids
    )
    assert set(starter_terms()) == {*TAXONOMY.ids, *REGISTERS}


def test_each_set_of_briefs_covers_every_sector_and_shares_no_text():
    parts = [starter_briefs(part) for part in ("train", "dev", "test")]
    for briefs in parts:
        assert LEVEL_TWO <= {label for brief in briefs for label in brief.labels} <= set(TAXONOMY.ids)
        assert sum(not brief.labels for brief in briefs) >= 50
        assert all(brief.title for brief in briefs)
    assert not repeated(brief.text or brief.title for briefs in parts for brief in briefs)
