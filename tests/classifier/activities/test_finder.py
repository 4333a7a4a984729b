import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.activity_types import ACTIVITY_TYPES
from classifier.english.activity_words import meanings
from classifier.results import Amount

FILLER = "The weather stayed mild and the roads were quiet for most of the afternoon. "


def activities(tagger, title, text=""):
    return {tag.type: tag for tag in tagger.tag(title, text).activities}


HEADLINES = [
    ("acquisition", "Pfizer Inc. Agrees To Acquire Moderna", {"buyer": "pfizer", "target": "moderna"}),
    ("acquisition", "Moderna is being bought by Pfizer", {"buyer": "pfizer", "target": "moderna"}),
    ("acquisition", "Pfizer's takeover of Moderna wins backing", {"buyer": "pfizer", "target": "moderna"}),
    ("acquisition", "Unilever sells its tea business to PepsiCo", {"buyer": "pepsico", "seller": "unilever"}),
    ("merger", "Nissan and Honda agree to merge", {"subject": "honda nissan"}),
    ("ownership", "Pfizer cuts its stake in Moderna", {"subject": "moderna", "investor": "pfizer"}),
    ("investment", "Nissan to invest £1.2bn in Sunderland", {"subject": "nissan"}),
    ("contract", "Ryanair orders 40 jets from Airbus", {"supplier": "airbus", "customer": "ryanair"}),
    ("contract", "Shell awards $2bn contract to Saipem", {"supplier": "saipem", "customer": "shell"}),
    ("acquisition", "Zomato acquires Blinkit", {"buyer": "zomato"}),
    ("layoff", "Reuters: Intel to lay off 15% of staff", {"subject": "intel"}),
    ("bankruptcy", "Carillion collapse hits Balfour Beatty", {"subject": "carillion"}),
    ("partnership", "Nissan teams up with Microsoft on software", {"subject": "microsoft nissan"}),
    ("product-launch", "Nissan unveils a cheaper hatchback", {"subject": "nissan"}),
    ("approval", "Regulator approves Pfizer's asthma drug", {"subject": "pfizer"}),
    ("appointment", "Unilever names former Tesco boss as chief executive", {"subject": "unilever"}),
    ("earnings", "HSBC Q3 profit up", {"subject": "hsbc"}),
    ("profit-warning", "Tesco slashes its profit forecast", {"subject": "tesco"}),
    ("rating", "Barclays downgrades Tesco to underweight", {"subject": "tesco"}),
    ("layoff", "VOLVO CARS TO CUT 2000 JOBS", {"subject": "volvo-cars"}),
    ("closure", "Tesco to close 40 stores", {"subject": "tesco"}),
    ("bankruptcy", "Nissan files for Chapter 11", {"subject": "nissan"}),
    ("recall", "Toyota recalls 50,000 cars", {"subject": "toyota"}),
    ("strike", "Ryanair pilots begin a two-day strike", {"subject": "ryanair"}),
    ("lawsuit", "Moderna sues Pfizer over vaccine patents", {"claimant": "moderna", "defendant": "pfizer"}),
    ("investigation", "Watchdog fines HSBC £64m", {"subject": "hsbc"}),
    ("cyber-attack", "Hackers steal Tesco customers' data", {"subject": "tesco"}),
]


@pytest.mark.parametrize(("type", "title", "roles"), HEADLINES)
def test_a_headline_alone_gives_its_activity_and_roles(tagger, type, title, roles):
    found = activities(tagger, title)
    assert set(found) == ({type, "earnings"} if type == "profit-warning" else {type})
    assert {role: " ".join(sorted(ids)) for role, ids in found[type].roles.items()} == roles
    assert (found[type].status, found[type].evidence) == ("announced", title)


def test_the_headlines_cover_every_type():
    assert {type for type, _, _ in HEADLINES} == set(ACTIVITY_TYPES)


@pytest.mark.parametrize(
    ("title", "status"),
    [
        ("Pfizer denies it will acquire Moderna", "abandoned"),
        ("Pfizer walks away from Moderna takeover", "abandoned"),
        ("Pfizer is said to weigh a bid for Moderna", "possible"),
        ("Tesco has no plans to cut jobs", "abandoned"),
        ("Tesco could cut 900 jobs", "possible"),
    ],
)
def test_talk_and_denial_are_not_the_deed(tagger, title, status):
    assert [tag.status for tag in tagger.tag(title).activities] == [status]


@pytest.mark.parametrize(
    "title",
    [
        "Supplier to Volkswagen and BMW files for insolvency",
        "Tesco supplier to cut 300 jobs",
        "Layoffs are rising across the economy, Barclays survey finds",
        "Singer recalls his childhood",
        "Minister appoints new police chief",
        "Tesco cuts prices",
        "Best Buy stores open late",
    ],
)
def test_bystanders_and_other_uses_of_the_words_give_nothing(tagger, title):
    assert activities(tagger, title) == {}


def test_the_company_is_the_one_in_the_headline(tagger):
    sentence = "The company will cut 300 of its 9,000 jobs, it said (on Monday)."
    layoff = activities(tagger, "Hard times at Tesco", f"By Jo Roe\n{sentence} {FILLER}")["layoff"]
    assert (layoff.companies, layoff.jobs, layoff.evidence) == (("tesco",), 300, sentence)


