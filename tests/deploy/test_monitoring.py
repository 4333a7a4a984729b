"""A real Prometheus watches the real daemons."""

import json
import math
import re
import socket
import subprocess
import urllib.parse
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from email.utils import format_datetime
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from tests.support.command import sectorwire
from tests.support.faults_pages import small_page
from tests.support.faults_process import get
from tests.support.kafka import environment, eventually, own_settings
from tests.support.supervised import Supervised, program
from tests.support.web import Site, rss

ROOT = Path(__file__).parents[2]
PROMETHEUS = ROOT / "deploy" / "prometheus"
ALERTS = yaml.safe_load((PROMETHEUS / "alerts.yml").read_text())["groups"][0]["rules"]
PANELS = json.loads((ROOT / "deploy/grafana/dashboards/sectorwire.json").read_text())["panels"]
CHARTED = [target["expr"] for panel in PANELS for target in panel.get("targets", [])]
SELECTOR = re.compile(r"\b(?:sectorwire_|process_|up\b)\w*(?:\{[^}]*\})?")

pytestmark = pytest.mark.timeout(600)


@pytest.fixture(scope="module")
def watched(tmp_path_factory, kafka):
    folder, items = tmp_path_factory.mktemp("watched"), []
    settings = own_settings(folder / "home", kafka, poll_interval="0.5s", rebuild_every="3s")
    prometheus = program("prometheus")
    with ExitStack() as exits:
        site = exits.enter_context(Site())
        sectorwire("watch", "add", "banks", "--sector", "banking", env=environment(settings))
        run = exits.enter_context(Supervised(settings, folder, site.serve("/feed", rss([])), "--json"))
        run.until_ready()
        ports = {record["daemon"]: record["port"] for record in run.logged("serving metrics")}
        console = urllib.parse.urlsplit(run.logged("console is open")[0]["url"]).port
        port = start_prometheus(prometheus, folder, ports, exits)

        def query(expression):
            with suppress(OSError):
                status, text = get(port, "/api/v1/query?" + urllib.parse.urlencode({"query": expression}))
                assert status in (200, 503), text
                return (
                    [float(s["value"][1]) for s in json.loads(text)["data"]["result"]]
                    if status == 200
                    else []
                )
            return []

        def more_news():
            for number in range(len(items), len(items) + 20):
                link = site.serve(f"/news/{number}", small_page(number % 20 + len(items) // 2))
                items.append({"link": link, "pubDate": format_datetime(datetime.now(UTC))})
            site.serve("/feed", rss(items))
            assert get(console, "/")[0] == 200
            run.until(lambda: query("sum(sectorwire_events_total)") == [len(items)])

        # A rate needs a series to be seen before it grows.
        run.until(lambda: query("sum(up)") == [4])
        for _ in range(3):
            more_news()
        eventually(lambda: query("sectorwire_rebuild_gate_f1"), 300)
        yield SimpleNamespace(query=query, pages=[get(port, "/metrics")[1] for port in ports.values()])


def start_prometheus(command, folder, ports, exits):
    """With the shipped configuration, but the daemons' own ports and a quicker pace."""
    config = yaml.safe_load((PROMETHEUS / "local.yml").read_text())
    config |= {"global": {"scrape_interval": "1s"}, "rule_files": [str(PROMETHEUS / "alerts.yml")]}
    for job in config["scrape_configs"]:
        job["static_configs"] = [{"targets": [f"127.0.0.1:{ports[job['job_name'].partition('-')[2]]}"]}]
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    arguments = ["--config.file=prometheus.yml", "--storage.tsdb.path=data", "--log.level=warn"]
    process = subprocess.Popen([command, *arguments, f"--web.listen-address=127.0.0.1:{port}"], cwd=folder)
    exits.enter_context(process)
    exits.callback(process.terminate)
    return port


def assert_all_return_data(watched, expressions):
    def without_data():
        return [e for e in expressions if not (values := watched.query(e)) or any(map(math.isnan, values))]

    with suppress(AssertionError):
        eventually(lambda: not without_data(), 30)
    assert without_data() == []


def test_every_series_that_a_panel_or_an_alert_names_exists(watched):
    expressions = CHARTED + [alert["expr"] for alert in ALERTS]
    assert all(SELECTOR.search(expression) for expression in expressions)
    assert_all_return_data(watched, {found for e in expressions for found in SELECTOR.findall(e)})


def test_every_panel_has_data(watched):
    assert_all_return_data(watched, [re.sub(r"\$__\w+", "10m", expression) for expression in CHARTED])


def test_every_alert_has_a_value_to_compare_and_none_is_due(watched):
    compared = [re.subn(r" (==|<|>) ([\d.]+)$", r" \1 bool \2", alert["expr"]) for alert in ALERTS]
    assert all(count == 1 for _, count in compared)
    assert_all_return_data(watched, [expression for expression, _ in compared])
    # Invented words make poor evidence, which the gate may well refuse.
    healthy = [alert for alert in ALERTS if alert["alert"] != "SectorwireGateRefusing"]
    eventually(lambda: not any(watched.query(alert["expr"]) for alert in healthy), 30)


def test_the_metrics_follow_the_naming_rules(watched):
    for page in watched.pages:
        command = [program("promtool"), "check", "metrics"]
        done = subprocess.run(command, input=page, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr


@pytest.fixture
def exported(watched):
    return {name for page in watched.pages for name in re.findall(r"^# TYPE sectorwire_(\w+)", page, re.M)}


def test_every_metric_is_on_the_dashboard(exported):
    charted = {name for e in CHARTED for name in re.findall(r"sectorwire_(\w+?)(?:_bucket)?\b", e)}
    # A daemon that is not live is not ready either. Of a process, memory and CPU are enough.
    assert {name for name in exported - charted if not name.startswith("tagger_process_")} == {"live"}


def test_the_watches_matches_are_counted(watched):
    eventually(lambda: watched.query("sectorwire_watch_matches > 0"))


def test_the_manual_lists_exactly_the_metrics_that_are_exported(exported):
    table = (ROOT / "docs/operations.md").read_text().partition("| `sectorwire_…` |")[2].partition("\n\n")[0]
    listed = {name for cell in re.findall(r"^\| (.*?) \|", table, re.M) for name in cell.split("`")[1::2]}
    assert {re.sub("(?<=^tagger_process_).*", "…", name) for name in exported} == listed
