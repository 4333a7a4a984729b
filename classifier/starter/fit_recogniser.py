"""Fit the recogniser of company names, and replace names/recogniser.npz. It takes a minute or two."""

import argparse
import random
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np

from classifier.companies.finder import word_classes
from classifier.companies.recogniser import FILE, Recogniser, Weights
from classifier.companies.spacy_pipeline import load_pipeline
from classifier.english import cues
from classifier.knowledge import Knowledge
from classifier.starter import sources
from classifier.starter.name_corpora import Corpora, records
from classifier.starter.name_templates import Templates
from classifier.training.marked_text import ExampleMaker, Marked, title_case
from classifier.training.network import Example, fit_network
from classifier.training.word_traits import word_traits

_EPOCHS = 10
#: In each epoch: how often each written line is filled, and the share of each corpus that is drawn.
_FILLS = 5
_SHARES = {"sentfin": 0.5, "finentity": 1.0, "fire": 0.7, "general": 0.3, "core": 0.3, "taught": 0.4}
_TITLE_CASED = 0.1


class Material(msgspec.Struct):
    words: list[str]
    traits: Weights
    corpora: dict[str, list[Marked]]
    #: As the teacher found them in general news.
    people: list[str]
    towns: list[str]


def gather(knowledge: Knowledge, corpora: Path, news: Path, pipeline: str) -> Material:
    teacher = load_pipeline(pipeline, ("tagger", "parser", "lemmatizer", "attribute_ruler", "tok2vec"))
    reader = Corpora(corpora, knowledge)
    articles = [(record["title"], record["text"]) for record in records(news)]
    articles += [(brief.title, brief.text) for brief in sources.starter_briefs("train") if not brief.labels]
    found: dict[str, set[str]] = {"PERSON": set(), "GPE": set()}
    marked = {
        **{name: list(reader.untyped(name)) for name in ("sentfin", "finentity")},
        **{name: list(reader.typed(name)) for name in ("fire", "general")},
        "core": list(reader.related("core")),
        "taught": list(reader.taught(teacher, articles, found)),
    }
    classes = [(bit, words) for bit, words in word_classes(knowledge) if bit > cues.SMALL_NAME_START]
    people, towns = (
        sorted(
            name
            for name in names
            if name.istitle() and name.replace(" ", "").isalpha() and not knowledge.names.like(name)
        )
        for names in found.values()
    )
    return Material(*word_traits(teacher, classes), marked, people, towns)


def fit(knowledge: Knowledge, material: Material, seed: int = 0) -> Recogniser:
    chance = random.Random(seed)
    maker = ExampleMaker(knowledge, material.words, chance)
    templates = Templates(knowledge, material.people, material.towns, chance)

    def restyled(marked: Marked) -> Marked:
        is_cased = chance.random() < _TITLE_CASED
        return marked._replace(title=title_case(marked.title, small_stop_words=True)) if is_cased else marked

    def sample(texts: Sequence[Marked], share: float) -> list[Marked]:
        return list(map(restyled, chance.sample(texts, round(share * len(texts)))))

    def draw() -> list[Example]:
        texts = [templates.fill(line) for line in templates.lines * _FILLS]
        texts += [text for name, share in _SHARES.items() for text in sample(material.corpora[name], share)]
        return list(map(maker.example, texts))

    return fit_network(material.words, material.traits, draw, _EPOCHS, seed)


def save(recogniser: Recogniser) -> None:
    weights = msgspec.structs.asdict(recogniser)
    weights["words"] = np.frombuffer(recogniser.words.encode(), np.uint8)
    np.savez_compressed(FILE, **weights)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m classifier.starter.fit_recogniser", description=__doc__)
    parser.add_argument("corpora", type=Path, help="folder of the labelled corpora, as JSON Lines")
    parser.add_argument("news", type=Path, help="Wikinews articles, as JSON Lines with a title and a text")
    parser.add_argument("--pipeline", default="en_core_web_lg", help="spaCy's, by package name or folder")
    options = parser.parse_args()
    knowledge = sources.starter_knowledge(sources.starter_taxonomy())
    save(fit(knowledge, gather(knowledge, options.corpora, options.news, options.pipeline)))


if __name__ == "__main__":
    main()
