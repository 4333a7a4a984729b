"""The deployment files, as far as they can be checked without a container engine or a cluster."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer
import yaml
from kubernetes_validate import validate

from stream.cli import build_app
from stream.daemon.lifecycle import USUAL_PORTS
from stream.settings import Settings
from tests.support.supervised import program

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
KUBERNETES_VERSION = "1.34"


def read(name):
    return yaml.safe_load((DEPLOY / name).read_text())


def passes(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def optional(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def resources():
    names = read("kubernetes/kustomization.yaml")["resources"]
    return [
        found for name in names for found in yaml.safe_load_all((DEPLOY / "kubernetes" / name).read_text())
    ]


def containers():
    pods = [found["spec"]["template"]["spec"] for found in resources() if "template" in found.get("spec", {})]
    return [container for pod in pods for container in pod["containers"]]


def test_the_alerts_pass_their_unit_tests():
    passes(program("promtool"), "test", "rules", DEPLOY / "prometheus/alerts.test.yml")


def test_every_alert_has_a_runbook_entry_and_is_tested_both_ways():
    alerts = read("prometheus/alerts.yml")["groups"][0]["rules"]
    names = [alert["alert"] for alert in alerts]
    assert re.findall(r"^## (Sectorwire\w+)$", (ROOT / "docs/runbook.md").read_text(), re.M) == names
    assert all(a["annotations"]["runbook"] == f"docs/runbook.md#{a['alert'].lower()}" for a in alerts)
    cases = [case for test in read("prometheus/alerts.test.yml")["tests"] for case in test["alert_rule_test"]]
    tested = {(case["alertname"], "exp_alerts" in case) for case in cases}
    assert tested == {(name, fires) for name in names for fires in (False, True)}


@pytest.mark.parametrize("name", ["local", "compose", "kubernetes"])
def test_the_scrape_configurations_are_valid(name, tmp_path):
    config = read(f"prometheus/{name}.yml")
    # Debian builds Prometheus without this kind of discovery.
    config["scrape_configs"][0].pop("kubernetes_sd_configs", None)
    (file := shutil.copytree(DEPLOY / "prometheus", tmp_path / "copy") / "it.yml").write_text(
        yaml.dump(config)
    )
    passes(program("promtool"), "check", "config", file)


def test_probes_and_scrapes_use_the_daemons_ports():
    jobs = read("prometheus/local.yml")["scrape_configs"]
    scraped = {job["job_name"]: job["static_configs"][0]["targets"] for job in jobs}
    assert scraped == {f"sectorwire-{name}": [f"127.0.0.1:{port}"] for name, port in USUAL_PORTS.items()}
    assert {c["name"]: c["livenessProbe"]["httpGet"]["port"] for c in containers()} == USUAL_PORTS
    (found,) = read("prometheus/compose.yml")["scrape_configs"][0]["dns_sd_configs"]
    services = read("compose.yaml")["services"]
    ports = {name: int(services[name]["environment"]["SECTORWIRE_METRICS_PORT"]) for name in found["names"]}
    assert ports == dict.fromkeys(USUAL_PORTS, found["port"])


def test_the_manifests_fit_the_kubernetes_schemas():
    for resource in resources():
        validate(resource, KUBERNETES_VERSION, strict=True)


def test_every_deployed_command_line_parses():
    lines = [container["args"] for container in containers()]
    lines += [read("compose.yaml")["services"][name]["command"] for name in USUAL_PORTS]
    (every,) = re.findall('ARGUMENTS=(.*)"', next(DEPLOY.glob("systemd/*/every.conf")).read_text())
    for name, *arguments in [*lines, ["rebuild", *shlex.split(every)]]:
        typer.main.get_command(build_app(name)).commands[name].make_context(name, arguments)


def test_every_deployed_setting_exists():
    files = [DEPLOY / "Dockerfile", DEPLOY / "compose.yaml", *DEPLOY.glob("kubernetes/*")]
    files += [*DEPLOY.glob("systemd/*.service"), ROOT / "docs/operations.md", ROOT / "docs/runbook.md"]
    named = {name.lower() for file in files for name in re.findall(r"SECTORWIRE_(\w+)", file.read_text())}
    assert {"home", "kafka"} <= named <= Settings.model_fields.keys()


def test_the_image_is_given_all_that_it_copies():
    copied = re.findall(r"^COPY (?!--)(.*) \S+$", (DEPLOY / "Dockerfile").read_text(), re.M)
    let_in = re.findall(r"^!(.*)", (DEPLOY / "Dockerfile.dockerignore").read_text(), re.M)
    assert sorted(" ".join(copied).split()) == sorted(let_in)
    assert all((ROOT / name).exists() for name in let_in)


def test_the_panels_do_not_overlap():
    places = [
        p["gridPos"]
        for p in json.loads((DEPLOY / "grafana/dashboards/sectorwire.json").read_text())["panels"]
    ]
    cells = [(p["x"] + x, p["y"] + y) for p in places for x in range(p["w"]) for y in range(p["h"])]
    assert len(cells) == len(set(cells))
    assert max(x for x, _ in cells) < 24


def test_the_dashboard_shows_a_dead_daemon_as_not_ready(tmp_path):
    panels = json.loads((DEPLOY / "grafana/dashboards/sectorwire.json").read_text())["panels"]
    ((target,),) = (panel["targets"] for panel in panels if panel["title"] == "Daemons")
    series = {
        'up{job="sectorwire-tag", instance="a"}': "1",
        'sectorwire_ready{job="sectorwire-tag", instance="a", daemon="tag"}': "1",
        'up{job="sectorwire-poll", instance="b"}': "0",
    }
    tiles = [{"labels": f'{{job="sectorwire-{name}"}}', "value": n} for n, name in enumerate(["poll", "tag"])]
    test = {
        "interval": "1m",
        "input_series": [{"series": name, "values": value} for name, value in series.items()],
        "promql_expr_test": [{"expr": target["expr"], "eval_time": "0m", "exp_samples": tiles}],
    }
    (file := tmp_path / "test.yml").write_text(yaml.dump({"tests": [test]}))
    passes(program("promtool"), "test", "rules", file)


def test_compose_accepts_its_file_and_insists_on_secrets():
    command = [optional("docker-compose"), "-f", DEPLOY / "compose.yaml", "config", "--quiet"]
    passes(*command, env=os.environ | {"SECTORWIRE_CONSOLE_TOKEN": "a", "GRAFANA_PASSWORD": "b"})
    assert subprocess.run(command, capture_output=True).returncode


def test_systemd_accepts_the_units(tmp_path):
    analyze, units = optional("systemd-analyze"), shutil.copytree(DEPLOY / "systemd", tmp_path / "units")
    for unit in units.glob("*.service"):
        unit.write_text(unit.read_text().replace("/opt/sectorwire/bin", str(Path(sys.executable).parent)))
    names = [path.name for path in units.iterdir() if path.is_file() and "@" not in path.name]
    names += [f"sectorwire@{daemon}.service" for daemon in USUAL_PORTS]
    said = passes(analyze, "verify", *(units / name for name in names)).stderr
    assert "sectorwire" not in said
