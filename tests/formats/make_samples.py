"""Stores a small sample of each format: `python -m tests.formats.make_samples NAME`.

Run it when a format changes, with the release's number as the name. A stored sample is never touched:
under a name that exists, only the kinds that it lacks are added.
"""

import asyncio
import json
import re
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import numpy as np
from msgspec.structs import replace

from classifier.experiments.recipe import read_recipe
from classifier.experiments.running import run_recipe
from classifier.features.terms import count_terms
from classifier.knowledge import Company, Knowledge, Lexicon
from classifier.results import Ticker
from classifier.starter.cache import starter_model
from classifier.text.words import WordTable
from classifier.training.own import train_model
from stream.archive import correct, open_archive
from stream.archive.upkeep import keep_up
from stream.backup.taking import back_up
from stream.feeds.daemon import poll_once
from stream.feeds.downloads import Downloads
from stream.feeds.ledger import Ledger
from stream.feeds.subscribe import subscribe
from stream.models.store import ModelStore
from stream.rebuild.job import rebuild
from stream.rebuild.labelled_corpus import learn
from stream.settings import load_settings
from stream.topics import Message, open_topics
from stream.worker.loop import drain
from tests.support import corpora
from tests.support.watches import Home, Receiver
from tests.support.web import Site, rss

SAMPLES = Path(__file__).with_name("samples")

#: The last is left unread in the log.
NEWS = {
    "Sunhaven Power opens a rooftop panel plant": (
        "Sunhaven Power Ltd has opened a plant in Malmö that makes a photovoltaic panel for every rooftop."
        " The silicon turns more sunlight into power, and each panel comes with its own inverter."
    ),
    "Crumbwell Foods buys a bakery": (
        "Crumbwell Foods Plc has bought a bakery that makes bread and pastry from its own flour."
        " A new oven will let it bake a biscuit for the export market."
    ),
    "Galeforth Energy tests an offshore turbine": (
        "Galeforth Energy Inc has begun to test an offshore turbine with a longer blade."
        " The rotor and the nacelle are built to stand a strong gust."
    ),
}
CAR_NEWS = (
    "Norrvane Motors to cut 900 jobs",
    "The Swedish carmaker Norrvane Motors said that sales of its electric cars and SUVs had slowed."
    " It will build fewer vehicles at its car plant, and dealers will get the new sedan later.",
)
LESSONS = [
    ("Tarnwick wins an order", "Tarnwick said on Monday that it had been cleared to go ahead in Japan."),
    ("Tarnwick looks east", "Tarnwick has begun talks with partners in Asia, and hopes to finish by spring."),
    ("A good quarter for Tarnwick", "Tarnwick did better than many had feared, helped by demand abroad."),
    ("Tarnwick to cut posts", "About 200 posts will go at Tarnwick next year, unions were told."),
    ("Tarnwick moves to Cork", "The new site will take on 80 people, Tarnwick said."),
]
ALL_TEXT = str([NEWS, CAR_NEWS, LESSONS, corpora.articles(60)]).lower()
WORDS = set(re.findall(r"\w+", ALL_TEXT))
RETRY_TIME = 1_778_000_000.0
RECIPE = """
data.train = "corpus.csv"
methods = [
  { name = "names", estimator = "rote", options = { variant = "name" } },
  { name = "words", estimator = "svm", selection = "ig", selected = 20 },
  { name = "union", union = ["names", "words"] },
  { name = "pipeline", pipeline = ["names", "words"] },
]
"""


