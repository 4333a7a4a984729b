"""A home to stream articles into, teach and rebuild, and lessons as a user would type them."""

import json
import random

from classifier import Tagger
from classifier.starter.sources import starter_briefs
from stream.archive import catch_up, correct, open_archive
from stream.models.store import ModelStore, load_model
from stream.rebuild.job import rebuild
from stream.rebuild.labelled_corpus import learn
from stream.records.article import Article
from stream.settings import KEPT
from stream.settings.kept import change_settings
from stream.topics import open_topics
from stream.worker.events import Content, tag_contents
from tests.support.events import publish

#: No cue says that the name is a company's, and few words say what it does.
FIVE = [
    ("{} wins approval", "{} said on Monday that it had been cleared to go ahead in Japan."),
    ("{} looks east", "{} has begun talks with partners in Asia, and hopes to finish by spring."),
    ("A good quarter for {}", "{} did better than many had feared, helped by demand abroad."),
    ("{} to cut posts", "About 200 posts will go at {} next year, unions were told."),
    ("{} moves to Cork", "The new site will take on 80 people, {} said."),
]
THREE = [
    ("{} to hire 300", "{}, the Slovak carmaker, will take on 300 people before the winter."),
    (
        "Strike called off",
        "Unions have settled their dispute with the Slovak carmaker {} after a week of talks.",
    ),
    ("{} borrows more", "The Slovak carmaker {} has agreed a five-year loan, it said on Friday."),
]
NAME_ONLY = ("{} names new finance chief", "{} said on Tuesday that Jane Doe would take over in June.")


def about(name, articles):
    return [(title.format(name), text.format(name)) for title, text in articles]


def scrambled(count):
    """Training briefs, each with another's labels."""
    briefs, chance = starter_briefs("train"), random.Random(0)
    return [
        (b.title, b.text, chance.choice(briefs).labels)
        for b in chance.sample(briefs, min(count, len(briefs)))
    ]


def varied_briefs(count, start=0):
    return [(b.title, b.text) for b in [b for b in starter_briefs("dev") if b.labels][start::5][:count]]


def correct_all(home, events, sectors):
    taxonomy = home.model().taxonomy
    with open_archive(home.settings.home) as archive, open_topics(home.settings) as topics:
        for event in events:
            correct(archive, topics, taxonomy, event.id, sectors(event))


class Home:
    def __init__(self, settings, **changes):
        self.settings = settings.model_copy(update={"rebuild_spacy": "none"} | changes)
        self.store = ModelStore(self.settings.model_store_url)
        self._made = 0

    def change(self, **changes):
        change_settings(self.settings.home, {name: value for name, value in changes.items() if name in KEPT})
        self.settings = self.settings.model_copy(update=changes)

    def model(self):
        return load_model(self.settings.model_store_url)

    def tag(self, title, text):
        return Tagger(self.model()).tag(title, text)

    def sectors(self, title, text):
        return {sector.id for sector in self.tag(title, text).sectors}

    def sectors_by_name(self, name):
        return self.sectors(*about(name, [NAME_ONLY])[0])

    def stream(self, articles, site="https://example.com", language="en", **fields):
        """Tag with the live model, and archive."""
        contents = []
        for title, text in articles:
            self._made += 1
            article = Article(id=f"a{self._made}", url=f"{site}/{self._made}", **fields)
            contents.append((article, Content(title, text, "page", language)))
        events = tag_contents(Tagger(self.model()), contents)
        with open_archive(self.settings.home) as archive, open_topics(self.settings) as topics:
            publish(topics, *events)
            catch_up(archive, topics)
        return events

    def corpus(self, name, labelled):
        path = self.settings.home.parent / f"{name}.jsonl"
        rows = (
            {"id": number, "title": title, "text": text, "labels": labels}
            for number, (title, text, labels) in enumerate(labelled)
        )
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return path

    def teach(self, name, labelled):
        return learn(self.settings, [self.corpus(name, labelled)], self.model().taxonomy).batches[0]

    def teach_company(self, name, *sectors):
        return self.teach(name, [(*article, sectors) for article in about(name, FIVE)])

    def rebuild(self):
        return rebuild(self.settings)
