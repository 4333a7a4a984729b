"""Reports of events, and how they are grouped."""

import csv
from collections import defaultdict
from datetime import timedelta
from itertools import combinations
from pathlib import Path

from stream.records.article import Article
from stream.worker.events import make_events
from tests.support.events import NOW, stories_of

CASES = Path(__file__).parents[1] / "stream" / "archive" / "story_cases.tsv"


def written_cases(part):
    """Model-written. `test` is only reported; `dev` and `earlier` chose the settings."""
    with CASES.open(encoding="utf-8", newline="") as file:
        return [
            row for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE) if row["part"] == part
        ]


def story_pairs(tagger, cases):
    """The pairs of cases that report one event, and those grouped. Each comes from another publisher."""
    articles = [
        Article(
            id=str(number),
            url=f"https://p{number}.example/",
            title=case["title"],
            content=case["text"],
            first_seen=NOW - timedelta(hours=9, seconds=-20 * number),
        )
        for number, case in enumerate(cases)
    ]
    stories = stories_of(make_events(tagger, [(article, b"") for article in articles]))
    return _pairs(case["event"] for case in cases), _pairs(stories[article.id][0] for article in articles)


def _pairs(groups):
    members = defaultdict(list)
    for number, group in enumerate(groups):
        members[group].append(number)
    return {pair for numbers in members.values() for pair in combinations(numbers, 2)}
