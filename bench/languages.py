"""How often a bare headline's language is mistaken: English for foreign, and German for English."""

import gzip
import json

from bench import guardian, publishers
from classifier.text.language import detect_language
from tests.support.pages import DATA

HEADLINE_CHARACTERS = range(30, 120)


def german_lines() -> list[str]:
    """The articles have no titles, so the first line of a headline's length stands in."""
    with gzip.open(DATA / "ner" / "smartdata-de" / "articles.jsonl.gz", "rt", encoding="utf-8") as file:
        texts = [article["text"] for article in map(json.loads, file)]
    lines = ([line for line in text.split("\n") if len(line) in HEADLINE_CHARACTERS] for text in texts)
    return [found[0] for found in lines if found]


def main() -> None:
    items = guardian.load_articles() + [i for name in publishers.OTHERS for i in publishers.load_items(name)]
    for name, lines in ("English", [item["title"] for item in items]), ("German", german_lines()):
        foreign = sum(detect_language(line) not in (None, "en") for line in lines)
        print(f"{name}: {foreign} of {len(lines)} taken for another language than English")


if __name__ == "__main__":
    main()
