"""Checking the promise from outside: kcat reads Kafka, and plain SQL reads the embedded log."""

import json
import sqlite3
import subprocess
from collections import Counter
from contextlib import closing

from kafka import KafkaAdminClient


class Outside:
    def __init__(self, settings):
        self.settings = settings
        self.prefix = settings.topic_prefix

    def records(self, topic, isolation="read_committed"):
        """Pairs of key and value. A withdrawn key has an empty value."""
        if not self.settings.kafka:
            return self._sql("SELECT key, coalesce(value, '') FROM log_records WHERE topic = ?", topic)
        command = ["kcat", "-C", "-q", "-e", "-b", self.settings.kafka, "-t", topic, "-f", "%k %s\\n"]
        command += ["-X", f"isolation.level={isolation}", "-X", "fetch.wait.max.ms=20", "-m", "60"]
        lines = subprocess.run(command, capture_output=True, check=True, timeout=300).stdout.split(b"\n")
        return [tuple(line.split(b" ", 1)) for line in lines if line]

    def sector_topics(self):
        if not self.settings.kafka:
            names = [name for (name,) in self._sql("SELECT DISTINCT topic FROM log_records")]
        else:
            with KafkaAdminClient(bootstrap_servers=self.settings.kafka.split(",")) as admin:
                names = admin.list_topics()
        return [name for name in names if name.startswith(f"{self.prefix}.sector.")]

    def has_claims(self):
        return bool(self._sql("SELECT 1 FROM log_claims"))

    def letters(self):
        """Those not replayed. Each has a key of its own, so a doubled one still shows."""
        return [json.loads(value) for value in dict(self.records(f"{self.prefix}.dead")).values() if value]

    def ends(self):
        """How often each article has ended, as an event or a dead letter."""
        events = Counter(key.decode() for key, _ in self.records(f"{self.prefix}.tagged"))
        return events + Counter(letter["article"] for letter in self.letters())

    def audit(self, good, bad):
        """Every breach. `good` holds ids; `bad` has each expected letter's id and cause."""
        events = self.records(f"{self.prefix}.tagged")
        copies = Counter(
            (f"{self.prefix}.sector.{sector['id']}", key, value)
            for key, value in events
            for sector in json.loads(value)["sectors"]
            if sector["level"] == 1
        )
        found = Counter((topic, *record) for topic in self.sector_topics() for record in self.records(topic))
        letters = Counter((letter["article"], letter["cause"]) for letter in self.letters())
        return [
            *_differences("event", Counter(good), Counter(key.decode() for key, _ in events)),
            *_differences("sector event", copies, found),
            *_differences("dead letter", Counter(bad), letters),
            *([] if copies else ["no event has a sector"]),
        ]

    def _sql(self, query, *values):
        with closing(sqlite3.connect(self.settings.home / "log.db", timeout=60)) as db:
            return db.execute(query, values).fetchall()


def _differences(what, expected, found):
    lost = [f"lost {what}: {str(key)[:120]}" for key in expected - found]
    return lost + [f"doubled or stray {what}: {str(key)[:120]}" for key in found - expected]
