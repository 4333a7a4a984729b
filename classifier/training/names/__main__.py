"""Fit the recogniser of company names, and replace names/recogniser.npz. It takes a minute or two."""

import argparse
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

import msgspec
import numpy as np

from classifier.companies.finder import cue_classes
from classifier.companies.recogniser import FILE, Recogniser, Weights
from classifier.companies.spacy_pipeline import load_pipeline
from classifier.knowledge import Knowledge
from classifier.starter import sources
from classifier.text.tokens import fold, tokenise
from classifier.training.names.corpora import Corpora, records
from classifier.training.names.marked_text import ExampleMaker, Marked, title_case
from classifier.training.names.network import Example, fit_network
from classifier.training.names.templates import Templates
from classifier.training.names.word_traits import word_traits

_EPOCHS = 12
#: In each epoch: how often each written line is filled, and the share of each corpus that is drawn.
_FILLS = 3
_SHARES = {"sentfin": 0.7, "finentity": 1.0, "fire": 0.7, "general": 0.6, "core": 0.3, "taught": 0.9}
_TITLE_CASED = 0.1
_COMMON = 3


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
    people, towns = (
        sorted(
            name
            for name in names
            if name.istitle() and name.replace(" ", "").isalpha() and not knowledge.names.like(name)
        )
        for names in found.values()
    )
    return Material(*word_traits(teacher, cue_classes(knowledge)), marked, people, towns)


def fit(knowledge: Knowledge, material: Material, seed: int = 0) -> Recogniser:
    chance = random.Random(seed)
    familiar = set(material.words)
    people, towns = (
        [name for name in names if fold(name.split()[-1]) in familiar]
        for names in (material.people, material.towns)
    )
    templates = Templates(knowledge, people, towns, chance)
    texts = [*map(templates.fill, templates.lines * _FILLS), *chain(*material.corpora.values())]
    # Sebi and Ofgem have no vectors. As unseen words, they would teach that such words are no companies.
    extra = [word for word in _common_non_companies(texts) if word not in familiar]
    words = [*extra, *material.words]
    traits = np.pad(material.traits, ((len(extra), 0), (0, 0)))
    maker = ExampleMaker(knowledge, words, chance)

    def restyled(marked: Marked) -> Marked:
        is_cased = chance.random() < _TITLE_CASED
        return marked._replace(title=title_case(marked.title, small_stop_words=True)) if is_cased else marked

    def sample(texts: Sequence[Marked], share: float) -> list[Marked]:
        return list(map(restyled, chance.sample(texts, round(share * len(texts)))))

    def draw() -> list[Example]:
        texts = [templates.fill(line) for line in templates.lines * _FILLS]
        texts += [text for name, share in _SHARES.items() for text in sample(material.corpora[name], share)]
        return list(map(maker.example, texts))

    return fit_network(words, traits, draw, _EPOCHS, seed)


def _common_non_companies(texts: Iterable[Marked]) -> list[str]:
    pieces = (piece for text in texts for piece in (*text.title, *text.body) if piece.is_company is False)
    counts = Counter(fold(token) for p in pieces for token in tokenise(p.text) if token[0].isupper())
    return [word for word, count in counts.most_common() if count >= _COMMON and word.isalpha()]


def save(recogniser: Recogniser) -> None:
    weights = msgspec.structs.asdict(recogniser)
    weights["words"] = np.frombuffer(recogniser.words.encode(), np.uint8)
    np.savez_compressed(FILE, **weights)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m classifier.training.names", description=__doc__)
    parser.add_argument("corpora", type=Path, help="folder of the labelled corpora, as JSON Lines")
    parser.add_argument("news", type=Path, help="Wikinews articles, as JSON Lines with a title and a text")
    parser.add_argument("--pipeline", default="en_core_web_lg", help="spaCy's, by package name or folder")
    options = parser.parse_args()
    knowledge = sources.starter_knowledge(sources.starter_taxonomy())
    save(fit(knowledge, gather(knowledge, options.corpora, options.news, options.pipeline)))


if __name__ == "__main__":
    main()
