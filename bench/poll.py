"""The poller against a loopback farm with 200 ms latency and 5% broken servers.

sweep    a first read of every feed, beside the `reader` library
backlog  pages a second while many wait
steady   memory and CPU on a five-minute cycle, and the time from a poll to its entry's event
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
import psutil
from msgspec.structs import replace

from stream.database import transaction
from stream.feeds.subscriptions import Subscriptions
from stream.settings import load_settings
from stream.topics.embedded.log import EmbeddedLog
from tests.support.command import COMMAND
from tests.support.farm import Farm

CYCLE = 300
SWEEP_TIMEOUT = 5
READER = f"""
import sys, reader
with reader.make_reader(sys.argv[1], session_timeout={SWEEP_TIMEOUT}, search_enabled=False) as feeds:
    if sys.argv[2] == "add":
        for url in sys.stdin.read().split():
            feeds.add_feed(url)
    else:
        feeds.update_feeds(workers=int(sys.argv[2]), scheduled=False)
        print(feeds.get_entry_counts().total)
"""


def farm_of(feeds: int, **options: float) -> Farm:
    return Farm(feeds=feeds, hosts=max(20, feeds // 10), latency=0.2, broken=0.05, **options)


def subscribe(home: Path, farm: Farm, **options: object) -> None:
    with Subscriptions(home) as subscriptions, transaction(subscriptions.db):
        for url in farm.urls:
            subscriptions.add(url, options)


def timed(*command: object) -> tuple[str, float, float]:
    """Output, seconds and CPU seconds."""
    environment = os.environ | {"SECTORWIRE_REQUEST_TIMEOUT": f"{SWEEP_TIMEOUT}s"}
    cpu, start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
    done = subprocess.run(list(map(str, command)), env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr[-2000:])
    return (
        done.stdout,
        time.perf_counter() - start,
        sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu,
    )


@contextmanager
def daemon(name: str, home: Path) -> Iterator[psutil.Process]:
    environment = os.environ | {"SECTORWIRE_METRICS_PORT": "0", "SECTORWIRE_LOG_LEVEL": "ERROR"}
    with subprocess.Popen([*COMMAND, name, "--home", str(home)], env=environment) as process:
        try:
            yield psutil.Process(process.pid)
        finally:
            process.terminate()


def sweep(home: Path, options: argparse.Namespace) -> None:
    """Both store every entry and download no page. Of several `reader` runs, the best counts."""
    with farm_of(options.sweep_feeds, entry_bytes=options.entry_bytes) as farm:
        expected = len(farm.healthy) * farm.entries
        subscribe(home, farm, pages=False)
        output, ours, cpu = timed(*COMMAND, "poll", "--once", "--json", "--home", home)
        assert json.loads(output)["published"] == expected, output[:200]
        print(f"sweep: {farm.feeds} feeds, {expected} entries: {ours:.1f} s ({cpu:.1f} s of CPU)")
        theirs = []
        for workers in options.reader_workers:
            script = [sys.executable, "-c", READER, str(home / f"reader-{workers}.db")]
            subprocess.run([*script, "add"], input="\n".join(farm.urls), text=True, check=True)
            output, seconds, cpu = timed(*script, workers)
            print(f"  reader, {workers} threads, {int(output)} entries: {seconds:.1f} s ({cpu:.1f} s of CPU)")
            theirs.append(seconds)
        print(f"  {min(theirs) / ours:.1f} times as fast as reader (target 2)")


def backlog(home: Path, options: argparse.Namespace) -> None:
    """From the first page stored to the last of the working servers', while the broken ones are retried."""
    with farm_of(options.pages // 20, page_bytes=options.page_bytes, only_pages_break=True) as farm:
        subscribe(home, farm)
        ports = {urlsplit(url).port for url in farm.healthy}
        with EmbeddedLog(load_settings(home=home)) as log, daemon("poll", home) as poller:
            reader, position, times, peak = log.reader([log.names.articles]), {}, [], 0
            while len(times) < len(farm.healthy) * farm.entries:
                assert poller.status() != psutil.STATUS_ZOMBIE, "the poller has stopped"
                batch = reader.read(position, wait=1.0)
                position, peak = batch.position, max(peak, poller.memory_info().rss)
                for record in batch.records:
                    head, _, page = (record.value or b"").partition(b"\n")
                    if urlsplit(json.loads(head)["url"]).port in ports:
                        assert page, "a working server's page is missing"
                        times.append(time.perf_counter())
            cpu = sum(poller.cpu_times()[:2])
        print(
            f"backlog: {len(times)} pages of {options.page_bytes // 1000} KB:"
            f" {len(times) / (times[-1] - times[0]):.0f} a second (target 300),"
            f" {1000 * cpu / len(times):.1f} ms of CPU each, {peak / 2**20:.0f} MiB"
        )


def steady(home: Path, options: argparse.Namespace) -> None:
    """Each feed gains an entry an hour. After a first sweep the polls are spread out, as they are by then."""
    sizes = {"entry_bytes": options.entry_bytes, "page_bytes": options.page_bytes}
    with farm_of(options.feeds, publish_every=options.publish_every, **sizes) as farm:
        subscribe(home, farm, since=time.time())
        timed(*COMMAND, "poll", "--once", "--home", home)
        with EmbeddedLog(load_settings(home=home)) as log, daemon("tag", home):
            reader = log.reader([log.names.tagged])
            time.sleep(options.warm_up)
            with Subscriptions(home) as subscriptions, transaction(subscriptions.db) as db:
                start = time.time() + 2
                for number, feed in enumerate(subscriptions):
                    state = replace(feed.state, due=start + CYCLE * number / farm.feeds)
                    db.execute(
                        "UPDATE feeds SET state = ? WHERE id = ?", (msgspec.json.encode(state), feed.id)
                    )
            position, tagged, peak = reader.end(), {}, 0
            with daemon("poll", home) as poller:
                while time.time() < start + options.seconds:
                    batch = reader.read(position, wait=0.5)
                    position, peak = batch.position, max(peak, poller.memory_info().rss)
                    for record in batch.records:
                        tagged[urlsplit(json.loads(record.value or b"")["url"]).path] = time.time()
                cores = sum(poller.cpu_times()[:2]) / (time.time() - start)
        record, end = farm.record(), start + options.seconds

    polls = {int(feed): [t for t in times if t > start] for feed, times in record["polls"].items()}
    dues = {feed: start + CYCLE * feed / farm.feeds for feed in polls}
    late = [min(polls[feed], default=end) - due for feed, due in dues.items() if due < end - 5]
    gaps = [b - a for times in polls.values() for a, b in pairwise(times)]
    offered = {path: at for path, at in record["offered"].items() if start < at < end - 5}
    delays = sorted(tagged.get(path, float("inf")) - at for path, at in offered.items())
    print(
        f"steady: {farm.feeds} feeds for {options.seconds} s: {peak / 2**20:.0f} MiB (target 500),"
        f" {cores:.2f} of a core (target 0.5)\n  {len(late)} polls were due; the latest was answered"
        f" {max(late):.1f} s after its time"
        + (f"; median cycle {statistics.median(gaps):.0f} s" if gaps else "")
    )
    if delays:
        print(
            f"  {len(delays)} new entries, from poll to event: median {statistics.median(delays):.2f} s,"
            f" slowest {delays[-1]:.2f} s (target 2)"
        )


def main() -> None:
    parts = {part.__name__: part for part in (sweep, backlog, steady)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--reader-workers", type=int, nargs="+", default=[128])
    for name, default in {
        "sweep-feeds": 10_000,
        "pages": 6000,
        "feeds": 10_000,
        "seconds": CYCLE + 10,
        "warm-up": 15,
        "publish-every": 3600,
        "entry-bytes": 2000,
        "page-bytes": 200_000,
    }.items():
        parser.add_argument(f"--{name}", type=int, default=default, help=f"default {default}")
    options = parser.parse_args()
    for name in options.only:
        with tempfile.TemporaryDirectory() as home:
            parts[name](Path(home), options)


if __name__ == "__main__":
    main()
