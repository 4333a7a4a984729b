import pytest

from classifier.errors import InputError
from stream.archive import open_archive
from stream.models.store import ModelStore, load_model
from stream.watches import managing
from stream.watches.managing import NewWatch, add_watch, draft_watch, remove_watch
from stream.watches.portfolio import read_portfolio
from tests.support.events import event
from tests.support.watches import Receiver


def news(id):
    return [event(id, companies=["Norrvane"])]


def test_changing_a_watch_keeps_what_waits_and_what_it_has_carried(home):
    with Receiver(lambda body: 500) as receiver:
        home.watch("held", receiver.url, companies=["norrvane"])
        home.arrive(*news("a"))
        home.run()
        with pytest.raises(InputError, match="already"):
            home.watch("HELD", companies=["norrvane"])
        home.watch("HELD", companies=["norrvane", "kessaro"], replace=True)
        home.arrive(*news("rewrite"), story="a")
        home.arrive(event("b", companies=["Kessaro"]))
        receiver.answer = lambda body: 200
        home.run()
    assert receiver.articles() == ["a", "b"]


def test_a_watch_that_is_refused_does_not_change_the_model(home, monkeypatch):
    monkeypatch.setattr(managing, "MOST_WATCHES", 2)
    home.watch("first")
    home.watch("second")
    portfolio = read_portfolio("Brindle Oak", "", load_model(home.settings.model_store_url).knowledge)
    for name, targets, options, cause in [
        ("third", [], {}, "up to 2 watches"),
        ("first", [f"http://127.0.0.1/{n}" for n in range(21)], {}, "up to 20 targets"),
        ("first", ["me@example.com"], {}, "mailtos://"),
        ("first", [], {"briefing": "7:30"}, "needs a target"),
        ("first", [], {"alerts": False}, "nothing else would be sent"),
        ("first", [], {"zone": "UTC"}, "time zone is only for"),
        ("", [], {}, "needs a name"),
        ("My watch", [], {}, "such as my-watch"),
    ]:
        with pytest.raises(InputError, match=cause):
            home.watch(name, *targets, portfolio=portfolio, replace=True, **options)
    assert ModelStore(home.settings.model_store_url).pointer().version == "starter"


def test_a_target_that_is_gone_leaves_no_file(home):
    with Receiver() as receiver:
        home.watch("held", receiver.url, f"{receiver.url}2", companies=["norrvane"])
        home.arrive(*news("a"))
        home.run()
    home.watch("held", receiver.url, companies=["norrvane"], replace=True)
    assert len(list(home.settings.home.glob("targets/*"))) == 1
    remove_watch(home.settings, "held")
    assert not list(home.settings.home.glob("targets/*"))


def test_a_mended_row_wins_over_the_firm_that_its_mistake_made(home):
    def follow(rows):
        new = NewWatch(name="held", portfolio=f"Symbol,Name\n{rows}", replace=True)
        with open_archive(home.settings.home) as archive:
            draft = draft_watch(home.settings, archive, load_model(home.settings.model_store_url), new)
            return add_watch(home.settings, archive, new, draft).watch.filter["company"]

    assert follow("TCEHY,Tencent Hlgs\nQOAK,Quilon Oak") == ["tencent-hlgs,quilon-oak"]
    assert follow("TCEHY,Tencent\nQOAK,Quillon Oak") == ["tencent,quillon-oak"]
    known = load_model(home.settings.model_store_url).knowledge.by_id
    assert known.keys() & {"tencent-hlgs", "quilon-oak", "quillon-oak"} == {"quillon-oak"}
