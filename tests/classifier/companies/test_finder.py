import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st


def companies(tagger, text, title=""):
    return {company.name: company for company in tagger.tag(title, text).companies}


def test_spellings_of_one_company_are_merged(tagger):
    found = companies(tagger, "Apple Inc. raised prices. Apple’s shares rose, and investors praised Apple.")
    assert list(found) == ["Apple"]
    assert found["Apple"].known
    assert found["Apple"].mentions == ("Apple Inc", "Apple")


@pytest.mark.parametrize(
    ("title", "id"),
    [
        ("NESTLE CUTS JOBS", "nestle"),
        ("Why Nestlé Is Cutting Jobs Across Europe", "nestle"),
        ("Marks and Spencer opens a store", "marks-and-spencer"),
        ("Rolls Royce wins an engine order", "rolls-royce"),
        ("McDonald’s raises prices", "mcdonalds"),
        ("Bookings rise at easyJet", "easyjet"),
    ],
)
def test_known_names_are_found_however_they_are_typed(tagger, title, id):
    assert [company.id for company in tagger.tag(title).companies] == [id]


@pytest.mark.parametrize(
    ("title", "ids"),
    [
        ("tesco to cut 300 jobs", "tesco"),
        ("why marks and spencer is taking on lidl", "lidl marks-and-spencer"),
        ("velmora files for bankruptcy", "velmora"),
        ("how to peel an apple", ""),
        ("the ups and downs of a shell collector", ""),
    ],
)
def test_a_headline_with_no_capitals_gives_its_companies(tagger, title, ids):
    assert sorted(company.id for company in tagger.tag(title).companies) == ids.split()


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Talks with Velmora Ltd ended on Monday.", "Velmora"),
        ("Traders sold Velmora (NASDAQ: VLMR) on Monday.", "Velmora"),
        ("The Slovak carmaker Velmora opened a plant.", "Velmora"),
        ("Velmora, a fast-growing Slovak carmaker, opened a plant.", "Velmora"),
        ("Velmora, one of Slovakia's largest carmakers, opened a plant.", "Velmora"),
        ("Pilots at Velmora Airlines went on strike.", "Velmora Airlines"),
        ("Shares in Velmora fell.", "Velmora"),
        ("It competes with Tesco, Velmora and Lidl.", "Velmora"),
    ],
)
def test_unknown_firms_are_recognised_by_their_cues(tagger, text, name):
    assert not companies(tagger, text)[name].known


def test_names_survive_text_wrapped_at_a_margin(tagger):
    text = "Volvo Cars will cut jobs after General\nMotors and the German lender Deutsche\nBank warned."
    assert set(companies(tagger, text)) == {"Volvo Cars", "General Motors", "Deutsche Bank"}


def test_a_headline_full_of_names_is_not_title_case(tagger):
    assert "Sprocket Energy" in companies(tagger, "", "Chevron to buy Sprocket Energy Inc.")


@pytest.mark.parametrize(
    "text",
    [
        "I posted my roast chicken on Instagram.",
        "The president named her in a Truth Social post.",
        "The president named her on his social network, Truth Social.",
    ],
)
def test_the_platform_that_was_posted_on_is_merely_cited(tagger, text):
    (platform,) = companies(tagger, text).values()
    assert platform.salience < 0.15


def test_a_hyphen_makes_no_second_company(tagger):
    (company,) = tagger.tag("", "Velm-Ora Ltd grew, and then Velm Ora Ltd shrank.").companies
    assert company.mentions == ("Velm-Ora Ltd", "Velm Ora Ltd")


def test_an_unknown_firm_keeps_its_short_form_descriptor_and_ticker(tagger):
    text = "Swedish battery maker Velmora Cells AB (NYSE: VLM) lost money. Few expected Velmora to recover."
    (company,) = companies(tagger, text).values()
    assert company.mentions == ("Velmora Cells AB", "Velmora")
    assert company.descriptors == ("Swedish battery maker",)
    assert [(ticker.mic, ticker.symbol) for ticker in company.tickers] == [("XNYS", "VLM")]


@pytest.mark.parametrize(
    "text",
    [
        "Next week the team plays away. Next comes the final.",
        "Harrison Ford has a new film. Critics praised Ford for his acting.",
        "Fires are spreading in the Amazon, where tribes live.",
        "Apple crumble needs butter. Peel each apple first.",
        "The Bank of England and the European Central Bank held rates.",
        "Total revenue rose as oil prices climbed.",
        "Jane Smith, a bank clerk, won the prize.",
    ],
)
def test_words_people_places_and_public_bodies_are_not_companies(tagger, text):
    assert companies(tagger, text) == {}


