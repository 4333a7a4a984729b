"""Words and filters. Each case is put to the archive and to the matcher, which must agree."""

from contextlib import suppress
from datetime import timedelta

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.errors import InputError
from classifier.results import ActivityTag
from stream.archive.filter import AnyOf, Filter
from stream.archive.keys import END
from stream.archive.matching import FilterIndex, Match, Matcher, Searchable
from stream.archive.parsing import read_filter
from stream.archive.results import Count
from stream.archive.sqlite import search
from stream.archive.sqlite.index import facet_word
from tests.support.events import NOW, activity, company, event

FILLER = "Nothing much is said in this sentence. " * 6


@pytest.fixture
def ids(archive):
    def ids(*pairs, **given):
        filter = read_filter(archive, [*pairs, *given.items()])
        found = "".join(sorted(found.event.id for found in archive.search_all(filter)))
        index = FilterIndex({"only": filter})
        everything = archive.search_all(Filter())
        assert found == "".join(sorted(f.event.id for f in everything if index.matching(f.event, f.relation)))
        assert archive.matches(filter) == Count(len(found))
        return found

    return ids


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("JOB", "ab"),
        ("nestle", "a"),
        ("layoff at&t", "a"),
        ('"cuts jobs"', "a"),
        ('"cut job"', ""),
        ("“jobs cut”", "b"),
        ("'jobs cut'", "b"),
        ('"jobs cut', "b"),
        ('"jobs layoffs"', ""),
        ("bank -jobs", "c"),
        ("bank –jobs", "c"),
        ("bank – jobs", "b"),
        ("bank NOT jobs", "c"),
        ("bank not jobs", "c"),
        ("bank and not jobs", "c"),
        ("-bank", "a"),
        ("jobs AND bank", "b"),
        ("nestle OR opens", "ac"),
        ("nestle or opens", "ac"),
        ("nestle|opens", "ac"),
        ("cut nestle OR opens", "a"),
        ("(cut nestle) OR opens", "ac"),
        ("cut -(nestle OR opens)", "b"),
        ("-(bank jobs)", "ac"),
        ("opens OR -bank", "ac"),
        ('bank -"jobs cut"', "c"),
        ("or", "c"),
        (facet_word(("sector", "banks")), "c"),
    ],
)
def test_the_syntax(ids, store, words, expected):
    store(
        event("a", title="Nestlé cuts jobs", text="Layoffs at AT&T too"),
        event("b", title="Jobs cut at the bank", sectors=["banks"]),
        event("c", title="Bank opens, or does it", text=facet_word(("sector", "banks"))),
    )
    assert ids(q=words) == expected


@pytest.mark.parametrize(
    ("typed", "found", "not_found"),
    [
        ('"UPS"', ["UPS", "UPS’s vans", "(UPS)"], ["up", "start-ups", "GROUPS"]),
        ('"ups"', ["UPS", "start-ups"], ["up"]),
        ("UPS", ["UPS"], ["up"]),
        ('"US tariffs"', ["US tariffs", "US Tariffs"], ["give us tariffs", "US tariff"]),
        ("generic", ["generics"], ["general", "generation", "generous"]),
        ("Boeing", ["Boeing's"], ["BoE"]),
        ("Corning", ["CORNING"], ["corn"]),
        ("news", ["News"], ["new"]),
        ("new", ["New"], ["news"]),
        ("bus", ["buses"], ["business", "bu", "busy"]),
        ("buses", ["bus"], ["business"]),
        ("car", ["cars"], ["care", "cares", "caring"]),
        ("plans", ["plan", "planned", "planning"], ["planes", "planet"]),
        ("company", ["companies"], ["companion"]),
        ("bought", ["buy", "buys", "buying"], ["buyer"]),
        ("sued", ["sues", "suing"], ["suede"]),
        ("agreeing", ["agreed"], ["agreement"]),
        ("GLP-1", ["GLP‑1", "glp 1"], ["GLP-2"]),
        ("Wegovy", ["Wegovy™", "Wego\xadvy"], []),
        ("Orsted", ["Ørsted"], []),
        ("MÆRSK", ["Maersk"], []),
        ("Giessen", ["Gießen"], []),
        ("Łódź", ["Lodz", "Ło\u0301dz\u0301"], []),
        ("газпром", ["«Газпром»"], []),
    ],
)
def test_a_word_finds_its_own_forms_alone(archive, store, typed, found, not_found):
    store(*(event(text, title="", text=f"Of {text} today") for text in found + not_found))
    assert {row.event.id for row in archive.search_all(Filter(words=typed))} == set(found)
    assert [text for text in found + not_found if Matcher(Filter(words=typed)).spans(text)] == found


