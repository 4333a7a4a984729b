"""The sets of real pages that tests and benchmarks read in place, their two halves, and their scoring."""

import gzip
import hashlib
import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, harmonic_mean

from stream.extract import extract_page

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
SETS = ("scrapinghub", "modern")
SPLITS = ("dev", "test", "all")


@dataclass(frozen=True, slots=True)
class LabelledPage:
    id: str
    url: str
    html: bytes
    text: str
    title: str | None
    published: str | None


def split_of(page_id: str) -> str:
    return "test" if hashlib.sha256(page_id.encode()).digest()[0] % 2 else "dev"


def load_pages(name: str, split: str = "all", data: Path = DATA) -> list[LabelledPage]:
    """Read one of `SETS`, in order of id."""
    folder = data / "extraction" / name
    truths = json.loads((folder / "ground-truth.json").read_bytes())
    return [
        LabelledPage(
            id=page_id,
            url=truth["url"],
            html=gzip.decompress((folder / "html" / f"{page_id}.html.gz").read_bytes()),
            text=truth["articleBody"],
            title=truth.get("title"),
            published=truth.get("published"),
        )
        for page_id, truth in sorted(truths.items())
        if split in ("all", split_of(page_id))
    ]


def sectorwire_text(page: LabelledPage) -> str:
    """What the worker would use: a page taken for a wall gives nothing."""
    extracted = extract_page(page.html, url=page.url)
    return "" if extracted.wall else extracted.text


def shingles(text: str) -> Counter[tuple[str, ...]]:
    words = re.findall(r"\w+", text)
    return Counter(tuple(words[at : at + 4]) for at in range(max(len(words) - 3, 1) if words else 0))


def shingle_scores(pairs: Sequence[tuple[str, str]]) -> tuple[float, float, float]:
    """Precision, recall and F1 of (truth, prediction) pairs, as Scrapinghub's benchmark defines them."""
    precisions, recalls = [], []
    for truth, prediction in pairs:
        true, predicted = shingles(truth), shingles(prediction)
        shared = (true & predicted).total()
        if predicted:
            precisions.append(shared / predicted.total())
        if true:
            recalls.append(shared / true.total())
    precision, recall = fmean(precisions or [0]), fmean(recalls or [0])
    return precision, recall, harmonic_mean([precision, recall])
