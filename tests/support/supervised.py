"""`sectorwire run` in its own process, with its events and its log kept apart."""

import json
import shutil
import signal
import subprocess

import psutil

from tests.support.command import COMMAND, json_lines
from tests.support.faults_pages import small_page
from tests.support.kafka import environment, eventually, require
from tests.support.web import rss


def program(name):
    require(None if (path := shutil.which(name)) else f"{name} is not installed")
    return path


def events_of(settings, *command):
    return json_lines(*command, env=environment(settings))


def serve_feed(site, numbers):
    """The site's one feed now lists just these articles."""
    items = [{"link": site.serve(f"/news/{n}", small_page(n)), "title": f"Story {n}"} for n in numbers]
    return site.serve("/feed", rss(items))


def numbers(events):
    return sorted(int(event["url"].rpartition("/")[2]) for event in events)


def have_ended(processes):
    def is_running(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return not any(map(is_running, processes))


class Supervised:
    def __init__(self, settings, folder, *arguments):
        self._out, self._err = folder / "stdout", folder / "stderr"
        env = {"SECTORWIRE_CONSOLE_PORT": "0", "SECTORWIRE_REBUILD_SPACY": "none"} | environment(settings)
        with self._out.open("wb") as out, self._err.open("wb") as err:
            self.process = subprocess.Popen([*COMMAND, "run", *arguments], env=env, stdout=out, stderr=err)

    def printed(self):
        return self._out.read_text().split("\n")[:-1]

    def events(self):
        return [json.loads(line) for line in self.printed()]

    def said(self):
        return self._err.read_text()

    def logged(self, message, daemon=None):
        records = [json.loads(line) for line in self.said().split("\n")[:-1] if line.startswith("{")]
        return [r for r in records if r["message"].startswith(message) and daemon in (None, r["daemon"])]

    def until(self, look):
        def look_while_running():
            assert self.process.poll() is None, self.said()
            return look()

        return eventually(look_while_running)

    def until_ready(self):
        self.until(lambda: len({record["daemon"] for record in self.logged("ready")}) == 4)

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        return self.process.wait(120)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
