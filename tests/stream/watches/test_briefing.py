from datetime import UTC, datetime, time, timedelta

from msgspec.structs import replace

from classifier.results import ActivityTag
from stream.archive import open_archive
from stream.archive.filter import Filter
from stream.daemon import Daemon
from stream.watches import briefing as briefings
from stream.watches import running
from stream.watches.briefing import briefing
from stream.watches.store import Watches
from stream.watches.targets import read_targets
from stream.watches.watch import Daily, Watch
from tests.support.events import NOW, event
from tests.support.kafka import eventually
from tests.support.watches import Receiver, mail_server


def last_day(home, *names):
    with open_archive(home.settings.home) as archive, Watches(home.settings.home) as watches:
        return briefing(archive, list(map(watches.get, names)), NOW - timedelta(days=1), NOW, UTC)


def test_each_story_stands_once_under_its_company_or_theme(home):
    home.watch("theme", words="tariffs")
    home.watch("held", companies=["norrvane"])
    layoff = ActivityTag("layoff", 0.9, ("norrvane",), "announced", {"subject": ("norrvane",)}, jobs=900)
    first = event("a", title="Tariffs cost Norrvane jobs", companies=["Norrvane"], hours_ago=3)
    second = event("b", title="Norrvane to shed 900", companies=["Norrvane"], publisher="other.example")
    home.arrive(first, replace(second, activities=(layoff,)), story="a")
    home.arrive(
        event("theme", title="Tariffs rise"),
        event("late", title="Tariffs fall", hours_ago=30),
        event("imported", title="Tariffs begin", hours_ago=30, backfill=True),
        event("other", title="Something else"),
    )
    misdated = event("misdated", title="Tariffs end", hours_ago=-500, first_seen=NOW - timedelta(hours=30))
    home.arrive(event("old", title="Tariffs stay", hours_ago=30), misdated, hours_ago=30)
    digest = last_day(home, "theme", "held")
    stories = {section.heading: [item.story for item in section.items] for section in digest.sections}
    assert list(stories.items()) == [("Norrvane", ["a"]), ("theme", ["theme", "late"])]
    [item] = digest.sections[0].items
    assert item.statements == ("Norrvane cuts 900 jobs",)
    assert {source.publisher for source in item.sources} == {"example.com", "other.example"}


def test_each_portfolio_keeps_its_own_conditions(home):
    home.watch("one", companies=["norrvane"])
    home.watch("two", companies=["kessaro"])
    home.watch("three", companies=["quillon"], words="tariffs")
    firms = "Norrvane", "Kessaro", "Quillon", "Other"
    home.arrive(*(event(name, companies=[name]) for name in firms))
    home.arrive(*(event(f"{name} tariffs", companies=[name]) for name in firms[2:]))
    digest = last_day(home, "one", "two", "three")
    stories = {section.heading: [item.story for item in section.items] for section in digest.sections}
    assert stories == {"Kessaro": ["Kessaro"], "Norrvane": ["Norrvane"], "Quillon": ["Quillon tariffs"]}


def test_of_many_stories_the_widely_reported_and_the_eventful_are_chosen(home, monkeypatch):
    home.arrive(
        *(event(f"wide{n}", sectors=["retail"], hours_ago=20, publisher=f"{n}.example") for n in range(30)),
        story="wide0",
    )
    home.arrive(event("eventful", sectors=["retail"], hours_ago=21, activities=["layoff"]))
    home.arrive(*(event(str(n), sectors=["retail"], hours_ago=1 + n / 100) for n in range(200)))
    digest = last_day(home)
    reports = {item.story: item.reports for section in digest.sections for item in section.items}
    assert reports == {"wide0": 30, "eventful": 1} | {str(n): 1 for n in range(78)}
    assert digest.subtitle.startswith("202 stories") and digest.left_out == 122
    monkeypatch.setattr(briefings, "MOST_ARTICLES", 100)
    assert last_day(home).subtitle.startswith("At least 100 stories")


def test_a_daily_briefing_comes_once_at_its_local_time(home):
    due = Daily(time(7, 30), "Asia/Kolkata").next_after(datetime.now(UTC).timestamp())
    options = {"companies": ["norrvane"], "briefing": "7:30", "zone": "kolkata", "alerts": False}
    with mail_server() as (address, mails), Receiver() as receiver:
        home.watch("held", address, receiver.url, **options)
        home.arrive(event("a", companies=["Norrvane"], hours_ago=0))
        home.run(due - 1)
        assert not mails
        for second in 1, 2:
            home.run(due + second)
    [mail], [record] = mails, receiver.accepted
    assert mail["Subject"] == "Briefing: held" and "Article a" in mail.get_body(["html"]).get_content()
    assert "07:30 IST" in record["briefing"]["subtitle"]


def test_a_briefing_that_is_due_outlasts_a_change_to_its_watch(home):
    now = datetime.now(UTC).timestamp()
    with Receiver() as receiver, Watches(home.settings.home) as watches:
        daily = Watch(name="all", filter=Filter(), briefing=Daily(time(7, 30), "UTC"))
        for moment in now - 86_400, now:
            watches.save(daily, read_targets([receiver.url]), 0, moment)
        home.run(now)
    assert len(receiver.accepted) == 1


def test_a_briefing_missed_in_an_outage_waits_for_the_outages_news(home, monkeypatch):
    monkeypatch.setattr(running, "_START_SECONDS", 3600)
    daily = Watch(name="all", filter=Filter(), briefing=Daily(time(7, 30), "UTC"))
    with Receiver() as receiver, Watches(home.settings.home) as watches:
        watches.save(daily, read_targets([receiver.url]), 0, datetime.now(UTC).timestamp() - 2 * 86_400)
        with running.watching(Daemon("serve", home.settings)):
            for count, id in enumerate("ab", 1):
                home.arrive(event(id, hours_ago=0))
                eventually(lambda count=count: len(receiver.accepted) >= count)
            monkeypatch.setattr(running, "_START_SECONDS", 0)
            eventually(lambda: len(receiver.accepted) == 3)
    assert receiver.accepted[-1]["briefing"]["subtitle"].startswith("2 stories")


def test_the_briefing_after_a_late_one_repeats_nothing(home):
    now = datetime.now(UTC)
    daily = Watch(
        name="all", filter=Filter(), briefing=Daily((now + timedelta(hours=2)).time(), "UTC"), alerts=False
    )
    with Receiver() as receiver, Watches(home.settings.home) as watches:
        watches.save(daily, read_targets([receiver.url]), 0, now.timestamp() - 86_400)
        home.arrive(event("a", hours_ago=5), hours_ago=5)
        for hours in 0, 3:
            home.run(now.timestamp() + 3600 * hours)
    assert [body["briefing"]["subtitle"].split(",")[0] for body in receiver.accepted] == [
        "1 story",
        "Nothing new",
    ]


def test_an_article_archived_in_a_briefings_last_second_is_in_the_next(home):
    home.watch("theme", words="tariffs")
    home.arrive(event("a", title="Tariffs rise", hours_ago=5))
    with open_archive(home.settings.home) as archive, Watches(home.settings.home) as watches:
        [outline] = archive.outlines(Filter(), 1)
        since = datetime.fromtimestamp(outline.stored + 0.5, UTC)
        assert briefing(archive, [watches.get("theme")], since, since, UTC).sections
