"""What rebuilds learn from labels on the Guardian articles, through the real archive, gate and store.

Articles before the split are taught. The later labelled ones of one half are scored. Settings were chosen on
`dev`, and `test` is reported.
"""

import argparse
import json
import random
import tempfile
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

import msgspec
import numpy as np

from bench import guardian
from classifier.tagger import Item, Origin, Tagger
from stream.models.store import load_model
from stream.rebuild.job import rebuild
from stream.rebuild.labelled_corpus import learn
from stream.records.article import Article
from stream.records.event import FeedRef
from stream.settings import Settings, load_settings
from stream.topics import Message, open_topics
from stream.worker.events import Content, tag_contents

SPLIT = "2025-07-01"
LABEL_COUNTS = (30, 100, 300, 700)


class Home:
    def __init__(self, path: Path, later: list[dict], spacy: str) -> None:
        self.settings, self.later = Settings(home=path, rebuild_spacy=spacy), later

    def tagger(self) -> Tagger:
        return Tagger(load_model(self.settings.model_store_url))

    def stream(self, articles: list[dict]) -> None:
        """An article's `feed` names the feed that carried it."""
        contents = [
            (
                Article(id=a["id"], feed=FeedRef(feed_of(a), ""), first_seen=datetime.now(UTC)),
                Content(a["title"], a["text"], "page", "en", _time(a["published"])),
            )
            for a in articles
        ]
        with open_topics(self.settings) as topics:
            events = tag_contents(self.tagger(), contents)
            topics.publish(
                [Message(topics.names.tagged, e.id.encode(), msgspec.json.encode(e)) for e in events]
            )

    def teach(self, name: str, articles: list[dict]) -> None:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / f"{name}.jsonl"
            path.write_text("".join(json.dumps(article) + "\n" for article in articles))
            learn(self.settings, [path], self.tagger().model.taxonomy)

    def step(self, name: str) -> float:
        """Rebuild, and score whatever is live afterwards."""
        outcome = rebuild(self.settings)
        score = guardian.score(self.later, predict(self.tagger(), self.later))
        figures = outcome.verdict.figures if outcome.verdict else None
        notes = (
            [f"anchors {figures.anchor_f1:.3f}, {len(outcome.changes.new_companies)} new companies"]
            if figures
            else []
        )
        notes += [f"set aside {aside.articles:,}: {aside.reason}" for aside in outcome.set_aside]
        print(
            f"{name:24} micro {score['micro_f1']:.3f}  macro {score['macro_f1']:.3f}  non-business "
            f"{score['non_business_tagged']:5.1%}  {outcome.result:9}  {'; '.join(notes)}",
            flush=True,
        )
        return score["micro_f1"]


def feed_of(article: dict) -> str:
    return article.get("feed", "general")


def predict(tagger: Tagger, articles: list[dict]) -> list[list[str]]:
    taggings = tagger.tag_many(Item(a["title"], a["text"], origin=Origin(feed_of(a))) for a in articles)
    return [[sector.id for sector in tagging.sectors] for tagging in taggings]


def _time(published: str) -> datetime:
    return datetime.fromisoformat(published).astimezone(UTC)


def in_sectors(articles: list[dict]) -> list[dict]:
    """A group becomes those of its sectors that the starter gives, or else its likeliest.

    The editors have no tag for some sectors, so in business articles the starter's word on those stands.
    """
    tagger, groups = Tagger.starter(), guardian.load_groups()
    taxonomy = tagger.model.taxonomy
    groups = {name: [id for id in ids if not taxonomy[id].parent] for name, ids in groups.items()}
    grouped = {sector for sectors in groups.values() for sector in sectors}
    decision = tagger.model.decide(
        tagger.model.batch(tagger.read([(a["title"], a["text"]) for a in articles]))
    )
    converted = []
    for article, scores, chosen in zip(articles, decision.scores, decision.chosen, strict=True):
        given = {taxonomy.ids[column] for column in np.flatnonzero(chosen & taxonomy.is_level_one)}
        labels = given - grouped if article["labels"] else set()
        for members in (groups[name] for name in article["labels"]):
            labels |= given & set(members) or {max(members, key=lambda id: scores[taxonomy.columns[id]])}
        converted.append(
            {key: article[key] for key in ("id", "title", "text", "published")} | {"labels": sorted(labels)}
        )
    return converted


