"""The sets of real pages that benchmarks read in place, and their development and test halves."""

import gzip
import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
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
