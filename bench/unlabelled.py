"""What rebuilds learn with no labels, on each publisher, through the real archive, gate and store.

A publisher's sections stand for its feeds. The earlier half of each feed is streamed in several rounds, and
the later items of one half are scored. Settings were chosen on `dev`, and `test` is reported.
"""

import argparse
import tempfile
from collections import Counter, defaultdict
from itertools import cycle
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from bench import guardian, publishers
from bench.learning import SPLIT, Home, predict
from classifier import Tagger
from classifier.knowledge import Knowledge
from classifier.learning import bases
from classifier.learning.knowledge.votes import main_sectors
from classifier.model.file import Model
from stream.rebuild.job import rebuild
from stream.rebuild.promotion import put_live
from stream.settings import load_settings

#: Firms are grouped by the least of these numbers of streamed articles that name or describe them.
READ = (0, 1, 2, 3, 6, 11)


def halves(publisher: str, part: str) -> tuple[list[dict], list[dict]]:
    """The items to stream, oldest first, and those to score. The Guardian is one general feed."""
    if publisher == "guardian":
        earlier = [a for a in guardian.load_articles("all", "unlabelled") if a["published"] < SPLIT]
        later = [a for a in guardian.load_articles(part) if a["published"] >= SPLIT]
        return sorted(earlier, key=lambda article: article["published"]), later
    feeds, earlier, later = defaultdict(list), [], []
    for item in sorted(publishers.load_items(publisher), key=lambda item: item["published"]):
        feeds[item["sections"][0]].append(item | {"feed": item["sections"][0]})
    for items in feeds.values():
        earlier += items[: len(items) // 2]
        later += [item for item in items[len(items) // 2 :] if guardian.half(item["id"]) == part]
    return sorted(earlier, key=lambda item: item["published"]), later


def score(publisher: str, model: Model, items: list[dict]) -> float:
    predictions = predict(Tagger(model), items)
    if publisher == "guardian":
        return guardian.score(items, predictions)["micro_f1"]
    return publishers.score(items, predictions)["score"]


def report_publisher(name: str, part: str, rounds: int, home: Home) -> Model:
    """Each learned part is also scored alone, on top of the starter."""
    starter, (earlier, later) = home.tagger().model, halves(name, part)
    start, gains = score(name, starter, later), []
    for articles in np.array_split(np.array(earlier), rounds):
        home.stream(list(articles))
        rebuild(home.settings)
        gains.append(score(name, model := home.tagger().model, later) - start)
    alone = {
        "source": bases.adapted(starter, starter.knowledge, {"source": model.stages.get("source")}),
        "knowledge": bases.adapted(starter, model.knowledge, {}),
        "knowledge and subject": bases.adapted(
            starter, model.knowledge, {"subject": model.stages.get("subject")}
        ),
    }
    print(
        f"{name:18} {len(earlier):5,} streamed, {len(later):5,} scored: starter {start:.3f}, "
        f"rebuilt {gains[-1]:+.3f}, lowest round {min(gains):+.3f};",
        ", ".join(f"{key} {score(name, own, later) - start:+.3f}" for key, own in alone.items()),
        flush=True,
    )
    return model


def report_strays(model: Model, part: str) -> None:
    """Articles on any subject, placed in the trade feeds."""
    feeds = sorted({item["feed"] for item in halves("trade-press", part)[0]})
    articles = halves("guardian", part)[1]
    for name, own in ("articles", articles), ("headlines", [article | {"text": ""} for article in articles]):
        before = score("guardian", Tagger.starter().model, own)
        after = score("guardian", model, [a | {"feed": feed} for a, feed in zip(own, cycle(feeds))])
        print(f"Guardian {name} placed in the trade feeds: {before:.3f}, {after - before:+.3f}")


def report_companies(part: str, home: Home) -> None:
    """The starter loses the firms that later headlines name, and the stream has to bring them back."""
    full, (earlier, later) = Tagger.starter(), halves("guardian", part)
    known = full.model.knowledge
    cases = [
        (article["title"], known.by_id[company.id], company.mentions[0])
        for article, tagging in zip(later, full.tag_many((a["title"], "") for a in later), strict=True)
        for company in tagging.companies[:1]
        if company.known and main_sectors(known.by_id[company.id].sectors)
    ]
    gone = {company.id for _, company, _ in cases}
    rest = Knowledge.compile(
        (c for c in known.companies if c.id not in gone), known.lexicon, known.descriptors
    )
    home.settings.home.mkdir()
    (path := home.settings.home / "base.model").write_bytes(replace(full.model, knowledge=rest).to_bytes())
    put_live(home.settings, str(path))
    taggers = [home.tagger()]
    home.stream(earlier)
    rebuild(home.settings)
    taggers.append(home.tagger())

    named = [c for t in full.tag_many((a["title"], a["text"]) for a in earlier) for c in t.companies]
    counts = {"name": Counter(c.id for c in named), "describe": Counter(c.id for c in named if c.descriptors)}
    results = defaultdict(list)
    for title, company, mention in cases:
        before, after = (tagger.tag(title) for tagger in taggers)
        found = any(c.known and mention in c.mentions for c in after.companies)
        right = [
            bool({s.id for s in t.sectors} & set(main_sectors(company.sectors))) for t in (before, after)
        ]
        for kind, read in counts.items():
            least = max(n for n in READ if n <= read[company.id])
            results[kind, least].append((found, found and right[1], *right))
    print(f"{len(gone)} firms removed. Headlines; share known, and with its sector; its sector before, after")
    for (kind, least), rows in sorted(results.items()):
        print(f"{least:3}+ articles {kind:8} it {len(rows):4}", *(f"{s:.2f}" for s in np.mean(rows, axis=0)))


def main() -> None:
    tasks = (*publishers.OTHERS, "guardian", "companies")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=tasks, default=tasks)
    parser.add_argument("--part", choices=["dev", "test"], default="test")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--spacy", default=load_settings().rebuild_spacy, help="a pipeline, or none")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for task in options.only:
            home = Home(Path(folder, task), [], options.spacy)
            if task == "companies":
                report_companies(options.part, home)
                continue
            model = report_publisher(task, options.part, options.rounds, home)
            if task == "trade-press":
                report_strays(model, options.part)


if __name__ == "__main__":
    main()