def label_curve(
    home: Home, labelled: list[dict], choose: Callable[[Home, list[dict]], list[dict]]
) -> dict[int, float]:
    """`choose` orders the articles that have no label yet."""
    curve, waiting = {0: home.step("starter")}, labelled
    for count in LABEL_COUNTS:
        waiting, more = choose(home, waiting), count - max(curve)
        given = predict(home.tagger(), waiting[:more])
        pairs = zip(waiting, given, strict=False)
        wrong = sum(set(a["labels"]) != {id for id in own if "." not in id} for a, own in pairs)
        print(f"{wrong} of the next {more} are tagged wrongly")
        home.teach(f"first-{count}", waiting[:more])
        curve[count], waiting = home.step(f"{count:,} labels"), waiting[more:]
    return curve


def as_in_review(home: Home, articles: list[dict]) -> list[dict]:
    taggings = home.tagger().tag_many((article["title"], article["text"]) for article in articles)
    return [
        article
        for _, article in sorted(zip(taggings, articles, strict=True), key=lambda pair: -pair[0].uncertainty)
    ]


def report_harm(home: Home, labelled: list[dict]) -> None:
    """Labels that are dealt at random, and then corrections that all say Fishing."""
    chance = random.Random(0)
    home.teach("scrambled", [a | {"labels": chance.choice(labelled)["labels"]} for a in labelled[300:]])
    home.step(f"{len(labelled) - 300:,} scrambled labels")
    home.teach("good", labelled[:300])
    home.step("then 300 good labels")
    home.teach("fishing", [a | {"labels": ["agriculture.fishing"]} for a in labelled[300:355]])
    home.step("then 55 as Fishing")


def plot(curves: dict[str, dict[int, float]], articles: int, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 3.8), layout="constrained")
    axes = figure.subplots()
    for name, curve in curves.items():
        axes.plot(list(curve), list(curve.values()), marker="o", label=name)
    axes.set_xscale("symlog", linthresh=LABEL_COUNTS[0], linscale=0.5)
    axes.set_xticks(list(curve), [f"{count:,}" for count in curve])
    axes.set(xlabel="Labelled articles added", ylabel=f"Micro-F1 on {articles} later articles")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.3)
    axes.legend(frameon=False)
    figure.savefig(path, dpi=120)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=["dev", "test"], default="test")
    parser.add_argument("--draws", type=int, default=3, help="random orders to average")
    parser.add_argument("--spacy", default=load_settings().rebuild_spacy, help="a pipeline, or none")
    parser.add_argument("--plot", type=Path, metavar="FILE.png")
    options = parser.parse_args()

    later = [a for a in guardian.load_articles(options.part) if a["published"] >= SPLIT]
    labelled = in_sectors([a for a in guardian.load_articles("all") if a["published"] < SPLIT])
    with tempfile.TemporaryDirectory() as folder:

        def new_home(name: str) -> Home:
            print(name)
            return Home(Path(folder, name), later, options.spacy)

        curves = {"in Review's order": label_curve(new_home("Review's order"), labelled, as_in_review)}
        draws = []
        for seed in range(options.draws):
            random.Random(seed).shuffle(labelled)
            draws.append(label_curve(new_home(f"Random order {seed}"), labelled, lambda _, own: own))
        curves["in random order"] = {n: float(np.mean([draw[n] for draw in draws])) for n in draws[0]}
        print({name: {n: round(f1, 3) for n, f1 in curve.items()} for name, curve in curves.items()})
        report_harm(new_home("Harmful labels"), labelled)
    if options.plot:
        plot(curves, len(later), options.plot)


if __name__ == "__main__":
    main()
