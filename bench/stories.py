"""Grouping into stories: pairs of written reports, and of real headlines from many publishers."""

import argparse
import gzip
import json
import random
import re

from classifier import Tagger
from classifier.training.measures import ratio
from tests.support.pages import DATA
from tests.support.stories import story_pairs, written_cases

#: The clusters that show one company's news reworded. Only headlines that name the company are scored.
COMPANIES = {
    "Sbarro": "sbarro",
    "Mt. Gox": "gox",
    "McDonald's": "mcdonald",
    "eBay": "ebay",
    "Chiquita": "chiquita",
}
ORDERS = 3


def report(name: str, truth: set, found: set) -> None:
    right = len(truth & found)
    print(
        f"{name:22} pairs {len(truth):5}  recall {ratio(right, len(truth)):.2f}"
        f"  precision {ratio(right, len(found)):.3f}"
    )


def report_written(tagger: Tagger, part: str) -> None:
    """In several orders of arrival, since a bare headline may come first."""
    truth, found = set(), set()
    for seed in range(ORDERS):
        cases = written_cases(part)
        random.Random(seed).shuffle(cases)
        for total, pairs in zip((truth, found), story_pairs(tagger, cases), strict=True):
            total.update((seed, *pair) for pair in pairs)
    report(f"{len({case['event'] for case in cases})} written events", truth, found)


def report_real(tagger: Tagger) -> None:
    with gzip.open(DATA / "news" / "stories" / "headlines.jsonl.gz", "rt", encoding="utf-8") as file:
        cases = [row | {"event": row["story"], "text": ""} for row in map(json.loads, file)]
    truth, found = story_pairs(tagger, cases)
    report("all real headlines", truth, found)
    for company, word in COMPANIES.items():
        naming = {
            number for number, case in enumerate(cases) if re.search(word, case["title"], re.IGNORECASE)
        }
        report(company, *({pair for pair in pairs if naming.issuperset(pair)} for pairs in (truth, found)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=("dev", "earlier", "test"), default="test")
    tagger = Tagger.starter()
    report_written(tagger, parser.parse_args().part)
    report_real(tagger)


if __name__ == "__main__":
    main()
