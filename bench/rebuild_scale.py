"""Time and memory of a rebuild with a large archive and new articles.

The archive is generated. The new articles are real, at full length: Guardian articles with their paragraphs
recombined, so that none is a reprint. The first rebuild meets the whole archive unread, and the second only
what is new, with spaCy at its default budget.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench import big_archive, guardian
from bench.learning import Home, in_sectors
from stream.archive import Archive, archive_path


def recombined(count: int, seed: int) -> list[dict]:
    articles, chance = guardian.load_articles("all", "unlabelled"), random.Random(seed)
    made = []
    for number in range(count):
        first, second = chance.sample(articles, 2)
        text = first["text"][: len(first["text"]) // 2] + "\n" + second["text"][len(second["text"]) // 2 :]
        made.append(first | {"id": f"{seed}-{number}", "text": text})
    return made


def measure(name: str, home: Path) -> None:
    started = time.perf_counter()
    command = [sys.executable, "-m", "stream", "rebuild", "--json", "--home", str(home)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        outcome = json.loads(process.stdout.read())
        usage = os.wait4(process.pid, 0)[2]
    with Archive(home) as archive:
        print(
            f"{name}: {archive.count():,} archived; {time.perf_counter() - started:.0f} s "
            f"({usage.ru_utime + usage.ru_stime:.0f} s of CPU), {usage.ru_maxrss / 2**20:.2f} GiB; "
            f"{outcome['result']}; {outcome['counts']}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=1_000_000)
    parser.add_argument("--new", type=int, default=10_000)
    parser.add_argument("--labels", type=int, default=2_000)
    parser.add_argument("--archive", type=Path, metavar="HOME", help="copy this one and generate none")
    parser.add_argument("--second", action="store_true", help="also time a second rebuild")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder)
        if options.archive:
            shutil.copy(archive_path(options.archive), archive_path(path))
        else:
            big_archive.build(path, options.articles)
        home = Home(path, [], "none")
        if options.labels:
            home.teach("labels", in_sectors(guardian.load_articles()[: options.labels]))
        for number, name in enumerate(["first rebuild", "second rebuild"][: 1 + options.second]):
            home.stream(recombined(options.new, number))
            measure(name, path)


if __name__ == "__main__":
    main()
