"""Extraction quality and time, beside trafilatura: python -m bench.extraction [--no-peer] [--repeat N]."""

import argparse
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from tests.support.pages import (
    DATA,
    SETS,
    SPLITS,
    LabelledPage,
    load_pages,
    sectorwire_text,
    shingle_scores,
    split_of,
)

Extractor = Callable[[LabelledPage], str]


def trafilatura_text(page: LabelledPage) -> str:
    import trafilatura

    return trafilatura.extract(page.html, include_comments=False) or ""


def run(extractor: Extractor, pages: Sequence[LabelledPage], repeat: int) -> tuple[list[str], float]:
    """The texts, and the processor's milliseconds a page in the quickest pass."""
    extractor(pages[0])
    passes = []
    for _ in range(repeat):
        start = time.process_time()
        texts = [extractor(page) for page in pages]
        passes.append(time.process_time() - start)
    return texts, 1000 * min(passes) / len(pages)


def report(name: str, pages: Sequence[LabelledPage], extractors: dict[str, Extractor], repeat: int) -> None:
    times = {}
    for system, extractor in extractors.items():
        texts, times[system] = run(extractor, pages, repeat)
        for split in SPLITS:
            both = zip(pages, texts, strict=True)
            pairs = [(page.text, text) for page, text in both if split in ("all", split_of(page.id))]
            scores = "precision {:.3f}  recall {:.3f}  F1 {:.3f}".format(*shingle_scores(pairs))
            print(f"{name:12} {system:12} {split:5} {len(pairs):4} pages  {scores}")
    for system, taken in times.items():
        print(f"{name:12} {system:12} {taken:.2f} ms a page, {taken / times['sectorwire']:.1f} times ours")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA, help="the folder that holds extraction/")
    parser.add_argument("--pages", type=int, help="use only the first pages of each set")
    parser.add_argument("--repeat", type=int, default=3, help="timed passes")
    parser.add_argument("--no-peer", action="store_true", help="leave trafilatura out")
    options = parser.parse_args()
    extractors: dict[str, Extractor] = {"sectorwire": sectorwire_text}
    if not options.no_peer:
        extractors["trafilatura"] = trafilatura_text
    for name in SETS:
        if not (options.data / "extraction" / name).is_dir():
            parser.error(f"no pages in {options.data / 'extraction' / name}: see docs/extraction.md")
        report(name, load_pages(name, data=options.data)[: options.pages], extractors, options.repeat)


if __name__ == "__main__":
    main()