def test_a_company_with_an_activity_is_a_party_to_it(ids, store):
    firms = ["Ax", "Bo", company("Cy", parent="dee"), company("Ex", salience=0.1)]
    store(
        event("a", companies=firms, activities=[activity("acquisition", buyer="ax", target="cy")]),
        event(
            "b",
            companies=firms,
            activities=[activity("acquisition", "possible", buyer="bo"), activity("layoff", subject="ex")],
        ),
        event("c", companies=firms, activities=[ActivityTag("layoff", 0.9, ("ax",))]),
    )
    assert ids(company="Ax") == ids(company="dee") == "abc"
    assert ids(company="Ax", activity="acquisition") == ids(company="dee", role="target") == "a"
    assert ids(company="Ax,Bo", activity="Acquisition") == "ab"
    assert ids(company="Ax|Bo", activity="acquisition, layoff") == "abc"
    assert ids(("company", "Ax"), company="Bo", activity="acquisition") == ""
    assert ids(("company", "Ax"), company="Cy", activity="acquisition") == "a"
    assert ids(company="Ax", role="target") == ids(activity="layoff", status="possible") == ""
    assert ids(status="possible") == ids(company="Bo", status="possible,abandoned") == "b"
    assert (ids(company="Ex"), ids(company="Ex", about="1")) == ("abc", "b")


def test_words_are_about_an_article_in_its_headline_or_lead(ids, store):
    store(
        event("a", title="Tariffs rise", text=f"{FILLER}Steel too."),
        event("b", text=f"New tariffs came. {FILLER}"),
        event("c", text=f"{FILLER}And tariffs."),
    )
    assert (ids(q="tariff"), ids(q="tariff", about="yes"), ids(q="tariff", about="0")) == ("abc", "ab", "abc")
    assert ids(q="tariff -steel", about="1") == "b"


def test_the_first_of_a_story(archive, ids, store):
    store(event("a"), event("b"), event("c"))
    with archive.writing() as writer:
        writer.put_story("a", "a", "first", announced=True)
        writer.put_story("b", "a", "reprint", announced=True)
    assert ids(first="1") == ids(first="true", q="article") == "a"


def test_a_match_names_its_companies_and_words():
    news = event(
        "a",
        title="Tariffs hit Cy",
        companies=["Ax", "Bo", company("Cy", parent="dee")],
        activities=[activity("layoff", subject="cy")],
    )
    filter = Filter(words="tariff OR quota -steel").narrowed("company", "ax", "dee", "other")
    assert Matcher(filter).match(Searchable(news)) == Match(("ax", "cy"), ("tariff",))
    assert Matcher(filter.narrowed("activity", "layoff")).match(Searchable(news)) == Match(
        ("cy",), ("tariff",)
    )


def test_the_matching_words_are_shown_as_written():
    matcher, text = Matcher(Filter(words='"job cuts" cut nestle -at')), "Job-cuts at Nestlé’s plant"
    assert [text[start:end] for start, end in matcher.spans(text)] == ["Job-cuts", "Nestlé"]
    excerpt = matcher.excerpt(f"{FILLER}\n{FILLER}{text}. {FILLER}")
    assert text in excerpt and excerpt[0] == excerpt[-1] == "…" and len(excerpt) < 240
    assert matcher.excerpt(FILLER) == ""


def test_any_text_is_understood_alike_or_refused(ids, store):
    store(event("a", title="Bank – BANK’s US ½ ǅ", text="a\0b _ \u0301 §x"), event("b", text="or not"))
    signs = st.sampled_from([*"\"-*^:(){}+,'\0 _|–½ǅ§", " OR ", " NOT ", " or ", "NEAR(", " bank ", "US"])

    @given(st.lists(signs | st.text(max_size=3), max_size=10).map("".join))
    def check(text):
        for pairs in (
            {"q": text},
            {"q": text, "about": "1"},
            {"since": text},
            {"company": text},
            {"feed": text},
        ):
            with suppress(InputError):
                ids(**pairs)

    check()


def test_the_deepest_and_longest_query_is_answered(ids, store):
    store(event("a", text="x"))
    assert ids(q='x OR -y -("UP" OR ' * 8 + "z" + ")" * 8, about="1") in ("", "a")
    assert ids(q=" OR ".join(["x"] + ["buying"] * 99)) == "a"


