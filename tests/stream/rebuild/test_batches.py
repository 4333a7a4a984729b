"""Batches that the gate or the operator sets aside."""

import pytest

from stream.rebuild import gathering, job, promotion
from stream.rebuild.batches import decide
from tests.support.learning import FIVE, about, correct_all, scrambled, varied_briefs


def test_scrambled_labels_are_set_aside_and_later_lessons_are_learned(home):
    home.teach_company("Zorvex", "pharma-biotech")
    good = home.rebuild().version
    # They also overwrite the labels of the first lesson.
    batch = home.teach(
        "scrambled", [(*article, ["retail"]) for article in about("Zorvex", FIVE)] + scrambled(600)
    )
    outcome = home.rebuild()
    assert (outcome.result, outcome.live) == ("refused", good)
    assert [(aside.batch, aside.articles) for aside in outcome.set_aside] == [(batch, 605)]
    assert "look random" in outcome.reason
    assert home.rebuild().result == "unchanged"

    home.teach_company("Quillon", "telecoms")
    assert home.rebuild().result == "promoted"
    assert "telecoms" in home.sectors_by_name("Quillon")
    assert home.sectors_by_name("Zorvex") == {"pharma-biotech"}


def test_corrections_that_lump_unlike_articles_together_are_set_aside(home):
    correct_all(home, home.stream(varied_briefs(80))[:55], lambda _: ["agriculture.fishing"])
    outcome = home.rebuild()
    assert (outcome.result, outcome.live) == ("refused", "starter")
    assert "are all labelled agriculture" in outcome.set_aside[0].reason


@pytest.mark.parametrize("repair", ["correct", "set aside"])
def test_a_repair_passes_however_much_it_changes(home, repair):
    events = home.stream(varied_briefs(80))[:55]
    correct_all(home, events, lambda _: ["agriculture.fishing"])
    promotion.put_live(home.settings, home.rebuild().version, pin=False)
    (batch,) = decide(home.settings.home)
    decide(home.settings.home, restore=[batch.batch])
    # The same headlines, which the bad model gets wrong, over texts that are no reprints.
    later = [(title, text[::-1]) for title, text in varied_briefs(55)]
    home.rebuild()
    assert sum("agriculture" in {s.id for s in event.sectors} for event in home.stream(later)) > 25

    if repair == "correct":
        correct_all(home, events, lambda event: [sector.id for sector in event.sectors])
    else:
        decide(home.settings.home, set_aside=[batch.batch])
    assert home.rebuild().result == "promoted"
    assert sum("agriculture" in {s.id for s in event.sectors} for event in home.stream(later)) < 10


def test_a_file_can_be_set_aside_before_a_rebuild_has_read_it(home):
    batch = home.teach_company("Zorvex", "pharma-biotech")
    assert [(b.batch, b.status, b.articles) for b in decide(home.settings.home)] == [(batch, "new", 5)]
    decide(home.settings.home, set_aside=[batch])
    assert (home.rebuild().result, home.sectors_by_name("Zorvex")) == ("unchanged", set())
    assert [(b.status, b.articles) for b in decide(home.settings.home, restore=[batch])] == [("new", 5)]
    assert home.rebuild().result == "promoted"


def test_a_batch_set_aside_during_a_rebuild_is_gone_after_the_next(home, monkeypatch):
    batch = home.teach_company("Zorvex", "pharma-biotech")

    def set_aside_first(*arguments, real=job.publish):
        decide(home.settings.home, set_aside=[batch])
        return real(*arguments)

    monkeypatch.setattr(job, "publish", set_aside_first)
    assert home.rebuild().result == "promoted"
    assert home.rebuild().live == "starter"


def test_a_batch_that_does_not_fit_is_reported_and_waits_for_the_next_rebuild(home, monkeypatch):
    monkeypatch.setattr(gathering, "_MOST_LABELS", 7)
    home.teach_company("Zorvex", "pharma-biotech")
    home.teach_company("Quillon", "telecoms")
    counts = [home.rebuild().counts for _ in range(2)]
    assert [(own["labels"], own["labels_waiting"]) for own in counts] == [(5, 5), (10, 0)]
