"""The articles of FiNER-ORD (Shah et al., arXiv:2302.11157), with the distinct company names of each.

FiNER marks every organisation. Public bodies, news outlets and tickers are ignored on both sides: the
model-labelled `companies_ignored.tsv` lists them by checksum. Names are compared without case, punctuation,
possessives or legal forms.
"""

import csv
import json
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from tests.support.pages import DATA

FOLDER = DATA / "ner" / "finer-ord"
_LEGAL = r"(?: (?:inc|incorporated|corp|corporation|co|company|ltd|limited|plc|llc|llp|lp|ag|sa|nv|se|s))+$"
_IGNORED = set(Path(__file__).with_name("companies_ignored.tsv").read_text().split()[2::2])


def normalise(name: str) -> str:
    words = " ".join(re.findall(r"\w+", name.lower().replace(".", "")))
    return re.sub(_LEGAL, "", words.removeprefix("the "))


def load_articles(part: str) -> list[tuple[str, set[str]]]:
    """Each distinct text of `dev` or `test`, with its ORG names."""
    articles = {}
    for split in ("train", "validation"):
        sentences, tokens = defaultdict(list), defaultdict(list)
        for line in (FOLDER / f"{split}-sentences.jsonl").read_text(encoding="utf-8").split("\n")[:-1]:
            sentence = json.loads(line)
            sentences[sentence["doc_idx"]].append(sentence["text"])
        with (FOLDER / f"{split}.csv").open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                tokens[int(float(row["doc_idx"]))].append((row["gold_token"], int(float(row["gold_label"]))))
        for number, parts in sentences.items():
            text = " ".join(parts)
            articles[text] = _organisations(text, tokens[number])
    return [item for item in articles.items() if ("dev", "test")[zlib.crc32(item[0].encode()) % 2] == part]


def _organisations(text: str, tokens: list[tuple[str, int]]) -> set[str]:
    spans: list[list[int]] = []
    offsets = [offset for offset, character in enumerate(text) if not character.isspace()]
    position = 0
    for token, label in tokens:
        first, position = position, position + len("".join(token.split()))
        if label == 5 or (label == 6 and not spans):
            spans.append([offsets[first], offsets[position - 1] + 1])
        elif label == 6:
            spans[-1][1] = offsets[position - 1] + 1
    return {text[start:end] for start, end in spans}


def counted(names: Iterable[str]) -> set[str]:
    keys = {normalise(name) for name in names} - {""}
    return {key for key in keys if format(zlib.crc32(key.encode()), "08x") not in _IGNORED}
