from stream.archive import trends
from stream.archive.filter import Filter
from stream.archive.trends import Surge, alongside, surges
from stream.records.event import FeedRef
from tests.support.events import NOW, company, event


def news(sectors, days, each=2, feed="wire"):
    return [
        event(f"{feed}-{day}-{sector}{n}", sectors=[sector], hours_ago=24 * day, feed=FeedRef(feed, feed))
        for day in days
        for sector in sectors
        for n in range(each)
    ]


def test_a_surge_is_a_larger_share_of_the_news(archive, store):
    store(*news("xyz", range(2, 20)), *news("xyz", [0], each=20))
    assert surges(archive, "sector", NOW, 5) == []
    store(*news("y", [1], each=60))
    assert surges(archive, "sector", NOW, 5) == [Surge("y", "Y", 80, 40)]


def test_a_steady_new_feed_makes_nothing_busy(archive, store):
    store(*news("wxyz", range(28)), *news("y", range(2), 20, "hotels"), *news("z", range(6), 20, "mines"))
    assert surges(archive, "sector", NOW, 5) == []
    store(*news("x", [0], each=60))
    assert [(surge.value, surge.articles) for surge in surges(archive, "sector", NOW, 5)] == [("x", 62)]


def test_each_figure_alongside_is_the_length_of_its_list(archive, store, monkeypatch):
    store(
        event("a", companies=["Ax", "Bo"], sectors=["x"]),
        event("b", companies=["Ax", company("Bo", salience=0.1)], sectors=["x"], hours_ago=24 * 50),
        event("c", companies=["Bo", "Cy"], sectors=["x"]),
    )
    for most, expected in (9, 2), (1, 1):
        monkeypatch.setattr(trends, "_MOST_COUNTED", most)
        figures = alongside(archive, Filter().narrowed("company", "ax"), 5)
        for kind, [total] in ("company", figures.companies), ("sector", figures.sectors):
            assert total.articles == len(archive.search(figures.filter.narrowed(kind, total.value)).found)
            assert total.articles == expected
