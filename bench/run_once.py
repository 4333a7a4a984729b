"""The CPU of `run --once`, with the archive, stories and watches, against `classify` on the same articles."""

import argparse
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench.commands import write_inputs
from classifier.starter.cache import starter_model
from stream.archive.companies import with_companies
from stream.archive.filter import Filter
from stream.watches.store import Watches
from stream.watches.watch import Watch

_THEMES = ["tariffs", '"heat pump"', "strike OR walkout", "datacentre", "lithium"]


def cpu_seconds(folder: Path, *arguments: str) -> float:
    """Of the command and every process that it starts."""

    def spent() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    environment, before = os.environ | {"SECTORWIRE_HOME": str(folder / "home")}, spent()
    command = [sys.executable, "-m", "stream", *arguments]
    subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, check=True)
    return spent() - before


def add_watches(home: Path, count: int) -> None:
    """Each on 40 prominent companies, or on a few words."""
    knowledge, draw = starter_model().knowledge, random.Random(0)
    ids = [company.id for company in knowledge.companies if company.prominent]
    with Watches(home) as watches:
        for number in range(count):
            theme = Filter(words=_THEMES[number // 10 % len(_THEMES)], about=True)
            portfolio = with_companies(Filter(about=True), draw.sample(ids, 40), knowledge)
            watches.save(
                Watch(name=f"w{number}", filter=portfolio if number % 10 else theme), [], 0, time.time()
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=20_000)
    parser.add_argument("--watches", type=int, default=100)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        write_inputs(folder := Path(scratch), options.articles)
        add_watches(folder / "home", options.watches)
        alone = cpu_seconds(folder, "classify", "corpus.jsonl", "--json")
        whole = cpu_seconds(folder, "run", "--once", "--json")
    print(f"classify {alone:.1f} s, run --once {whole:.1f} s: {whole / alone:.2f} times the CPU")


if __name__ == "__main__":
    main()
