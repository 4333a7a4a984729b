"""Activities and countries against the Guardian's editor tags and against model-labelled cases."""

import argparse
import csv
import time
from collections.abc import Sequence
from pathlib import Path

from bench import guardian
from classifier import Tagger
from classifier.activities.finder import ActivityFinder
from classifier.activities.phrases import ACTIVITY_TYPES
from classifier.countries import CountryFinder
from classifier.formats.bundled import items, rows
from classifier.training.measures import indicator, measure

EDITOR_TAGS = {"Mergers and acquisitions": {"acquisition", "merger"}, "Job losses": {"layoff"}}
DESKS = {"UK news": "GB", "US news": "US", "Australia news": "AU"}


def report(name: str, truths: Sequence[set], answers: Sequence[set]) -> None:
    labels = sorted(set().union(*truths, *answers))
    values = measure(indicator(truths, labels), indicator(answers, labels))
    print(
        f"{name:28} labelled {sum(map(len, truths)):4}  precision {values['micro_precision']:.2f}"
        f"  recall {values['micro_recall']:.2f}  F1 {values['micro_f1']:.2f}"
    )


def read_table(name: str) -> list[dict[str, str]]:
    with Path(__file__).with_name(name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def labelled_briefs(split: str) -> list[dict[str, str]]:
    """Two in three of the business briefs in the starter's test set. `?` marks those that state no place."""
    texts = {row["title"]: row["text"] for row in rows("briefs/test/*.tsv")}
    labels = [row for row in read_table("activity_labels.tsv") if split in ("all", row["split"])]
    return [row | {"text": texts[row["title"]]} for row in labels]


def measure_cases(tagger: Tagger, name: str, cases: list[dict[str, str]]) -> None:
    taggings = tagger.tag_many((case["title"], case["text"]) for case in cases)
    truths = [set(items(case["activities"])) for case in cases]
    answers = [{tag.type for tag in tagging.activities} for tagging in taggings]
    print(f"{len(cases)} {name}")
    for type in ACTIVITY_TYPES:
        report(type, [truth & {type} for truth in truths], [answer & {type} for answer in answers])
    report("all activities", truths, answers)
    for low, high in ((0.5, 0.7), (0.7, 0.9), (0.9, 1.0)):
        right = [
            tag.type in truth
            for truth, tagging in zip(truths, taggings, strict=True)
            for tag in tagging.activities
            if low <= tag.score < high
        ]
        print(f"scores from {low} to {high}: {sum(right)} right of {len(right)}")
    placed = [(case, t) for case, t in zip(cases, taggings, strict=True) if case["countries"] != "?"]
    report(
        "countries", [set(items(c["countries"])) for c, _ in placed], [set(t.countries) for _, t in placed]
    )


def measure_guardian(tagger: Tagger, articles: list[dict]) -> None:
    taggings = tagger.tag_many((article["title"], article["text"]) for article in articles)
    print(f"{len(articles)} Guardian articles")
    for tag, types in EDITOR_TAGS.items():
        report(
            tag,
            [{tag} & set(article["editor_tags"]) for article in articles],
            [{tag for activity in tagging.activities if activity.type in types} for tagging in taggings],
        )
    pairs = list(zip(articles, taggings, strict=True))
    outside = [bool(tagging.activities) for article, tagging in pairs if not article["labels"]]
    print(f"non-business articles with an activity: {sum(outside) / len(outside):.1%}")
    codes = DESKS | {name: row["country"] for row in rows("places.tsv") for name in items(row["names"])}
    placed = [
        (truth, tagging.countries)
        for article, tagging in pairs
        if (truth := {codes[tag] for tag in article["editor_tags"] if codes.get(tag)})
    ]
    report("countries", [truth for truth, _ in placed], [set(answer) for _, answer in placed])
    first = sum(bool(truth.intersection(answer[:1])) for truth, answer in placed)
    print(f"first country among the editors': {first / len(placed):.1%} of {len(placed)}")


def measure_speed(tagger: Tagger, articles: list[dict]) -> None:
    pairs = [(a["title"], a["text"]) for a in articles if 800 <= len(a["text"].split()) <= 1200]
    tagger.read(pairs)
    started = time.process_time()
    readings = tagger.read(pairs)
    seconds = {"words and companies": time.process_time() - started}
    for name, finder in (("activities", ActivityFinder()), ("countries", CountryFinder())):
        started = time.process_time()
        for reading in readings:
            finder.find(reading)
        seconds[name] = time.process_time() - started
    for name, spent in seconds.items():
        print(f"{name:28} {1000 * spent / len(pairs):.3f} ms per article of about 1,000 words")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=("dev", "test", "all"), default="test")
    parser.add_argument("--speed", action="store_true", help="time the two finders instead")
    options = parser.parse_args()
    tagger = Tagger.starter()
    if options.speed:
        measure_speed(tagger, guardian.load_articles(options.split))
        return
    measure_cases(tagger, "written cases", read_table("activity_cases.tsv"))
    measure_cases(tagger, "briefs", labelled_briefs(options.split))
    if guardian.FOLDER.exists():
        measure_guardian(tagger, guardian.load_articles(options.split))


if __name__ == "__main__":
    main()
