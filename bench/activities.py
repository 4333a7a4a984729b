"""Activities on real headlines and leads, for each publisher; and countries, on the Guardian's articles.

An activity is scored as pairs of type and company. Role, status and figures are checked on the right pairs.
"""

import argparse
import csv
import gzip
import json
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from bench import guardian
from bench.companies import normalise
from classifier import Tagger
from classifier.countries import find_countries
from classifier.formats.bundled import items
from classifier.places import country_code
from classifier.results import ActivityTag, Tagging
from classifier.training.measures import f1, indicator, measure, ratio
from tests.support.pages import DATA

EDITOR_TAGS = {"Mergers and acquisitions": {"acquisition", "merger"}, "Job losses": {"layoff"}}
DESKS = {"UK news": "GB", "US news": "US", "Australia news": "AU"}
SCORE_BANDS = ((0.5, 0.7), (0.7, 0.9), (0.9, 1.0))


def short_items(part: str) -> list[dict]:
    with gzip.open(DATA / "news" / "short-items" / "items.jsonl.gz", "rt", encoding="utf-8") as file:
        return [item for item in map(json.loads, file) if part in ("all", guardian.half(item["id"]))]


def labelled_pairs(item: dict) -> dict[tuple[str, str], tuple[str, dict]]:
    """By type and company: its role, and the activity."""
    return {
        (activity["type"], name): (role, activity)
        for activity in item["activities"]
        for role, names in activity["roles"].items()
        for name in names
    }


def found_pairs(item: dict, tagging: Tagging) -> dict[tuple[str, str], tuple[str, ActivityTag]]:
    firsts = {normalise(name): names[0] for names in item["companies"] for name in names}
    names = {
        c.id: next((firsts[key] for key in map(normalise, c.mentions) if key in firsts), f"?{c.id}")
        for c in tagging.companies
    }
    pairs = {
        (tag.type, names[id]): (role, tag)
        for tag in tagging.activities
        for role, ids in (tag.roles or {"": tag.companies}).items()
        for id in ids
    }
    # Earnings beside a warning count only where the label has them.
    beside = {("earnings", name) for type, name in pairs if type == "profit-warning"}
    return {pair: pairs[pair] for pair in pairs.keys() - (beside - labelled_pairs(item).keys())}


def tally(item: dict, tagging: Tagging) -> Iterator[str]:
    truth, found = labelled_pairs(item), found_pairs(item, tagging)
    yield from ("missed" for _ in truth.keys() - found.keys())
    for pair, (role, tag) in found.items():
        yield "right" if pair in truth else "wrong"
        band = next((band for band in SCORE_BANDS if tag.score < band[1]), None)
        yield f"{band} {pair in truth}"
        if pair in truth:
            true_role, label = truth[pair]
            yield f"role {role == true_role}"
            yield f"status {tag.status == label['status']}"
            if label.get("amount") or tag.amount:
                given = tag.amount and [tag.amount.value, tag.amount.currency]
                yield f"amount {given == label.get('amount')}"
            if label.get("jobs") or tag.jobs:
                yield f"jobs {tag.jobs == label.get('jobs')}"


def report_items(rows: Sequence[dict], taggings: Sequence[Tagging]) -> None:
    counts = {source: Counter() for source in (*sorted({row["source"] for row in rows}), "all")}
    for row, tagging in zip(rows, taggings, strict=True):
        for name in (row["source"], "all"):
            counts[name].update(tally(row, tagging))

    def share(own: Counter, name: object) -> str:
        return f"{own[f'{name} True']}/{own[f'{name} True'] + own[f'{name} False']}"

    for name, own in counts.items():
        right, wrong, missed = own["right"], own["wrong"], own["missed"]
        print(
            f"{name:18} pairs {right + missed:3}  precision {ratio(right, right + wrong):.2f}"
            f"  recall {ratio(right, right + missed):.2f}  F1 {f1(right, wrong, missed):.2f} ",
            *(f" {part} {share(own, part)}" for part in ("role", "status", "amount", "jobs")),
        )
    print("right, by score:", *(f" {band}: {share(counts['all'], band)}" for band in SCORE_BANDS))


def report_sets(name: str, truths: Sequence[set], answers: Sequence[set]) -> None:
    labels = sorted(set().union(*truths, *answers))
    values = measure(indicator(truths, labels), indicator(answers, labels))
    print(
        f"{name:28} labelled {sum(map(len, truths)):4}  precision {values['micro_precision']:.2f}"
        f"  recall {values['micro_recall']:.2f}  F1 {values['micro_f1']:.2f}"
    )


def report_guardian(tagger: Tagger, articles: list[dict]) -> None:
    taggings = tagger.tag_many((article["title"], article["text"]) for article in articles)
    pairs = list(zip(articles, taggings, strict=True))
    print(f"{len(articles)} Guardian articles")
    for tag, types in EDITOR_TAGS.items():
        report_sets(
            tag,
            [{tag} & set(article["editor_tags"]) for article in articles],
            [{tag for activity in tagging.activities if activity.type in types} for tagging in taggings],
        )
    outside = [bool(tagging.activities) for article, tagging in pairs if not article["labels"]]
    print(f"non-business articles with an activity: {sum(outside)} of {len(outside)}")
    codes = {
        tag: DESKS.get(tag) or country_code(tag) for tag in {t for a in articles for t in a["editor_tags"]}
    }
    placed = [
        (truth, tagging.countries)
        for article, tagging in pairs
        if (truth := {codes[tag] for tag in article["editor_tags"] if codes[tag] and len(tag) > 2})
    ]
    report_sets("countries", [truth for truth, _ in placed], [set(answer) for _, answer in placed])
    first = sum(bool(truth.intersection(answer[:1])) for truth, answer in placed)
    print(f"first country among the editors': {first / len(placed):.1%} of {len(placed)}")


def report_countries(tagger: Tagger) -> None:
    with Path(__file__).with_name("country_cases.tsv").open(encoding="utf-8", newline="") as file:
        cases = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE, restval=""))
    cases = [case for case in cases if case["countries"] != "?"]
    taggings = tagger.tag_many((case["title"], case["text"]) for case in cases)
    truths = [set(items(case["countries"])) for case in cases]
    report_sets("countries of written cases", truths, [set(tagging.countries) for tagging in taggings])


def report_speed(tagger: Tagger, articles: list[dict]) -> None:
    pairs = [(a["title"], a["text"]) for a in articles if 800 <= len(a["text"].split()) <= 1200]
    model = tagger.model
    tagger.tag_many(pairs)
    times = [time.process_time()]
    readings = tagger.read(pairs)
    times.append(time.process_time())
    found = [model.activities.find(reading) for reading in readings]
    times.append(time.process_time())
    for reading, activities in zip(readings, found, strict=True):
        find_countries(model.places, reading, activities)
    times.append(time.process_time())
    for number, name in enumerate(("words and companies", "activities", "countries")):
        spent = 1000 * (times[number + 1] - times[number]) / len(pairs)
        print(f"{name:28} {spent:.3f} ms per article of about 1,000 words")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=("dev", "test", "all"), default="test")
    parser.add_argument("--speed", action="store_true", help="time activities and countries instead")
    options = parser.parse_args()
    tagger = Tagger.starter()
    if options.speed:
        report_speed(tagger, guardian.load_articles(options.part))
        return
    rows = short_items(options.part)
    report_items(rows, tagger.tag_many((row["title"], row["text"]) for row in rows))
    report_guardian(tagger, guardian.load_articles(options.part))
    report_countries(tagger)


if __name__ == "__main__":
    main()