_IDS = st.sampled_from("pqrs")
_WORDS = st.sampled_from(["job", "Jobs", "cut", "US", "us", "café", "cafe"])
_TEXTS = st.lists(_WORDS | st.sampled_from([FILLER, "\n"]), max_size=5).map(" ".join)
_VALUES = {
    "company": _IDS,
    "sector": st.sampled_from("xy"),
    "activity": st.sampled_from(["acquisition", "layoff"]),
    "role": st.sampled_from(["buyer", "target"]),
    "activity_status": st.sampled_from(["possible", "announced"]),
}
_ACTIVITIES = _VALUES["activity"] | st.builds(
    lambda type, status, roles: activity(type, status, **roles),
    _VALUES["activity"],
    _VALUES["activity_status"],
    st.dictionaries(_VALUES["role"], _IDS),
)
_EVENTS = st.builds(
    event,
    st.sampled_from("abcdefghijkl"),
    revision=st.integers(0, 2),
    title=_TEXTS,
    text=_TEXTS,
    hours_ago=st.integers(0, 900),
    sectors=st.sets(_VALUES["sector"]),
    companies=st.lists(
        st.builds(company, _IDS, st.sampled_from([0.1, 0.9]), parent=st.none() | _IDS),
        unique_by=lambda tag: tag.id,
    ),
    activities=st.lists(_ACTIVITIES, max_size=2),
)
_QUERIES = st.recursive(
    _WORDS | st.lists(_WORDS, min_size=1, max_size=2).map(lambda words: f'"{" ".join(words)}"'),
    lambda part: st.builds(str.format, st.sampled_from(["({} {})", "({} OR {})", "-({})"]), part, part),
    max_leaves=4,
)
_TIMES = st.none() | st.none() | st.integers(0, 900).map(lambda hours: NOW - timedelta(hours=hours))
_CHOICES = [st.builds(AnyOf, st.just(k), st.sets(v, min_size=1).map(tuple)) for k, v in _VALUES.items()]
_FILTERS = st.builds(
    Filter,
    words=st.just("") | _QUERIES,
    choices=st.lists(st.one_of(_CHOICES[0], *_CHOICES), max_size=3).map(tuple),
    about=st.booleans(),
    first=st.sampled_from([False, False, True]),
    since=_TIMES,
    until=_TIMES,
    subsidiaries=st.lists(st.tuples(_IDS, _IDS), max_size=1).map(tuple),
)


def test_paging_counting_and_matching_agree_on_any_filter(archive, monkeypatch):
    for name in "LEAST_SEARCHED", "STRETCH", "MOST_ALTERNATIVES":
        monkeypatch.setattr(search, name, 2)

    @settings(max_examples=60)
    @given(
        st.lists(_EVENTS, min_size=4, max_size=12),
        st.lists(_FILTERS, min_size=5, max_size=5),
        st.integers(1, 4),
        st.sampled_from([None, 0]),
    )
    def check(events, filters, limit, seconds):
        with archive.writing() as writer:
            for _, held in list(archive.articles())[::2]:
                writer.remove(held.id)
            for new in events:
                writer.put(new)
                writer.put_story(new.id, "a", "first" if new.id < "h" else "reprint", announced=True)
        everything = list(archive.search_all(Filter()))
        index = FilterIndex({str(number): filter for number, filter in enumerate(filters)})
        for number, filter in enumerate(filters):
            assert msgspec.json.decode(msgspec.json.encode(filter), type=Filter) == filter
            found, before = [], END
            while before is not None:
                page = archive.search(filter, before=before, limit=limit, seconds=seconds)
                found, before = found + page.found, page.next
            assert found == [f for f in everything if str(number) in index.matching(f.event, f.relation)]
            assert archive.matches(filter) == archive.matches(filter, 60) == Count(len(found))

    check()


def test_a_search_that_runs_out_of_time_says_so(archive, store, monkeypatch):
    store(event("a", text="old"), event("b", hours_ago=200), event("c", text="old", hours_ago=400))
    old = Filter(words="old")
    assert not archive.search(old, seconds=0).cut_short
    monkeypatch.setattr(search, "LEAST_SEARCHED", 1)
    monkeypatch.setattr(search, "STRETCH", 1)
    page = archive.search(old, seconds=0)
    assert page.cut_short and [found.event.id for found in page.found] == ["a"]
    assert archive.search(old, before=page.next).found[0].event.id == "c"
    assert archive.matches(old, seconds=0) == Count(1, exact=False)
