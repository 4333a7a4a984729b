"""CPU per page from HTML bytes to event, beside the usual stack, in one run on one core.

The usual stack is BeautifulSoup, spaCy's recogniser, TF-IDF and LinearSVC, fitted on the starter's briefs.
Every round of ours starts with a new tagger, which has met none of the pages' words.
"""

import argparse
import time
from collections.abc import Callable

import msgspec
from threadpoolctl import threadpool_limits

from bench.pages import SETS, load_pages
from classifier import Tagger
from classifier.companies.recogniser import load_pipeline
from classifier.starter.sources import starter_briefs
from stream.records.article import Article
from stream.worker.events import make_events


def usual_stack() -> Callable[[list[bytes]], object]:
    from bs4 import BeautifulSoup
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    recogniser = load_pipeline(
        "en_core_web_sm", ("tok2vec", "tagger", "parser", "attribute_ruler", "lemmatizer")
    )
    briefs = starter_briefs("train")
    classifier = make_pipeline(TfidfVectorizer(), LinearSVC())
    classifier.fit(
        [b.text for b in briefs], [b.labels[0].partition(".")[0] if b.labels else "" for b in briefs]
    )

    def tag(pages: list[bytes]) -> object:
        soups = (BeautifulSoup(page, "lxml") for page in pages)
        texts = ["\n".join(paragraph.get_text() for paragraph in soup.find_all("p")) for soup in soups]
        names = [
            [span.text for span in text.ents if span.label_ == "ORG"]
            for text in recogniser.pipe(texts, batch_size=16)
        ]
        return names, classifier.predict(texts)

    return tag


def ours(tagger: Tagger, pages: list[bytes], batch: int, seconds: dict[str, float]) -> None:
    for start in range(0, len(pages), batch):
        articles = [(Article(id="page"), page) for page in pages[start : start + batch]]
        for event in make_events(tagger, articles, seconds):
            msgspec.json.encode(event)


def cpu_seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.process_time()
    work(*arguments)
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["dev", "test", "all"], default="test")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    peer, model, rounds = usual_stack(), Tagger.starter().model, range(arguments.rounds)
    threadpool_limits(1)
    for name in SETS:
        pages = [page.html for page in load_pages(name, arguments.split)]
        theirs = min(cpu_seconds(peer, pages) for _ in rounds) / len(pages)
        print(f"{name}, {len(pages)} pages: usual stack {1000 * theirs:.1f} ms a page")
        for batch in (64, 1):
            seconds: dict[str, float] = {}
            own = min(cpu_seconds(ours, Tagger(model), pages, batch, seconds) for _ in rounds) / len(pages)
            shares = ", ".join(
                f"{stage} {taken / sum(seconds.values()):.0%}" for stage, taken in seconds.items()
            )
            print(
                f"  ours, {batch:2} at once: {1000 * own:.2f} ms ({shares}), {theirs / own:.0f} times faster"
            )


if __name__ == "__main__":
    main()
