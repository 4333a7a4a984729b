"""What rebuilds learn from the Guardian articles, through the real archive, gate and store.

Articles before the split are streamed or taught. The later labelled ones of one half are scored. Settings
were chosen on `dev`, and `test` is reported.
"""

import argparse
import json
import random
import shutil
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import msgspec
import numpy as np

from bench import guardian
from classifier import Tagger
from stream.models.store import load_model
from stream.rebuild.job import rebuild
from stream.rebuild.labelled_corpus import learn
from stream.records.article import Article
from stream.settings import Settings, load_settings
from stream.topics import Message, open_topics
from stream.worker.events import Content, tag_contents

SPLIT = "2025-07-01"
ROUNDS = 10
LABEL_COUNTS = (30, 100, 300, 700)
SCRAMBLED = 2000


class Home:
    def __init__(self, path: Path, later: list[dict], spacy: str) -> None:
        self.settings, self.later = Settings(home=path, rebuild_spacy=spacy), later

    def copy(self, name: str) -> "Home":
        path = shutil.copytree(self.settings.home, self.settings.home.with_name(name))
        return Home(path, self.later, self.settings.rebuild_spacy)

    def tagger(self) -> Tagger:
        return Tagger(load_model(self.settings.model_store_url))

    def stream(self, articles: list[dict]) -> None:
        contents = [
            (
                Article(id=a["id"], url=f"https://theguardian.com/{a['id']}", first_seen=datetime.now(UTC)),
                Content(a["title"], a["text"], "page", "en", datetime.fromisoformat(a["published"])),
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

    def predict(self) -> list[list[str]]:
        taggings = self.tagger().tag_many((article["title"], article["text"]) for article in self.later)
        return [[sector.id for sector in tagging.sectors] for tagging in taggings]

    def step(self, name: str) -> float:
        """Rebuild, and score whatever is live afterwards."""
        outcome = rebuild(self.settings)
        score = guardian.score(self.later, self.predict())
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


def in_sectors(articles: list[dict]) -> list[dict]:
    """A group becomes those of its sectors that the starter gives, or else its likeliest.

    The editors have no tag for some sectors, so in business articles the starter's word on those stands.
    """
    tagger, groups = Tagger.starter(), guardian.load_groups()
    taxonomy = tagger.model.taxonomy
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


def gain_interval(articles: list[dict], before: list[list[str]], after: list[list[str]]) -> np.ndarray:
    """A paired bootstrap over the articles."""

    def f1(predictions: list[list[str]], rows: np.ndarray) -> float:
        return guardian.score([articles[row] for row in rows], [predictions[row] for row in rows])["micro_f1"]

    draws = np.random.default_rng(0).integers(len(articles), size=(300, len(articles)))
    return np.quantile([f1(after, rows) - f1(before, rows) for rows in draws], [0.025, 0.975])


def label_curve(home: Home, labelled: list[dict], start: float) -> dict[int, float]:
    curve = {0: start}
    for count in (*LABEL_COUNTS, len(labelled)):
        home.teach(f"first-{count}", labelled[max(curve) : count])
        curve[count] = home.step(f"{count:,} labels")
    return curve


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
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    parser.add_argument("--spacy", default=load_settings().rebuild_spacy, help="a pipeline, or none")
    parser.add_argument("--only-stream", action="store_true")
    parser.add_argument("--no-split", action="store_true", help="stream and score all dates; teach no labels")
    parser.add_argument("--plot", type=Path, metavar="FILE.png")
    options = parser.parse_args()

    later = [a for a in guardian.load_articles(options.part) if options.no_split or a["published"] >= SPLIT]
    stream = [
        a for a in guardian.load_articles("all", "unlabelled") if options.no_split or a["published"] < SPLIT
    ]
    stream.sort(key=lambda article: article["published"])
    print(f"{len(stream):,} unlabelled articles are streamed, and {len(later):,} labelled ones scored")
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder) / "streamed", later, options.spacy)
        rounds = [home.step("starter")]
        fresh = home.copy("fresh")
        for number, part in enumerate(np.array_split(np.array(stream), options.rounds), 1):
            home.stream(list(part))
            rounds.append(home.step(f"stream, round {number}"))
        low, high = gain_interval(later, fresh.predict(), home.predict())
        print(f"gain {rounds[-1] - rounds[0]:+.4f} (95% from {low:+.4f} to {high:+.4f})", end="; ")
        print(f"lowest round {min(rounds[1:]) - rounds[0]:+.4f}")
        if options.only_stream or options.no_split:
            return

        shuffler = random.Random(0)
        labelled = in_sectors([a for a in guardian.load_articles("all") if a["published"] < SPLIT])
        shuffler.shuffle(labelled)
        poisoned = home.copy("poisoned")
        wrong = [
            {**article, "labels": shuffler.choice(labelled)["labels"]} for article in stream[-SCRAMBLED:]
        ]
        poisoned.teach("scrambled", wrong)
        poisoned.step(f"{len(wrong):,} scrambled labels")
        poisoned.teach("good", labelled[:300])
        poisoned.step("then 300 good labels")

        print("Labels alone")
        curves = {"labels alone": label_curve(fresh, labelled, rounds[0])}
        print("Labels after the stream")
        curves[f"after {len(stream):,} unlabelled articles"] = label_curve(home, labelled, rounds[-1])
    if options.plot:
        plot(curves, len(later), options.plot)


if __name__ == "__main__":
    main()
