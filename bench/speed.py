"""CPU per page from HTML bytes to event, beside the usual stack, in one run on one core.

The usual stack is BeautifulSoup, spaCy's recogniser, TF-IDF and LinearSVC, fitted on the starter's briefs.
It meets the same pages in every round. Ours never meets a page or a site twice: each round has a new tagger,
either just started, or running, which has first read other articles as a worker soon has.
"""

import argparse
import gc
import time
from collections.abc import Callable

import msgspec
from threadpoolctl import threadpool_limits

from bench.guardian import load_articles
from classifier import Tagger
from classifier.companies.spacy_pipeline import load_pipeline
from classifier.starter.sources import starter_briefs
from stream.extract.hints import judge_names
from stream.records.article import Article
from stream.worker.events import make_events
from tests.support.pages import SETS, load_pages

EARLIER_ARTICLES = 1000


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


def ours(tagger: Tagger) -> Callable[[list[bytes]], object]:
    def tag(pages: list[bytes]) -> object:
        events = make_events(tagger, [(Article(id="page"), page) for page in pages])
        return [msgspec.json.encode(event) for event in events]

    return tag


def seconds_a_page(tag: Callable[[list[bytes]], object], pages: list[bytes], batch: int) -> float:
    batches = [pages[start : start + batch] for start in range(0, len(pages), batch)]
    gc.collect()  # Or one system would pay for the garbage of the last.
    return sum(cpu_seconds(tag, part) for part in batches) / len(pages)


def cpu_seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.process_time()
    work(*arguments)
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["dev", "test", "all"], default="test")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    peer, model = usual_stack(), Tagger.starter().model
    earlier = [(article["title"], article["text"]) for article in load_articles("dev")[:EARLIER_ARTICLES]]
    threadpool_limits(1)

    def fresh(read_before: list[tuple[str, str]]) -> Callable[[list[bytes]], object]:
        judge_names.cache_clear()
        tagger = Tagger(model)
        tagger.tag_many(read_before)
        return ours(tagger)

    systems = {
        "usual stack": lambda: peer,
        "running": lambda: fresh(earlier),
        "just started": lambda: fresh([]),
    }
    for name in SETS:
        pages = [page.html for page in load_pages(name, arguments.split)]
        for batch in (64, 1):
            rounds = [
                [seconds_a_page(make(), pages, batch) for make in systems.values()]
                for _ in range(arguments.rounds)
            ]
            best = [min(times) for times in zip(*rounds, strict=True)]
            figures = (
                f"{system} {1000 * own:.2f} ms ({best[0] / own:.1f})"
                for system, own in zip(systems, best, strict=True)
            )
            print(f"{name}, {len(pages)} pages, {batch:2} at once: {', '.join(figures)}")


if __name__ == "__main__":
    main()
