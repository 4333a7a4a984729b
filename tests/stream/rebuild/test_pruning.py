"""What the evidence keeps and forgets."""

import time
from datetime import timedelta

import pytest

from classifier.errors import InputError
from classifier.learning.observation import Observation, Sighting
from classifier.starter.sources import starter_briefs
from stream.archive import open_archive
from stream.archive.removal import purge
from stream.home.clock import HomeClock
from stream.rebuild import job
from stream.rebuild.evidence import Evidence
from stream.rebuild.outcome import history
from stream.rebuild.pruning import MOST_FROM_A_PUBLISHER, UNCONFIRMED_SECONDS, expire, thin
from stream.records.fiction import DEMO_PATH
from stream.topics import open_topics
from tests.support.learning import THREE, about


def names_in_evidence(home):
    with Evidence(home.settings.home) as evidence:
        return [name for (name,) in evidence.db.execute("SELECT company FROM document_companies")]


def test_evidence_outlives_the_archives_retention(home):
    home.change(archive_retention=timedelta(milliseconds=1))
    home.stream(about("Tatravia", THREE))
    home.rebuild()
    with open_archive(home.settings.home) as archive:
        assert archive.count() == 0
    home.change(archive_retention=timedelta(days=30))
    assert home.rebuild().result == "unchanged"


def test_a_clock_years_ahead_expires_no_evidence(home, monkeypatch):
    home.stream(about("Tatravia", THREE))
    home.rebuild()
    monkeypatch.setattr(job, "HomeClock", lambda folder: HomeClock(folder, lambda: time.time() + 2e8))
    home.rebuild()
    assert names_in_evidence(home).count("tatravia") == 3


def test_a_rebuild_that_cannot_read_articles_expires_none(home):
    home.change(archive_retention=timedelta(milliseconds=1))
    home.stream(about("Tatravia", THREE))
    (folder := home.settings.home / "models").mkdir(exist_ok=True)
    (folder / "live.json").write_text("{")
    with pytest.raises(InputError):
        home.rebuild()
    with open_archive(home.settings.home) as archive:
        assert archive.count() == 3


def test_a_failing_rebuild_still_reads_and_expires_articles(home, tmp_path):
    home.change(archive_retention=timedelta(milliseconds=1), companies_file=tmp_path / "absent.csv")
    home.stream(about("Tatravia", THREE))
    with pytest.raises(InputError, match="absent"):
        home.rebuild()
    with open_archive(home.settings.home) as archive:
        assert archive.count() == 0
    assert names_in_evidence(home).count("tatravia") == 3
    (failure,) = history(home.settings.home)
    assert (failure.result, "absent.csv" in failure.reason) == ("failed", True)


def test_later_mentions_do_not_push_out_what_confirmed_a_name(home):
    def cued(number):
        sighting = Sighting("zorvex", False, "Zorvex", True, cued=True, incorporated=number < 3)
        return Observation(id=str(number), fingerprint=number, time=number, sightings=(sighting,))

    with Evidence(home.settings.home) as evidence:
        for number in range(50):
            evidence.add(cued(number), 0)
        thin(evidence.db, ["zorvex"])
        kept = [seen.time for seen in evidence.observations()]
    assert kept == [0, 1, 2, *range(50 - MOST_FROM_A_PUBLISHER, 50)]


def test_the_demo_teaches_nothing_and_a_purge_is_forgotten(home):
    home.stream(about("Fictiva", THREE), site=f"http://127.0.0.1:1{DEMO_PATH}".rstrip("/"))
    home.stream(about("Tatravia", THREE), site="https://spam.example")
    assert [company.name for company in home.rebuild().changes.new_companies] == ["Tatravia"]
    with open_archive(home.settings.home) as archive, open_topics(home.settings) as topics:
        purge(archive, topics, "spam.example")
    assert [company.name for company in home.rebuild().changes.dropped_companies] == ["Tatravia"]
    assert home.store.pointer().version == "starter"


def test_unconfirmed_names_expire_and_a_flood_is_thinned(home):
    home.stream(about("Tatravia", THREE) + about("Passerby", THREE[:1]))
    briefs = [brief for brief in starter_briefs("train") if brief.text][:40]
    home.stream([("", f"The Slovak carmaker Floodex AB said so. {b.text.lower()}") for b in briefs])
    home.rebuild()
    assert names_in_evidence(home).count("floodex") == MOST_FROM_A_PUBLISHER
    assert "passerby" in names_in_evidence(home)
    with Evidence(home.settings.home) as evidence:
        expire(evidence.db, time.time() + UNCONFIRMED_SECONDS + 60, timedelta(days=1000).total_seconds())
    assert "passerby" not in names_in_evidence(home)
    assert names_in_evidence(home).count("tatravia") == 3
