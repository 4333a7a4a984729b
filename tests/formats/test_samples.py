"""Whatever a release has stored must open in this one. Mend the code, never a sample."""

import asyncio
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import msgspec
import pytest

from classifier import Tagger
from classifier.errors import InputError
from classifier.results import Ticker
from classifier.training.stored_articles import stored_corpus
from stream.archive import catch_up, open_archive
from stream.archive.filter import Filter
from stream.archive.parsing import read_filter
from stream.archive.removal import purge
from stream.backup.restoring import restore_backup
from stream.feeds.addresses import article_id
from stream.feeds.identity.drafts import Draft
from stream.feeds.ledger import Ledger
from stream.feeds.subscriptions import Subscriptions
from stream.models.store import ModelStore, load_model
from stream.rebuild import promotion
from stream.rebuild.batches import batches
from stream.rebuild.evidence import Evidence
from stream.rebuild.job import rebuild
from stream.records.article import decode_article, pack_page
from stream.records.dead import decode_dead_letter
from stream.records.event import Event
from stream.records.label import decode_label
from stream.records.story import decode_story_link
from stream.records.watch import WatchRecord
from stream.settings import load_settings
from stream.topics import open_topics
from stream.watches.store import Watches
from stream.worker.dead import waiting_letters
from stream.worker.loop import drain
from tests.formats.make_samples import CAR_NEWS, NEWS, RETRY_TIME, SAMPLES

SOLAR, BAKERY, TURBINE = NEWS
BAKERY_TIME = datetime(2026, 5, 5, 8, tzinfo=UTC)


def samples_with(kind):
    """Later releases store more kinds of things."""
    return [folder for folder in sorted(SAMPLES.iterdir()) if (folder / kind).exists()]


def release(folder):
    return folder.name


@pytest.fixture(params=samples_with("home"), ids=release)
def sample(request):
    return request.param


@pytest.fixture
def settings(sample, tmp_path):
    """A copy, in which nothing is old enough to expire."""
    ages = dict.fromkeys(("topic_retention", "archive_retention", "evidence_half_life"), "9000d")
    return load_settings(
        home=shutil.copytree(sample / "home", tmp_path / "home"), rebuild_spacy="none", **ages
    )


def ids(tags):
    return {tag.id for tag in tags}


def test_the_first_samples_are_kept():
    assert (SAMPLES / "0.1.0" / "home" / "log.db").is_file()


def test_the_records(sample):
    article, page = decode_article((sample / "article.record").read_bytes())
    assert (article.title, article.published, article.feed.name) == (BAKERY, BAKERY_TIME, "Sample wire")
    assert NEWS[BAKERY].encode() in page
    # Another id for the same address would publish every stored article again.
    assert article.id == article_id(article.url)

    event = msgspec.json.decode((sample / "event.json").read_bytes(), type=Event)
    assert (event.id, event.revision, event.status, event.text) == (article.id, 0, "tagged", NEWS[BAKERY])
    assert (ids(event.sectors), ids(event.companies)) == ({"Food"}, {"crumbwell-foods"})

    label = decode_label((sample / "label.json").read_bytes())
    assert (label.id, label.sectors, label.source) == (article.id, ("Energy", "Food"), "correction")
    assert label.text == NEWS[BAKERY]

    letter = decode_dead_letter((sample / "dead.json").read_bytes())
    assert (letter.article, letter.cause, letter.original) == ("broken", "malformed", b"not an article")

    link = decode_story_link((sample / "story.json").read_bytes())
    assert (link.story, link.relation) == (link.id, "first")


def test_the_feeds_and_what_the_poller_knows(settings):
    with Subscriptions(settings.home) as subscriptions:
        (feed,) = subscriptions
    assert (feed.name, feed.options.interval, feed.options.headers) == (
        "Sample wire",
        600,
        {"X-Edition": "north"},
    )
    assert (feed.state.articles, feed.state.etag, feed.state.failures) == (3, '"second"', 0)
    entries = {article_id(feed.url.replace("feed", title.split()[0])) for title in NEWS}
    with open_topics(settings) as log:
        ledger = Ledger(log, patient=False)
        assert ledger.memory.window(feed.id).marks.keys() == entries
        assert all(map(ledger.memory.is_seen, entries))


