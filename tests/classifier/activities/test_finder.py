import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.activities.phrases import ACTIVITY_TYPES, phrase_book

FILLER = "The weather stayed mild and the roads were quiet for most of the afternoon. "


def activities(tagger, title, text=""):
    return {tag.type: tag for tag in tagger.tag(title, text).activities}


HEADLINES = [
    ("acquisition", "Pfizer to buy Zentara for $2bn"),
    ("acquisition", "Pfizer Inc. Agrees To Acquire Zentara"),
    ("merger", "Vodafone in merger talks with rival"),
    ("investment", "Nissan to invest £1.2bn in Sunderland"),
    ("product-launch", "Samsung unveils a cheaper phone"),
    ("contract", "Airbus wins €2bn satellite contract"),
    ("ownership", "Berkshire Hathaway cuts its stake in Chevron"),
    ("appointment", "Unilever appoints Jane Roe as chief executive"),
    ("bankruptcy", "Hertz files for Chapter 11"),
    ("bankruptcy", "Furniture retailer goes into administration"),
    ("layoff", "Volvo Cars to cut 3,000 jobs"),
    ("layoff", "VOLVO CARS TO CUT 2000 JOBS"),
    ("layoff", "Intel lays off workers"),
    ("layoff", "Barclays to make 500 staff redundant"),
    ("recall", "Toyota recalls 50,000 cars"),
    ("closure", "Tesco to close 40 stores"),
    ("earnings", "HSBC's first-quarter profit falls"),
]


@pytest.mark.parametrize(("type", "title"), HEADLINES)
def test_a_headline_alone_gives_its_activity(tagger, type, title):
    assert list(activities(tagger, title)) == [type]


def test_every_activity_has_phrases_and_no_other_does():
    named = {phrase.activity for phrases in phrase_book().phrases.values() for phrase in phrases}
    assert named == set(ACTIVITY_TYPES) == {type for type, _ in HEADLINES}


@pytest.mark.parametrize(
    "title",
    [
        "Singer recalls his childhood",
        "Rebels launched an attack on the port",
        "Is now the time to buy a house?",
        "Club's captain signs new contract",
        "Minister appoints new police chief",
        "Tesco launches an investigation",
        "Tesco has no plans to cut jobs",
        "Tesco cuts prices. Jobs are plentiful",
        "Best Buy stores open late",
        "Tesco close to opening more stores",
        "The stakes rise for Tesco",
        "Trump administration weighs tariffs",
    ],
)
def test_other_uses_of_the_words_give_nothing(tagger, title):
    assert activities(tagger, title) == {}


def test_background_is_not_news(tagger):
    assert "acquisition" in activities(tagger, "", "Microsoft acquired Nuance Communications on Monday.")
    assert activities(tagger, "", "Microsoft acquired Nuance Communications in 2022.") == {}


def test_the_score_falls_with_depth_and_rises_with_repetition(tagger):
    news = "Volvo Cars will cut 3,000 jobs. "
    lead = activities(tagger, "", news)["layoff"].score
    assert activities(tagger, "Volvo Cars announces layoffs", news)["layoff"].score > lead
    assert activities(tagger, "", FILLER * 15 + news) == {}


def test_the_companies_are_those_of_the_sentence(tagger):
    found = activities(tagger, "", "Pfizer agreed to buy Moderna for $9bn. Tesco will cut 300 jobs.")
    assert set(found["acquisition"].companies) == {"pfizer", "moderna"}
    assert found["layoff"].companies == ("tesco",)


def test_a_sentence_with_no_company_is_about_the_subject(tagger):
    found = activities(tagger, "Hard times at Tesco", "The company will cut 300 jobs.")
    assert found["layoff"].companies == ("tesco",)


WORDS = st.sampled_from(
    [*sorted(phrase_book().phrases), "Tesco", "Acme Inc.", "$2bn", "300", "to", ".", "\n"]
)
PROSE = st.lists(WORDS, max_size=40).map(" ".join) | st.text()


@given(PROSE, PROSE, st.integers(0, 25))
def test_any_text_gives_ranked_distinct_activities_of_its_own_companies(tagger, title, text, padding):
    tagging = tagger.tag(title, FILLER * padding + text)
    scores = [tag.score for tag in tagging.activities]
    assert scores == sorted(scores, reverse=True)
    assert all(0.5 <= score < 1 for score in scores)
    assert len({tag.type for tag in tagging.activities}) == len(scores)
    assert {id for tag in tagging.activities for id in tag.companies} <= {c.id for c in tagging.companies}
