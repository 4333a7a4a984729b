"""Check that every article ends as exactly one event or dead letter, under every fault. Linux only."""

import argparse
import shutil
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from deploy.dev_kafka import Cluster
from tests.support.faults import BROKER_PROPERTIES, Plan, Storm

_SMALL_DISK_BYTES = 2 * 2**30


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backend", choices=["log", "kafka"])
    parser.add_argument("--articles", type=int, default=20_000)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--brokers", type=int, default=3)
    parser.add_argument("--outage", type=float, default=60, help="seconds for which the cluster is down")
    parser.add_argument("--mistakes", type=int, default=2, help="times that each operator's mistake is made")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--small-disk", type=Path, help="a file system of its own to fill, such as a 512 MB tmpfs"
    )
    options = parser.parse_args()
    if options.small_disk and shutil.disk_usage(options.small_disk).total > _SMALL_DISK_BYTES:
        parser.error("--small-disk will be filled, so it must be a file system of its own, of at most 2 GiB")

    folder, started = Path(tempfile.mkdtemp(prefix="faults-")), time.monotonic()

    def say(text: str) -> None:
        print(f"{time.monotonic() - started:5.0f} s  {text}", file=sys.stderr, flush=True)

    say(f"logs are in {folder}, which is kept if the run fails")
    with ExitStack() as exits:
        homes = options.small_disk and Path(
            exits.enter_context(tempfile.TemporaryDirectory(dir=options.small_disk))
        )
        plan = Plan(
            options.articles,
            options.kills,
            options.seed,
            poisons=9,
            freezes=3,
            joins=8,
            broker_down=options.outage / 3,
            cluster_down=options.outage,
            disk_full=options.outage / 3,
            mistakes=options.mistakes,
            small_disk=homes,
        )
        cluster = (
            exits.enter_context(Cluster(folder / "kafka", options.brokers, properties=BROKER_PROPERTIES))
            if options.backend == "kafka"
            else None
        )
        report = Storm(plan, folder, cluster, cluster and cluster.servers(), say).run()

    print("faults:", ", ".join(f"{name} {count}" for name, count in sorted(report.faults.items())))
    print(f"processes killed: {report.kills}")
    print(f"events: {report.events}; dead letters: {report.dead_letters}; breaches: {len(report.breaches)}")
    if report.aborted_events is not None:
        print(f"events in aborted transactions, which subscribers never see: {report.aborted_events}")
    if report.breaches:
        sys.exit("\n".join(report.breaches[:50]))
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
