"""Wall time and peak memory of each command that ends, and of the Python interface, at several sizes."""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import cycle, islice
from pathlib import Path
from threading import Thread

from bench.guardian import load_articles, load_groups
from stream.records.article import Article, encode_article
from stream.settings import Settings
from stream.topics import Message, open_topics
from tests.support.pages import load_pages

COMMANDS = """--help
classify page.html
classify corpus.jsonl --json
feeds import feeds.txt
feeds list
feeds export
tail --from-start --no-follow --json
export out.jsonl
export out.csv
export out.parquet
retag --since 7d --dry-run
evaluate corpus.jsonl
labels corpus.jsonl
learn corpus.jsonl
backup home.backup
restore home.backup --check
purge site0.example
company Tesco
sectors
model list
dead list"""
PYTHON = """import json
from classifier import Tagger
rows = [(row["title"], row["text"]) for row in map(json.loads, open("corpus.jsonl"))]
tagger = Tagger.starter()
"""
#: A process's peak memory starts from its parent's, so a small parent starts each command.
LAUNCHER = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


class EmptyFeed(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response_only(200)
        self.end_headers()
        self.wfile.write(b'<rss version="2.0"><channel><title>Quiet</title></channel></rss>')


def corpus(size: int) -> Iterator[dict]:
    """Guardian articles, each with the second half of another, so that none is a reprint."""
    articles, groups, draw = load_articles("test"), load_groups(), random.Random(0)
    for number, article in enumerate(islice(cycle(articles), size)):
        text, other = article["text"], draw.choice(articles)["text"]
        yield {
            "id": str(number),
            "title": article["title"],
            "text": text[: len(text) // 2] + other[len(other) // 2 :],
            "labels": [groups[label][0] for label in article["labels"]],
        }


def write_inputs(folder: Path, size: int) -> None:
    rows = list(corpus(size))
    (folder / "corpus.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (folder / "page.html").write_bytes(load_pages("modern", "test")[0].html)
    (folder / "feeds.txt").write_text("".join(f"https://site{n}.example/feed\n" for n in range(size)))
    with open_topics(Settings(home=folder / "home")) as topics:
        articles = (
            Article(
                id=row["id"], url=f"https://site{n % 10}.example/{n}", title=row["title"], content=row["text"]
            )
            for n, row in enumerate(rows)
        )
        topics.publish(
            [Message(topics.names.articles, a.id.encode(), encode_article(a, b"")) for a in articles]
        )


def measure(folder: Path, *arguments: str) -> str:
    environment, started = os.environ | {"SECTORWIRE_HOME": str(folder / "home")}, time.perf_counter()
    command = [sys.executable, "-c", LAUNCHER, sys.executable, *arguments]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return f"{time.perf_counter() - started:7.2f} s {int(done.stdout) // 1024:5} MiB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[20, 2000, 20_000], help="articles and feeds")
    sizes = parser.parse_args().sizes
    with tempfile.TemporaryDirectory() as scratch, HTTPServer(("127.0.0.1", 0), EmptyFeed) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        # `run` comes first: it tags and archives the articles that wait in the log.
        cases = {
            "run --once": ["-m", "stream", "run", "--once", f"http://127.0.0.1:{server.server_port}/feed"]
        }
        cases |= {line: ["-m", "stream", *line.split()] for line in COMMANDS.splitlines()}
        cases["Tagger.tag_many"] = ["-c", f"{PYTHON}tagger.tag_many(rows)"]
        cases["Tagger.tag"] = ["-c", f"{PYTHON}for row in rows: tagger.tag(*row)"]
        folders = [Path(scratch) / str(size) for size in sizes]
        for folder, size in zip(folders, sizes, strict=True):
            folder.mkdir()
            write_inputs(folder, size)
        measure(folders[0], "-m", "stream", "sectors")  # Compiles the starter model, if it is not cached.
        print(f"{'':38}" + "".join(f"{size:>19,}" for size in sizes))
        for name, arguments in cases.items():
            print(f"{name:38}" + "".join(measure(folder, *arguments) for folder in folders), flush=True)


if __name__ == "__main__":
    main()
