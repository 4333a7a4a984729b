"""A worker's memory and the embedded log's size over a million varied articles."""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import psutil

from stream.topics.embedded.log import EmbeddedLog
from tests.support.faults_pages import article_message
from tests.support.faults_process import Running
from tests.support.kafka import own_settings

_MIB = 2**20
_AT_ONCE = 500


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=1_000_000)
    parser.add_argument("--cap", default="200MiB", help="log_max_size")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        settings = own_settings(Path(folder) / "home", log_max_size=options.cap)
        with EmbeddedLog(settings) as log, Running(settings, Path(folder) / "tag.log", "tag") as worker:
            # A holder, as the archive is: it must get every event, however hard the log trims.
            reader, position = log.reader([log.names.tagged], holder="bench"), {}
            seen = bytearray(options.articles)
            worker.wait_until_ready()
            process = psutil.Process(worker.process.pid)
            sent = read = pauses = tenth = memory = disk = 0
            print("articles  worker and tagging process, peak MiB  log files, peak MiB")
            while read < options.articles:
                if sent < options.articles and not log.space.pause_reason():
                    numbers = range(sent, min(sent + _AT_ONCE, options.articles))
                    log.append([article_message(log.names, number) for number in numbers])
                    sent = numbers.stop
                else:
                    pauses += sent < options.articles
                    time.sleep(0.2)
                    if worker.process.poll() is not None:
                        sys.exit(worker.log.read_text())
                batch = reader.read(position, 5000)
                for record in batch.records:
                    seen[int(record.key.rpartition(b"-")[2])] += 1
                read += len(batch.records)
                reader.release(position := batch.position)
                memory = max(memory, sum(p.memory_info().rss for p in [process, *process.children()]))
                disk = max(disk, sum(path.stat().st_size for path in settings.home.glob("log.db*")))
                if (reached := 10 * read // options.articles) > tenth:
                    print(f"{read:8}  {memory / _MIB:36.0f}  {disk / _MIB:19.0f}", flush=True)
                    tenth, memory, disk = reached, 0, 0
            restarts = worker.metric("sectorwire_tagger_restarts_total")
    print(f"pauses at the cap: {pauses}; restarts of the tagging process: {restarts:.0f}")
    print(f"articles without exactly one event: {len(seen) - seen.count(1)}")
    sys.exit(seen.count(1) != len(seen))


if __name__ == "__main__":
    main()
