import json
import os
import subprocess

from stream.topics import Message, open_topics
from tests.support.command import COMMAND, json_lines, sectorwire
from tests.support.faults_pages import article_message
from tests.support.kafka import environment, eventually


def test_tail_filters_resumes_and_follows(backend):
    env = environment(backend)
    with open_topics(backend) as topics:
        topics.publish([article_message(topics.names, number) for number in range(30)])
        topics.publish([Message(topics.names.tagged, b"foreign", b"not an event")])
        sectorwire("tag", "--once", env=env)
        events = json_lines("tail", "--from-start", "--no-follow", env=env)
        assert len(events) == 30
        banks = {e["id"] for e in events if "banking" in [sector["id"] for sector in e["sectors"]]}
        assert 0 < len(banks) < 30
        named = [
            "tail",
            "--no-follow",
            "--name",
            "me",
            "--sector",
            "Banking",
            "--sector",
            "fishing",
            "--first",
        ]
        assert {e["id"] for e in json_lines(*named, env=env)} == banks
        (bank, *_) = (e for e in events if e["id"] in banks)
        reprint = bank | {"id": "reprint"}
        other = bank | {"id": "other", "title": "", "text": "", "companies": [], "activities": []}
        topics.publish([Message(topics.names.tagged, b"", json.dumps(e).encode()) for e in (reprint, other)])
        assert [e["id"] for e in json_lines(*named, env=env)] == ["other"]

        with subprocess.Popen([*COMMAND, "tail", "--json"], env=env, stdout=subprocess.PIPE) as tail:
            os.set_blocking(tail.stdout.fileno(), False)
            new = Message(topics.names.tagged, b"new", json.dumps(events[0] | {"id": "new", "x": 1}).encode())
            try:
                assert eventually(lambda: topics.publish([new]) or tail.stdout.read()).startswith(new.value)
            finally:
                tail.terminate()
                tail.wait()
        assert tail.returncode == 0
