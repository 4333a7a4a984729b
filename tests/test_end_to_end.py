"""Real pages behind feeds become events, each once, on both kinds of topics."""

import json
import subprocess
from pathlib import Path

import jsonschema
import pytest

from tests.support.command import sectorwire
from tests.support.faults_pages import small_page
from tests.support.faults_process import Running
from tests.support.kafka import environment, eventually, own_settings
from tests.support.pages import DATA, load_pages
from tests.support.supervised import events_of, program
from tests.support.web import Site

PAGES = 181
SCHEMA = json.loads((Path(__file__).parents[1] / "docs" / "event.schema.json").read_text())


@pytest.fixture(scope="module")
def feeds():
    if DATA.is_dir():
        pages = [page.html for page in load_pages("scrapinghub", "all", DATA)]
    else:
        pages = [small_page(number) for number in range(PAGES)]
    with Site() as site:
        yield site.newsroom(pages)


def check(events):
    assert len(events) == len({event["id"] for event in events}) == PAGES
    validator = jsonschema.Draft202012Validator(SCHEMA)
    for event in events:
        validator.validate(event)
    assert sum(event["text_source"] == "page" for event in events) > 0.95 * PAGES


def test_run_once_gives_an_event_for_each_page_and_none_the_second_time(tmp_path, feeds):
    settings = own_settings(tmp_path / "home")
    check(events_of(settings, "run", "--once", *feeds))
    assert events_of(settings, "run", "--once", *feeds) == []


def test_a_poller_and_two_workers_on_kafka_give_the_same(tmp_path, feeds, kafka):
    settings = own_settings(tmp_path / "home", kafka, batch_size=10)
    env = environment(settings)

    def read(topic):
        command = [program("kcat"), "-C", "-e", "-q", "-b", kafka, "-t", f"{settings.topic_prefix}.{topic}"]
        command += ["-X", "isolation.level=read_committed", "-f", "%k %s\n"]
        lines = subprocess.run(command, capture_output=True, check=True).stdout.split(b"\n")[:-1]
        records = [
            (key.decode(), json.loads(value)) for key, value in (line.split(b" ", 1) for line in lines)
        ]
        assert all(key == event["id"] for key, event in records)
        return [event for _, event in records]

    sectorwire("feeds", "add", *feeds, env=env)
    with (
        Running(settings, tmp_path / "one.log", "tag") as one,
        Running(settings, tmp_path / "two.log", "tag") as two,
    ):
        one.wait_until_ready()
        two.wait_until_ready()
        with Running(settings, tmp_path / "poll.log", "poll") as poller:
            eventually(lambda: len(read("tagged")) >= PAGES)
            assert poller.stop() == 0
        sectorwire("poll", "--once", env=env)
        assert one.stop() == two.stop() == 0
    sectorwire("tag", "--once", env=env)

    check(events := read("tagged"))
    assert read("dead") == []
    sector = next(sector["id"] for event in events for sector in event["sectors"] if sector["level"] == 1)
    expected = {e["id"]: e for e in events if any(tag["id"] == sector for tag in e["sectors"])}
    assert sorted(read(f"sector.{sector}"), key=lambda e: e["id"]) == [
        expected[id] for id in sorted(expected)
    ]
