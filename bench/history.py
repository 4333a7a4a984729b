"""Whether `import` keeps a worker busy, and in how much memory, for each kind of history.

Each kind is imported into a new home and then tagged. The ratio is the worker's time to the import's.
"""

import argparse
import gzip
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from stream.settings import load_settings
from stream.worker.loop import drain
from tests.support.command import COMMAND
from tests.support.pages import SETS, LabelledPage, load_pages
from tests.support.warc import warc_record

Numbered = Iterator[tuple[int, LabelledPage]]


def corpus(folder: Path, pages: Numbered) -> Path:
    with (path := folder / "corpus.jsonl").open("w") as file:
        file.writelines(json.dumps({"id": n, "title": p.title, "text": p.text}) + "\n" for n, p in pages)
    return path


def saved_pages(folder: Path, pages: Numbered) -> Path:
    (path := folder / "pages").mkdir()
    for number, page in pages:
        (path / f"{number}.html").write_bytes(page.html + b"<!--%d-->" % number)
    return path


def warc(folder: Path, pages: Numbered) -> Path:
    with (path := folder / "crawl.warc.gz").open("wb") as file:
        file.writelines(gzip.compress(warc_record(f"https://paper.test/{n}", p.html), 1) for n, p in pages)
    return path


def timed_import(path: Path, home: Path) -> tuple[int, float, int]:
    """New articles, seconds with start-up, and the peak of memory in MiB."""
    start = time.perf_counter()
    with subprocess.Popen(
        [*COMMAND, "import", path, "--home", home, "--json"], stdout=subprocess.PIPE
    ) as run:
        new = json.load(run.stdout)["new"]
        peak = os.wait4(run.pid, 0)[2].ru_maxrss
    return new, time.perf_counter() - start, peak // 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=2000, help="and ten times as many rows of a corpus")
    count = parser.parse_args().pages
    pages = [page for name in SETS for page in load_pages(name)]
    for write, size in (corpus, 10 * count), (saved_pages, count), (warc, count):
        with tempfile.TemporaryDirectory() as scratch:
            path, home = write(Path(scratch), enumerate(islice(cycle(pages), size))), Path(scratch, "home")
            new, importing, peak = timed_import(path, home)
            start = time.perf_counter()
            assert drain(load_settings(home=home)) == new == size
            tagging = time.perf_counter() - start
        print(
            f"{write.__name__}: {size} articles, {size / importing:.0f} a second in {peak} MiB;"
            f" one worker {size / tagging:.0f} a second: {tagging / importing:.1f} times (target 1)"
        )


if __name__ == "__main__":
    main()
