"""Time and memory of a rebuild on new articles and labels, alone or beside another release's.

The older part of the archive is generated. The new articles are real, at full length: Guardian articles with
their paragraphs recombined, so that none is a reprint. With `--against`, the other checkout fills the home,
and both rebuild a copy of it at the same time.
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
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench import guardian

FILL = """import pathlib, sys
from bench import big_archive, guardian, learning, rebuild_scale
path, (old, new, labels) = pathlib.Path(sys.argv[1]), map(int, sys.argv[2:])
big_archive.build(path, old)
home = learning.Home(path, [], "none")
home.teach("labels", learning.in_sectors(guardian.load_articles()[:labels]))
home.stream(rebuild_scale.recombined(new, 0))"""


def recombined(count: int, seed: int) -> list[dict]:
    articles, chance = guardian.load_articles("all", "unlabelled"), random.Random(seed)
    made = []
    for number in range(count):
        first, second = chance.sample(articles, 2)
        text = first["text"][: len(first["text"]) // 2] + "\n" + second["text"][len(second["text"]) // 2 :]
        made.append(first | {"id": f"{seed}-{number}", "text": text})
    return made


def _within(checkout: Path) -> dict:
    return {"cwd": checkout, "env": os.environ | {"PYTHONPATH": str(checkout)}}


def measure(checkout: Path, home: Path) -> float:
    """Prints what the rebuild learned, and returns its seconds of CPU."""
    sectorwire, where = [sys.executable, "-m", "stream"], _within(checkout)
    # Compiling the starter, and migrating and filling the archive, are not the rebuild's work.
    for command in ("model", "show"), ("export", home / "none.jsonl", "--search", "zzzzzz"):
        subprocess.run(
            [*sectorwire, *command, "--home", home], stdout=subprocess.DEVNULL, check=True, **where
        )
    started, command = time.perf_counter(), [*sectorwire, "rebuild", "--json", "--home", home]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, **where) as process:
        outcome = json.loads(process.stdout.read())
        usage = os.wait4(process.pid, 0)[2]
    seconds, figures = usage.ru_utime + usage.ru_stime, outcome["verdict"]["figures"]
    learned = {kind: len(own) for kind, own in outcome["changes"].items()}
    print(
        f"{checkout}: {time.perf_counter() - started:.0f} s ({seconds:.0f} s of CPU), "
        f"{usage.ru_maxrss / 2**20:.2f} GiB; {outcome['result']}; held-out F1 {figures['held_out_f1']} "
        f"from {figures['best_held_out_f1']}; {learned}; {outcome['counts']}",
        flush=True,
    )
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=1_000, help="generated ones, already in the archive")
    parser.add_argument("--new", type=int, default=10_000)
    parser.add_argument("--labels", type=int, default=2_000)
    parser.add_argument("--against", type=Path, metavar="CHECKOUT", help="of release 0.1.0 or later")
    options = parser.parse_args()
    checkouts = [Path(__file__).parents[1], *([options.against.resolve()] if options.against else [])]
    with tempfile.TemporaryDirectory() as folder:
        first = Path(folder, "0")
        arguments = map(str, (first, options.articles, options.new, options.labels))
        subprocess.run([sys.executable, "-c", FILL, *arguments], check=True, **_within(checkouts[-1]))
        homes = [first, *([shutil.copytree(first, Path(folder, "1"))] if options.against else [])]
        with ThreadPoolExecutor() as pool:
            ours, *theirs = pool.map(measure, checkouts, homes)
    if theirs:
        print(f"{theirs[0] / ours:.1f} times as fast")


if __name__ == "__main__":
    main()
