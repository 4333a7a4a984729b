import re
from contextlib import closing, suppress
from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.errors import InputError
from stream.archive import Archive, archive_path, stories, trends
from stream.archive import search as searching
from stream.archive.filters import read_filter
from stream.archive.grouping import Grouper
from stream.archive.schema import MIGRATIONS
from stream.archive.search import Filter, least_certain, search, search_all
from stream.archive.terms import facet_word
from stream.archive.writing import writing
from stream.database import open_database
from tests.support.events import NOW, event


@pytest.fixture
def ids(archive, store):
    store(
        event(
            "a", title="Nestlé cuts jobs", text="Layoffs at AT&T too", companies=["Nestlé"], countries=("CH",)
        ),
        event("b", title="Jobs cut at the bank", sectors=["banks"], hours_ago=30, publisher="other.example"),
        event("c", title="Bank opens", text=facet_word(("sector", "banks")), hours_ago=200),
    )
    return lambda **given: "".join(
        f.event.id for f in search_all(archive, read_filter(archive, given.items()))
    )


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("JOB", "ab"),
        ("nestle", "a"),
        ("layoff at&t", "a"),
        ('"cuts jobs"', "a"),
        ("“jobs cut”", "b"),
        ('"jobs cut', "b"),
        ("bank -jobs", "c"),
        ("bank NOT jobs", "c"),
        ("-bank", "a"),
        ("jobs AND bank", "b"),
        ("nestle OR opens", "ac"),
        ("title:bank", ""),
        ("* ( ) ^", "abc"),
        (facet_word(("sector", "banks")), "c"),
    ],
)
def test_words(ids, words, expected):
    assert ids(q=words) == expected


def test_filters_take_ids_names_and_dates_as_people_type_them(ids):
    day = (NOW - timedelta(hours=30)).date()
    assert ids(sector="banks") == ids(sector=" Banks") == ids(publisher="https://www.Other.example/x") == "b"
    assert ids(company="nestle") == ids(country="ch") == ids(since="2h") == "a"
    assert ids(since=str(day), until=str(day)) == ids(since=f"{day:%d %B %Y}", until=f"{day:%Y%m%d}") == "b"
    assert ids(feed="example wire", status="no_sector", q="bank", sector="") == "c"
    assert ids(sector="unknown") == ""


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"since": "01/02/2026"}, "two ways"),
        ({"until": "soon"}, "not a time"),
        ({"until": "9999-12-31"}, "not a time"),
        ({"q": "word " * 40}, "up to 32 words"),
        ({"company": "Nestl\udce9"}, "company is not UTF-8"),
        ({"since": "1" * 70 + "m"}, "not a time"),
        ({"secter": "banks"}, "no filter secter"),
    ],
)
def test_a_bad_filter_names_its_cause(ids, given, cause):
    with pytest.raises(InputError, match=cause):
        ids(**given)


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


@pytest.mark.parametrize(
    "spellings", [("Ørsted", "Orsted"), ("MÆRSK", "Maersk"), ("Gießen", "Giessen"), ("Łódź", "Lodz")]
)
def test_a_letter_meets_its_plain_spelling(archive, store, spellings):
    store(*(event(name, text=f"{name} shares rose", companies=[name]) for name in spellings), event("other"))
    for typed in spellings:
        for words, expected in (typed, spellings), (f'"{typed} shares"', spellings), (f"-{typed}", ["other"]):
            assert {found.event.id for found in search_all(archive, Filter(words=words))} == set(expected)
        assert {found.name for found in trends.totals(archive, "company", 9, typed[:4])} == set(spellings)


def test_names_in_a_first_version_archive_are_found_by_their_plain_spelling(tmp_path):
    with closing(open_database(archive_path(tmp_path), "archive", MIGRATIONS[:1])) as db:
        db.execute("INSERT INTO totals VALUES ('company', 'x', 'Møller’s', 'møller’s', 1)")
    with Archive(tmp_path) as archive:
        for typed in "Moller's", "Møller’s":
            assert trends.totals(archive, "company", 9, typed) == [trends.Total("x", "Møller’s", 1)]


def test_no_text_is_a_syntax_error(archive, ids):
    pieces = st.sampled_from([*"\"-*^:(){}+,'\0 _", "OR", "NOT", "NEAR(", " bank "]) | st.text(max_size=3)

    @given(st.lists(pieces, max_size=10).map("".join))
    def check(text):
        assert set(ids(q=text)) <= set("abc")
        with suppress(InputError):
            assert set(ids(since=text, company=text, publisher=text)) <= set("abc")

    check()


