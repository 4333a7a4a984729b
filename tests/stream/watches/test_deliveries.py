import threading
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta

from standardwebhooks import Webhook

from stream.archive import open_archive
from stream.archive.removal import purge
from stream.background import in_background
from stream.daemon import Daemon
from stream.topics import open_topics
from stream.watches import deliveries, senders, targets
from stream.watches.deliveries import FLOOD_SECONDS, deliver, waiting_targets
from stream.watches.matching import Matching
from stream.watches.publishing import Publisher
from stream.watches.running import watching
from stream.watches.store import Watches
from stream.watches.tables import open_tables
from tests.support.events import event
from tests.support.kafka import eventually
from tests.support.watches import Receiver, mail_server

HOSTILE = "<!channel> @everyone <@U1> *M&S* [pay](http://x) <b>\r\nBcc: thief@example.org"


def news(*ids, **fields):
    return [event(str(id), companies=["Norrvane"], **fields) for id in ids]


def as_the_daemon_would(home, now):
    with closing(open_tables(home.settings.home)) as db, open_archive(home.settings.home) as archive:
        Matching(db, archive).step(now)
        for target in waiting_targets(db, due_at=now):
            deliver(db, target, lambda: now, threading.Event())


def test_a_webhook_is_signed_and_tried_again_under_one_id(home, caplog):
    with Receiver(lambda body: 503) as receiver:
        home.watch("held", receiver.url, companies=["norrvane"])
        home.arrive(*news("a", "b", "c"))
        home.run()
        [target] = home.state("held").targets
        assert (target.waiting, target.error) == (3, "it answered 503")
        receiver.answer = lambda body: 200
        home.run()
        home.run()
    assert receiver.articles() == ["a", "b", "c"]
    assert receiver.accepted == home.records("held")
    with Watches(home.settings.home) as watches:
        verifier = Webhook(watches.secret("held"))
    ids = {
        (verifier.verify(body, head)["event"]["id"], head["webhook-id"]) for head, body in receiver.requests
    }
    assert len(receiver.requests) == 5 and len(ids) == len(dict(ids).values()) == 3
    [target] = home.state("held").targets
    assert (target.delivered, target.waiting, target.error, target.next_try) == (3, 0, None, None)
    assert "503" in caplog.text and "TopSecretToken" not in caplog.text + repr(home.state("held"))


def test_tries_back_off_obey_retry_after_and_survive_a_clock_that_is_put_back(home):
    with Receiver(lambda body: 500) as receiver:
        home.watch("held", receiver.url, companies=["norrvane"])
        home.arrive(*news("a"))
        start, tried = time.time(), []
        for second in range(0, 80, 5):
            before = len(receiver.requests)
            as_the_daemon_would(home, start + second)
            tried += [second] * (len(receiver.requests) - before)
        assert tried == [0, 5, 15, 35, 75]
        receiver.answer = lambda body: (429, {"Retry-After": "900"})
        for second in 200, 1000:
            as_the_daemon_would(home, start + second)
        assert len(receiver.requests) == 6
        receiver.answer = lambda body: 200
        as_the_daemon_would(home, start - 400 * 86_400)
    assert receiver.articles() == ["a"]


def test_a_message_that_is_refused_holds_up_no_other_and_is_given_up_at_last(home, monkeypatch):
    monkeypatch.setattr(deliveries, "MOST_REFUSALS", 2)
    with Receiver(lambda body: 400 if body["event"]["id"] == "bad" else 200) as receiver:
        home.watch("held", receiver.url, companies=["norrvane"])
        for batch in ("bad", "a", "b"), ("c",):
            home.arrive(*news(*batch))
            home.run()
    [target] = home.state("held").targets
    assert (receiver.articles(), target.waiting, target.dropped) == (["a", "b", "c"], 0, 1)


def test_a_dead_target_keeps_its_newest_messages(home, monkeypatch):
    monkeypatch.setattr(deliveries, "MOST_WAITING", 2)
    with Receiver(lambda body: 500) as receiver:
        home.watch("held", receiver.url, companies=["norrvane"])
        home.arrive(*news(*"abcd"))
        home.run()
        home.run()
        receiver.answer = lambda body: 200
        home.run()
    assert (receiver.articles(), home.state("held").targets[0].dropped) == (["c", "d"], 2)


