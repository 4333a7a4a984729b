from datetime import datetime, timedelta

import pytest

from classifier.errors import InputError
from stream.archive.companies import companies_called, with_companies
from stream.archive.filter import Filter
from stream.archive.parsing import read_filter
from stream.archive.values import FilterError
from stream.feeds.subscriptions import Subscriptions
from stream.records.event import FeedRef
from tests.support.events import NOW, company, event


@pytest.fixture
def parse(archive, tagger):
    return lambda *pairs, **given: read_filter(archive, [*pairs, *given.items()], lambda: tagger.model)


@pytest.fixture
def ids(archive, parse):
    return lambda **given: "".join(sorted(found.event.id for found in archive.search_all(parse(**given))))


def test_values_are_taken_as_people_type_them(ids, store):
    store(
        event("a", companies=["Quillé, Inc."], countries=("CH",), activities=["product-launch"]),
        event("b", sectors=["banks"], hours_ago=30, publisher="other.example"),
        event("c", sectors=["oil-gas"], hours_ago=200, countries=("GB",)),
    )
    day = (NOW - timedelta(hours=30)).date()
    assert ids(sector="banks") == ids(sector=" Banks") == ids(publisher="https://www.Other.example/x") == "b"
    assert ids(company="Tesco, quille, inc.") == ids(country="ch") == ids(since="2h") == "a"
    assert ids(activity="Product launch") == ids(country="Switzerland") == "a"
    assert ids(since=str(day), until=str(day)) == ids(since=f"{day:%d %B %Y}", until=f"{day:%Y%m%d}") == "b"
    assert (
        ids(feed="example wire", status="tagged", country="UK", sector="") == ids(sector="Oil & gas") == "c"
    )
    assert ids(sector="banks,oil-gas") == "bc"


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"since": "01/02/2026"}, "two ways"),
        ({"until": "soon"}, "not a time"),
        ({"since": "1" * 70 + "m"}, "not a time"),
        ({"q": "word " * 201}, "up to 200 words"),
        ({"q": "(tesco aldi"}, "not understood: a bracket is not closed"),
        ({"q": "tesco) aldi"}, "not understood: a bracket closes"),
        ({"q": "tesco OR"}, "not understood: a word is missing"),
        ({"q": "* ^"}, "not understood: a word is missing"),
        ({"q": "tesc*"}, "not understood"),
        ({"q": "title:tesco"}, "not understood"),
        ({"q": "tesco !aldi"}, "not understood"),
        ({"company": "aal"}, "could be .*American Airlines"),
        ({"company": "$aal"}, "could be .*American Airlines"),
        ({"company": "ba"}, "could be .*Boeing"),
        ({"q": "(" * 500 + "a"}, "8 deep"),
        ({"company": "Nestl\udce9"}, "company is not UTF-8"),
        ({"company": "Tescco"}, "did you mean Tesco"),
        ({"company": "Caterpil"}, "did you mean Caterpillar"),
        ({"company": "Quill"}, r"could be Quill \w+ \(.*\) or Quill"),
        ({"company": "Quil Oil"}, "did you mean Quill Oil"),
        ({"company": "a," * 10_001}, "up to 10,000"),
        ({"sector": "autmotive"}, "did you mean automotive"),
        ({"activity": "layoffs"}, "did you mean layoff"),
        ({"role": "purchaser"}, "there are buyer"),
        ({"activity": "layoff", "role": "buyer"}, "layoff has no role buyer; it has subject"),
        ({"status": "anounced"}, "did you mean announced"),
        ({"status": "announced,tagged"}, "not in one list"),
        ({"country": "Swedn"}, "did you mean SE"),
        ({"about": "tesco"}, "1 or 0"),
        ({"secter": "banks"}, "no filter secter"),
    ],
)
def test_a_bad_filter_names_its_cause(parse, store, given, cause):
    store(event("a", companies=["Quill Oil", "Quill Gas"]))
    with pytest.raises(InputError, match=cause):
        parse(**given)


def test_a_suggestion_keeps_the_rest_of_its_list(parse):
    with pytest.raises(FilterError) as refused:
        parse(activity="closure,layoffs,strike")
    assert refused.value.suggestions == [("closure,layoff,strike", "layoff")]


def test_a_word_that_is_no_sector_brings_some_that_are(parse):
    with pytest.raises(FilterError) as refused:
        parse(sector="tech")
    assert refused.value.suggestions
    assert all(parse(sector=id).values("sector") == (id,) for id, _ in refused.value.suggestions)


@pytest.fixture
def feed_names(archive, settings, store):
    """Two feeds are subscribed and have no articles, and one is only in the archive."""
    store(event("earlier", feed=FeedRef("gone", "Old Courier")))
    with Subscriptions(settings.home) as feeds:
        for number, title in enumerate(["Motor News", "Banks, Funds and Bonds"]):
            feeds.add(f"https://news.example/{number}", {}, title=title)
        names = {feed.id: feed.name for feed in feeds} | {"gone": "Old Courier"}
        yield lambda typed: [
            names[id] for id in read_filter(archive, [("feed", typed)], feeds=lambda: feeds).values("feed")
        ]


