import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.formats.bundled import items, rows
from classifier.places import gazetteer


@pytest.mark.parametrize(
    ("title", "text", "countries"),
    [
        ("Volvo Cars opens a plant in Slovakia", "The Swedish carmaker will hire 3,000 people.", ["SK"]),
        ("Air France jet diverted", "The Air France flight landed in Nairobi.", ["KE"]),
        ("Rates rise", "OSLO (Reuters) - The bank raised rates.", ["NO"]),
        ("U.S. factory output rises", "", ["US"]),
        ("Drought in New Mexico", "", ["US"]),
        ("Floods in New South Wales", "", ["AU"]),
        ("Strike in Northern Ireland", "", ["GB"]),
        ("Traffic stops in Sao Paulo", "", ["BR"]),
        ("Cocoa crop fails in Côte d’Ivoire", "", ["CI"]),
        ("Japan and India sign a pact", "It was signed in Delhi.", ["IN", "JP"]),
        ("Exports grow", "Sales to Turkey doubled.", ["TR"]),
        ("New port opens in Jordan", "", ["JO"]),
        ("Plant opens in Georgia", "", ["US"]),
        ("Plant opens in Georgia", "It stands outside Tbilisi.", ["GE"]),
        ("Toyota raises prices", "", ["JP"]),
        ("Moody's downgrades Tesco", "", ["GB"]),
        ("Microsoft to buy Toyota for $90bn", "", ["JP"]),
        ("EU fines Google", "", []),
        ("Italy fines Google", "", ["IT"]),
        ("Sebi fines Citigroup", "", ["IN"]),
        ("Bakery raises prices", "A loaf now costs £2.", ["GB"]),
        ("Bakery raises prices", "A loaf now costs A$5.", ["AU"]),
    ],
)
def test_the_scene_is_found(tagger, title, text, countries):
    assert list(tagger.tag(title, text).countries) == countries


@pytest.mark.parametrize(
    "text",
    [
        "Tell us what you think. Contact Us. FOLLOW US",
        "Turkey is dear this year, so polish the china and serve chad.",
        "Jordan said that Chad and Victoria had left.",
        "Prices rose across Latin America and Europe.",
        "She met Jack London and Paris Hilton.",
        "A barrel costs $80.",
    ],
)
def test_words_that_only_look_like_countries_give_none(tagger, text):
    assert tagger.tag("", text).countries == ()


def test_every_country_is_found_by_its_first_name(tagger):
    for row in rows("places.tsv"):
        name = items(row["names"])[0]
        if row["country"] and name != "Georgia":
            assert tagger.tag("", f"It rained in {name} today.").countries == (row["country"],), name


WORDS = st.sampled_from([*(word.title() for word in sorted(gazetteer())), "in", "-", "Tesco", "’s"])


@given(st.lists(WORDS, max_size=40).map(" ".join) | st.text())
def test_any_text_gives_a_few_distinct_codes(tagger, text):
    countries = tagger.tag(text, text).countries
    assert len(set(countries)) == len(countries) <= 3
    assert all(len(code) == 2 and code.isupper() for code in countries)
