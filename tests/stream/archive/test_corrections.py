import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest

from classifier.errors import InputError
from stream.archive import ArchiveError, archive_path, catch_up, correct, open_archive, publish_labels
from stream.archive.corrections import ConflictError, revert, undo
from stream.archive.filter import Filter
from stream.archive.sqlite.writer import SqliteWriter
from stream.records.label import Label
from stream.topics import TopicsError
from tests.support.events import NOW, event, publish
from tests.support.kafka import sectors_in

PREDICTED = event("a", text="Stub", sectors=["shops"], uncertainty=0.7)


@pytest.fixture(autouse=True)
def predicted(archive, topics):
    publish(topics, PREDICTED)
    catch_up(archive, topics)


def state(archive):
    held, label = archive.get("a"), archive.label("a")
    return held.revision, [sector.id for sector in held.sectors], label and (label.source, *label.sectors)


def test_a_second_reviewer_is_told_of_the_first(archive, topics, taxonomy):
    first = correct(archive, topics, taxonomy, "a", ["banks"], revision=0)
    for change in (
        lambda: correct(archive, topics, taxonomy, "a", [], 0),
        lambda: undo(archive, topics, "a", 0),
    ):
        with pytest.raises(ConflictError) as conflict:
            change()
        assert conflict.value.current == first == archive.get("a")


def test_undo_goes_back_step_by_step_for_every_reader(archive, topics, taxonomy, tagger, tmp_path, keep_up):
    publish_labels(archive, topics, [Label(id="a", sectors=("cars",), source="import")])
    correct(archive, topics, taxonomy, "a", ["banks"])
    correct(archive, topics, taxonomy, "a", [])
    assert revert(archive, topics, tagger.model, "a").sectors == PREDICTED.sectors
    assert state(archive) == (3, ["shops"], None)
    assert [found.event.uncertainty for found in archive.least_certain(9)] == [0.7]
    for expected in (
        (4, [], ("correction",)),
        (5, ["banks"], ("correction", "banks")),
        (6, ["shops"], ("import", "cars")),
    ):
        undo(archive, topics, "a")
        assert state(archive) == expected
        keep_up()
        with open_archive(tmp_path / f"reader{expected[0]}") as fresh:
            catch_up(fresh, topics)
            assert state(archive) == state(fresh) == expected
    with pytest.raises(InputError, match="no correction to undo"):
        undo(archive, topics, "a")


def test_another_clients_correction_goes_back_to_what_the_model_says(archive, topics, tagger, keep_up):
    publish(topics, news := event("b", title="Carmaker Volvo Cars opens an electric car factory"))
    publish_labels(archive, topics, [Label(id="b", sectors=("banks",))])
    keep_up()
    assert (
        revert(archive, topics, tagger.model, "b", revision=1).sectors == tagger.tag(news.title).sectors != ()
    )
    with pytest.raises(InputError, match="already"):
        revert(archive, topics, tagger.model, "b")


def test_a_correction_that_reports_failure_is_not_stored(
    settings, archive, topics, taxonomy, monkeypatch, keep_up
):
    archive.db.execute("PRAGMA busy_timeout = 10")
    with (
        closing(sqlite3.connect(archive_path(settings.home))) as other,
        pytest.raises(ArchiveError, match="locked"),
    ):
        other.execute("BEGIN IMMEDIATE")
        correct(archive, topics, taxonomy, "a", ["banks"])

    def fail(*_):
        raise TopicsError("the broker is away")

    with monkeypatch.context() as patch, pytest.raises(TopicsError):
        patch.setattr(type(topics), "publish", fail)
        correct(archive, topics, taxonomy, "a", ["banks"])
    keep_up()
    assert (state(archive), archive.steps("a")) == ((0, ["shops"], None), [])


def test_a_correction_that_is_published_reports_success(archive, topics, taxonomy, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(SqliteWriter, "finish", lambda _: archive.db.execute("the disk is full"))
        revised = correct(archive, topics, taxonomy, "a", ["banks"])
    catch_up(archive, topics)
    assert archive.get("a") == revised


@pytest.mark.parametrize("undone", [False, True])
def test_a_late_page_is_taken_though_a_correction_has_used_its_number(
    archive, topics, taxonomy, read, tmp_path, undone, keep_up
):
    late = {
        "text": "The whole page",
        "sectors": ["cars"],
        "tagged": NOW + timedelta(hours=1),
        "first_seen": NOW,
    }
    publish(topics, event("a", revision=1, **late))
    correct(archive, topics, taxonomy, "a", ["banks"])
    if undone:
        undo(archive, topics, "a")
    keep_up()
    held, sectors = archive.get("a"), ["cars" if undone else "banks"]
    assert (state(archive)[:2], held.first_seen) == ((3, sectors), PREDICTED.first_seen)
    assert archive.matches(Filter(words="whole")).articles == 1
    assert sectors_in(read(topics.names.revisions)[-1].headers) == sectors
    with open_archive(tmp_path / "another") as fresh:
        catch_up(fresh, topics)
        assert fresh.get("a") == held