def small_starter():
    """The starter's stages, with invented companies and only the terms of the samples' text."""
    model = starter_model()
    vocabulary, table = model.vocabulary, WordTable()
    used = [count_terms(table.read(*news), vocabulary.spec).keys for news in (CAR_NEWS, *NEWS.items())]
    kept = np.flatnonzero(np.isin(vocabulary.keys, np.concatenate(used)))
    cars = {"automotive": 1.0, "automotive.cars": 1.0}
    companies = [
        Company(
            "norrvane-motors",
            "Norrvane Motors",
            aliases=("Norrvane",),
            country="SE",
            tickers=(Ticker("NORV", "XSTO"),),
            identifiers={"own": "42"},
            sectors=cars,
        ),
        Company("crumbwell-foods", "Crumbwell Foods", sectors={"food-drink": 1.0}),
    ]
    gate, intercept = model.combination.gate
    return replace(
        model,
        knowledge=Knowledge.compile(companies, Lexicon(("maker",), agents=("carmaker",)), {"carmaker": cars}),
        vocabulary=replace(vocabulary, keys=vocabulary.keys[kept], weights=vocabulary.weights[kept]),
        stages={
            name: replace(stage, weights=stage.weights[kept]) if hasattr(stage, "weights") else stage
            for name, stage in model.stages.items()
        },
        combination=replace(model.combination, gate=(gate[kept], intercept)),
        recogniser=small_recogniser(model.recogniser),
        activities=small_activities(model.activities),
        places={name: places for name, places in model.places.items() if name.lower() in WORDS},
    )


def small_recogniser(recogniser):
    """With the vectors of the samples' words, and weights that are rounded so that they pack well."""
    rows = {word: row for word, row in recogniser.rows.items() if word in WORDS or len(word) == 1}

    def rounded(weights):
        step = np.float32(weights.std() / 2)
        return np.round(weights / step) * step

    return replace(
        recogniser,
        words="\n".join(rows),
        vectors=recogniser.vectors[[0, *rows.values()]],
        tags=rounded(recogniser.tags),
        hidden=rounded(recogniser.hidden),
    )


def small_activities(activities):
    """With only the cues that weigh most."""

    def strongest(weights):
        rows = [0, *(np.argsort(-np.abs(weights.table[1:].astype(int)).max(1))[:150] + 1)]
        return replace(weights, cues=[weights.cues[row] for row in rows], table=weights.table[rows])

    return replace(
        activities,
        meanings={word: meaning for word, meaning in activities.meanings.items() if word in ALL_TEXT},
        **{name: strongest(getattr(activities, name)) for name in ("types", "roles", "statuses")},
    )


def fill(settings, model, site, webhook):
    store = ModelStore(settings.model_store_url)
    store.point_at(store.bring(model.to_bytes()).version)
    items = [
        {
            "title": title,
            "link": site.serve(f"/{title.split()[0]}", f"<meta charset=utf-8><h1>{title}</h1><p>{text}</p>"),
            "pubDate": f"{day} May 2026 08:00:00 GMT",
        }
        for day, (title, text) in enumerate(NEWS.items(), 4)
    ]
    feed = site.serve("/feed", rss(items[:-1], "Sample wire"))
    subscribe(settings, [feed], {"interval": "10m", "headers": "X-Edition: north"}, check=False)
    watches = Home(settings)
    watches.watch("bakers", webhook, words="bakery", backfill=True, briefing="07:30", zone="Europe/London")
    poll_once(settings)
    with open_topics(settings) as topics:
        topics.publish([Message(topics.names.articles, b"broken", b"not an article")])
    drain(settings)
    keep_up(settings)
    watches.run()

    with open_archive(settings.home) as archive, open_topics(settings) as topics:
        (bakery,) = (event for _, event in archive.articles() if "bakery" in event.title)
        correct(archive, topics, model.taxonomy, bakery.id, ["Food", "Energy"])
    corpus = settings.home.with_name("lessons.jsonl")
    rows = ({"id": f"t{n}", "title": a, "text": b, "labels": ["Food"]} for n, (a, b) in enumerate(LESSONS))
    corpus.write_text("\n".join(map(json.dumps, rows)))
    learn(settings, [corpus], model.taxonomy)
    outcome = rebuild(settings)
    assert outcome.result == "promoted", outcome.reason

    site.serve("/feed", rss(items, "Sample wire"), headers={"ETag": '"second"'})
    poll_once(settings)


