"""The short storm. `python -m bench.faults` is the long one."""

import shutil
import signal
import sys

import pytest

from deploy.dev_kafka import Cluster, missing_java
from stream.topics import Message, open_topics
from stream.worker.loop import drain
from tests.support.command import sectorwire
from tests.support.faults import BROKER_PROPERTIES, Plan, Storm
from tests.support.faults_audit import Outside
from tests.support.faults_pages import FAULTY_PARSER, article_message
from tests.support.kafka import environment, own_settings, require

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="limits another process's file size"),
    pytest.mark.timeout(1200),
]


def test_nothing_is_lost_or_doubled_on_the_embedded_log(tmp_path):
    report = Storm(Plan(articles=400, kills=5, freezes=0, disk_full=2), tmp_path).run()
    assert report.breaches == []
    assert (report.events, report.dead_letters) == (397, 9)


def test_nothing_is_lost_or_doubled_on_kafka(tmp_path):
    require(missing_java() or (not shutil.which("kcat") and "kcat is not installed"))
    with Cluster(tmp_path / "kafka", properties=BROKER_PROPERTIES) as cluster:
        plan = Plan(articles=400, kills=5, cluster_down=1)
        report = Storm(plan, tmp_path, cluster, cluster.servers()).run()
    assert report.breaches == []
    assert (report.events, report.dead_letters) == (397, 9)


def test_events_of_a_worker_that_dies_before_its_commit_are_never_seen(kafka, tmp_path):
    require(not shutil.which("kcat") and "kcat is not installed")
    settings = own_settings(tmp_path, kafka)
    with open_topics(settings) as topics:
        topics.publish([article_message(topics.names, number) for number in range(20)])
    env = environment(settings) | FAULTY_PARSER | {"FAULTS_AT_COMMIT": "die"}
    assert sectorwire("tag", env=env, check=False).returncode == -signal.SIGKILL
    assert drain(settings) == 20
    outside = Outside(settings)
    assert outside.audit([f"article-{number}" for number in range(20)], []) == []
    assert len(outside.records(topics.names.tagged, "read_uncommitted")) > 20


def test_the_audit_notices_each_kind_of_breach(tmp_path):
    settings = own_settings(tmp_path)
    with open_topics(settings) as topics:
        topics.publish([article_message(topics.names, number) for number in (1, 2)])
        drain(settings)
        topics.publish([Message(topics.names.tagged, b"article-2", b'{"sectors": []}')])
        topics.publish([Message(topics.names.sector("media"), b"article-1", b"{}")])
    breaches = Outside(settings).audit(["article-1", "article-2", "article-3"], [("article-4", "crash")])
    kinds = ["lost event", "doubled or stray event", "doubled or stray sector event", "lost dead letter"]
    assert [breach.partition(":")[0] for breach in breaches] == kinds
