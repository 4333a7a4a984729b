"""Real news of four publishers, read in place, in a development half and a reported half.

Only the development half may choose settings, and only its errors may be read.
"""

import csv
import gzip
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import harmonic_mean

from bench import guardian
from classifier.training.measures import ratio
from tests.support.pages import DATA

OTHERS = ("trade-press", "economic-times", "reuters-headlines")
LEVEL_TWO_LABELS = Path(__file__).with_name("level_two_labels.tsv")


def load_items(publisher: str, part: str = "all") -> list[dict]:
    """The items of one of `OTHERS` that ran in an industry's section."""
    items = _read(DATA / "news" / "other-publishers" / f"{publisher}.jsonl.gz", part)
    return [item for item in items if item["sectors_allowed"]]


def load_general_news(part: str = "all") -> list[dict]:
    """Wikinews: mostly politics, sport and crime, but unlabelled, so a few sectors are right."""
    return _read(DATA / "news" / "wikinews" / "articles.jsonl.gz", part)


def load_level_two(part: str = "all") -> list[dict]:
    """Items of all four publishers, with `publisher` and their model-labelled `sectors`.

    A level-I id alone marks an item on a whole industry.
    """
    items = {name: {item["id"]: item for item in load_items(name)} for name in OTHERS}
    items["guardian"] = {article["id"]: article for article in guardian.load_articles()}
    with LEVEL_TWO_LABELS.open(encoding="utf-8", newline="") as file:
        return [
            items[row["publisher"]][row["id"]]
            | {"publisher": row["publisher"], "sectors": row["sectors"].split("|") if row["sectors"] else []}
            for row in csv.DictReader(file, delimiter="\t")
            if part in ("all", guardian.half(row["id"]))
        ]


def score(items: Sequence[dict], predictions: Sequence[Iterable[str]]) -> dict[str, float]:
    """The share of items given an allowed sector, that of such tags that are allowed, and their F1."""
    said = [{id for id in sectors if "." not in id} for sectors in predictions]
    right = [len(sectors & set(item["sectors_allowed"])) for sectors, item in zip(said, items, strict=True)]
    found, precision = sum(map(bool, right)) / len(items), float(ratio(sum(right), sum(map(len, said))))
    return {
        "score": harmonic_mean([found, precision]),
        "found": found,
        "precision": precision,
        "untagged": sum(not sectors for sectors in said) / len(items),
    }


def _read(path: Path, part: str) -> list[dict]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return [item for item in map(json.loads, file) if part in ("all", guardian.half(item["id"]))]