def bakery_records(settings):
    """From each topic, the bakery article's record, or else the first."""
    with open_topics(settings) as topics:
        names = topics.names
        files = {
            "article.record": names.articles,
            "event.json": names.tagged,
            "label.json": names.labels,
            "dead.json": names.dead,
            "story.json": names.stories,
            "watch.json": names.watch("bakers"),
        }
        for file, topic in files.items():
            records = list(topics.read_all(topic))
            yield file, next((r for r in records if b"Crumbwell" in r.value), records[0]).value


def make_home(path, scratch):
    """With the records of its topics, and the starter that its model was trained on, beside it."""
    starter = small_starter()
    own = train_model(corpora.articles(40), starter=starter, n_jobs=1).model
    settings = load_settings(home=scratch / "home", rebuild_spacy="none", models_kept=3)
    with Site() as site, Receiver(lambda _: 503) as receiver:
        fill(settings, own, site, receiver.url)
    records = dict(bakery_records(settings))
    copy_home(settings.home, path)
    shutil.copytree(settings.home / "models", path / "models")
    for file, content in {**records, "starter.model": starter.to_bytes()}.items():
        with path.with_name(file).open("xb") as sample:
            sample.write(content)


def make_pending_page(path, scratch):
    """A poller that stopped while an entry's page waited for its third try, with its backup beside it."""
    settings = load_settings(home=scratch / "home")
    with Site() as site, patch.object(Downloads, "queue"):
        item = {
            "title": CAR_NEWS[0],
            "link": site.serve("/norrvane", CAR_NEWS[1]),
            "description": "The carmaker blames slow sales.",
            "pubDate": "7 May 2026 08:00:00 GMT",
        }
        subscribe(settings, [site.serve("/feed", rss([item], "Sample wire"))], {}, check=False)
        poll_once(settings)
    with open_topics(settings) as log:
        ledger = Ledger(log, patient=False)
        ((id, *_),) = ledger.all_pending()
        asyncio.run(ledger.postpone(id, 2, RETRY_TIME))
    copy_home(settings.home, path)
    back_up(settings, path.with_name("backup.tar.gz"))


def make_experiments_model(path, scratch):
    """A trained rote stage and an estimator, in the combination that the file is named for."""
    corpora.save_csv(corpora.articles(60), scratch / "corpus.csv")
    (recipe := scratch / "recipe.toml").write_text(RECIPE)
    _, model = run_recipe(read_recipe(recipe), scratch, [path.stem], with_model=True, n_jobs=1)
    small = small_starter()
    parts = "knowledge", "vocabulary", "recogniser", "activities", "places"
    path.write_bytes(replace(model, **{part: getattr(small, part) for part in parts}).to_bytes())


def copy_home(home, folder):
    """The databases get small pages, since most of their tables hold a row or two."""
    assert not list(home.glob("*.db-wal")), "a database is still open"
    folder.mkdir()
    for database in home.glob("*.db"):
        with closing(sqlite3.connect(database)) as db:
            db.execute("PRAGMA page_size = 512")
            db.execute("VACUUM INTO ?", (str(folder / database.name),))
    for file in home.glob("*.json"):
        shutil.copyfile(file, folder / file.name)


def main(name):
    (folder := SAMPLES / name).mkdir(exist_ok=True)
    makers = {
        "home": make_home,
        "pending-page": make_pending_page,
        "union.model": make_experiments_model,
        "pipeline.model": make_experiments_model,
    }
    if not (missing := [kind for kind in makers if not (folder / kind).exists()]):
        sys.exit(f"{folder} is complete. Samples are never made again: give another name")
    for kind in missing:
        with tempfile.TemporaryDirectory() as scratch:
            makers[kind](folder / kind, Path(scratch))


if __name__ == "__main__":
    main(*sys.argv[1:])
