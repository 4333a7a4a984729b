"""How well companies are found: in headlines with their leads, in whole articles, and in German.

Each set is halved by a checksum. Errors are read on `dev`, and `test` is reported.
"""

import argparse
import csv
import gzip
import json
import re
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from bench.companies_finer import counted, load_articles, normalise
from classifier import Tagger
from classifier.results import Tagging, Ticker
from classifier.tagger import Item
from classifier.text.tickers import parse_ticker
from classifier.training.measures import f1, ratio
from tests.support.pages import DATA

#: Right names, wrong ones and missed ones.
Counts = tuple[int, int, int]
#: Each company as its spellings.
Companies = Sequence[Iterable[str]]
_STATED = re.compile(r"\((?:NYSE|NASDAQ|Nasdaq|TSX|OTC|LSE|LON|ASX|AMEX)[^:()]{0,12}:\s?([A-Z][A-Z.]{0,6})\b")


def half(path: Path, part: str) -> list[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        records = map(json.loads, lines)
        return [r for r in records if ("dev", "test")[zlib.crc32(str(r["id"]).encode()) % 2] == part]


def short_items(part: str) -> list[dict[str, Any]]:
    return half(DATA / "news" / "short-items" / "items.jsonl.gz", part)


def spellings(tagging: Tagging) -> Companies:
    return [company.mentions for company in tagging.companies]


def compare(truth: Companies, found: Companies) -> Counts:
    """A company is right when one of its spellings is one of a labelled company's, each taken once."""
    wanted = [{normalise(name) for name in names} for names in truth]
    right = 0
    for names in found:
        keys = {normalise(name) for name in names}
        if hit := next((labelled for labelled in wanted if labelled & keys), None):
            wanted.remove(hit)
            right += 1
    return right, len(found) - right, len(wanted)


def compare_names(truth: set[str], found: set[str]) -> Counts:
    return len(truth & found), len(found - truth), len(truth - found)


def summary(counts: Iterable[Counts]) -> str:
    right, wrong, missed = map(sum, zip(*counts, strict=True))
    precision, recall = ratio(right, right + wrong), ratio(right, right + missed)
    return f"precision {precision:.3f}  recall {recall:.3f}  F1 {f1(right, wrong, missed):.3f}"


def report(tagger: Tagger, part: str) -> None:
    items = short_items(part)
    taggings = tagger.tag_many((item["title"], item["text"]) for item in items)
    counts = [compare(i["companies"], spellings(t)) for i, t in zip(items, taggings, strict=True)]
    print(f"{'short items':20} {len(items):4}", summary(counts))
    for source in sorted({item["source"] for item in items}):
        own = [count for item, count in zip(items, counts, strict=True) if item["source"] == source]
        print(f"  {source:18} {len(own):4}", summary(own))

    articles = load_articles(part)
    taggings = tagger.tag_many(("", text) for text, _ in articles)
    pairs = list(zip(articles, taggings, strict=True))
    counts = [compare_names(counted(names), counted(_mentions(t))) for (_, names), t in pairs]
    print(f"{'FiNER':20} {len(articles):4}", summary(counts))
    reached = [
        any(_is_stated(ticker, symbol) for company in t.companies for ticker in company.tickers)
        for (text, _), t in pairs
        for symbol in set(_STATED.findall(text))
    ]
    print(f"  {'stated tickers':18} {len(reached):4} {sum(reached) / len(reached):.1%} reach the event")

    german = half(DATA / "ner" / "smartdata-de" / "articles.jsonl.gz", part)
    taggings = tagger.tag_many(Item("", record["text"], "de") for record in german)
    counts = [
        compare_names({normalise(name) for name in r["companies"]}, {normalise(m) for m in _mentions(t)})
        for r, t in zip(german, taggings, strict=True)
    ]
    print(f"{'German':20} {len(german):4}", summary(counts))


def report_tickers(tagger: Tagger) -> None:
    """On model-written openings of press releases. They are in no half: the rules were mended on them."""
    with Path(__file__).with_name("ticker_cases.tsv").open(encoding="utf-8", newline="") as file:
        cases = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    reached = [
        any(
            case["company"].lower() in " ".join(company.mentions).lower()
            and symbol in (ticker.symbol for ticker in company.tickers)
            for company in tagging.companies
        )
        for case, tagging in zip(cases, tagger.tag_many(("", case["opening"]) for case in cases), strict=True)
        for symbol in case["symbols"].split()
    ]
    print(f"{'written tickers':20} {len(reached):4} {sum(reached) / len(reached):.1%} reach their company")


def _is_stated(ticker: Ticker, written: str) -> bool:
    """An event gives "BARC.L" as BARC on XLON."""
    return ticker.symbol == written.rstrip(".") or ticker == parse_ticker(written)


def _mentions(tagging: Tagging) -> list[str]:
    return [mention for company in tagging.companies for mention in company.mentions]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=["dev", "test"], default="test")
    parser.add_argument("--spacy", help="a pipeline whose organisations are added, as by `worker_spacy`")
    arguments = parser.parse_args()
    tagger = Tagger.starter(spacy=arguments.spacy)
    report(tagger, arguments.part)
    report_tickers(tagger)


if __name__ == "__main__":
    main()
