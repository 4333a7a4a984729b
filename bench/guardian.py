"""The Guardian articles, read in place, and their scoring by groups of sectors."""

import gzip
import json
import zlib
from collections.abc import Iterable, Sequence

import numpy as np

from classifier.training.measures import measure
from tests.support.pages import DATA

FOLDER = DATA / "news" / "guardian"


def half(id: str) -> str:
    """`dev` may choose settings; `test` is only reported."""
    return "test" if zlib.crc32(id.encode()) % 2 else "dev"


def load_articles(part: str = "all", name: str = "labelled") -> list[dict]:
    with gzip.open(FOLDER / f"{name}.jsonl.gz", "rt", encoding="utf-8") as file:
        articles = [json.loads(line) for line in file]
    return [article for article in articles if part in ("all", half(article["id"]))]


def load_groups() -> dict[str, list[str]]:
    """The sectors, of either level, that count as each group. The first is of level I."""
    return {
        name: group["sectors"] for name, group in json.loads((FOLDER / "groups.json").read_text()).items()
    }


def score(articles: Sequence[dict], predictions: Sequence[Iterable[str]]) -> dict[str, float]:
    """`predictions` holds each article's sector ids."""
    groups = load_groups()
    predictions = [set(sectors) for sectors in predictions]
    truth = np.array([[name in article["labels"] for name in groups] for article in articles])
    said = np.array([[bool(sectors & set(group)) for group in groups.values()] for sectors in predictions])
    outside = [
        bool(sectors) for sectors, article in zip(predictions, articles, strict=True) if not article["labels"]
    ]
    values = measure(truth, said)
    return {
        "micro_f1": values["micro_f1"],
        "macro_f1": values["macro_f1"],
        "precision": values["micro_precision"],
        "recall": values["micro_recall"],
        "non_business_tagged": float(np.mean(outside)),
    }