def test_a_feed_is_known_from_the_subscriptions_or_the_archive(feed_names):
    assert feed_names("motor news") == feed_names("https://news.example/0") == ["Motor News"]
    assert feed_names("Banks, Funds and Bonds, old courier") == ["Banks, Funds and Bonds", "Old Courier"]


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("Moter News", "no feed Moter News; did you mean Motor News"),
        ("Motor News,old corier", "did you mean Old Courier"),
        ("zzz", "`feeds list` shows them"),
        ("https://news.example/9?token=sec,ret", "^no feed has that address; `feeds list` shows them$"),
    ],
)
def test_an_unknown_feed_is_refused(feed_names, typed, cause):
    with pytest.raises(FilterError, match=cause):
        feed_names(typed)


@pytest.mark.parametrize(
    ("typed", "since", "until"),
    [
        ("2026", "2026-01-01", "2027-01-01"),
        ("2026-02", "2026-02-01", "2026-03-01"),
        ("May 2026", "2026-05-01", "2026-06-01"),
        ("4 May 2026", "2026-05-04", "2026-05-05"),
        ("2026-05-04 08:00", "2026-05-04T08", "2026-05-04T08"),
        ("2026-05-04T08", "2026-05-04T08", "2026-05-04T08"),
        ("20260504T080000Z", "2026-05-04T08", "2026-05-04T08"),
        ("4 May 2026 8am", "2026-05-04T08", "2026-05-04T08"),
        ("1777881600", "2026-05-04T08", "2026-05-04T08"),
        ("2026-05-04T08:00+02:00", "2026-05-04T06", "2026-05-04T06"),
        ("2026-05-04T08:00:00 02:00", "2026-05-04T06", "2026-05-04T06"),
    ],
)
def test_a_time_includes_the_whole_of_what_it_names(archive, typed, since, until):
    filter = read_filter(archive, [("since", typed), ("until", typed)])
    assert [filter.since, filter.until] == [
        datetime.fromisoformat(time).replace(tzinfo=NOW.tzinfo) for time in (since, until)
    ]


def test_a_filters_own_parameters_give_it_again(parse):
    filter = parse(
        ("company", "Tesco,Amazon"),
        company="Boeing",
        q='"job cuts',
        status="possible",
        about="1",
        since="7d",
        until="2036-05-04",
    )
    assert parse(*filter.pairs()) == filter


def test_a_watch_is_narrowed_by_what_else_is_given(archive, store):
    store(event("a", text="job cuts", sectors=["x"]), event("b", text="job cuts"), event("c", sectors=["x"]))
    pairs = [("watch", "cuts"), ("sector", "x"), ("q", "article")]
    filter = read_filter(archive, pairs, watch={"cuts": Filter(words='"job cuts')}.__getitem__)
    assert [found.event.id for found in archive.search_all(filter)] == ["a"]


def test_a_company_is_found_by_any_of_its_names(archive, ids, store, tagger):
    knowledge = tagger.model.knowledge
    tags = {
        id: company(knowledge.require(name).id)
        for id, name in zip("abc", ["Lloyds", "Tesco", "Tesla"], strict=True)
    }
    store(*(event(id, companies=[tag]) for id, tag in tags.items()))
    store(event("d", companies=["Lloyds"]), event("e", companies=["Norrvane Motors"]))
    assert ids(company="Lloyds") == ids(company="Lloyds Banking Group") == "a"
    assert (ids(company="lloyds"), ids(company="norrvane")) == ("ad", "e")
    assert (ids(company="TSCO.L"), ids(company="$TSLA")) == ("b", "c")

    def offered(typed):
        return {total.value: total.articles for total in companies_called(archive, knowledge, typed, 10)}

    assert offered("Norrv") == {"norrvane-motors": 1}
    assert "caterpillar" in offered("Caterpil")
    assert all(len(ids(company=id)) == articles for id, articles in offered("Lloy").items())
    with pytest.raises(FilterError) as shared:
        ids(company="BA")
    assert "boeing" in dict(shared.value.suggestions).keys() & offered("BA").keys()


def test_a_name_or_its_start_outranks_a_ticker_that_looks_like_it(archive, ids, store, tagger):
    store(event("a", companies=[company("marks-and-spencer")]), event("b", companies=["Lidl"]))
    assert ids(company="M&S") == ids(company="m&s") == "a"
    first = [companies_called(archive, tagger.model.knowledge, typed, 10)[0] for typed in ("lid", "LID")]
    assert [total.value for total in first] == ["lidl", "lidco-group"]


def test_a_portfolio_may_have_ten_thousand_companies(archive, store, tagger):
    store(*(event(str(n), companies=[f"Firm {n}"]) for n in range(300)))
    portfolio = with_companies(Filter(), [f"firm-{2 * n}" for n in range(10_000)], tagger.model.knowledge)
    assert {int(found.event.id) for found in archive.search_all(portfolio)} == set(range(0, 300, 2))