def test_context_settles_an_ambiguous_name(tagger):
    assert companies(tagger, "The fashion retailer Next raised its forecast.")["Next"].known
    assert companies(tagger, "Crude output at Shell fell as refinery and drilling work slowed.")[
        "Shell"
    ].known


@pytest.mark.parametrize(
    ("name", "title", "text"),
    [
        ("Ford", "Ford to cut 1,600 jobs at Valencia plant", "Ford will cut 1,600 jobs at its plant."),
        ("Shell", "Shell Names A New Chairman", "Shell has appointed a former banker as chairman."),
    ],
)
def test_a_famous_ambiguous_name_is_found_as_the_subject(tagger, name, title, text):
    assert companies(tagger, text, title)[name].known


def test_a_quoted_analysts_bank_makes_no_banking_story(tagger):
    tagging = tagger.tag(
        "Tesco sales rise",
        "Tesco sold more groceries over Christmas. 'Shoppers came back,' said an analyst at Barclays. "
        "Analysts at the investment bank Goldman Sachs agreed.",
    )
    salience = {company.name: company.salience for company in tagging.companies}
    assert salience["Tesco"] > 0.7 > 0.15 > max(salience["Barclays"], salience["Goldman Sachs"])
    assert [sector.id for sector in tagging.sectors if sector.level == 1] == ["retail"]


def test_a_descriptor_may_name_its_goods_after_of(tagger):
    tagging = tagger.tag("", "Velmora, a Japanese maker of industrial robots, raised its profit forecast.")
    assert tagging.companies[0].descriptors == ("Japanese maker of industrial robots",)
    assert tagging.sectors[0].id == "machinery"


def test_descriptors_stand_alone(tagger):
    tagging = tagger.tag(
        "", "Indian IT companies are hiring, though its companies are not. The central bank agreed."
    )
    assert tagging.descriptors == ("Indian IT companies",)


_PIECES = [
    "Apple",
    "Inc",
    "the",
    "carmaker",
    "Velmora",
    "(",
    ")",
    ",",
    ".",
    "-",
    "’s",
    "of",
    "Bank",
    "NYSE",
    ":",
    "\n",
    "and",
    "&",
]


@given(st.lists(st.sampled_from(_PIECES), max_size=12), st.lists(st.sampled_from(_PIECES), max_size=40))
def test_any_run_of_cues_gives_distinct_ranked_companies(tagger, title, text):
    found = tagger.tag(" ".join(title), " ".join(text)).companies
    assert len({company.id for company in found}) == len(found)
    assert all(company.mentions and 0 <= company.salience <= 1 for company in found)
    assert [c.salience for c in found] == sorted((c.salience for c in found), reverse=True)


def test_spellings_that_give_one_id_are_one_company(tagger):
    (company,) = tagger.tag("", "O'Harrow Ltd raised prices. Later OHarrow Ltd cut them.").companies
    assert (company.id, company.mentions) == ("oharrow", ("O'Harrow Ltd", "OHarrow Ltd"))


def test_a_page_of_nothing_but_capitals_takes_little_memory(tagger):
    tagger.tag("The tables are loaded")
    tracemalloc.start()
    found = companies(tagger, "Tesco said so. " + "A-" * 20_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert list(found) == ["Tesco"]
    assert peak < 50e6


def test_a_descriptor_takes_in_only_the_nearest_adjectives(tagger):
    (company,) = tagger.tag("", "big " * 500 + "carmaker Volvo Cars").companies
    assert company.descriptors == ("big " * 8 + "carmaker",)


@pytest.mark.parametrize(
    "text",
    [
        "Coal costs more to run. Last year kWh announced record sales, and shares in kWh rose.",
        "We met Kaira Velmora at home. Velmora has since cut 300 jobs and sold its stake.",
        "The chain is owned by Sir Quentin Velmora’s retail empire.",
        "The shop is shut. I’m selling online, and I’ve reported higher sales.",
    ],
)
def test_units_surnames_and_pronouns_are_not_companies(tagger, text):
    lead = "The weather stayed mild and the roads were quiet for most of the afternoon. " * 5
    assert companies(tagger, lead + text) == {}


def test_a_place_after_a_descriptor_may_be_a_company(tagger):
    assert "Dakota" in companies(tagger, "", "Stablecoin firm Dakota applies for a banking charter")