def test_paging_finds_what_a_plain_scan_does(tmp_path_factory, monkeypatch):
    monkeypatch.setattr(searching, "STRETCH", 2)
    article = st.tuples(
        st.integers(0, 12), st.integers(0, 900), st.sampled_from(["x", "y", "x y"]), st.booleans()
    )

    @given(
        st.lists(article, max_size=25), st.integers(1, 4), st.integers(0, 1000), st.sampled_from([None, 0])
    )
    def check(articles, limit, hours, seconds):
        with Archive(tmp_path_factory.mktemp("archive")) as archive:
            archive.db.execute("PRAGMA synchronous = OFF")
            with writing(archive) as writer:
                for revision, (id, ago, text, bank) in enumerate(articles):
                    ago = next(first[1] for first in articles if first[0] == id)
                    writer.put(
                        event(str(id), revision=revision, hours_ago=ago, text=text, sectors=["b"] * bank)
                    )
            held, since = [e for _, e in archive.articles()], NOW - timedelta(hours=hours)
            filter = Filter(words="x", facets=(("sector", "b"),), since=since)
            found, cursor = [], searching.END
            while cursor is not None:
                page = search(archive, filter, before=cursor, limit=limit, seconds=seconds)
                found, cursor = found + [row.event for row in page.found], page.next
            expected = [e for e in reversed(held) if "x" in e.text and e.sectors and e.published >= since]
            assert found == sorted(expected, key=lambda e: e.published, reverse=True)
            assert sum(t.articles for t in trends.totals(archive, "sector", 9)) == sum(
                len(e.sectors) for e in held
            )

    check()


def test_a_search_that_runs_out_of_time_says_so(archive, ids, monkeypatch):
    assert not search(archive, Filter(words="opens"), seconds=0).cut_short
    monkeypatch.setattr(searching, "STRETCH", 1)
    page = search(archive, Filter(words="opens"), seconds=0)
    assert page.cut_short and not page.found
    assert search(archive, Filter(words="opens"), before=page.next).found[0].event.id == "c"


def test_the_review_queue_starts_with_the_least_certain(archive, store):
    store(*(event(id, uncertainty=u) for id, u in zip("abcde", [0.2, 0.9, 0.9, 0, 0.5], strict=True)))
    assert [f.event.id for f in least_certain(archive, 9)] == list("cbea")
    assert [f.event.id for f in least_certain(archive, 2, after="c")] == list("be")


def test_a_surge_is_a_larger_share_of_the_news(archive, store):
    days = [
        event(f"{d}-{s}{n}", sectors=[s], hours_ago=24 * d)
        for d in range(2, 20)
        for s in "xyz"
        for n in (1, 2)
    ]
    store(*days, *(event(f"{s}{n}", sectors=[s], hours_ago=0) for s in "xyz" for n in range(20)))
    assert trends.surges(archive, "sector", NOW, 5) == []
    store(*(event(f"more{n}", sectors=["y"], hours_ago=0) for n in range(60)))
    assert trends.surges(archive, "sector", NOW, 5) == [trends.Surge("y", "Y", 80, 40)]


def test_no_page_scans_a_table_that_grows(archive, ids):
    statements = []
    archive.db.set_trace_callback(statements.append)
    ids(), ids(q="bank", company="Nestle", since="30d"), least_certain(archive, 5, "a")
    Grouper(archive).group(9), stories.latest_stories(archive, 5, 5), stories.story(archive, "a", 5)
    trends.totals(archive, "company", 5), trends.totals(archive, "company", 5, "n")
    trends.surges(archive, "company", NOW, 5), list(archive.articles(after=1)), list(archive.labels())
    archive.db.set_trace_callback(None)
    plans = [
        row[3].replace("SCAN TABLE", "SCAN")  # As SQLite 3.35 words it.
        for sql in statements
        if sql.startswith("SELECT")
        for row in archive.db.execute(f"EXPLAIN QUERY PLAN {sql}")
    ]
    scans = [plan for plan in plans if re.match("SCAN (articles|events|totals|days|stories|labels)", plan)]
    assert len(plans) > 20
    assert set(scans) == {"SCAN articles USING INDEX articles_to_announce"}


def test_the_model_and_first_words_settle_what_the_archive_does_not_know(archive, store, tagger):
    store(event("a", companies=["Lloyds Banking Group", "Norrvane Motors", "Quill Oil", "Quill Gas"]))

    def facet(kind, typed):
        return read_filter(archive, [(kind, typed)], lambda: tagger.model).facets[0][1]

    assert facet("company", "Lloyds") == facet("company", "Lloyds Banking Group")
    assert facet("company", "norrvane") == facet("company", "Norrvane Motors")
    assert (facet("company", "Google"), facet("company", "Norr")) == ("alphabet", "Norr")
    assert facet("sector", "Oil & gas") == "oil-gas"
    with pytest.raises(InputError, match=r"could be Quill \w+ or Quill"):
        facet("company", "Quill")
    with pytest.raises(InputError, match="did you mean automotive"):
        facet("sector", "autmotive")