def test_the_sum_may_be_in_the_lead(tagger):
    lead = "Pfizer Inc. will buy Moderna for $95 a share, or about $36.5 billion."
    assert activities(tagger, "Pfizer to buy Moderna", lead)["acquisition"].amount == Amount(36.5e9, "USD")


def test_two_reports_of_one_type_are_two_activities(tagger):
    found = tagger.tag("", "Tesco will cut 300 jobs. Nissan is laying off 900 workers.").activities
    assert {(tag.companies, tag.jobs) for tag in found} == {(("tesco",), 300), (("nissan",), 900)}


def test_a_majority_stake_is_an_acquisition(tagger):
    assert set(activities(tagger, "Pfizer buys 70% stake in Moderna")) == {"acquisition"}
    assert set(activities(tagger, "Pfizer buys 7% stake in Moderna")) == {"ownership"}


def test_what_comes_late_is_background(tagger):
    assert activities(tagger, "", FILLER * 6 + "Volvo Cars will cut 3,000 jobs.") == {}


WORDS = st.sampled_from(
    [*sorted(meanings()), *["Tesco", "Acme Inc.", "$2bn", "300", "to", ".", "\n", "("] * 99]
)
PROSE = st.lists(WORDS, max_size=40).map(" ".join) | st.text()


@given(PROSE, PROSE)
def test_any_text_gives_ranked_activities_whose_companies_are_their_parties(tagger, title, text):
    tagging = tagger.tag(title, text)
    scores = [tag.score for tag in tagging.activities]
    assert scores == sorted(scores, reverse=True)
    for tag in tagging.activities:
        assert set(tag.roles) <= set(ACTIVITY_TYPES[tag.type])
        assert sorted(tag.companies) == sorted(id for ids in tag.roles.values() for id in ids)
        assert set() < set(tag.companies) <= {company.id for company in tagging.companies}
        assert " ".join(tag.evidence.split()) in " ".join(f"{title} {text}".split())


@pytest.mark.parametrize(
    "title", ["Goldman Sachs says Intel may cut 10,000 jobs", "Barclays analysts expect Intel to cut jobs"]
)
def test_a_company_that_speaks_of_another_is_no_party(tagger, title):
    assert activities(tagger, title)["layoff"].companies == ("intel",)


def test_a_tender_that_is_won_is_a_contract(tagger):
    assert set(activities(tagger, "Vestas wins Polish tender")) == {"contract"}


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("Pfizer's EUR1.2bn moment", "Pfizer has agreed to acquire Moderna, it said on Monday."),
        ("Pfizer buys Moderna", "It was long expected by the market. The EUR1.2bn purchase closes in June."),
    ],
)
def test_the_sum_may_stand_outside_the_report(tagger, title, text):
    assert activities(tagger, title, text)["acquisition"].amount == Amount(1_200_000_000, "EUR")


@pytest.mark.parametrize(
    ("title", "status"),
    [
        ("Entain says MGM offer undervalues it", "abandoned"),
        ("Currys knocks back Aviva's improved takeover offer", "abandoned"),
        ("Aviva raises bid for Direct Line after rejection", "announced"),
        ("Aviva agrees to buy Direct Line after rejected bid", "announced"),
        ("After rejected bid, Aviva agrees to buy Direct Line", "announced"),
        ("Nvidia to buy Mellanox after Intel drops bid", "announced"),
        ("Adobe's takeover of Figma is off after regulators block deal", "abandoned"),
        ("BHP walks away from Anglo American after rejected bid", "abandoned"),
        ("Direct Line declines Aviva's offer", "abandoned"),
        ("Anglo American declined a $39 billion bid from BHP", "abandoned"),
        ("Pfizer shares decline 3% on offer for Seagen", "announced"),
    ],
)
def test_a_rejected_bid_is_abandoned_until_it_is_renewed(tagger, title, status):
    assert [(a.type, a.status) for a in tagger.tag(title).activities] == [("acquisition", status)]


@pytest.mark.parametrize(
    ("type", "sentence", "parties"),
    [
        ("bankruptcy", "Delta gains as Spirit Airlines files for bankruptcy", "spirit-airlines"),
        ("layoff", "AMD rallies after Intel cuts 15,000 jobs", "intel"),
        ("layoff", "Shell dips, BP to cut 4,700 jobs", "bp"),
        ("profit-warning", "Walmart beats estimates; Target cuts forecast", "target"),
        ("closure", "Aldi holds steady while rival grocer Tesco closes 40 stores", "tesco"),
        ("acquisition", "Netflix jumps after Pfizer agrees to buy Moderna", "moderna pfizer"),
        # The first company stays a party where the clauses cannot be parted.
        ("rating", "Tesla falls after Goldman Sachs downgrade", "tesla"),
        ("layoff", "Intel, after AMD's success, will cut 5,000 jobs", "intel"),
        ("layoff", "Intel shares fall after it cuts 15,000 jobs", "intel"),
        ("layoff", "Nokia to cut 900 jobs, while Ericsson announces layoffs", "ericsson nokia"),
        ("partnership", "Nissan unit, Honda to form battery joint venture", "honda nissan"),
    ],
)
def test_an_activity_goes_to_the_company_of_its_own_clause(tagger, type, sentence, parties):
    assert sorted(activities(tagger, sentence)[type].companies) == parties.split()


def test_a_lower_price_target_is_no_profit_warning(tagger):
    found = activities(tagger, "JPMorgan cuts Tesla price target")
    assert {type: tag.companies for type, tag in found.items()} == {"rating": ("tesla",)}
