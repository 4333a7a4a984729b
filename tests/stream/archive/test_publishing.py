import msgspec
import pytest

from classifier.errors import InputError
from stream.archive import catch_up, correct, open_archive, publish_labels, publish_revisions
from stream.archive.corrections import settle
from stream.records.label import Label, decode_label, label_message, withdrawal_message
from tests.support.events import event, publish
from tests.support.kafka import sectors_in


def label(id, *sectors, source="import"):
    return Label(id=id, title="T", text="Text", sectors=sectors, source=source, batch="b")


def test_a_correction_shows_at_once_and_outlives_the_archive(
    backend, archive, topics, taxonomy, read, tmp_path
):
    publish(topics, event("a", text="Text", sectors=["banks", "shops"]))
    catch_up(archive, topics)
    correct(archive, topics, taxonomy, "a", ["cars.electric", "shops"])
    revised = archive.get("a")
    assert [(s.id, s.score, s.stages) for s in revised.sectors] == [
        ("cars", 1, ("correction",)),
        ("cars.electric", 1, ("correction",)),
        ("shops", 1, ("svm", "correction")),
    ]
    [revision], [record] = read(topics.names.revisions), read(topics.names.labels)
    assert (
        sectors_in(revision.headers)
        == list(decode_label(record.value).sectors)
        == ["cars", "cars.electric", "shops"]
    )
    assert len(read(topics.names.tagged)) == 1

    catch_up(archive, topics)
    assert archive.label_sequence == 1
    with open_archive(tmp_path / "another") as fresh:
        catch_up(fresh, topics)
        assert (fresh.get("a"), fresh.label("a").text) == (revised, "Text")


def test_an_unknown_sector_or_article_publishes_nothing(archive, topics, taxonomy, store, read):
    store(event("a"))
    for id, sector, cause in ("a", "ships", "no sector ships"), ("b", "banks", "no article b"):
        with pytest.raises(InputError, match=cause):
            correct(archive, topics, taxonomy, id, [sector])
    assert not read(topics.names.labels)


def test_the_latest_label_wins_and_changes_can_be_followed(archive, topics):
    publish_labels(archive, topics, [label("a", "banks"), label("b")])
    seen = archive.label_sequence
    publish_labels(archive, topics, [label("a", "shops")])
    topics.publish([withdrawal_message(topics.names, "b")])
    catch_up(archive, topics)
    assert [(s.id, s.label and s.label.sectors) for s in archive.labels(seen)] == [
        ("a", ("shops",)),
        ("b", None),
    ]
    assert archive.label_count() == 1


def test_a_correction_outranks_a_later_import_even_after_compaction(archive, topics, read, keep_up):
    publish_labels(archive, topics, [label("a", "banks", source="correction")])
    assert publish_labels(archive, topics, [label("a", "shops"), label("b", "shops")]) == 1
    topics.publish([label_message(topics.names, label("a", "shops"))])
    keep_up()
    assert archive.label("a").sectors == ("banks",)
    assert [decode_label(r.value).sectors for r in read(topics.names.labels) if r.key == b"a"] == [("banks",)]


def test_another_clients_correction_gets_one_revision(topics, read, keep_up):
    publish(topics, event("a", sectors=["shops"]), event("b", sectors=["shops"]))
    labels = label("a", "banks", "unheard-of", source="correction"), label("b", "banks")
    topics.publish([label_message(topics.names, one) for one in labels])
    keep_up()
    keep_up()
    assert [(r.key, sectors_in(r.headers)) for r in read(topics.names.revisions)] == [(b"a", ["banks"])]


def test_a_backlog_of_corrections_is_settled_step_by_step(archive, topics, taxonomy, store, keep_up):
    store(*(event(str(n)) for n in range(250)))
    topics.publish(
        [label_message(topics.names, label(str(n), "banks", source="correction")) for n in range(250)]
    )
    catch_up(archive, topics)
    assert 0 < settle(archive, topics, lambda: taxonomy) < 250
    keep_up()
    assert {e.revision for _, e in archive.articles()} == {1}


def test_a_retagging_cannot_undo_a_correction(archive, topics, taxonomy, store, keep_up):
    store(event("a", sectors=["shops"]))
    correct(archive, topics, taxonomy, "a", [])
    retagged = msgspec.structs.replace(event("a", sectors=["banks"]), model="new")
    assert [e.revision for e in publish_revisions(archive, topics, [retagged, event("gone")])] == [2]
    keep_up()
    assert (archive.get("a").status, archive.get("a").revision, archive.get("a").model) == (
        "no_sector",
        3,
        "new",
    )