def test_a_target_that_hangs_delays_no_other(home):
    release = threading.Event()
    daemon = Daemon("serve", home.settings)
    with Receiver(lambda body: release.wait(200) and 200) as slow, Receiver() as quick, watching(daemon):
        home.watch("held", slow.url, quick.url, companies=["norrvane"])
        for id in "ab":
            home.arrive(*news(id))
            eventually(lambda id=id: id in quick.articles())
        eventually(lambda: daemon.registry.get_sample_value("sectorwire_watch_deliveries_waiting") == 2)
        assert not slow.accepted
        release.set()
        eventually(lambda: slow.articles() == home.carried("held") == ["a", "b"])


def test_a_flood_becomes_one_summary_for_people_and_not_for_programs(home):
    with mail_server() as (address, mails), Receiver() as receiver:
        home.watch("held", address, receiver.url, companies=["norrvane"])
        start = time.time()
        home.arrive(*news(0, 1))
        as_the_daemon_would(home, start)
        home.arrive(*news(*range(2, 42)))
        as_the_daemon_would(home, start + 1)
        home.arrive(*news(42, 43, 44))
        as_the_daemon_would(home, start + 2)
        assert [mail["Subject"] for mail in mails] == [
            "held: Article 0",
            "held: Article 1",
            "held: 40 new stories",
        ]
        assert "And 10 more." in mails[2].get_body(["html"]).get_content()
        as_the_daemon_would(home, start + FLOOD_SECONDS + 2)
    assert (len(mails), len(receiver.accepted)) == (6, 45)


def test_a_publishers_text_stays_text_in_mail_and_chat(home):
    with mail_server() as (address, mails), Receiver() as chat:
        home.watch(
            "held", address, f"mmost://127.0.0.1:{chat.server_port}/{'t' * 26}", companies=["norrvane"]
        )
        home.arrive(*news("a", title=HOSTILE, url='https://example.com/@here/"><script>'))
        home.run()
    [mail], [message] = mails, chat.accepted
    assert mail.recipients == ["analyst@example.com"] and mail["Bcc"] is None
    assert mail["Subject"] == f"held: {' '.join(HOSTILE.split())}"
    page = mail.get_body(["html"]).get_content()
    assert "&lt;b&gt;" in page and "<b>" not in page and "<script>" not in page
    assert "M&S" in message["text"] and not set("@<>*[]") & set(message["text"])


def test_a_host_that_hangs_under_many_watches_leaves_threads_for_the_others(home, monkeypatch):
    monkeypatch.setattr(senders, "MOST_THREADS", 3)
    monkeypatch.setattr(senders, "MOST_FOR_A_HOST", 2)
    release = threading.Event()
    with Receiver(lambda body: release.wait(200) and 200) as slow, Receiver() as quick:
        for number in range(5):
            home.watch(f"slow{number}", slow.url, companies=["norrvane"])
        home.watch("quick", quick.url, companies=["norrvane"])
        home.arrive(*news("a"))
        run = in_background(home.run)
        eventually(lambda: quick.accepted and len(slow.requests) == 2)
        eventually(lambda: home.carried("slow4") == ["a"])
        release.set()
        run.result()
    assert len(slow.requests) == len(slow.accepted) == 5


def test_nothing_that_waits_tells_of_a_purged_article(home, monkeypatch):
    with Receiver(lambda body: 500) as receiver:
        due = datetime.now(UTC) + timedelta(hours=2)
        home.watch("held", receiver.url, companies=["norrvane"], briefing=f"{due:%H:%M}", zone="UTC")
        home.arrive(*news("kept", hours_ago=0), *news("gone", hours_ago=0, publisher="gone.example"))
        with monkeypatch.context() as patch:
            patch.setattr(Publisher, "step", lambda _: False)
            home.run(due.timestamp())
        with open_archive(home.settings.home) as archive, open_topics(home.settings) as topics:
            purge(archive, topics, "gone.example")
        receiver.answer = lambda body: 200
        home.run()
    alert, briefing = receiver.accepted
    assert [alert["event"]["id"]] == home.carried("held") == ["kept"]
    assert "Article kept" in str(briefing) and "gone" not in str(briefing)


def test_an_unforeseen_error_fails_only_its_own_target(home, monkeypatch, caplog):
    def send(url, *rest):
        if url == odd.url:
            raise RuntimeError(f"cannot send to {url}")
        targets.send(url, *rest)

    monkeypatch.setattr(deliveries, "send", send)
    monkeypatch.setattr(senders, "MOST_THREADS", 1)
    with Receiver() as odd, Receiver() as sound:
        home.watch("held", odd.url, sound.url, companies=["norrvane"])
        home.arrive(*news("a"))
        home.run()
    failing, _ = home.state("held").targets
    assert sound.articles() == home.carried("held") == ["a"]
    assert failing.waiting == 1 and "RuntimeError" in failing.error
    assert "TopSecretToken" not in caplog.text + failing.error