def test_a_pending_page_is_taken_up_and_tagged(sample, tmp_path):
    settings = load_settings(home=shutil.copytree(sample / "pending-page", tmp_path / "home"))
    promotion.put_live(settings, str(sample / "starter.model"))
    title, text = CAR_NEWS
    with open_topics(settings) as log:
        ledger = Ledger(log, patient=False)
        ((id, _, link, backfill, due, *_),) = ledger.all_pending()
        assert (id, backfill, due) == (article_id(link), True, RETRY_TIME)
        pending = ledger.pending(id)
        assert (pending.attempts, pending.feed.name, pending.article.title) == (2, "Sample wire", title)
        assert pending.article.summary == "The carmaker blames slow sales."
        page = pack_page(f"<h1>{title}</h1><p>{text}</p>".encode())
        draft = Draft(pending.article, pending.entry_digest)
        assert asyncio.run(ledger.publish(pending, draft, page, None, due)) == "published"
        assert ledger.pending(id) is None
    assert drain(settings) == 1
    with open_archive(settings.home) as archive, open_topics(settings) as log:
        catch_up(archive, log)
        event = archive.get(id)
    assert (event.text, event.published) == (text, datetime(2026, 5, 7, 8, tzinfo=UTC))
    assert ids(event.sectors) == {"automotive", "automotive.cars"}


def test_the_unread_article_alone_is_tagged_and_archived(settings):
    with open_topics(settings) as log:
        assert [letter.article for letter in waiting_letters(log)] == ["broken"]
    assert drain(settings) == 1
    with open_archive(settings.home) as archive, open_topics(settings) as log:
        assert catch_up(archive, log) == 1
        ((_, event),) = archive.articles(archive.sequence - 1)
    assert (event.title, ids(event.sectors)) == (TURBINE, {"Energy", "Energy > Wind"})
    assert event.model == ModelStore(settings.model_store_url).pointer().version


def test_the_archive(settings):
    with open_archive(settings.home) as archive:

        def titles(**given):
            return [found.event.title for found in archive.search_all(read_filter(archive, given.items()))]

        assert titles() == [BAKERY, SOLAR]
        assert titles(q="malmo panels") == titles(sector="Solar") == titles(until="2026-05-04") == [SOLAR]
        assert titles(company="Crumbwell Foods") == [BAKERY]
        corrected, _ = (found.event for found in archive.search_all(Filter()))
        assert (corrected.revision, ids(corrected.sectors)) == (1, {"Energy", "Food"})
        assert [stored.label.source for stored in archive.labels()] == ["correction"] + ["import"] * 5


def test_the_archive_can_forget_what_it_indexed(settings):
    with open_archive(settings.home) as archive, open_topics(settings) as log:
        assert purge(archive, log, "127.0.0.1").articles == 2
    with closing(sqlite3.connect(settings.home / "archive.db")) as db:
        db.execute("CREATE VIRTUAL TABLE temp.terms USING fts5vocab (main, words, row)")
        assert db.execute("SELECT term FROM terms UNION SELECT value FROM totals").fetchall() == []


@pytest.mark.parametrize("sample", samples_with("watch.json"), ids=release)
def test_the_watches_and_their_waiting_messages(sample, settings):
    record = msgspec.json.decode((sample / "watch.json").read_bytes(), type=WatchRecord)
    assert (record.watch, record.matched, record.event.title) == ("bakers", ("bakery",), BAKERY)
    with Watches(settings.home) as watches:
        state, (target,) = watches.state("bakers"), watches.targets("bakers")
        assert watches.secret("bakers").startswith("whsec_")
    assert (state.filter["q"], state.backfill, state.briefing) == (["bakery"], True, "07:30 Europe/London")
    assert (state.matches, state.targets[0].waiting, state.targets[0].delivered) == (1, 1, 0)
    assert target.url.endswith("/hook/TopSecretToken")


@pytest.mark.parametrize("sample", samples_with("home/home.json"), ids=release)
def test_the_settings_that_the_home_keeps(settings):
    assert settings.models_kept == 3


@pytest.mark.parametrize("sample", samples_with("backup.tar.gz"), ids=release)
def test_a_backup(sample):
    restore_backup(settings := load_settings(), sample / "backup.tar.gz")
    with Subscriptions(settings.home) as subscriptions:
        assert [feed.name for feed in subscriptions] == ["Sample wire"]


