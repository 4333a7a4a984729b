import pytest

from classifier.corpus import Document
from classifier.corpus.labelling import infer_taxonomy, respell
from classifier.spellings import SectorSpellings, spelling_key
from classifier.starter.sources import starter_taxonomy

TAXONOMY = starter_taxonomy()
SPELLINGS = SectorSpellings(TAXONOMY)


@pytest.mark.parametrize("typed", [str, str.upper, lambda name: name.replace(" and ", " & ")])
def test_every_sector_is_found_by_its_own_name_and_id(typed):
    for sector in TAXONOMY.sectors:
        assert SPELLINGS.listed_in(f"{typed(sector.name)}, {typed(sector.id)}") == (sector.id,)


def test_a_comma_may_stand_for_and():
    assert SPELLINGS.listed_in("Oil, gas; Retail") == ("oil-gas", "retail")


def test_a_path_names_the_lower_sector():
    assert SPELLINGS.id_of("Insurance > Pensions") == "insurance.pensions"


def test_a_name_that_was_split_at_its_comma_is_one_label():
    heating = SPELLINGS.id_of("Heating, cooling and lifts")
    documents = [Document("1", "Title", "Text", ("Retail", "Heating", "cooling and lifts"))]
    taxonomy = infer_taxonomy(documents, TAXONOMY)
    assert len(taxonomy) == len(TAXONOMY)
    assert respell(documents, taxonomy)[0].labels == ("retail", heating)


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("Tech", "software-internet"),
        ("bankng", "banking"),
        ("banks", "banking"),
        ("chips", "electronics.chip-equipment"),
    ],
)
def test_words_that_name_no_sector_get_suggestions(typed, first):
    assert SPELLINGS.suggestions(typed)[0].id == first


def test_nonsense_gets_no_suggestion():
    assert SPELLINGS.suggestions("zzz") == SPELLINGS.suggestions("?") == []


def test_accents_count_however_they_are_stored():
    assert spelling_key("Cafe\u0301s") == spelling_key("CAF\xc9S")
    assert spelling_key("दिन") != spelling_key("दान")
