"""Which model is live: rolling back, lifting a pin, and the companies of watches."""

import pytest

from classifier.errors import InputError
from classifier.learning.company_table.reading import parse_companies
from stream.rebuild import job, promotion
from stream.rebuild.batches import decide
from tests.support.learning import NAME_ONLY, about


def test_watched_companies_are_in_whichever_model_is_live(home, tmp_path):
    def found(name):
        return [c.id for c in home.tag(*about(name, [NAME_ONLY])[0]).companies if c.known]

    (table := tmp_path / "ours.csv").write_text("id,name\nc7,Quillon\n")
    home.change(companies_file=table)
    promotion.put_live(home.settings, "starter")
    rows = parse_companies("name\nBrodilo\nQuillon\n", "portfolio", None)
    promotion.set_watched_companies(home.settings, "mine", rows)
    assert (found("Brodilo"), found("Quillon"), home.store.pointer().pinned) == (["brodilo"], ["c7"], True)

    home.teach_company("Zorvex", "pharma-biotech")
    assert home.rebuild().result == "waiting"
    promotion.set_watched_companies(home.settings, "more", parse_companies("name\nVelmora\n", "more", None))
    promotion.put_live(home.settings, "latest")
    assert found("Zorvex") + found("Brodilo") + found("Velmora") == ["zorvex", "brodilo", "velmora"]
    promotion.put_live(home.settings, "previous")
    assert found("Zorvex") + found("Brodilo") + found("Velmora") == ["brodilo", "velmora"]

    promotion.set_watched_companies(home.settings, "mine", [])
    promotion.put_live(home.settings, "latest")
    home.rebuild()
    assert found("Brodilo") + found("Velmora") == ["velmora"]


def test_a_firm_leaves_with_its_watch_even_after_a_rebuild(home):
    promotion.set_watched_companies(home.settings, "mine", parse_companies("Brodilo", "portfolio", None))
    home.teach_company("Zorvex", "pharma-biotech")
    assert home.rebuild().version == home.store.pointer().version
    promotion.set_watched_companies(home.settings, "mine", [])
    assert home.model().knowledge.by_id.keys() & {"zorvex", "brodilo"} == {"zorvex"}


def test_a_watch_added_during_a_rebuild_stops_nothing_and_is_not_lost(home, monkeypatch):
    def watch_first(*arguments, real=job.publish):
        rows = parse_companies("name\nBrodilo\n", "portfolio", None)
        promotion.set_watched_companies(home.settings, "mine", rows)
        return real(*arguments)

    home.teach_company("Quillon", "telecoms")
    home.rebuild()
    promotion.set_watched_companies(home.settings, "first", parse_companies("Velmora", "portfolio", None))
    monkeypatch.setattr(job, "publish", watch_first)
    home.teach_company("Zorvex", "pharma-biotech")
    assert home.rebuild().result == "promoted"
    assert {"zorvex", "brodilo", "velmora"} <= home.model().knowledge.by_id.keys()
    promotion.put_live(home.settings, "previous")
    assert home.model().knowledge.by_id.keys() & {"zorvex", "quillon", "brodilo"} == {"quillon", "brodilo"}


@pytest.mark.parametrize("good_lessons", [0, 1])
def test_lifting_the_pin_does_not_bring_back_a_batch_that_was_set_aside(home, good_lessons):
    for _ in range(good_lessons):
        home.teach_company("Zorvex", "pharma-biotech")
    good = home.rebuild().live
    bad = home.teach_company("Quillon", "telecoms")
    home.rebuild()
    assert promotion.put_live(home.settings, "previous").version == good
    decide(home.settings.home, set_aside=[bad])
    home.rebuild()
    assert promotion.put_live(home.settings, "latest").version == good


def test_a_model_that_was_brought_as_a_file_can_be_rolled_back(home, own_model, tmp_path):
    with pytest.raises(InputError, match="no model from before"):
        promotion.put_live(home.settings, "previous")
    home.teach_company("Zorvex", "pharma-biotech")
    before = home.rebuild().version
    (path := tmp_path / "own.model").write_bytes(own_model.to_bytes())
    promotion.put_live(home.settings, str(path))
    pointer = promotion.put_live(home.settings, "previous", pin=False)
    assert (pointer.version, pointer.base, pointer.pinned) == (before, "starter", False)


def test_adding_watches_does_not_fill_the_store(home):
    home.teach_company("Zorvex", "pharma-biotech")
    rebuilt = home.rebuild().version
    for name in ("Brodilo", "Velmora", "Quillon"):
        promotion.set_watched_companies(home.settings, name, parse_companies(name, "portfolio", None))
    assert {entry.version for entry in home.store.entries()} == {rebuilt, home.store.pointer().version}