def test_the_evidence(settings):
    with Evidence(settings.home) as evidence:
        held = batches(evidence.db)
        correction, *lessons = (a for _, a in evidence.labelled([b.batch for b in held], False, 10))
    assert [(b.source, b.status, b.articles) for b in held] == [
        ("correction", "accepted", 1),
        ("import", "accepted", 5),
    ]
    assert (correction.text, correction.seen.sectors) == (NEWS[BAKERY], ("Energy", "Food"))
    assert [[s.spelling for s in lesson.seen.sightings] for lesson in lessons] == [["Tarnwick"]] * 5


def test_the_model_store(settings):
    store = ModelStore(settings.model_store_url)
    rebuilt, trained = store.entries()
    assert (store.pointer().version, store.pointer().base) == (rebuilt.version, trained.version)
    assert (rebuilt.verdict.passed, rebuilt.counts["labels"], trained.origin) == (True, 6, "file")
    assert len(stored_corpus(store.load(trained.version))) == 40
    for entry, by_name in (rebuilt, {"Food"}), (trained, set()):
        tagger = Tagger(store.load(entry.version))
        assert tagger.version == entry.version
        assert ids(tagger.tag(SOLAR, NEWS[SOLAR]).sectors) == {"Energy", "Energy > Solar"}
        assert ids(tagger.tag("Tarnwick names a chief", "Tarnwick said so on Friday.").sectors) == by_name


def test_a_rebuild_goes_on_from_the_stored_evidence(sample, settings):
    drain(settings)
    outcome = rebuild(settings)
    # The two that the first release had read are read again, for what they say of their feed.
    new = 3 if sample.name == "0.1.0" else 1
    assert [outcome.counts[name] for name in ("new_articles", "new_labels", "labels")] == [new, 0, 6]
    assert load_model(settings.model_store_url).knowledge.require("Tarnwick").source == "learned"


def test_the_starters_stages(sample):
    tagging = Tagger.load(sample / "starter.model").tag(*CAR_NEWS)
    assert [sector.id for sector in tagging.sectors] == ["automotive", "automotive.cars"]
    assert tagging.sectors[0].stages == ("rote", "svm", "lexicon")
    assert {"Norrvane Motors", "Swedish carmaker", "sedan"} <= set(tagging.sectors[0].evidence)
    (company,) = tagging.companies
    assert (company.tickers, company.identifiers) == ((Ticker("NORV", "XSTO"),), {"own": "42"})


@pytest.mark.parametrize(
    ("combination", "by_both"),
    [("union", {"Food", "Energy", "Energy > Wind"}), ("pipeline", {"Food"})],
)
def test_an_experiments_stages(sample, combination, by_both):
    tagger = Tagger.load(sample / f"{combination}.model")
    words = "a turbine with an offshore rotor, a blade and a nacelle."
    food, *_ = both = tagger.tag("", f"Crumbwell Foods Plc will buy {words}").sectors
    assert ids(both) == by_both
    assert (food.id, food.stages[0], food.evidence) == ("Food", "names", ("Crumbwell Foods",))
    assert {(sector.id, sector.stages) for sector in tagger.tag("", f"It is {words}").sectors} == {
        ("Energy", ("words",)),
        ("Energy > Wind", ("words",)),
    }
    assert tagger.tag("", "The parade and the choir were at the library.").sectors == ()


def test_a_model_file_keeps_its_version_in_the_store(sample, tmp_path):
    settings = load_settings(home=tmp_path)
    store = ModelStore(settings.model_store_url)
    for path in sample.rglob("*.model"):
        version = promotion.put_live(settings, str(path)).version
        assert version == store.load(version).version == Tagger.load(path).version


@pytest.mark.parametrize(
    ("name", "opener"), [("log.db", Subscriptions), ("archive.db", open_archive), ("evidence.db", Evidence)]
)
def test_a_later_release_is_refused(settings, name, opener):
    with closing(sqlite3.connect(settings.home / name, isolation_level=None)) as db:
        db.execute("UPDATE versions SET version = 1000")
    with pytest.raises(InputError, match="a later release wrote it"):
        opener(settings.home)
