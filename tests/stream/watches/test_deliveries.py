import io
import logging
import threading
import time
from contextlib import closing
from datetime import UTC, datetime
from datetime import time as time_of_day

import pytest
from standardwebhooks import Webhook

from classifier.errors import InputError
from stream.archive import open_archive
from stream.daemon import Daemon
from stream.watches import deliveries
from stream.watches.deliveries import FLOOD_SECONDS, Round, due_targets
from stream.watches.matching import Matching
from stream.watches.running import watching
from stream.watches.store import Watches
from stream.watches.tables import open_tables
from stream.watches.targets import described
from stream.watches.watch import Daily
from tests.support.events import event
from tests.support.kafka import eventually
from tests.support.watches import Receiver, mail_server

HOSTILE = "<!channel> @everyone <@U1> *M&S* [pay](http://x) <b>\r\nBcc: thief@example.org"


def news(*ids, **fields):
    return [event(str(id), companies=["Norrvane"], **fields) for id in ids]


def as_the_daemon_would(home, now):
    with closing(open_tables(home.settings.home)) as db, open_archive(home.settings.home) as archive:
        Matching(db, archive).step(now)
        for target in due_targets(db, now):
            Round(db, target, lambda: now, hurried=False).run(lambda: True)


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


def test_a_daily_briefing_comes_once_at_its_local_time(home):
    now = datetime.now(UTC)
    daily = Daily(time_of_day(7, 30), "Asia/Kolkata")
    due = daily.latest(now).timestamp() + 86_400
    with mail_server() as (address, mails), Receiver() as receiver:
        home.watch("held", address, receiver.url, companies=["norrvane"], briefing=daily, alerts=False)
        home.arrive(*news("a", hours_ago=0))
        home.run(due - 1)
        assert not mails
        for second in 1, 2:
            home.run(due + second)
    [mail], [record] = mails, receiver.accepted
    assert mail["Subject"] == "Briefing: held" and "Article a" in mail.get_body(["html"]).get_content()
    assert "07:30 IST" in record["briefing"]["subtitle"]


def test_targets_that_look_alike_are_numbered(home):
    home.watch("held", "https://example.com/a", "mailtos://me:x@example.com", "https://example.com/b")
    shown = [target.shown for target in home.state("held").targets]
    assert shown == ["webhook at example.com (no. 1)", "E-Mail", "webhook at example.com (no. 2)"]


def test_changing_a_watch_keeps_what_waits_and_what_it_has_told(home):
    with Receiver(lambda body: 500) as receiver:
        home.watch("held", receiver.url, companies=["norrvane"])
        home.arrive(*news("a"))
        home.run()
        with pytest.raises(InputError, match="already"):
            home.watch("HELD", companies=["norrvane"])
        home.watch("HELD", companies=["norrvane", "kessaro"], overwrite=True)
        home.arrive(*news("rewrite"), story="a")
        home.arrive(event("b", companies=["Kessaro"]))
        receiver.answer = lambda body: 200
        home.run()
    assert receiver.articles() == ["a", "b"]


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://SECRET.m.example.com/SECRET?k=SECRET", "webhook at ….m.example.com"),
        ("http://user:SECRET@127.0.0.1:81/SECRET", "webhook at 127.0.0.1:81"),
        ("https://hooks.slack.com/services/TSECRET/BSECRET/SECRETSECRET", "Slack"),
        ("mailtos://me:SECRET@example.com", "E-Mail"),
    ],
)
def test_a_target_is_shown_without_its_address(url, shown):
    assert described(url) == shown


@pytest.mark.parametrize(
    "url",
    [
        "SECRET@example.com",
        "nosuch://SECRET",
        "https:///SECRET",
        "http://h:SECRET/",
        "slack://a/b/SECRET?template=x",
    ],
)
def test_a_wrong_target_is_refused_without_repeating_it(url, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [logging.StreamHandler(logged := io.StringIO())])
    with pytest.raises(InputError) as refusal:
        described(url)
    assert "SECRET" not in str(refusal.value) + logged.getvalue()
