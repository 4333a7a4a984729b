"""Wall time of the short commands, and how tagging grows with ten times the page or the companies."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from msgspec.structs import replace

from bench.pages import load_pages
from bench.speed import cpu_seconds
from classifier import Tagger
from classifier.knowledge import Knowledge
from stream.extract import extract_page

ROUNDS = 5


def wall_seconds(*arguments: str) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", "stream", *arguments], check=True, capture_output=True)
    return time.perf_counter() - started


def time_commands(page: bytes) -> None:
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder) / "page.html").write_bytes(page)
        home = ["--home", folder]
        wall_seconds("run", "--demo", "--once", *home)
        for arguments in (
            ["--help"],
            ["classify", str(file), *home],
            ["company", "Tesco", *home],
            ["sectors", *home],
            ["feeds", "list", *home],
            ["model", "list", *home],
            ["tail", "--from-start", "--no-follow", *home],
            ["export", *home],
        ):
            seconds = statistics.median(wall_seconds(*arguments) for _ in range(ROUNDS))
            print(f"{arguments[0]:10} {seconds:.2f} s")


def time_growth(articles: list[tuple[str, str]]) -> None:
    model = Tagger.starter().model
    known = model.knowledge
    copies = [
        replace(company, id=f"{company.id}-{n}", name=f"{'Xa' * n}{company.name}", aliases=(), brands=())
        for n in range(1, 10)
        for company in known.companies
    ]
    larger = Knowledge.compile([*known.companies, *copies], known.lexicon, known.descriptors)
    # Ten articles as one: the same words in all, so linear growth costs the same.
    joined = [("", "\n".join(text for _, text in articles[n : n + 10])) for n in range(0, len(articles), 10)]
    cases = {
        "usual": (model, articles),
        "ten times the companies": (replace(model, knowledge=larger), articles),
        "the same text in articles ten times as long": (model, joined),
    }
    usual = 0.0
    for name, (own, texts) in cases.items():
        seconds = min(cpu_seconds(Tagger(own).tag_many, texts) for _ in range(ROUNDS))
        usual = usual or seconds
        print(f"{name}: {seconds / usual:.2f} times the CPU")


def main() -> None:
    pages = [page.html for page in load_pages("modern", "test")]
    time_commands(pages[0])
    time_growth([(page.title, page.text) for page in map(extract_page, pages)])


if __name__ == "__main__":
    main()
